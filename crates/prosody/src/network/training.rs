//! The paper's second and third stages: a decision for each line, then one for each poem.

use neural::learned::{Adam, Layout, gradient};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use task::{Error, Result, Watcher};

use super::model::{LINE_WIDTH, Model, Stage};
use super::{FORMAT, Input, Network, Note, Sample, pretraining};

/// How a network is to be trained.
#[derive(Clone)]
pub struct Lesson<'a> {
    pub labels: Vec<String>,
    pub inputs: Vec<Input>,
    /// A file from [`super::pretrain`], or none to start from chance.
    pub pretrained: Option<&'a [u8]>,
    /// Passes over the poems in each of the two stages.
    pub epochs: usize,
    pub seed: u64,
}

const POEMS_IN_A_STEP: usize = 8;
const RATE: f32 = 0.006;
const DROPOUT: f32 = 0.2;

impl Lesson<'_> {
    /// The text encoder that was pre-trained on German and English verse.
    pub const PRETRAINED: &'static [u8] = include_bytes!("../../data/pretrained.safetensors");

    /// Each poem comes with the place of its label. The same poems and seed give the same network.
    pub fn train(&self, poems: &[(&Sample, usize)], watcher: &dyn Watcher) -> Result<Network> {
        let model = Model::new(self.labels.len(), &self.inputs);
        let mut weights = model.layout.random(self.seed);
        if let Some(file) = self.pretrained {
            if Layout::note(file)? != pretraining::FORMAT {
                return Err(Error::unsupported(
                    "the file is not a pre-trained text encoder",
                    "make one with `versewave pretrain`",
                ));
            }
            model.layout.load(&mut weights, "text.", file)?;
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut poems: Vec<_> = poems.iter().copied().filter(|(sample, _)| sample.has_any(&self.inputs)).collect();
        for stage in [Stage::Lines, Stage::Poem] {
            let mut adam = Adam::new(weights.len(), 0.01);
            for epoch in 0..self.epochs {
                poems.shuffle(&mut random);
                for batch in poems.chunks(POEMS_IN_A_STEP) {
                    watcher.check()?;
                    let seeded: Vec<_> = batch.iter().map(|&poem| (poem, random.random())).collect();
                    let (_, gradient) = gradient(weights.len(), &seeded, |&(poem, seed), gradient| {
                        let mut random = ChaCha8Rng::seed_from_u64(seed);
                        let kept: Vec<_> = (0..poem.0.lines() * LINE_WIDTH)
                            .map(|_| f32::from(random.random::<f32>() > DROPOUT) / (1.0 - DROPOUT))
                            .collect();
                        model.learn(&weights, gradient, poem, stage, &kept)
                    });
                    adam.step(&mut weights, &gradient, RATE * (1.0 - 0.9 * epoch as f32 / self.epochs as f32));
                }
            }
        }
        Ok(Network {
            note: Note { format: FORMAT.to_owned(), labels: self.labels.clone(), inputs: self.inputs.clone() },
            model,
            weights,
        })
    }
}
