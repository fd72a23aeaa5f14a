//! What a wav2vec2 model hears in each frame, made forgiving enough for another language and for no language.

use std::collections::BTreeMap;
use std::ops::Range;

use audio::{HOP, Loudness, RATE, Sound};
use neural::Wav2Vec2;
use rayon::prelude::*;
use task::{Error, Result, Watcher};

/// Frames of loudness in one frame of the model.
pub(super) const STRIDE: usize = 2;

/// A model that hears letters.
pub struct Aligner {
    model: Wav2Vec2,
    pub(super) alphabet: Alphabet,
}

pub(super) struct Alphabet {
    letters: Vec<char>,
    /// The model's output for each letter.
    outputs: Vec<usize>,
    /// For each letter that is meant, the chance that each letter is heard for it.
    confusions: Vec<Vec<f32>>,
}

/// Letters that are heard for one another.
const KIN: [&str; 14] =
    ["aeiouyäöü", "eiyä", "aou", "ouwöü", "pb", "td", "kgcqx", "fvw", "szcx", "mn", "lr", "jy", "hck", "ra"];

impl Alphabet {
    pub fn place(&self, letter: char) -> Option<usize> {
        self.letters.binary_search(&letter).ok()
    }

    /// A model of German is given German as it is spelled.
    pub fn has_umlauts(&self) -> bool {
        self.place('ü').is_some()
    }
}

/// A letter that the text expects.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Symbol {
    pub letter: usize,
    /// In a numeral or a cluster, any sound may stand for it.
    pub is_guess: bool,
}

/// For each frame, log-odds against the frame being other speech or silence.
pub(super) struct Letters {
    width: usize,
    /// `[frames, 2, letters]`: for a letter that is sure, and for one that is a guess.
    odds: Vec<f32>,
    /// For no letter, within a line.
    pub rests: Vec<f32>,
    /// For speech between two lines, which is rarer than before and after the poem.
    pub asides: Vec<f32>,
    /// The chance that the frame holds some letter.
    voiced: Vec<f32>,
}

impl Letters {
    pub fn frames(&self) -> usize {
        self.rests.len()
    }

    pub fn odds(&self, frame: usize, symbol: Symbol) -> f32 {
        self.odds[(2 * frame + usize::from(symbol.is_guess)) * self.width + symbol.letter]
    }

    /// About how many letters are heard in these frames.
    pub fn count(&self, frames: Range<usize>) -> f32 {
        self.voiced.get(frames.start..frames.end.min(self.frames())).unwrap_or_default().iter().sum()
    }
}

impl Aligner {
    /// `vocabulary` is the checkpoint's `vocab.json`.
    pub fn new(model: Wav2Vec2, vocabulary: &[u8]) -> Result<Self> {
        let refuse = |cause: &str| {
            Error::unsupported(
                format!("the model cannot align: {cause}"),
                "choose a wav2vec2 CTC model that writes letters",
            )
        };
        let tokens: BTreeMap<String, usize> =
            serde_json::from_slice(vocabulary).map_err(|_| refuse("its vocab.json is not a list of tokens"))?;
        let letter = |(token, &output): (&String, &usize)| {
            Some((token.to_lowercase().parse::<char>().ok().filter(|c| c.is_alphabetic())?, output))
        };
        let letters: BTreeMap<_, _> =
            tokens.iter().filter_map(letter).filter(|(_, output)| *output < model.vocabulary_len()).collect();
        if !letters.contains_key(&'e') || model.hop() != STRIDE * HOP {
            return Err(refuse("it has no Latin letters, or its frames are not 20 ms apart"));
        }
        let (letters, outputs): (Vec<_>, Vec<_>) = letters.into_iter().unzip();
        let chance = |meant: char, heard: char| {
            let kinship: f32 = KIN
                .iter()
                .filter(|kin| kin.contains(meant) && kin.contains(heard))
                .map(|kin| 0.3 / kin.len() as f32)
                .sum();
            if meant == heard { 0.6 } else { 0.008 + kinship.min(0.2) }
        };
        let confusions =
            letters.iter().map(|&meant| letters.iter().map(|&heard| chance(meant, heard)).collect()).collect();
        Ok(Self { model, alphabet: Alphabet { letters, outputs, confusions } })
    }

    pub fn model(&self) -> &Wav2Vec2 {
        &self.model
    }

    /// The model's log-probabilities for a stretch of sound, which is normalised as its feature extractor does.
    pub fn transcribe(&self, samples: &[f32]) -> Vec<f32> {
        let mean = samples.iter().map(|&sample| f64::from(sample)).sum::<f64>() / samples.len() as f64;
        let variance =
            samples.iter().map(|&sample| (f64::from(sample) - mean).powi(2)).sum::<f64>() / samples.len() as f64;
        self.model.transcribe(
            &samples
                .iter()
                .map(|&sample| ((f64::from(sample) - mean) / (variance + 1e-9).sqrt()) as f32)
                .collect::<Vec<_>>(),
        )
    }

