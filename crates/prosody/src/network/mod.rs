//! The paper's hierarchical attention network: three encoders for each line, and one over the lines.

mod model;
mod pretraining;
mod sample;
mod training;

use model::Model;
use neural::generated::Dtype;
use neural::learned::Layout;
pub use pretraining::pretrain;
pub use sample::Sample;
use serde::{Deserialize, Serialize};
use task::{Error, Result};
pub use training::Lesson;

use crate::analysis::rounded;
use crate::{Analysis, Style, TextStyle};

/// What a network looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    Text,
    Speech,
    Pause,
    /// A departure from the paper: what `analyze` counts in each line.
    Evidence,
}

/// A trained network.
pub struct Network {
    note: Note,
    model: Model,
    weights: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Note {
    format: String,
    labels: Vec<String>,
    inputs: Vec<Input>,
}

const FORMAT: &str = "versewave.network/1";

/// What a network makes of a poem.
#[derive(Clone, Debug, Serialize)]
pub struct Opinion {
    pub label: String,
    pub probabilities: Vec<(String, f32)>,
    /// Where it looked, for each line that it read.
    pub attention: Vec<Attention>,
}

/// Each list adds up to one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Attention {
    /// This line's share of the poem.
    pub line: f32,
    /// For each character of the line's text.
    pub characters: Vec<f32>,
    /// For each 100 ms of the line, and of the pause after it.
    pub speech: Vec<f32>,
    pub pause: Vec<f32>,
}

impl Network {
    pub fn labels(&self) -> &[String] {
        &self.note.labels
    }

    pub fn inputs(&self) -> &[Input] {
        &self.note.inputs
    }

    /// One safetensors file.
    pub fn save(&self) -> Vec<u8> {
        self.model.layout.save(
            &self.weights,
            "",
            Dtype::F32,
            &serde_json::to_string(&self.note).expect("the note is plain text"),
        )
    }

    pub fn load(file: &[u8]) -> Result<Self> {
        let note = serde_json::from_str::<Note>(&Layout::note(file)?)
            .ok()
            .filter(|note| note.format == FORMAT && note.labels.len() > 1);
        let note = note.ok_or_else(|| {
            Error::unsupported(
                format!("the file is not a network of the format {FORMAT}"),
                "make one with `versewave train`, or update Versewave",
            )
        })?;
        let (model, mut weights) = (Model::new(note.labels.len(), &note.inputs), Vec::new());
        model.layout.load(&mut weights, "", file)?;
        Ok(Self { note, model, weights })
    }

    /// The place of the likeliest label.
    pub fn predict(&self, sample: &Sample) -> usize {
        likeliest(&self.model.consider(&self.weights, sample).0)
    }
}

fn likeliest(probabilities: &[f32]) -> usize {
    neural::vector::best(probabilities, 1).first().map_or(0, |&label| label as usize)
}

/// The styles that a label stands for, if it is not one of a user's own set.
fn styles_of(label: &str) -> Option<Vec<Style>> {
    let pair = (label == "weak-enjambment").then(|| TextStyle::WeakEnjambment.styles().to_vec());
    pair.or_else(|| Some(vec![label.parse().ok()?]).filter(|_| label.contains(char::is_alphabetic)))
}

impl Analysis {
    /// Asks a network. If its labels are styles, its verdict replaces the default one.
    pub fn consult(&mut self, network: &Network, sound: Option<&audio::Sound>) -> Result<()> {
        let sample = Sample::new(self, sound);
        if !sample.has_any(network.inputs()) {
            return Err(Error::mismatch(
                "the network listens to speech and pauses alone, but the poem has no recording",
                "give one with --audio",
            ));
        }
        let (probabilities, mut attention) = network.model.consider(&network.weights, &sample);
        for (attention, line) in attention.iter_mut().zip(&self.lines) {
            attention.characters = sample::over_text(&attention.characters, line);
        }
        self.notices.extend(
            (attention.len() < self.lines.len())
                .then(|| format!("the network read only the first {} lines", attention.len())),
        );
        let best = likeliest(&probabilities);
        if let Some(styles) = network
            .labels()
            .iter()
            .map(|label| styles_of(label))
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.disfluency.is_some())
        {
            let listens = network.inputs().iter().any(|input| matches!(input, Input::Speech | Input::Pause))
                && sample.has_any(&[Input::Speech]);
            let widened = |styles: &Vec<Style>| match TextStyle::ALL
                .iter()
                .map(|text| text.styles())
                .find(|pair| pair.contains(&styles[0]))
            {
                Some(pair) if !listens => pair.to_vec(),
                _ => styles.clone(),
            };
            let styles: Vec<_> = styles.iter().map(widened).collect();
            let ranks: Vec<_> = styles
                .iter()
                .map(|styles| styles.iter().map(|style| style.rank() as f32).sum::<f32>() / styles.len() as f32)
                .collect();
            let draws = ranks
                .iter()
                .zip(&probabilities)
                .flat_map(|(&rank, share)| std::iter::repeat_n(rank, (share * 40.0).round() as usize));
            (self.place.draws, self.place.disfluency) = (draws.collect(), neural::vector::dot(&ranks, &probabilities));
            self.place.draws.sort_by(f32::total_cmp);
            self.take_place(styles[best].clone());
            let lines: Vec<_> = attention.iter().map(|attention| attention.line).collect();
            self.deciding_lines = neural::vector::best(&lines, 3).into_iter().map(|line| line as usize + 1).collect();
            self.reason = format!(
                "the network gives {} a probability of {:.0}%",
                network.labels()[best],
                100.0 * probabilities[best]
            );
        }
        let probabilities = network.labels().iter().cloned().zip(probabilities.into_iter().map(rounded)).collect();
        self.network = Some(Opinion { label: network.labels()[best].clone(), probabilities, attention });
        Ok(())
    }
}
