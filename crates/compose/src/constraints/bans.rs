//! Words that the poet bans, and slurs that the poet did not type.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;
use task::{Error, Result};

use super::{Constraint, Setting};
use crate::Plan;
use crate::line::Line;

pub(crate) fn is_slur(word: &str) -> bool {
    static SLURS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("../../data/slurs.txt").split_whitespace().collect());
    [Some(word), word.strip_suffix('s'), word.strip_suffix("es")].into_iter().flatten().any(|form| SLURS.contains(form))
}

/// Words and phrases, each as its folded parts with spaces between them.
pub(super) struct Phrases {
    all: FxHashSet<String>,
    most_parts: usize,
}

/// A ban also holds within "moonlight's" and "moonlight-pale".
fn parts(folded: &str) -> impl DoubleEndedIterator<Item = &str> {
    folded.split('-').map(|part| part.trim_end_matches("'s").trim_matches('\''))
}

fn parts_of(text: &str) -> Vec<String> {
    verse::words(text)
        .into_iter()
        .flat_map(|span| parts(&verse::fold(&text[span])).map(str::to_owned).collect::<Vec<_>>())
        .collect()
}

impl Phrases {
    pub fn new(phrases: &[String]) -> Self {
        let phrases: Vec<_> = phrases.iter().map(|phrase| parts_of(phrase)).collect();
        Self {
            most_parts: phrases.iter().map(Vec::len).max().unwrap_or(0),
            all: phrases.iter().map(|parts| parts.join(" ")).collect(),
        }
    }

    fn ends(&self, parts: &[impl std::borrow::Borrow<str>]) -> bool {
        (1..=self.most_parts.min(parts.len())).any(|len| self.all.contains(&parts[parts.len() - len..].join(" ")))
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let parts = parts_of(text);
        (1..=parts.len()).any(|end| self.ends(&parts[..end]))
    }
}

pub(super) struct Bans {
    banned: Phrases,
    typed: FxHashSet<String>,
}

impl Bans {
    pub fn new(setting: Setting<'_>) -> Self {
        Self { banned: Phrases::new(&setting.plan.recipe.ban), typed: setting.typed_words() }
    }
}

impl Constraint for Bans {
    fn setting(&self) -> Option<&'static str> {
        (self.banned.most_parts > 0).then_some("--ban")
    }

    fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        let Some((word, _)) = line.newest() else { return true };
        if parts(&word.folded).any(|part| is_slur(part) && !self.typed.contains(part)) {
            return false;
        }
        let own = parts(&word.folded).count();
        let words = past.last().into_iter().flat_map(|line| &line.words).chain(&line.words);
        let mut recent: Vec<_> =
            words.rev().flat_map(|word| parts(&word.folded).rev()).take(self.banned.most_parts + own).collect();
        recent.reverse();
        !(0..own).any(|back| self.banned.ends(&recent[..recent.len() - back]))
    }
}

pub(super) fn check(plan: &Plan, banned: &Phrases) -> Result<()> {
    let recipe = &plan.recipe;
    let required = recipe.require.iter().map(|word| ("--require", word));
    let mut wanted = required
        .chain(recipe.last_words.values().map(|word| ("--last-word", word)))
        .chain(recipe.opening.iter().map(|text| ("--opening", text)));
    match wanted.find(|(_, text)| banned.occur_in(text)) {
        Some((flag, text)) => {
            Err(Error::settings(format!("{flag} asks for '{text}', but --ban forbids it"), "leave out one of the two"))
        }
        None => Ok(()),
    }
}
