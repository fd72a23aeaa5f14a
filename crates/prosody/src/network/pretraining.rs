//! The first stage, on verse without labels.
//!
//! The paper does not say what its pre-training predicts. Here the text encoder restores hidden characters, and
//! estimates what `analyze` counts in each line. Half of the passages are first broken up as modern poems are, since
//! public verse is mostly metrical.

use neural::generated::Dtype;
use neural::learned::{Adam, Dense, cross_entropy, gradient};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use task::{Result, Watcher};
use verse::Poem;

use super::model::{Model, STATE};
use super::sample::{CHARACTERS, EVIDENCE_WIDTH, HIDDEN};
use super::{Input, Sample};
use crate::Analysis;

pub(super) const FORMAT: &str = "versewave.pretrained/1";
const PASSAGES_IN_A_STEP: usize = 12;
const LINES_IN_A_PASSAGE: usize = 6;

fn passage(poem: &Poem, random: &mut ChaCha8Rng) -> Poem {
    let start = random.random_range(0..=poem.lines.len().saturating_sub(LINES_IN_A_PASSAGE));
    let passage =
        Poem { lines: poem.lines[start..].iter().take(LINES_IN_A_PASSAGE).cloned().collect(), ..Poem::default() };
    let (way, text) = (random.random_range(0..10), passage.text());
    let mut words: Vec<String> = text.split_whitespace().take(40).map(str::to_owned).collect();
    match way {
        0..3 => {}
        3 => words.retain(|word| word.len() > 4),
        4 => words
            .iter_mut()
            .for_each(|word| *word = word.to_lowercase().chars().rev().filter(|c| c.is_alphabetic()).collect()),
        5 => {
            words.truncate(5);
            words = (0..6)
                .flat_map(|_| {
                    words.shuffle(random);
                    words.clone()
                })
                .collect();
        }
        _ => return passage,
    }
    let ends = random.random_range(0.15..0.5);
    let broken: String =
        words.iter().map(|word| format!("{word}{}", if random.random_bool(ends) { '\n' } else { ' ' })).collect();
    Some(Poem::verbatim(&broken)).filter(|broken| !broken.lines.is_empty()).unwrap_or(passage)
}

/// A safetensors file of the text encoder. There must be a poem, and each must have a line.
pub fn pretrain(poems: &[Poem], steps: usize, seed: u64, watcher: &dyn Watcher) -> Result<Vec<u8>> {
    const HIDDEN_SHARE: f64 = 0.08;
    let mut model = Model::new(2, &[Input::Text]);
    let restore = Dense::new(&mut model.layout, "restore", STATE, CHARACTERS);
    let estimate = Dense::new(&mut model.layout, "estimate", STATE, EVIDENCE_WIDTH);
    let (mut weights, mut random) = (model.layout.random(seed), ChaCha8Rng::seed_from_u64(seed));
    let mut adam = Adam::new(weights.len(), 0.0);
    for step in 0..steps {
        let batch: Vec<_> =
            (0..PASSAGES_IN_A_STEP).filter_map(|_| Some((poems.choose(&mut random)?, random.random()))).collect();
        let (_, gradient) = gradient(weights.len(), &batch, |&(poem, seed), gradient| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let sample = Sample::new(&Analysis::new(&passage(poem, &mut random)), None);
            let shown: Vec<_> = sample
                .characters
                .iter()
                .map(|&symbol| if random.random_bool(HIDDEN_SHARE) { [HIDDEN] } else { symbol })
                .collect();
            let encoded =
                model.encoders[0].forward(&weights, model.characters.forward(&weights, &shown), &sample.lengths[0]);
            let (mut scores, mut loss) = (restore.forward(&weights, &encoded.trace.output), 0.0);
            for ((scores, shown), [meant]) in scores.chunks_mut(CHARACTERS).zip(&shown).zip(&sample.characters) {
                if *shown == [HIDDEN] {
                    loss += cross_entropy(scores, |class| class == *meant as usize, 0.1)
                } else {
                    scores.fill(0.0)
                }
            }
            let mut errors = estimate.forward(&weights, &encoded.pooled.output);
            neural::vector::add_scaled(&mut errors, -1.0, &sample.evidence);
            let (mut d_states, mut d_lines) =
                (vec![0.0; encoded.trace.output.len()], vec![0.0; encoded.pooled.output.len()]);
            restore.backward(&weights, gradient, &encoded.trace.output, &scores, &mut d_states);
            estimate.backward(&weights, gradient, &encoded.pooled.output, &errors, &mut d_lines);
            let dx = model.encoders[0].backward(&weights, gradient, &encoded, &sample.lengths[0], &d_lines, &d_states);
            model.characters.backward(gradient, &shown, &dx);
            loss + neural::vector::dot(&errors, &errors) / 2.0
        });
        adam.step(&mut weights, &gradient, 0.008 * (1.0 - step as f32 / steps as f32));
        watcher.step("pre-training", step + 1, steps)?;
    }
    Ok(model.layout.save(&weights, "text.", Dtype::F32, FORMAT))
}
