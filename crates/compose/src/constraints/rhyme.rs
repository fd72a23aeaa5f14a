//! The last word of a line: a rhyme, or the word that the poet gave.
//!
//! A rhyme is planned twice. The first line of a group ends only on a word with many usable rhymes; in the later
//! ones, those rhymes are lifted at every place where the line could end, so that it takes one where the grammar
//! invites it and not where the syllables run out.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use neural::Token;
use rustc_hash::FxHashMap;
use task::{Error, Result};
use verse::sound::{Entry, Lexicon, Rhyme};

use super::bans::Phrases;
use super::lineation::{WORDS, most_words};
use super::{Constraint, Lifts, Setting};
use crate::Plan;
use crate::draft::Draft;
use crate::line::Line;

pub(super) struct Rhymes<'a> {
    setting: Setting<'a>,
    /// The tokens and syllables of the rhymes that have been looked up, by the words they answer.
    spelled: Mutex<FxHashMap<Vec<String>, Endings>>,
}

type Endings = Arc<Vec<(Arc<[Token]>, usize)>>;

/// Words that can carry a rhyme: in use, and with a stress of their own.
static CARRIERS: LazyLock<Vec<&Entry>> = LazyLock::new(|| {
    let weak = [
        "the", "a", "an", "of", "to", "and", "or", "as", "at", "but", "than", "my", "i", "thy", "nor", "its", "their",
        "your",
    ];
    let usable = |entry: &&Entry| {
        entry.common && entry.count >= 3 && entry.reading().rhymes_firmly() && !weak.contains(&entry.word)
    };
    Lexicon::english().entries().iter().filter(usable).collect()
});

/// How many everyday words share each rhyme.
static FAMILIES: LazyLock<FxHashMap<(&str, &str), usize>> = LazyLock::new(|| {
    let mut families = FxHashMap::default();
    CARRIERS
        .iter()
        .filter(|entry| entry.count >= 25)
        .for_each(|entry| *families.entry(entry.reading().rhyme_key()).or_default() += 1);
    families
});

/// A smaller family leaves the answering line no word that makes sense.
const SMALLEST_FAMILY: usize = 7;
/// A line of uncounted syllables looks for its last word from here on.
const EARLIEST_ENDING: usize = 5;

fn answers(word: &Entry, partners: &[String], kind: Rhyme) -> bool {
    partners.iter().all(|partner| {
        let entry = Lexicon::english().entry(partner);
        !word.word.ends_with(partner.as_str())
            && entry.is_some_and(|entry| entry.reading().rhymes_with(word.reading(), kind))
    })
}

/// The last words that line `index` must rhyme with, as far as they are known.
fn partners(plan: &Plan, past: &[impl std::borrow::Borrow<Line>], index: usize) -> Vec<String> {
    let group = plan.slots[index].rhyme;
    let last_word = |other: usize| {
        let line =
            past.get(other).map(|line| line.borrow()).or_else(|| plan.following.get(other.checked_sub(plan.end())?));
        let written = line.and_then(|line| line.words.last()).map(|word| word.folded.clone());
        written.or_else(|| plan.slots[other].last_word.as_deref().map(verse::fold))
    };
    let others =
        (0..plan.slots.len()).filter(|&other| group.is_some() && other != index && plan.slots[other].rhyme == group);
    others.filter_map(last_word).collect()
}

impl<'a> Rhymes<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self { setting, spelled: Mutex::default() }
    }

    fn endings(&self, past: &[Arc<Line>]) -> Endings {
        let plan = self.setting.plan;
        let spell = |word: &str| (self.setting.spell(word), Line::given(word).syllables());
        if let Some(word) = &plan.slots[past.len()].last_word {
            return Arc::new(vec![spell(word)]);
        }
        let partners = partners(plan, past, past.len());
        let mut spelled = self.spelled.lock().unwrap_or_else(PoisonError::into_inner);
        let endings = spelled.entry(partners).or_insert_with_key(|partners| {
            let rhymes = CARRIERS
                .iter()
                .filter(|entry| !partners.is_empty() && answers(entry, partners, plan.recipe.rhyme_kind));
            Arc::new(rhymes.map(|entry| spell(entry.word)).collect())
        });
        endings.clone()
    }
}

