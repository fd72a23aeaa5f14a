use std::sync::LazyLock;

use neural::learned::{BiGru, Dense, Embedding, Layout, cross_entropy};
use neural::vector;
use rayon::prelude::*;

use super::vocabulary::hash;
use super::{Joint, Mark, Tag, Vocabulary, Word, likeliest};
use crate::{Language, Poem};

/// Words in, and after each its tag and its joint.
pub(super) struct Network {
    pub layout: Layout,
    embedding: Embedding,
    encoder: BiGru<UNITS>,
    head: Dense,
}

const UNITS: usize = 48;
const WIDTH: usize = 48;
/// Words with a vector of their own. Rarer ones are known by their ends.
const WORDS: u32 = 9_000;
const AFFIXES: u32 = 5_000;
/// The tag; whether a sentence ends, a clause ends or neither; and if neither, how tight the joint is. Verse can
/// teach the second alone, and with one choice among all joints it would drag the third wherever it leaned.
const HEADS: [usize; 3] = [Tag::ALL.len(), 3, 3];
const OUTPUTS: usize = HEADS[0] + HEADS[1] + HEADS[2];

/// A word as the network reads it: itself, five affixes, the mark and the layout after it.
pub(super) type Symbols = [u32; 8];
pub(super) const RARE_WORD: u32 = WORDS;

/// What the page does after a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Word,
    Line,
    Stanza,
}

impl Space {
    pub fn after(words: &[Word], index: usize, poem: &Poem) -> Self {
        match words.get(index + 1) {
            Some(next) if next.line == words[index].line => Self::Word,
            Some(next) if poem.lines[next.line].gap == 0 => Self::Line,
            _ => Self::Stanza,
        }
    }
}

/// `mark` is `None` where the poem has no punctuation to go by.
pub(super) fn symbols(key: &str, mark: Option<Mark>, space: Space, vocabulary: Vocabulary<'_>) -> Symbols {
    let word = vocabulary.rank(key).map_or(RARE_WORD, |rank| RARE_WORD.min(rank as u32));
    let bytes = key.as_bytes();
    let affix = |kind: u32, bytes: &[u8]| WORDS + 1 + hash(bytes).wrapping_add(kind * 7919) % AFFIXES;
    let [a, b, c, d] = [1, 2, 3, 4].map(|len| affix(len as u32, &bytes[bytes.len().saturating_sub(len)..]));
    let marks = WORDS + 1 + AFFIXES;
    [
        word,
        a,
        b,
        c,
        d,
        affix(0, &bytes[..bytes.len().min(3)]),
        marks + mark.map_or(6, |mark| mark as u32),
        marks + 7 + space as u32,
    ]
}

/// For one word, the tags and the joints that may be right, as bits.
pub(super) type Labels = [u16; 2];
pub(super) const ANY: u16 = u16::MAX;

impl Network {
    pub fn new() -> Self {
        let mut layout = Layout::default();
        let embedding = Embedding::new(&mut layout, "symbols", (WORDS + 1 + AFFIXES + 10) as usize, WIDTH, 0.1);
        let encoder = BiGru::new(&mut layout, "encoder", WIDTH);
        let head = Dense::new(&mut layout, "head", 2 * UNITS, OUTPUTS);
        Self { layout, embedding, encoder, head }
    }

    /// Adds one passage's gradient, with each word at `weight`. `kept` scales each input, for dropout.
    pub fn learn(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        words: &[Symbols],
        labels: &[Labels],
        weight: f32,
        mut kept: impl FnMut() -> f32,
    ) -> f32 {
        let mask: Vec<f32> = (0..words.len() * WIDTH).map(|_| kept()).collect();
        let drop_out = |mut x: Vec<f32>| {
            x.iter_mut().zip(&mask).for_each(|(x, mask)| *x *= mask);
            x
        };
        let x = drop_out(self.embedding.forward(weights, words));
        let trace = self.encoder.forward(weights, &x, &[words.len()]);
        let (mut scores, mut loss) = (self.head.forward(weights, &trace.output), 0.0);
        for (scores, labels) in scores.chunks_mut(OUTPUTS).zip(labels) {
            let (mut rest, tight) = (scores, labels[1] >> Joint::Phrases as usize);
            let rights = [labels[0], labels[1] & 0b11 | u16::from(tight > 0) << 2, if tight > 0 { tight } else { ANY }];
            for (scores, right) in HEADS.iter().filter_map(|&len| rest.split_off_mut(..len)).zip(rights) {
                loss += cross_entropy(scores, |class| right >> class & 1 == 1, weight);
            }
        }
        let mut dy = vec![0.0; trace.output.len()];
        self.head.backward(weights, gradient, &trace.output, &scores, &mut dy);
        let dx = self.encoder.backward(weights, gradient, &x, &[words.len()], &trace, &dy);
        self.embedding.backward(gradient, words, &drop_out(dx));
        loss
    }
}

/// A trained network.
pub(super) struct Tagger {
    network: Network,
    weights: Vec<f32>,
    vocabulary: Vocabulary<'static>,
}

impl Tagger {
    pub fn of(language: &Language) -> Option<&'static Self> {
        static GERMAN: LazyLock<Tagger> =
            LazyLock::new(|| Tagger::load(include_bytes!("../../data/de.safetensors"), &Language::German));
        static ENGLISH: LazyLock<Tagger> =
            LazyLock::new(|| Tagger::load(include_bytes!("../../data/en.safetensors"), &Language::English));
        match language {
            Language::German => Some(&GERMAN),
            Language::English => Some(&ENGLISH),
            _ => None,
        }
    }

    fn load(file: &[u8], language: &Language) -> Self {
        let (network, mut weights) = (Network::new(), Vec::new());
        network.layout.load(&mut weights, "", file).expect("the embedded weights fit the network");
        Self { network, weights, vocabulary: Vocabulary::of(language).expect("its words are embedded too") }
    }

    pub fn tag(&self, words: &mut [Word], poem: &Poem) {
        /// A long poem is read in parts, each with this many words of its neighbours.
        const PART: usize = 512;
        const MARGIN: usize = 24;
        /// With fewer marks than one in so many words, a missing mark says nothing.
        const SPARSE: usize = 25;
        let inner = &words[..words.len().saturating_sub(1)];
        let punctuated = inner.iter().filter(|word| word.mark != Mark::None).count() * SPARSE >= words.len();
        let read = |(index, word): (usize, &Word)| {
            symbols(
                &word.key,
                (punctuated || word.mark != Mark::None).then_some(word.mark),
                Space::after(words, index, poem),
                self.vocabulary,
            )
        };
        let all: Vec<_> = words.iter().enumerate().map(read).collect();
        words.par_chunks_mut(PART).enumerate().for_each(|(part, words)| {
            let start = (part * PART).saturating_sub(MARGIN);
            let seen = &all[start..all.len().min((part + 1) * PART + MARGIN)];
            let Self { network, weights, .. } = self;
            let states =
                network.encoder.forward(weights, &network.embedding.forward(weights, seen), &[seen.len()]).output;
            let mut scores = network.head.forward(weights, &states);
            for (word, scores) in words.iter_mut().zip(scores.chunks_mut(OUTPUTS).skip(part * PART - start)) {
                let (tags, joints) = scores.split_at_mut(HEADS[0]);
                joints.chunks_mut(HEADS[1]).for_each(vector::softmax);
                word.tag = Tag::ALL[likeliest(tags)];
                word.joints =
                    [joints[0], joints[1], joints[2] * joints[3], joints[2] * joints[4], joints[2] * joints[5]];
            }
        });
    }
}
