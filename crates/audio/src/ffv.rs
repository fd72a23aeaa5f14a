//! Fundamental frequency variation (Laskowski, Heldner and Edlund 2008): how well the spectrum of one half of a frame
//! matches that of the other when it is stretched. It shows the voice rising or falling without finding its pitch.

use std::f32::consts::PI;

use crate::RATE;
use crate::spectrum::{BINS, POINTS, each_frame};

pub const FFV_WIDTH: usize = 7;
/// The dilations that each filter sums, counted from 256 for none, and whether it is a trapezoid.
const FILTERS: [(usize, usize, bool); FFV_WIDTH] = [
    (117, 139, false),
    (245, 251, true),
    (249, 255, true),
    (254, 258, true),
    (257, 263, true),
    (261, 267, true),
    (373, 395, false),
];

/// One dilation: for each bin, the bin below the place that it is read from and the way from there.
struct Dilation {
    falling: bool,
    places: [(u16, f32); BINS],
    shares: [f32; FFV_WIDTH],
}

fn dilation(index: usize) -> Option<Dilation> {
    let shares = FILTERS.map(|(first, last, sloped)| {
        let height =
            if sloped && (index == first || index == last) { 0.5 } else { f32::from((first..=last).contains(&index)) };
        height / (last - first + usize::from(!sloped)) as f32
    });
    let factor = (-4.0 * index.abs_diff(256) as f32 / 512.0 * 14.0 / 8.0).exp2();
    let places = std::array::from_fn(|bin| ((bin as f32 * factor) as u16, (bin as f32 * factor).fract()));
    shares.iter().any(|&share| share > 0.0).then_some(Dilation { falling: index < 256, places, shares })
}

/// For the 32 ms from each hop: seven matches, from a fast fall over a level voice to a fast rise.
pub fn ffv(samples: &[f32]) -> Vec<[f32; FFV_WIDTH]> {
    const OUTER: f32 = 0.009 * RATE as f32;
    const INNER: f32 = 0.011 * RATE as f32;
    let early: [f32; POINTS] = std::array::from_fn(|at| match at as f32 - OUTER {
        from_peak if from_peak < 0.0 => 0.54 + 0.46 * (PI * from_peak / OUTER).cos(),
        from_peak => 0.5 + 0.5 * (PI * (from_peak / INNER).min(1.0)).cos(),
    });
    let late: [f32; POINTS] = std::array::from_fn(|at| early[POINTS - 1 - at]);
    let dilations: Vec<_> = (0..512).filter_map(dilation).collect();
    each_frame(samples, |frame| {
        let [early, late] = [&early, &late].map(|window| frame.powers(window).map(f32::sqrt));
        let [early_length, late_length] = [&early, &late].map(|half| half.iter().map(|bin| bin * bin).sum::<f32>());
        let mut matches = [0.0; FFV_WIDTH];
        for Dilation { falling, places, shares } in &dilations {
            let (stretched, fixed, length) =
                if *falling { (&late, &early, early_length) } else { (&early, &late, late_length) };
            let (mut product, mut square) = (0.0, 0.0);
            for (&(below, way), fixed) in places.iter().zip(fixed) {
                let (low, high) = (stretched[usize::from(below)], stretched[(usize::from(below) + 1).min(BINS - 1)]);
                let value = low + way * (high - low);
                (product, square) = (product + value * fixed, square + value * value);
            }
            let cosine = product / (square * length).sqrt().max(1e-12);
            matches.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share * cosine);
        }
        matches
    })
}