impl Constraint for Rhymes<'_> {
    fn setting(&self) -> Option<&'static str> {
        Some(if self.setting.plan.recipe.last_words.is_empty() { "--rhyme" } else { "--rhyme or --last-word" })
    }

    fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        let (plan, index) = (self.setting.plan, past.len());
        let slot = &plan.slots[index];
        let Some(word) = line.words.last().filter(|_| slot.rhyme.is_some() || slot.last_word.is_some()) else {
            return true;
        };
        let full = slot.syllables.map_or(line.words.len() >= most_words(line), |count| line.syllables() >= count);
        if !line.ended && (!full || line.is_mid_word()) {
            return true;
        }
        if let Some(wanted) = &slot.last_word {
            return word.folded == verse::fold(wanted);
        }
        let Some(entry) = word.entry.filter(|entry| entry.reading().rhymes_firmly()) else { return false };
        let partners = partners(plan, past, index);
        if !partners.is_empty() {
            return answers(entry, &partners, plan.recipe.rhyme_kind);
        }
        // A new letter is a new sound.
        let key = entry.reading().rhyme_key();
        let taken = past
            .iter()
            .rev()
            .take(4)
            .filter_map(|line| line.words.last()?.entry)
            .any(|other| other.reading().rhyme_key() == key);
        let size = plan.slots.iter().filter(|other| other.rhyme == slot.rhyme).count();
        let family = FAMILIES.get(&key).copied().unwrap_or(0);
        word.span.end <= line.typed || !taken && word.stem.is_some() && family >= SMALLEST_FAMILY + size.min(12) - 2
    }

    fn lift(&self, draft: &Draft, add: &mut Lifts<'_>) {
        let (slot, line) = (&self.setting.plan.slots[draft.past.len()], &draft.line);
        if slot.rhyme.is_none() && slot.last_word.is_none() {
            return;
        }
        let endings = self.endings(&draft.past);
        // The one word that will do needs more help than any of many.
        let help = if endings.len() == 1 { 3.0 } else { 0.0 };
        for (tokens, syllables) in endings.iter() {
            match slot.syllables {
                Some(wanted) if line.syllables() + syllables == wanted => add(tokens, 4.0 + help),
                None if draft.context.tokens().ends_with(tokens) && line.words.len() >= *WORDS.start() => {
                    add(&Arc::from([self.setting.vocabulary.newline()]), 3.0);
                }
                None if line.words.len() >= EARLIEST_ENDING => {
                    add(tokens, 2.5 + help + 0.5 * (line.words.len() - EARLIEST_ENDING) as f32)
                }
                _ => {}
            }
        }
    }
}

pub(super) fn check(plan: &Plan, banned: &Phrases) -> Result<()> {
    for index in plan.given.len()..plan.end() {
        let (slot, partners) = (&plan.slots[index], partners(plan, &plan.given, index));
        if partners.is_empty() {
            continue;
        }
        let kind = plan.recipe.rhyme_kind;
        let short_enough = |entry: &Entry| slot.syllables.is_none_or(|count| entry.reading().syllables() <= count);
        let possible = match &slot.last_word {
            Some(word) => {
                Lexicon::english().entry(&verse::fold(word)).is_some_and(|entry| answers(entry, &partners, kind))
            }
            None => CARRIERS
                .iter()
                .any(|entry| answers(entry, &partners, kind) && short_enough(entry) && !banned.occur_in(entry.word)),
        };
        if !possible {
            let what = slot.last_word.as_ref().map_or("no word that is allowed rhymes".to_owned(), |word| {
                format!("--last-word '{word}' does not rhyme")
            });
            let message =
                format!("--rhyme cannot be kept in line {}: {what} with '{}'", index + 1, partners.join("' and '"));
            return Err(Error::settings(message, "end that line on another word, or allow --slant"));
        }
    }
    Ok(())
}
