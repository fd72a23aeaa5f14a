//! What the model reads before it writes.

use std::sync::Arc;

use verse::grammar::BreakKind;

use crate::line::Line;
use crate::{Plan, Topic};

const FREE: &str = include_str!("../data/examples-free.txt");
const RHYMED: &str = include_str!("../data/examples-rhymed.txt");
const SHORT: &str = include_str!("../data/examples-short.txt");

/// The project's own poems, from which [`crate::ADAPTER`] was learned. Each stands under a heading of its kind.
pub(crate) const TUNING_POEMS: [&str; 7] = [
    include_str!("../data/poems/quatrains-1.txt"),
    include_str!("../data/poems/quatrains-2.txt"),
    include_str!("../data/poems/quatrains-3.txt"),
    include_str!("../data/poems/quatrains-4.txt"),
    include_str!("../data/poems/rhymed.txt"),
    include_str!("../data/poems/forms.txt"),
    include_str!("../data/poems/longer.txt"),
];

/// How a model is told what is wanted: a figure that is set, explored and turned.
#[derive(Clone, Copy, PartialEq)]
pub enum Schooling {
    /// It reads a few of the project's poems first.
    Examples,
    /// It was tuned on many, and needs only a heading.
    Tuned,
}

fn is_short(plan: &Plan) -> bool {
    plan.slots.iter().all(|slot| slot.syllables.is_some_and(|count| count <= 7))
}

fn is_rhymed(plan: &Plan) -> bool {
    plan.slots.iter().any(|slot| slot.rhyme.is_some())
}

pub(crate) fn examples(plan: &Plan, schooling: Schooling) -> &'static str {
    match schooling {
        Schooling::Tuned => "",
        _ if plan.meter.is_some() || is_rhymed(plan) => RHYMED,
        _ if is_short(plan) => SHORT,
        _ => FREE,
    }
}

/// "A as B" asks for a metaphor, where "A and B" keeps the two side by side.
pub(crate) fn title(plan: &Plan, topics: &[Topic], schooling: Schooling) -> String {
    let capitalised = |topic: &Topic| topic.name.split_whitespace().map(capitalise).collect::<Vec<_>>().join(" ");
    let names: Vec<_> = topics.iter().filter(|topic| topic.wave.alpha() > 0.0).map(capitalised).collect();
    let title = match names.as_slice() {
        [] => "Untitled".to_owned(),
        [only] => only.clone(),
        [first, rest @ ..] => format!("{first} as {}", rest.join(" and ")),
    };
    let kind = match schooling {
        Schooling::Examples => return format!("\n{title}\n"),
        _ if is_rhymed(plan) => format!("Rhymed {}", plan.scheme),
        _ if plan.slots.len() == 3 && is_short(plan) => "Haiku".to_owned(),
        _ if plan.slots.iter().any(|slot| slot.break_kind == Some(BreakKind::Strong)) => "Enjambed".to_owned(),
        _ if plan.slots.len() > 4 => "Poem".to_owned(),
        _ => "Quatrain".to_owned(),
    };
    format!("{kind}: {title}\n")
}

pub(crate) fn capitalise(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The lines that the model still sees: at least `KEPT`. The window moves by whole strides, so that what the model
/// has read mostly stays valid.
pub(crate) fn window(past: &[Arc<Line>]) -> &[Arc<Line>] {
    const KEPT: usize = 8;
    const STRIDE: usize = 8;
    &past[past.len().saturating_sub(KEPT) / STRIDE * STRIDE..]
}
