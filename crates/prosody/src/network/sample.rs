//! A poem as the network reads it.

use audio::{FFV_WIDTH, MFCC_WIDTH, Sound, frame_at};

use super::Input;
use crate::evidence::{Count, Tally};
use crate::{Analysis, LineAnalysis};

const FEATURES: usize = MFCC_WIDTH + FFV_WIDTH;
/// A step of sound is the mean and the deviation of each feature over this many frames.
const FRAMES_IN_A_STEP: usize = 10;
pub(super) const SOUND_WIDTH: usize = 2 * FEATURES;
pub(super) const EVIDENCE_WIDTH: usize = 10;
pub(super) const CHARACTERS: usize = 128;
/// Stands for a character that pre-training hides.
pub(super) const HIDDEN: u32 = 0;

const MOST_LINES: usize = 400;
/// Of a longer line, the end is read: the break is there.
const MOST_CHARACTERS: usize = 120;
const MOST_STEPS: [usize; 2] = [150, 30];

#[derive(Clone, Default)]
pub struct Sample {
    pub(super) characters: Vec<[u32; 1]>,
    /// The steps of the lines' speech, and of their pauses.
    pub(super) sounds: [Vec<f32>; 2],
    /// For text, speech and pause: the rows of each line.
    pub(super) lengths: [Vec<usize>; 3],
    /// `[lines, EVIDENCE_WIDTH]`
    pub(super) evidence: Vec<f32>,
}

fn symbol(character: char) -> [u32; 1] {
    const FURTHER: &str = "äöüÄÖÜßéè’„“”»«—–…";
    let further = || {
        FURTHER
            .chars()
            .position(|other| other == character)
            .map_or(1 + u32::from(character.is_alphabetic()), |place| 12 + place as u32)
    };
    [if character.is_ascii() { u32::from(character).max(3) } else { further() }]
}

/// The line with its indent before it, and a line end after it, or two at the end of a stanza.
fn characters(line: &LineAnalysis, ends_stanza: bool) -> Vec<[u32; 1]> {
    let text = line.text.chars().skip(line.text.chars().count().saturating_sub(MOST_CHARACTERS));
    std::iter::repeat_n(' ', line.indent.min(8))
        .chain(text)
        .chain(std::iter::repeat_n('\n', 1 + usize::from(ends_stanza)))
        .map(symbol)
        .collect()
}

/// Attention over what [`characters`] gives, as attention over the line's text.
pub(super) fn over_text(attention: &[f32], line: &LineAnalysis) -> Vec<f32> {
    let count = line.text.chars().count();
    let mut shares = vec![0.0; count];
    for (index, share) in attention.iter().enumerate() {
        shares[(index.saturating_sub(line.indent.min(8)) + count.saturating_sub(MOST_CHARACTERS)).min(count - 1)] +=
            share;
    }
    shares.iter().map(|share| (share * 1000.0).round() / 1000.0).collect()
}

fn evidence(tally: &Tally) -> [f32; EVIDENCE_WIDTH] {
    let share = |count: Count| tally[count] / tally[Count::Words].max(1.0);
    let by_word = [Count::Repeated, Count::Verbless, Count::Connectives, Count::Nonwords, Count::Clusters].map(share);
    let by_line = [Count::RunOn, Count::Severed, Count::InnerStops, Count::Reordered].map(|count| tally[count]);
    let all = [&by_word[..], &by_line, &[tally[Count::Words].ln_1p() / 2.0]].concat();
    std::array::from_fn(|index| 2.0 * all[index])
}

fn mean_and_deviation(frames: &[[f32; FEATURES]]) -> [[f32; FEATURES]; 2] {
    let over =
        |value: &dyn Fn(&[f32; FEATURES]) -> f32| frames.iter().map(value).sum::<f32>() / frames.len().max(1) as f32;
    let mean: [f32; FEATURES] = std::array::from_fn(|feature| over(&|frame| frame[feature]));
    [mean, std::array::from_fn(|feature| over(&|frame| (frame[feature] - mean[feature]).powi(2)).sqrt())]
}

/// MFCC and FFV, z-normalised within the recording. So no other poem's sound, in any fold, has a part in them.
fn frames(sound: &Sound) -> Vec<[f32; FEATURES]> {
    let join = |(mfcc, ffv): ([f32; MFCC_WIDTH], [f32; FFV_WIDTH])| {
        std::array::from_fn(|index| if index < MFCC_WIDTH { mfcc[index] } else { ffv[index - MFCC_WIDTH] })
    };
    let mut frames: Vec<_> =
        audio::mfcc(&sound.samples).into_iter().zip(audio::ffv(&sound.samples)).map(join).collect();
    let [mean, deviation] = mean_and_deviation(&frames);
    frames.iter_mut().for_each(|frame| {
        *frame = std::array::from_fn(|feature| (frame[feature] - mean[feature]) / deviation[feature].max(1e-6))
    });
    frames
}

impl Sample {
    /// `sound` is the recording that the analysis has heard, if any.
    pub fn new(analysis: &Analysis, sound: Option<&Sound>) -> Self {
        let (frames, mut sample) = (sound.map(frames).unwrap_or_default(), Self::default());
        for (index, (line, tally)) in analysis.lines.iter().zip(&analysis.tallies).enumerate().take(MOST_LINES) {
            let characters = characters(line, analysis.lines.get(index + 1).is_none_or(|next| next.gap > 0));
            sample.lengths[0].push(characters.len());
            sample.characters.extend(characters);
            sample.evidence.extend(evidence(tally));
            let heard = &line.heard;
            // No pause at all is still one frame, so that it differs from an unknown one.
            let spans = [
                heard.start.zip(heard.end),
                heard.end.zip(heard.pause).map(|(end, pause)| (end, end + pause.max(0.01))),
            ];
            for (kind, span) in spans.into_iter().enumerate() {
                let own = span
                    .and_then(|(start, end)| frames.get(frame_at(start)..frame_at(end).min(frames.len())))
                    .unwrap_or_default();
                let steps = own.chunks(FRAMES_IN_A_STEP).take(MOST_STEPS[kind]);
                sample.lengths[kind + 1].push(steps.len());
                sample.sounds[kind].extend(steps.flat_map(mean_and_deviation).flatten());
            }
        }
        sample
    }

    pub fn lines(&self) -> usize {
        self.lengths[0].len()
    }

    /// Whether the poem has anything for one of these inputs.
    pub fn has_any(&self, inputs: &[Input]) -> bool {
        inputs
            .iter()
            .any(|&input| self.lengths.get(input as usize).is_none_or(|lengths| lengths.iter().any(|&len| len > 0)))
    }
}
