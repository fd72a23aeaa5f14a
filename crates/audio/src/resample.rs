use rubato::{FftFixedInOut, Resampler};

use crate::RATE;

/// One channel on its way to [`RATE`]. Only the result is held whole.
pub(crate) struct Channel {
    resampler: Option<FftFixedInOut<f32>>,
    rate: usize,
    waiting: Vec<f32>,
    taken: usize,
    samples: Vec<f32>,
}

impl Channel {
    pub fn new(rate: usize) -> Self {
        let resampler =
            (rate != RATE).then(|| FftFixedInOut::new(rate, RATE, 1024, 1).expect("both rates are positive"));
        Self { resampler, rate, waiting: Vec::new(), taken: 0, samples: Vec::new() }
    }

    pub fn push(&mut self, samples: impl ExactSizeIterator<Item = f32>) {
        /// Float files may pass full scale, but not by this much.
        const LOUDEST: f32 = 65_536.0;
        self.taken += samples.len();
        let samples = samples.map(|sample| if sample.is_finite() { sample.clamp(-LOUDEST, LOUDEST) } else { 0.0 });
        let Some(resampler) = &mut self.resampler else { return self.samples.extend(samples) };
        self.waiting.extend(samples);
        let (step, mut out) = (resampler.input_frames_next(), [vec![0.0; resampler.output_frames_next()]]);
        for chunk in self.waiting.chunks_exact(step) {
            resampler.process_into_buffer(&[chunk], &mut out, None).expect("the buffers have the resampler's sizes");
            self.samples.extend_from_slice(&out[0]);
        }
        self.waiting.drain(..self.waiting.len() / step * step);
    }

    pub fn len(&self) -> usize {
        (self.taken as u64 * RATE as u64 / self.rate as u64) as usize
    }

    pub fn finish(mut self) -> Vec<f32> {
        let len = self.len();
        if let Some((step, delay)) =
            self.resampler.as_ref().map(|resampler| (resampler.input_frames_next(), resampler.output_delay()))
        {
            self.push(std::iter::repeat_n(0.0, 2 * step));
            self.samples.drain(..delay);
        }
        self.samples.truncate(len);
        self.samples
    }
}
