//! Syllables and stress, by each word's usual pronunciation.

use std::sync::Arc;

use task::{Error, Result};
use verse::sound::{Meter, Stress};

use super::{Constraint, Setting};
use crate::Plan;
use crate::draft::Draft;
use crate::line::{Line, Word};

pub(super) struct Metre<'a>(&'a Plan);

impl<'a> Metre<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self(setting.plan)
    }
}

fn fits(meter: Meter, word: &Word, place: usize) -> bool {
    word.entry.is_some_and(|entry| meter.admits(&entry.reading().stresses().collect::<Vec<_>>(), place))
}

/// Each word with the place of its first syllable.
fn placed(line: &Line) -> impl Iterator<Item = (&Word, usize)> {
    line.words.iter().scan(0, |place, word| Some((word.as_ref(), std::mem::replace(place, *place + word.syllables()))))
}

impl Constraint for Metre<'_> {
    fn setting(&self) -> Option<&'static str> {
        Some(if self.0.meter.is_some() { "--meter" } else { "--syllables" })
    }

    fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        let Some(wanted) = self.0.slots[past.len()].syllables else { return true };
        let Some((word, before)) = line.newest() else { return !line.ended || line.syllables() >= wanted };
        let place: usize = before.iter().map(|word| word.syllables()).sum();
        if line.is_mid_word() {
            return place < wanted;
        }
        let count = place + word.syllables();
        let in_time = |word: &Word, place: usize| {
            self.0.meter.is_none_or(|meter| {
                let stressed_article = matches!(word.folded.as_str(), "a" | "an" | "the") && meter.is_beat(place);
                word.span.end <= line.typed || fits(meter, word, place) && !stressed_article
            })
        };
        let previous_in_time = before.last().is_none_or(|previous| in_time(previous, place - previous.syllables()));
        count <= wanted && (!line.ended || count == wanted) && in_time(word, place) && previous_in_time
    }

    /// Substitutions are allowed, but a line with few of them is heard as metrical.
    fn merit(&self, draft: &Draft) -> f32 {
        let Some(meter) = self.0.meter else {
            // Among lines that are free to be any length, readers hear the pentameter as verse and longer ones as prose.
            let over = draft.line.syllables() as f32 - Meter::Iambic.usual_syllables() as f32;
            let is_free = self.0.slots[draft.past.len()].syllables.is_none();
            let miss = if draft.line.ended { over.abs() } else { over.max(0.0) };
            return if is_free { -0.5 * miss.min(3.0) } else { 0.0 };
        };
        let is_stressed = |word: &Word| {
            word.stem.is_some() && word.entry.is_some_and(|entry| entry.reading().stresses().eq([Stress::Primary]))
        };
        -0.5 * placed(&draft.line)
            .filter(|&(word, place)| place > 0 && is_stressed(word) && !meter.is_beat(place))
            .count() as f32
    }
}

pub(super) fn check(plan: &Plan) -> Result<()> {
    let known = |flag: &str, line: &Line| match line.words.iter().find(|word| word.entry.is_none()) {
        Some(word) => Err(Error::settings(
            format!(
                "{flag} has '{}', whose pronunciation is unknown, so --syllables and --meter cannot be kept",
                word.folded
            ),
            "spell it out or use another word",
        )),
        None => Ok(()),
    };
    for (index, slot) in plan.slots.iter().enumerate().take(plan.end()).skip(plan.given.len()) {
        let Some(wanted) = slot.syllables else { continue };
        let (opening, last) = (plan.start_of(index), Line::given(slot.last_word.as_deref().unwrap_or_default()));
        known("--opening", &opening)?;
        known("--last-word", &last)?;
        plan.recipe.require.iter().try_for_each(|word| known("--require", &Line::given(word)))?;
        let elidable = opening.words.iter().filter_map(|word| word.entry?.reading().elidable()).count();
        let taken = opening.syllables() + last.syllables();
        if taken > wanted + if last.words.is_empty() { elidable } else { 0 } {
            let message = format!(
                "--opening and --last-word give line {} {taken} syllables, but --syllables allows {wanted}",
                index + 1
            );
            return Err(Error::settings(message, "shorten them, or allow more syllables"));
        }
        let ending = last.words.iter().map(|word| ("--last-word", word.as_ref(), wanted - last.syllables()));
        let mut words = placed(&opening).map(|(word, place)| ("--opening", word, place)).chain(ending);
        if let Some((flag, word, _)) =
            words.find(|&(_, word, place)| plan.meter.is_some_and(|meter| !fits(meter, word, place)))
        {
            let message =
                format!("{flag} puts the stress of '{}' off the beat of --meter in line {}", word.folded, index + 1);
            return Err(Error::settings(message, "reword it, or leave out --meter"));
        }
    }
    Ok(())
}
