use crate::HOP;

/// The level of each frame in decibels, with the levels of the room and of the voice.
pub struct Loudness {
    pub levels: Vec<f32>,
    pub floor: f32,
    pub speech: f32,
}

impl Loudness {
    pub fn of(samples: &[f32]) -> Self {
        /// Digital silence is no quieter to the ear than this far below the voice.
        const DEEPEST: f32 = 55.0;
        /// Takes out hum and rumble below about 250 Hz, and with them most of a room's noise.
        const HIGH_PASS: f32 = 0.9;
        let (mut previous, mut filtered) = (0.0, 0.0);
        let mut energy = |frame: &[f32]| {
            let mut sum = 0.0;
            for &sample in frame {
                (filtered, previous) = (HIGH_PASS * (filtered + sample - previous) + 1e-12, sample);
                sum += filtered * filtered;
            }
            sum / HOP as f32
        };
        let energies: Vec<f32> = samples.chunks(HOP).map(&mut energy).collect();
        // One frame is shorter than the period of a low voice.
        let smoothed = |frame: usize| {
            0.6 * energies[frame]
                + 0.2 * (energies[frame.saturating_sub(1)] + energies[(frame + 1).min(energies.len() - 1)])
        };
        let levels: Vec<f32> = (0..energies.len()).map(|frame| 10.0 * (smoothed(frame) + 1e-12).log10()).collect();
        let mut sorted = levels.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let speech = sorted.iter().rev().nth((sorted.len() / 50).min(200)).copied().unwrap_or(-120.0);
        // Editors pad a recording with digital silence, which says nothing about the room.
        let audible = &sorted[sorted.partition_point(|&level| level < -100.0)..];
        let floor = audible.get(audible.len() / 14).copied().unwrap_or(-120.0).max(speech - DEEPEST);
        let floor = if audible.len() * 10 < sorted.len() * 9 { floor.min(speech - 35.0) } else { floor };
        Self { levels, floor, speech }
    }

    /// From 0 for a frame of silence to 1 for one that is surely a sound, even a whispered one.
    pub fn activity(&self, frame: usize) -> f32 {
        let threshold = (self.floor + 5.0).clamp(self.speech - 48.0, self.speech - 14.0);
        self.levels.get(frame).map_or(0.0, |level| ((level - threshold) / 5.0).clamp(0.0, 1.0))
    }
}