    pub(super) fn listen(&self, sound: &Sound, loudness: &Loudness, watcher: &dyn Watcher) -> Result<Letters> {
        let (width, outputs) = (self.alphabet.letters.len(), self.model.vocabulary_len());
        let (frames, windows) = (loudness.levels.len() / STRIDE, windows(loudness));
        let mut heard = vec![0.0; frames * width];
        let cores = rayon::current_num_threads();
        for (round, windows_now) in windows.chunks(2 * cores).enumerate() {
            watcher.step("listening", round * 2 * cores, windows.len())?;
            let samples = |window: &Range<usize>| {
                &sound.samples
                    [window.start * STRIDE * HOP..sound.samples.len().min(window.end * STRIDE * HOP + RATE / 200)]
            };
            let scores: Vec<_> = windows_now.par_iter().map(|window| self.transcribe(samples(window))).collect();
            for (window, scores) in windows_now.iter().zip(scores) {
                for (heard, scores) in heard[window.start * width..].chunks_mut(width).zip(scores.chunks(outputs)) {
                    heard
                        .iter_mut()
                        .zip(&self.alphabet.outputs)
                        .for_each(|(heard, &output)| *heard = scores[output].exp());
                }
            }
        }
        watcher.step("listening", windows.len(), windows.len())?;
        Ok(self.weigh(&heard, loudness))
    }

    fn weigh(&self, heard: &[f32], loudness: &Loudness) -> Letters {
        /// The chance of any one letter in speech that is not the poem.
        const OTHER_SPEECH: f32 = 0.07;
        /// The chances of a letter too many within a line, and of a letter that is not heard.
        const INSERTED: f32 = 0.025;
        const DROPPED: f32 = 0.04;
        /// What each frame costs that is silent within a line, or loud between two.
        const INNER_SILENCE: f32 = 0.1;
        const OUTER_SOUND: f32 = 0.12;
        /// The share of frames with a letter in speech that the model follows, and the chance of a missed letter
        /// where it follows nothing.
        const LETTERED: f32 = 0.3;
        const UNHEARD: f32 = 0.7;
        let width = self.alphabet.letters.len();
        let mut letters =
            Letters { width, odds: Vec::new(), rests: Vec::new(), asides: Vec::new(), voiced: Vec::new() };
        let activity = |frame: usize| {
            (frame * STRIDE..=(frame + 1) * STRIDE).map(|frame| loudness.activity(frame)).fold(0.0, f32::max)
        };
        let frames: Vec<_> = heard
            .chunks(width)
            .enumerate()
            .map(|(frame, heard)| (activity(frame), heard.iter().sum::<f32>().min(1.0)))
            .collect();
        for (frame, heard) in heard.chunks(width).enumerate() {
            let (active, voiced) = frames[frame];
            // Where the model hears fewer letters than speech has, a letter that it misses says little.
            let (sounding, lettered) = frames[frame.saturating_sub(20)..frames.len().min(frame + 20)]
                .iter()
                .fold((1.0, 0.0), |sums, frame| (sums.0 + frame.0, sums.1 + frame.1));
            let dropped = DROPPED + UNHEARD * (1.0 - lettered / sounding / LETTERED).max(0.0);
            let other = (1.0 - voiced + OTHER_SPEECH * voiced).ln();
            let sure = self
                .alphabet
                .confusions
                .iter()
                .map(|row| neural::vector::dot(row, heard) + (1.0 - voiced) * (0.01 * DROPPED + dropped * active));
            letters.odds.extend(sure.clone().map(|chance| chance.ln() - other));
            letters.odds.extend(sure.map(|chance| {
                (chance + active * (UNHEARD * (1.0 - voiced) + OTHER_SPEECH * voiced)).ln() - other + 0.05 * active
            }));
            letters.rests.push((1.0 - voiced + INSERTED * voiced).ln() - other - INNER_SILENCE * (1.0 - active));
            letters.asides.push(-0.2 * voiced - OUTER_SOUND * active);
            letters.voiced.push(voiced * active);
        }
        letters
    }
}

/// The frames that the model reads at a time. They are cut where it is quietest, and leave long silences out.
fn windows(loudness: &Loudness) -> Vec<Range<usize>> {
    /// Attention grows with the square of a window. Shorter ones lose context.
    const LENGTHS: Range<usize> = 250..500;
    /// The silence that is kept around speech.
    const MARGIN: usize = 15;
    let frames = loudness.levels.len() / STRIDE;
    let level = |frame: usize| {
        loudness.levels[(frame - 4) * STRIDE..(frame + 4) * STRIDE].iter().copied().fold(f32::MIN, f32::max)
    };
    let mut windows = Vec::new();
    for stretch in super::stretches(loudness, 0..frames * STRIDE, 6 * MARGIN * STRIDE) {
        let (mut start, end) =
            ((stretch.start / STRIDE).saturating_sub(MARGIN), frames.min(stretch.end / STRIDE + MARGIN));
        while end - start > LENGTHS.end {
            let cuts = start + LENGTHS.start..(start + LENGTHS.end).min(end - LENGTHS.start / 2);
            let cut = cuts
                .min_by(|&a, &b| level(a).total_cmp(&level(b)))
                .expect("the window is longer than one and a half of the shortest");
            windows.push(std::mem::replace(&mut start, cut)..cut);
        }
        windows.push(start..end);
    }
    windows
}
