//! Favours the lines that an editor would, as far as the critic can tell.

use super::{Constraint, Setting};
use crate::Schooling;
use crate::critic::Critic;
use crate::draft::Draft;

pub(super) struct Taste<'a>(pub Setting<'a>);

/// Rival lines differ by about a point, and that outweighs a topic word that is owed.
const MERIT_PER_POINT: f32 = 4.0;

impl Constraint for Taste<'_> {
    fn merit(&self, draft: &Draft) -> f32 {
        if self.0.schooling != Schooling::Tuned {
            return 0.0;
        }
        MERIT_PER_POINT * Critic::shipped().judge(self.0.model, draft)
    }
}
