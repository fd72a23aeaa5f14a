//! What boosts, forbids and ranks the model's choices. A constraint keeps no state, so their order does not matter.
//!
//! To add one, write a file with a [`Constraint`] and name it in [`all`].

mod bans;
mod breaks;
mod craft;
mod crests;
mod figures;
mod lineation;
mod metre;
mod presence;
mod repetition;
mod required;
mod rhyme;
mod spelling;
mod taste;

use std::sync::Arc;

pub(crate) use bans::is_slur;
pub(crate) use craft::is_stock;
use neural::Token;
use task::Result;

use crate::draft::Draft;
use crate::line::Line;
use crate::{Method, Plan, Topic, Vocabulary, WordSpace};

pub(crate) trait Constraint: Sync {
    /// The poet's setting that this keeps, to be named if it cannot be met.
    fn setting(&self) -> Option<&'static str> {
        None
    }

    /// Whether `line` may follow `past`. It is asked after every token, so only the newest word needs judging, and
    /// that as if it were whole.
    fn allows(&self, _past: &[Arc<Line>], _line: &Line) -> bool {
        true
    }

    /// Adds to the scores of tokens, or of the tokens of whole words.
    fn lift(&self, _draft: &Draft, _add: &mut Lifts<'_>) {}

    /// How much better or worse the draft's line is for this constraint. Unfinished lines are compared only with each
    /// other.
    fn merit(&self, _draft: &Draft) -> f32 {
        0.0
    }
}

pub(crate) type Lifts<'a> = dyn FnMut(&Arc<[Token]>, f32) + 'a;

/// What constraints are made from.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub plan: &'a Plan,
    pub topics: &'a [Topic],
    pub model: &'a dyn neural::LanguageModel,
    pub vocabulary: &'a Vocabulary,
    pub space: Option<&'a WordSpace>,
    pub schooling: crate::Schooling,
}

impl Setting<'_> {
    /// The tokens of a word within a line.
    fn spell(&self, word: &str) -> Arc<[Token]> {
        self.vocabulary.encode_within(&format!(" {word}")).into()
    }

    /// Every word that the poet typed, folded.
    fn typed_words(&self) -> rustc_hash::FxHashSet<String> {
        let recipe = &self.plan.recipe;
        let topics = recipe.topics.iter().flat_map(|topic| topic.words.iter().chain(&topic.add).chain([&topic.name]));
        let texts =
            topics.chain(&recipe.require).chain(recipe.last_words.values()).chain(&recipe.poem).chain(&recipe.opening);
        texts.flat_map(|text| verse::words(text).into_iter().map(|span| verse::fold(&text[span]))).collect()
    }
}

pub(crate) fn all<'a>(setting: Setting<'a>) -> Vec<Box<dyn Constraint + 'a>> {
    let mut all: Vec<Box<dyn Constraint + 'a>> =
        vec![Box::new(spelling::Spelling::new(setting)), Box::new(bans::Bans::new(setting))];
    match setting.plan.recipe.method {
        Method::Wope => all.push(Box::new(crests::Crests::new(setting))),
        Method::Verse => all.extend([
            Box::new(lineation::Lineation::new(setting)) as Box<dyn Constraint>,
            Box::new(metre::Metre::new(setting)),
            Box::new(rhyme::Rhymes::new(setting)),
            Box::new(required::Required::new(setting)),
            Box::new(repetition::Repetition::new(setting)),
            Box::new(presence::Presence::new(setting)),
            Box::new(craft::Craft::new(setting)),
            Box::new(figures::Figures(setting)),
            Box::new(breaks::Breaks::new(setting)),
            Box::new(taste::Taste(setting)),
        ]),
    }
    all
}

/// Refuses a plan that no poem can satisfy, before any model is loaded.
pub(crate) fn check(plan: &Plan) -> Result<()> {
    let banned = bans::Phrases::new(&plan.recipe.ban);
    bans::check(plan, &banned)?;
    required::check(plan)?;
    metre::check(plan)?;
    rhyme::check(plan, &banned)
}
