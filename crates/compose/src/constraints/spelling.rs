//! Whole words with plain punctuation between them. The verse method also keeps to the dictionary.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use verse::sound::Lexicon;

use super::{Constraint, Setting};
use crate::Method;
use crate::line::{Line, Word};

pub(super) struct Spelling {
    method: Method,
    typed: FxHashSet<String>,
    needs_sound: bool,
}

/// Names such as April and Venus that verse uses this often count as words.
const FAMILIAR_NAME: u32 = 60;
/// What may stand between two words of a line.
const MARKS: [&str; 8] = ["", ",", ".", ";", ":", "?", "!", "—"];

impl Spelling {
    pub fn new(setting: Setting<'_>) -> Self {
        Self { method: setting.plan.recipe.method, typed: setting.typed_words(), needs_sound: setting.plan.has_form() }
    }

    fn is_word(&self, word: &Word) -> bool {
        // A word of two or three letters that verse never uses is a piece of a longer one, or an abbreviation.
        let in_use = |count: u32| word.folded.len() > 3 || count >= [0, 0, 100, 2][word.folded.len()];
        word.entry.is_some_and(|entry| {
            (entry.common || entry.count >= FAMILIAR_NAME && word.folded.len() > 3) && in_use(entry.count)
        }) && !word.folded.ends_with('\'')
            || self.typed.contains(&word.folded) && (word.entry.is_some() || !self.needs_sound)
    }

    fn allows_verse(&self, line: &Line) -> bool {
        let Some((word, before)) = line.newest() else {
            return line.text.len() == line.typed || line.typed > 0 && MARKS.contains(&line.tail());
        };
        let printed = &line.text[word.span.clone()];
        let gap = &line.text
            [before.last().map_or(0, |word| word.span.end).max(line.typed).min(word.span.start)..word.span.start];
        let plain_gap =
            word.span.start == 0 || gap == "—" || gap.strip_suffix(' ').is_some_and(|mark| MARKS.contains(&mark));
        let previous_is_word =
            before.last().is_none_or(|previous| previous.span.end <= line.typed || self.is_word(previous));
        let may_grow = line.is_open()
            && (Lexicon::english().has_prefix(&word.folded)
                || self.typed.iter().any(|typed| typed.starts_with(&word.folded)));
        let shouts = printed.chars().skip(1).any(char::is_uppercase) && !self.typed.contains(&word.folded);
        let small_i = printed == "i" && !line.is_open()
            || before.last().is_some_and(|word| &line.text[word.span.clone()] == "i" && word.span.end > line.typed);
        plain_gap
            && previous_is_word
            && !shouts
            && !small_i
            && MARKS.contains(&line.tail())
            && (self.is_word(word) || may_grow)
    }
}

impl Constraint for Spelling {
    fn allows(&self, _: &[Arc<Line>], line: &Line) -> bool {
        // The poet's last word is not the beginning of another.
        if line.newest().is_some_and(|(word, _)| word.span.start < line.typed) {
            return false;
        }
        match self.method {
            Method::Verse => line.unfinished.is_empty() && self.allows_verse(line),
            // A departure from the paper, so that fifteen words are fifteen by any count: one word between spaces.
            Method::Wope => {
                let last = line.text.rsplit(' ').next().unwrap_or_default();
                !line.ended
                    && (verse::words(last).len() == 1
                        || !line.unfinished.is_empty()
                        || line.text.len() - last.len() < line.typed)
            }
        }
    }
}
