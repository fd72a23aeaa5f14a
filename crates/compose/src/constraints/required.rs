//! Words that the poem must hold. Each is due by a line of its own, so that they do not pile up in the last.

use std::sync::Arc;

use neural::Token;
use task::{Error, Result};

use super::{Constraint, Lifts, Setting};
use crate::Plan;
use crate::draft::Draft;
use crate::line::Line;

pub(super) struct Required(Vec<Due>);

struct Due {
    folded: String,
    tokens: Arc<[Token]>,
    line: usize,
}

impl Required {
    pub fn new(setting: Setting<'_>) -> Self {
        let (plan, words) = (setting.plan, &setting.plan.recipe.require);
        let lines = plan.end() - plan.given.len();
        let due = |(index, word): (usize, &String)| Due {
            folded: verse::fold(word.trim()),
            tokens: setting.spell(word.trim()),
            line: plan.given.len() + ((index + 1) * lines).div_ceil(words.len() + 1).clamp(1, lines) - 1,
        };
        let as_last_word = |due: &Due| plan.recipe.last_words.values().any(|word| verse::fold(word) == due.folded);
        Self(words.iter().enumerate().map(due).filter(|due| !as_last_word(due)).collect())
    }

    fn missing(&self, past: &[Arc<Line>], line: &Line) -> impl Iterator<Item = &Due> {
        self.0.iter().filter(move |due| {
            !past.iter().flat_map(|line| &line.words).chain(&line.words).any(|word| word.folded == due.folded)
        })
    }
}

impl Constraint for Required {
    fn setting(&self) -> Option<&'static str> {
        Some("--require")
    }

    fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        !line.ended || self.missing(past, line).all(|due| due.line > past.len())
    }

    fn lift(&self, draft: &Draft, add: &mut Lifts<'_>) {
        for due in self.missing(&draft.past, &draft.line).filter(|_| !draft.line.words.is_empty()) {
            add(&due.tokens, if due.line > draft.past.len() { 4.0 } else { 5.0 + draft.line.words.len() as f32 });
        }
    }
}

pub(super) fn check(plan: &Plan) -> Result<()> {
    let recipe = &plan.recipe;
    let mut words = recipe
        .require
        .iter()
        .map(|word| ("--require", word))
        .chain(recipe.last_words.values().map(|word| ("--last-word", word)));
    if let Some((flag, word)) =
        words.find(|(_, word)| verse::words(word.trim()).first() != Some(&(0..word.trim().len())))
    {
        return Err(Error::settings(
            format!("{flag} takes one word, but was given '{word}'"),
            format!("repeat {flag} for each word"),
        ));
    }
    let lines = plan.end() - plan.given.len();
    if recipe.require.len() > 3 * lines {
        let message =
            format!("--require asks for {} words, but --lines leaves room for {}", recipe.require.len(), 3 * lines);
        return Err(Error::settings(message, "require fewer words, or write more lines"));
    }
    Ok(())
}
