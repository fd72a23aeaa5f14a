//! Teaches the network from two sides. Treebanks give exact labels, but for prose, which is cut into lines here as
//! poets cut theirs. Real verse gives labels only in part: by its punctuation, and in German by its capitals.

use std::collections::BTreeMap;

use neural::generated::Dtype;
use neural::learned::{Adam, gradient};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use task::{Result, Watcher};

use super::clues::{Clues, Example, bits};
use super::network::{Network, RARE_WORD, Space, symbols};
use super::{Joint, Mark, Syntax, Treebank, Vocabulary, Word};
use crate::{Language, Poem};

/// The two files that are embedded for a language.
pub struct Trained {
    pub words: Vec<u8>,
    pub weights: Vec<u8>,
}

const STEPS: usize = 12_000;
const PASSAGES_IN_A_STEP: usize = 32;
const WORDS_IN_A_PASSAGE: usize = 60;
/// How often a line ends at each kind of joint in ordinary verse.
const LINE_ENDS: [f64; 5] = [0.85, 0.5, 0.14, 0.2, 0.012];
const DROPOUT: f32 = 0.2;

/// Trains the tagger of one language, always to the same weights.
pub fn train(language: &Language, treebank: &Treebank, poems: &[Poem], watcher: &dyn Watcher) -> Result<Trained> {
    let verse: Vec<_> = poems.iter().map(|poem| Syntax::untagged(poem, language.clone())).collect();
    let authors: BTreeMap<_, _> = poems.iter().enumerate().map(|(index, poem)| (&poem.author, index)).collect();
    let in_verse = verse
        .iter()
        .zip(poems)
        .flat_map(|(syntax, poem)| syntax.words.iter().map(|word| (word.key.as_str(), authors[&poem.author])));
    let in_prose = (poems.len()..)
        .zip(&treebank.sentences)
        .flat_map(|(source, words)| words.iter().map(move |word| (word.key.as_str(), source)));
    let words = Vocabulary::build(in_verse.chain(in_prose));
    let vocabulary = Vocabulary::new(&words);

    let prose: Vec<_> = treebank.sentences.iter().flatten().collect();

    let is_punctuated =
        |syntax: &Syntax| syntax.words.iter().filter(|word| word.mark != Mark::None).count() * 14 >= syntax.words.len();
    let punctuated: Vec<_> = verse.iter().zip(poems).filter(|(syntax, _)| is_punctuated(syntax)).collect();
    let clues = Clues::new(&prose, &punctuated);
    let verse: Vec<_> = punctuated.iter().flat_map(|(syntax, poem)| clues.label(syntax, poem)).collect();

    let network = Network::new();
    let mut weights = network.layout.random(1);
    let mut adam = Adam::new(weights.len(), 0.03);
    // The German treebanks are small, and would be learned by heart.
    let prose_share = (prose.len() as f64 / 500_000.0).clamp(0.18, 0.4);
    for step in 0..STEPS {
        let learn = |&seed: &usize, gradient: &mut [f32]| {
            let random = &mut ChaCha8Rng::seed_from_u64(seed as u64);
            let lineated = random.random_bool(prose_share).then(|| lineate(&prose, random));
            let passage = lineated.as_deref().unwrap_or_else(|| excerpt(&verse, |example| example.word, random));
            let (bare, forgetful) = (random.random_bool(0.5), if lineated.is_some() { 0.12 } else { 0.04 });
            let read = |example: &Example<'_>| {
                let shown = !bare || example.word.mark != Mark::None && random.random_bool(0.03);
                let mut symbols =
                    symbols(&example.word.key, shown.then_some(example.word.mark), example.space, vocabulary);
                if symbols[0] > 150 && random.random_bool(forgetful) {
                    symbols[0] = RARE_WORD;
                }
                symbols
            };
            let symbols: Vec<_> = passage.iter().map(read).collect();
            let labels: Vec<_> = passage.iter().map(|example| example.labels).collect();
            let kept = || f32::from(random.random::<f32>() > DROPOUT) / (1.0 - DROPOUT);
            network.learn(
                &weights,
                gradient,
                &symbols,
                &labels,
                1.0 / (PASSAGES_IN_A_STEP * WORDS_IN_A_PASSAGE) as f32,
                kept,
            )
        };
        let seeds: Vec<_> = (step * PASSAGES_IN_A_STEP..(step + 1) * PASSAGES_IN_A_STEP).collect();
        let (_, gradient) = gradient(weights.len(), &seeds, learn);
        adam.step(&mut weights, &gradient, 0.006 * (1.0 - step as f32 / STEPS as f32));
        watcher.step(&format!("learning the grammar ({})", language.code()), step + 1, STEPS)?;
    }
    Ok(Trained { weights: network.layout.save(&weights, "", Dtype::F16, "grammar/1"), words })
}

/// Words that follow each other, from the start of a sentence if one is near.
fn excerpt<'a, T>(all: &'a [T], word: impl Fn(&T) -> &Word, random: &mut ChaCha8Rng) -> &'a [T] {
    let rest = &all[random.random_range(0..=all.len().saturating_sub(2 * WORDS_IN_A_PASSAGE))..];
    let start = rest
        .iter()
        .take(WORDS_IN_A_PASSAGE.min(rest.len() / 2))
        .position(|item| word(item).mark == Mark::Stop)
        .map_or(0, |stop| stop + 1);
    &rest[start..rest.len().min(start + WORDS_IN_A_PASSAGE)]
}

fn lineate<'a>(prose: &[&'a Word], random: &mut ChaCha8Rng) -> Vec<Example<'a>> {
    // For joints between phrases and within them: end-stopped verse, ordinary verse, short lines, rough ones.
    let &(loose, tight) = [(0.1, 0.1), (1.0, 1.0), (1.0, 1.0), (1.0, 2.0), (3.0, 3.0), (1.5, 8.0), (3.5, 22.0)]
        .choose(random)
        .expect("the list is not empty");
    let words = excerpt(prose, |word| word, random);
    let example = |&word: &&'a Word| {
        let joint = word.joint();
        let ends = random.random_bool(LINE_ENDS[joint as usize] * [1.0, 1.0, loose, loose, tight][joint as usize]);
        let ends_stanza = ends && random.random_bool(if joint == Joint::Sentences { 0.4 } else { 0.05 + tight / 80.0 });
        let space = if ends_stanza {
            Space::Stanza
        } else if ends {
            Space::Line
        } else {
            Space::Word
        };
        Example { word, space, labels: [bits(&[word.tag as usize]), bits(&[joint as usize])] }
    };
    words.iter().map(example).collect()
}
