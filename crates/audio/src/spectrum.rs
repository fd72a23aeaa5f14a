//! Short spectra of pre-emphasised sound.

use std::sync::Arc;

use rayon::prelude::*;
use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use crate::HOP;

pub(crate) const POINTS: usize = 512;
pub(crate) const BINS: usize = POINTS / 2 + 1;

pub(crate) struct Frame {
    samples: [f32; POINTS],
    transform: Arc<dyn RealToComplex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Frame {
    /// The squared magnitudes of the frame under a window, which may be shorter than it.
    pub fn powers(&mut self, window: &[f32]) -> [f32; BINS] {
        let (mut input, mut output) = ([0.0; POINTS], [Complex::default(); BINS]);
        input.iter_mut().zip(window).zip(&self.samples).for_each(|((input, weight), sample)| *input = weight * sample);
        self.transform
            .process_with_scratch(&mut input, &mut output, &mut self.scratch)
            .expect("the buffers have the transform's sizes");
        output.map(|bin| bin.norm_sqr())
    }
}

/// What `measure` makes of the frame that begins at each hop.
pub(crate) fn each_frame<T: Send>(samples: &[f32], measure: impl Fn(&mut Frame) -> T + Sync + Send) -> Vec<T> {
    const PRE_EMPHASIS: f32 = 0.97;
    let transform = RealFftPlanner::new().plan_fft_forward(POINTS);
    let start =
        || Frame { samples: [0.0; POINTS], scratch: transform.make_scratch_vec(), transform: transform.clone() };
    let emphasised = |at: usize| {
        samples
            .get(at)
            .map_or(0.0, |sample| sample - at.checked_sub(1).map_or(0.0, |before| PRE_EMPHASIS * samples[before]))
    };
    let frames = (0..samples.len().div_ceil(HOP)).into_par_iter().map_init(start, |frame, index| {
        frame.samples = std::array::from_fn(|offset| emphasised(index * HOP + offset));
        measure(frame)
    });
    frames.collect()
}
