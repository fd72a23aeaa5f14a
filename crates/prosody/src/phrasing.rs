//! Cureton's rhythmic phrasing: a line's groups, and where it stands in its sentence's motion toward the verb.

use serde::Serialize;
use verse::Span;
use verse::grammar::{Break, BreakKind, Joint, Syntax, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    /// The line leaves the reader waiting for its goal.
    Anticipates,
    Arrives,
    /// The goal has been reached, and the line goes on past it.
    Extends,
}

/// Each group gathers around one word that carries meaning, so small words lean on the next.
pub(crate) fn groups(words: &[Word]) -> Vec<Span> {
    let ends_group =
        |word: &Word| word.joint() <= Joint::Clauses || word.joint() == Joint::Phrases && !word.tag.is_function();
    words.split_inclusive(ends_group).map(|group| group[0].span.start..group[group.len() - 1].span.end).collect()
}

pub(crate) fn motions(syntax: &Syntax, breaks: &[Option<Break>]) -> Vec<Option<Motion>> {
    let mut has_verb = false;
    let motion = |(index, found): (usize, &Option<Break>)| {
        let words = syntax.line(index);
        let closes = words.last().filter(|_| syntax.is_tagged())?.joint() == Joint::Sentences || found.is_none();
        let (kind, had_verb) = (found.as_ref().map_or(BreakKind::None, |found| found.kind), has_verb);
        let own_verb = words.iter().any(|word| word.tag.is_finite());
        words.iter().for_each(|word| has_verb = (has_verb || word.tag.is_finite()) && word.joint() != Joint::Sentences);
        Some(match () {
            () if kind == BreakKind::Strong || !closes && !has_verb => Motion::Anticipates,
            () if had_verb && !own_verb => Motion::Extends,
            () if kind == BreakKind::Weak => Motion::Anticipates,
            () => Motion::Arrives,
        })
    };
    breaks.iter().enumerate().map(motion).collect()
}
