//! The voice's fundamental frequency, by YIN (de Cheveigné and Kawahara 2002).

use rayon::prelude::*;

use crate::{HOP, RATE};

/// The search runs at half the rate, which holds all that shows a voice's period.
const LOW_RATE: usize = RATE / 2;
const WINDOW: usize = LOW_RATE / 40;
const LAGS: std::ops::Range<usize> = LOW_RATE / 500..LOW_RATE / 60;
/// A frame that differs less than this from itself one period later is voiced.
const VOICED: f32 = 0.2;

pub(crate) fn pitch(samples: &[f32]) -> Vec<Option<f32>> {
    let low: Vec<f32> = samples.chunks_exact(2).map(|pair| pair[0] + pair[1]).collect();
    let frame = |frame: usize| period(low.get((frame * HOP / 2).checked_sub(WINDOW / 2)?..)?.get(..WINDOW + LAGS.end)?);
    (0..samples.len().div_ceil(HOP))
        .into_par_iter()
        .map(|index| frame(index).map(|period| LOW_RATE as f32 / period))
        .collect()
}

fn period(samples: &[f32]) -> Option<f32> {
    let mut differences = [0f32; LAGS.end];
    for (at, sample) in samples[..WINDOW].iter().enumerate() {
        differences.iter_mut().zip(&samples[at..]).for_each(|(sum, later)| *sum += (sample - later) * (sample - later));
    }
    let mut total = 0.0;
    for (lag, difference) in differences.iter_mut().enumerate().skip(1) {
        total += *difference;
        *difference = if total > 1e-9 { *difference * lag as f32 / total } else { 1.0 };
    }
    let lag = (LAGS.start..LAGS.end - 1)
        .find(|&lag| differences[lag] < VOICED && differences[lag] <= differences[lag + 1])?;
    let [before, here, after] = [differences[lag - 1], differences[lag], differences[lag + 1]];
    (before >= here).then(|| lag as f32 + 0.5 * (before - after) / (before - 2.0 * here + after).max(1e-9))
}
