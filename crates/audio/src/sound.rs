use crate::Loudness;

/// Samples a second.
pub const RATE: usize = 16_000;
/// Samples from one frame to the next.
pub const HOP: usize = RATE / 100;

pub type Seconds = f64;

/// The frame that begins nearest to a time.
pub fn frame_at(time: Seconds) -> usize {
    (time * (RATE / HOP) as f64).round() as usize
}

pub fn time_of(frame: usize) -> Seconds {
    frame as f64 / (RATE / HOP) as f64
}

/// One channel at [`RATE`].
#[derive(Clone, Debug, Default)]
pub struct Sound {
    pub samples: Vec<f32>,
    /// What may limit the analysis.
    pub notices: Vec<String>,
}

impl Sound {
    /// The mean of the channels, unless one alone is far clearer: channels can be dead, noisy or in opposite phase.
    pub(crate) fn mixed(mut channels: Vec<Vec<f32>>) -> Self {
        /// In decibels. Mixing one live channel with seven dead ones loses less than `CANCELLED`.
        const FAR_CLEARER: f32 = 6.0;
        const CANCELLED: f32 = 20.0;
        if channels.len() == 1 {
            return Self { samples: channels.remove(0), notices: Vec::new() };
        }
        let len = channels.iter().map(Vec::len).min().unwrap_or(0);
        let mean: Vec<f32> = (0..len)
            .map(|at| channels.iter().map(|channel| channel[at]).sum::<f32>() / channels.len() as f32)
            .collect();
        let levels = |samples: &[f32]| {
            let loudness = Loudness::of(samples);
            (loudness.speech - loudness.floor, loudness.speech)
        };
        let (clarity, level) = levels(&mean);
        let clearest = channels
            .iter()
            .map(|channel| levels(channel))
            .enumerate()
            .rev()
            .max_by(|(_, a), (_, b)| (2.0 * a.0 + a.1).total_cmp(&(2.0 * b.0 + b.1)));
        match clearest.filter(|(_, own)| own.0 > clarity + FAR_CLEARER || own.1 > level + CANCELLED) {
            Some((index, _)) => {
                let notice = format!(
                    "only channel {} was used: together the channels are noisier or cancel each other",
                    index + 1
                );
                Self { samples: channels.swap_remove(index), notices: vec![notice] }
            }
            None => Self { samples: mean, notices: Vec::new() },
        }
    }

    pub fn duration(&self) -> Seconds {
        self.samples.len() as f64 / RATE as f64
    }

    /// The peak of each `step`, from 0 to 1 at the loudest.
    pub fn outline(&self, step: Seconds) -> Vec<f32> {
        let peak = |samples: &[f32]| samples.iter().fold(1e-9, |peak: f32, sample| peak.max(sample.abs()));
        let loudest = peak(&self.samples);
        self.samples.chunks(((step * RATE as f64) as usize).max(1)).map(|part| peak(part) / loudest).collect()
    }

    /// Hertz for each frame, or `None` where there is no voice.
    pub fn pitch(&self) -> Vec<Option<f32>> {
        crate::pitch::pitch(&self.samples)
    }

    /// A 16-bit WAV file, in which any player seeks exactly.
    pub fn wav(&self) -> Vec<u8> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: RATE as u32,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut bytes = std::io::Cursor::new(Vec::new());
        let written = hound::WavWriter::new(&mut bytes, spec).and_then(|mut writer| {
            self.samples.iter().try_for_each(|sample| writer.write_sample((sample * 32_768.0).round() as i16))?;
            writer.finalize()
        });
        written.expect("memory takes any bytes");
        bytes.into_inner()
    }
}
