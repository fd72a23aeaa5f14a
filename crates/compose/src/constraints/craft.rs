//! What makes one well-formed line better than another.

use std::sync::Arc;

use neural::Token;
use verse::sound::Lexicon;

use super::{Constraint, Lifts, Setting};
use crate::Schooling;
use crate::draft::Draft;

/// The critic knows most of this better. What is left keeps words fresh and concrete.
const BESIDE_THE_CRITIC: f32 = 0.3;

pub(super) struct Craft<'a> {
    setting: Setting<'a>,
    /// The tokens of "and", at the start of a line and within one.
    ands: [Arc<[Token]>; 2],
}

/// Whether verse has worn a folded word out.
pub(crate) fn is_stock(word: &str) -> bool {
    include_str!("../../data/stock-words.txt").split_whitespace().any(|stock| stock == word)
}

/// Pronouns that need someone to refer to, by person. A "you" may open a poem, but not turn up late in it.
const PERSONS: [&[&str]; 3] = [&["he", "him", "his"], &["she", "her"], &["you", "your"]];

impl<'a> Craft<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self { setting, ands: [setting.vocabulary.encode_within("and").into(), setting.spell("and")] }
    }
}

impl Constraint for Craft<'_> {
    /// The model's easiest way on is one more "and", which makes a list of a thought.
    fn lift(&self, draft: &Draft, add: &mut Lifts<'_>) {
        let recent = draft.past.iter().rev().take(3).flat_map(|line| &line.words).chain(&draft.line.words);
        let lift = -0.4 * recent.filter(|word| word.folded == "and").count() as f32;
        add(&self.ands[usize::from(!draft.line.text.is_empty())], lift);
    }

    fn merit(&self, draft: &Draft) -> f32 {
        let words: Vec<_> = draft.line.written().collect();
        let count = words.len().max(1) as f32;
        let likelihood: f32 = draft.likelihoods.iter().sum();
        // Likelihood alone prefers empty words. Beside each word's own frequency, it prefers those that the context
        // has earned (Lau, Clark and Lappin's SLOR).
        let frequency: f32 = words.iter().map(|word| Lexicon::english().log_frequency(&word.folded).max(-11.0)).sum();
        let sense = (likelihood - 0.45 * frequency) / (count + 1.0);
        let stumbles: f32 = draft.likelihoods.iter().map(|likelihood| (-likelihood - 6.5).max(0.0)).sum();
        let concrete: f32 = words
            .iter()
            .filter_map(|word| self.setting.space?.concreteness(&word.folded))
            .map(|value| value.clamp(-0.2, 0.2))
            .sum();
        let stock = words.iter().filter(|word| is_stock(&word.folded)).count();

        let earlier = || draft.past.iter().rev().take(8).flat_map(|line| &line.words).map(|word| word.folded.as_str());
        let is_stranger = |person: &&&[&str]| {
            words.iter().any(|word| person.contains(&word.folded.as_str()))
                && !earlier().any(|word| person.contains(&word))
        };
        let strangers = PERSONS[..if draft.past.len() < 2 { 2 } else { 3 }].iter().filter(is_stranger).count();

        // An empty line is how the model says that a poem is over.
        let over = draft.score(self.setting.vocabulary.newline());
        let is_last = self.setting.plan.slots[draft.past.len()].ends_sentence;
        let closure = f32::from(draft.line.ended) * if is_last { 0.5 * over.max(-6.0) } else { -1.5 * over.exp() };
        let rules = 3.0 * sense - 0.5 * stumbles + concrete - 0.6 * stock as f32 - 0.7 * strangers as f32 + closure;
        rules * if self.setting.schooling == Schooling::Tuned { BESIDE_THE_CRITIC } else { 1.0 }
    }
}
