//! Breaks of the kind that the poet asks for, as `analyze` judges them.

use std::sync::Arc;

use neural::Token;
use verse::grammar::{BreakKind, Syntax};
use verse::{Language, Poem};

use super::lineation::{LEANING, WORDS};
use super::{Constraint, Lifts, Setting};
use crate::Plan;
use crate::draft::Draft;
use crate::line::Line;

pub(super) struct Breaks<'a> {
    plan: &'a Plan,
    newline: Arc<[Token]>,
}

impl<'a> Breaks<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self { plan: setting.plan, newline: Arc::new([setting.vocabulary.newline()]) }
    }

    /// What can be seen of a break before the next line is there.
    fn may_end(&self, index: usize, line: &Line) -> bool {
        let leans = line.words.last().is_some_and(|word| LEANING.contains(&word.folded.as_str()));
        let slot = &self.plan.slots[index];
        match slot.break_kind {
            None => true,
            Some(BreakKind::None) => !line.tail().is_empty(),
            Some(BreakKind::Weak) => {
                line.tail().is_empty() && line.words.last().is_some_and(|word| word.stem.is_some())
            }
            // No article can carry a rhyme, so there an adjective must do.
            Some(BreakKind::Strong) => {
                line.tail().is_empty() && (leans || slot.rhyme.is_some() || slot.last_word.is_some())
            }
        }
    }
}

impl Constraint for Breaks<'_> {
    fn setting(&self) -> Option<&'static str> {
        Some("--breaks")
    }

    fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        if !line.ended {
            return true;
        }
        let wanted = past
            .len()
            .checked_sub(1)
            .filter(|&before| before >= self.plan.given.len())
            .and_then(|before| self.plan.slots[before].break_kind);
        self.may_end(past.len(), line)
            && wanted.is_none_or(|wanted| {
                let lines: Vec<_> = past[past.len().saturating_sub(3)..]
                    .iter()
                    .map(Arc::as_ref)
                    .chain([line])
                    .map(|line| line.text.as_str())
                    .collect();
                let poem = Poem::verbatim(&lines.join("\n"));
                Syntax::new(&poem, Language::English)
                    .breaks(&poem)
                    .iter()
                    .rev()
                    .nth(1)
                    .is_some_and(|found| found.as_ref().is_some_and(|found| found.kind == wanted))
            })
    }

    fn lift(&self, draft: &Draft, add: &mut Lifts<'_>) {
        let (index, spare) = (draft.past.len(), draft.line.words.len().saturating_sub(*WORDS.start()));
        if self.plan.slots[index].break_kind > Some(BreakKind::None) && self.may_end(index, &draft.line) {
            add(&self.newline, 0.9 * spare as f32);
        }
    }
}
