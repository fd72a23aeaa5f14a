//! The paper's steering: α is added to a topic's words at every step `t` with `t % β == 0`.

use std::sync::Arc;

use neural::Token;

use super::{Constraint, Lifts, Setting};
use crate::Wave;
use crate::draft::Draft;

pub(super) struct Crests(Vec<(Wave, Vec<Arc<[Token]>>)>);

impl Crests {
    pub fn new(setting: Setting<'_>) -> Self {
        Self(
            setting
                .topics
                .iter()
                .map(|topic| (topic.wave, topic.words.iter().map(|word| setting.spell(word)).collect()))
                .collect(),
        )
    }
}

impl Constraint for Crests {
    fn lift(&self, draft: &Draft, add: &mut Lifts<'_>) {
        for (wave, words) in self.0.iter().filter(|(wave, _)| wave.lift(draft.step) > 0.0) {
            words.iter().for_each(|tokens| add(tokens, wave.lift(draft.step)));
        }
    }
}
