//! What the model reads before it writes.

use std::sync::Arc;

use crate::line::Line;
use crate::{Form, Plan, Topic};

const FREE: &str = include_str!("../data/examples-free.txt");
const RHYMED: &str = include_str!("../data/examples-rhymed.txt");
const SHORT: &str = include_str!("../data/examples-short.txt");

/// Poems of the project's own that show the model what is wanted: a figure that is set, explored and turned.
pub(crate) fn examples(plan: &Plan) -> &'static str {
    let is_short = plan.slots.iter().all(|slot| slot.syllables.is_some_and(|count| count <= 7));
    match plan.recipe.form {
        Some(Form::Haiku) => SHORT,
        _ if plan.meter.is_some() || plan.slots.iter().any(|slot| slot.rhyme.is_some()) => RHYMED,
        _ if is_short => SHORT,
        _ => FREE,
    }
}

/// "A as B" asks for a metaphor, where "A and B" keeps the two side by side.
pub(crate) fn title(topics: &[Topic]) -> String {
    let capitalised = |topic: &Topic| topic.name.split_whitespace().map(capitalise).collect::<Vec<_>>().join(" ");
    let names: Vec<_> = topics.iter().filter(|topic| topic.wave.alpha() > 0.0).map(capitalised).collect();
    match names.as_slice() {
        [] => "\nUntitled\n".to_owned(),
        [only] => format!("\n{only}\n"),
        [first, rest @ ..] => format!("\n{first} as {}\n", rest.join(" and ")),
    }
}

pub(crate) fn capitalise(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The lines that the model still sees: at least `KEPT`. The window moves by whole strides, so that what the model
/// has read mostly stays valid.
pub(crate) fn window(past: &[Arc<Line>]) -> &[Arc<Line>] {
    const KEPT: usize = 12;
    const STRIDE: usize = 8;
    &past[past.len().saturating_sub(KEPT) / STRIDE * STRIDE..]
}
