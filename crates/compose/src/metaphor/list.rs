//! Short metaphors to write from. The model writes first lines, and of each the clause is kept in which the topics meet.

use std::sync::Arc;

use rand::SeedableRng;
use task::{Result, Watcher};
use verse::grammar::{Mark, Syntax, Tag};
use verse::{Language, Poem};

use super::domain;
use crate::line::Line;
use crate::sample::{self, Breadth};
use crate::{Composer, Plan, Topic, Wave, WordSpace, prompt};

const MOST_WORDS: usize = 9;
/// Rounds go on until there are enough metaphors, or until this many of them have found no new one.
const IDLE_ROUNDS: usize = 8;
/// The words that are left come less readily, so the other topics' waves rise by this in each round.
const RISE: f32 = 1.25;
const HIGHEST_ALPHA: f32 = 24.0;

/// A line's first clause, if it is whole and joins the first topic to another, with the words of that other.
fn clause(line: &Line, topics: &[Topic], space: &WordSpace) -> Option<(String, Vec<String>)> {
    let words = Syntax::new(&Poem::verbatim(&line.text), Language::English).words;
    let opens_another =
        |key: &str| "and but or that which who whose when where while until".split(' ').any(|word| word == key);
    let last = (0..words.len())
        .find(|&at| words[at].mark != Mark::None || words.get(at + 1).is_none_or(|next| opens_another(&next.key)))?;
    let of_topic = |first: bool| {
        let own = line.words[..=last].iter().filter(|word| word.stem.is_some());
        own.filter(move |word| domain(topics, space, word).is_some_and(|topic| (topic == 0) == first))
    };
    let vehicles: Vec<_> = of_topic(false).map(|word| word.folded.clone()).collect();
    let is_whole = last < MOST_WORDS && (words[last].tag == Tag::Noun || words[last].mark != Mark::None);
    (is_whole && of_topic(true).next().is_some() && !vehicles.is_empty())
        .then(|| (line.text[..line.words[last].span.end].to_owned(), vehicles))
}

impl Composer {
    /// Up to `count` metaphors that speak of the first topic in the terms of the others. Each has a word of those
    /// that no earlier one has.
    pub fn metaphors(
        &self,
        plan: &Plan,
        topics: &[Topic],
        space: &WordSpace,
        count: usize,
        watcher: &dyn Watcher,
    ) -> Result<Vec<String>> {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(plan.recipe.seed.unwrap_or_default());
        let start = |opening: &str| {
            self.start(&Plan { opening: Line::opening(opening), ..plan.clone() }, topics, Arc::default())
        };
        let subject = topics.first().map(|topic| prompt::capitalise(topic.name.trim())).unwrap_or_default();
        let named = start(&subject)?;
        let starts = [named.clone(), start("The")?, named, start("")?];
        // What has been used is banned, which drives the model to further words.
        let (mut plan, mut topics, mut found, mut idle) = (plan.clone(), topics.to_vec(), Vec::new(), 0);
        while found.len() < count && idle < IDLE_ROUNDS {
            let breadth = Breadth { lanes: 30, lines: 24, poems: 1, prunes: false };
            let search = self.search(&plan, &topics, Some(space), watcher);
            let drafts = match sample::lines(&search, &starts, breadth, &mut random, &|_| {}) {
                Err(error) if error.kind == task::ErrorKind::Mismatch && !found.is_empty() => break,
                drafts => drafts?,
            };
            drop(search);
            let (known, better) = (found.len(), &drafts[..drafts.len().div_ceil(3) * 2 - 1]);
            for (text, vehicles) in better.iter().filter_map(|draft| clause(&draft.line, &topics, space)) {
                let is_new = |word: &String| !plan.recipe.ban.iter().any(|used| verse::stem(used) == verse::stem(word));
                let begins_alike = |other: &String| other.split(' ').take(3).eq(text.split(' ').take(3));
                if vehicles.iter().any(is_new) && !found.iter().any(begins_alike) {
                    found.push(text);
                    plan.recipe.ban.extend(vehicles);
                }
            }
            idle += usize::from(found.len() == known);
            for topic in topics.iter_mut().skip(1) {
                topic.wave = Wave::new((RISE * topic.wave.alpha()).min(HIGHEST_ALPHA), topic.wave.beta())?;
            }
            watcher.step("looking for metaphors", found.len().min(count - 1), count)?;
        }
        watcher.step("looking for metaphors", count, count)?;
        found.truncate(count);
        Ok(found)
    }
}
