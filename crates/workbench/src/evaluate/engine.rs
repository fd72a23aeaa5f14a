//! How fast and how faithful the 8-bit engine is.

use std::time::Instant;

use neural::{Context, Feed, Scores, Token};
use task::{Result, Watcher};

use super::Figure;
use crate::{Report, Workbench, files};

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// The embedder's vector for each line of a text.
    Embedding,
    /// For each 10 ms of a recording.
    Mfcc,
    /// The aligner's log-probabilities for each 20 ms of a recording, heard in one piece.
    Letters,
}

#[derive(serde::Serialize)]
pub struct Outputs {
    pub rows: Vec<Vec<f32>>,
}

impl Workbench {
    /// Tokens a second over all drafts: a shared prompt of 128 tokens, then 64 steps over the full vocabulary.
    pub fn decoding_speed(&self, model: &str, drafts: &[usize], watcher: &dyn Watcher) -> Result<Vec<Figure>> {
        const PROMPT: u32 = 128;
        const STEPS: usize = 64;
        const RUNS: usize = 3;
        let composer = self.composer(model, compose::Method::Wope, watcher)?;
        let decoder = composer.model.model();
        let mut prompt = Context::default();
        decoder.read(&mut prompt, &(0..PROMPT).collect::<Vec<_>>());
        let run = |count: usize| {
            let (mut contexts, mut tokens) = (vec![prompt.clone(); count], (0..count as Token).collect::<Vec<_>>());
            let start = Instant::now();
            for _ in 0..STEPS {
                let mut feeds: Vec<_> = contexts
                    .iter_mut()
                    .zip(tokens.chunks(1))
                    .map(|(context, tokens)| Feed { context, tokens })
                    .collect();
                let scores = decoder.advance(&mut feeds, Scores::Last);
                tokens = scores.chunks(decoder.vocabulary_len()).flat_map(|row| neural::vector::best(row, 1)).collect();
            }
            (count * STEPS) as f64 / start.elapsed().as_secs_f64()
        };
        let figure = |&count: &usize| {
            let mut speeds: Vec<_> = (0..RUNS).map(|_| run(count.max(1))).collect();
            speeds.sort_by(f64::total_cmp);
            Figure::new(format!("tokens a second, {count} drafts"), speeds[RUNS / 2], RUNS)
        };
        Ok(drafts.iter().map(figure).collect())
    }

    /// The model's perplexity over `texts`, each read alone from its second token on.
    pub fn perplexity(&self, model: &str, texts: &[String], watcher: &dyn Watcher) -> Result<Figure> {
        const MOST_TOKENS: usize = 512;
        let composer = self.composer(model, compose::Method::Wope, watcher)?;
        let decoder = composer.model.model();
        let (mut sum, mut count) = (0.0, 0);
        for (index, text) in texts.iter().enumerate() {
            let mut tokens = composer.model.vocabulary().encode(text);
            tokens.truncate(MOST_TOKENS.min(decoder.window()));
            let scores =
                decoder.advance(&mut [Feed { context: &mut Context::default(), tokens: &tokens }], Scores::Each);
            for (row, &next) in scores.chunks(decoder.vocabulary_len()).zip(tokens.iter().skip(1)) {
                sum += f64::from(row[next as usize]);
                count += 1;
            }
            watcher.step("reading", index + 1, texts.len())?;
        }
        Ok(Figure::new("perplexity", (-sum / count as f64).exp(), count))
    }

    /// Raw numbers, to set beside another implementation's.
    pub fn outputs(&self, kind: Output, path: &std::path::Path, watcher: &dyn Watcher) -> Result<Report<Outputs>> {
        let rows = match kind {
            Output::Embedding => self
                .embedder(&self.settings.embedder, watcher)?
                .model
                .embed(&files::read_text(path)?.lines().collect::<Vec<_>>()),
            Output::Mfcc => {
                audio::mfcc(&files::read_sound(path, watcher)?.samples).into_iter().map(Vec::from).collect()
            }
            Output::Letters => {
                let aligner = self.aligner(&self.settings.aligner, watcher)?;
                let scores = aligner.model.transcribe(&files::read_sound(path, watcher)?.samples);
                scores.chunks(aligner.model.model().vocabulary_len()).map(<[_]>::to_vec).collect()
            }
        };
        Ok(Report::new("outputs", Outputs { rows }))
    }
}
