//! Mel-frequency cepstral coefficients, with the defaults of `python_speech_features`.

use std::f32::consts::PI;

use crate::RATE;
use crate::spectrum::{POINTS, each_frame};

pub const MFCC_WIDTH: usize = 13;
const FILTERS: usize = 26;
const LIFTER: f32 = 22.0;

/// For the 25 ms from each hop: the logarithm of their energy, then twelve coefficients.
pub fn mfcc(samples: &[f32]) -> Vec<[f32; MFCC_WIDTH]> {
    let highest = 2595.0 * (1.0 + RATE as f64 / 1400.0).log10();
    let hertz = |edge: usize| 700.0 * (10f64.powf(highest * edge as f64 / (FILTERS + 1) as f64 / 2595.0) - 1.0);
    let edges: [usize; FILTERS + 2] =
        std::array::from_fn(|edge| ((POINTS + 1) as f64 * hertz(edge) / RATE as f64) as usize);
    let cosines: [[f32; FILTERS]; MFCC_WIDTH] = std::array::from_fn(|order| {
        let scale = (2.0 / FILTERS as f32).sqrt() * (1.0 + LIFTER / 2.0 * (PI * order as f32 / LIFTER).sin());
        std::array::from_fn(|filter| scale * (PI * order as f32 * (filter as f32 + 0.5) / FILTERS as f32).cos())
    });
    // Digital silence is given the level of a very quiet room, or it would dwarf every other difference.
    let level = |energy: f32| (energy / POINTS as f32).max(1e-11).ln();
    each_frame(samples, |frame| {
        let powers = frame.powers(&[1.0; RATE / 40]);
        let bands: [f32; FILTERS] = std::array::from_fn(|filter| {
            let [low, peak, high] = [edges[filter], edges[filter + 1], edges[filter + 2]];
            let weight = |bin: usize| {
                if bin < peak {
                    (bin - low) as f32 / (peak - low) as f32
                } else {
                    (high - bin) as f32 / (high - peak) as f32
                }
            };
            level((low..high).map(|bin| weight(bin) * powers[bin]).sum())
        });
        let mut coefficients =
            cosines.map(|cosines| cosines.iter().zip(&bands).map(|(cosine, band)| cosine * band).sum());
        coefficients[0] = level(powers.iter().sum());
        coefficients
    })
}
