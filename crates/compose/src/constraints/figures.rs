//! Favours lines in which the domains meet.

use super::{Constraint, Setting};
use crate::draft::Draft;
use crate::metaphor;

pub(super) struct Figures<'a>(pub Setting<'a>);

impl Constraint for Figures<'_> {
    fn merit(&self, draft: &Draft) -> f32 {
        let Some(space) =
            self.0.space.filter(|_| draft.line.ended && self.0.topics.iter().any(|topic| topic.wave.alpha() > 0.0))
        else {
            return 0.0;
        };
        let figures = metaphor::find(draft.past.last().map(AsRef::as_ref), &draft.line, self.0.topics, space);
        // A figure is set early. Later lines should explore it, not add more.
        figures.iter().map(|figure| figure.merit).fold(0.0, f32::max) * if draft.past.len() % 4 < 2 { 0.8 } else { 0.3 }
    }
}
