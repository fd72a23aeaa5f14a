//! Where a line may end, and that a poem finishes its sentence.

use std::ops::RangeInclusive;
use std::sync::Arc;

use neural::Token;

use super::{Constraint, Lifts, Setting};
use crate::Plan;
use crate::draft::Draft;
use crate::line::Line;

pub(super) struct Lineation<'a> {
    plan: &'a Plan,
    full_stop: Arc<[Token]>,
}

/// The words of a line whose syllables are not counted.
pub(super) const WORDS: RangeInclusive<usize> = 4..=11;

/// No sentence ends on these.
pub(super) const LEANING: [&str; 27] = [
    "a", "an", "the", "my", "your", "its", "our", "their", "every", "and", "or", "but", "nor", "of", "as", "than",
    "if", "because", "whose", "into", "from", "with", "to", "at", "i", "which", "until",
];

/// The most words that `line` may have: a long opening still leaves the model a few.
pub(super) fn most_words(line: &Line) -> usize {
    (*WORDS.end()).max(line.words.len() - line.written().count() + 3)
}

impl<'a> Lineation<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let mut full_stop = setting.vocabulary.encode_within("a.");
        Self { plan: setting.plan, full_stop: full_stop.pop().into_iter().collect() }
    }
}

impl Constraint for Lineation<'_> {
    fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        let slot = &self.plan.slots[past.len()];
        let leans = line.newest().is_some_and(|(word, _)| LEANING.contains(&word.folded.as_str()));
        if leans
            && (line.ended && slot.break_kind != Some(verse::grammar::BreakKind::Strong) || !line.tail().is_empty())
        {
            return false;
        }
        if slot.syllables.is_none()
            && (line.words.len() > most_words(line) || line.ended && line.words.len() < *WORDS.start())
        {
            return false;
        }
        // A comma after the last word that fits would leave no way to end the sentence.
        let full = slot.syllables.map_or(line.words.len() >= most_words(line), |count| line.syllables() >= count);
        !(slot.ends_sentence && !line.ends_sentence() && (line.ended || full && !line.tail().is_empty()))
    }

    fn lift(&self, draft: &Draft, add: &mut Lifts<'_>) {
        if self.plan.slots[draft.past.len()].ends_sentence && draft.line.words.len() >= *WORDS.start() + 2 {
            add(&self.full_stop, 1.0);
        }
    }
}
