//! The verse method's waves.
//!
//! A departure from the paper: a crest that lands where the grammar wants "the" is wasted or does harm. Here α/β sets
//! how many of a topic's words the poem is owed, and α lifts them for as long as one is owing.

use std::sync::Arc;

use neural::Token;
use neural::vector::dot;

use super::{Constraint, Lifts, Setting};
use crate::draft::Draft;
use crate::line::Line;
use crate::topic::{self, Topic};

pub(super) struct Presence<'a> {
    setting: Setting<'a>,
    spelled: Vec<Vec<Arc<[Token]>>>,
}

/// The default wave, with α/β = 7/3, is owed about two words in a quatrain.
const WORDS_PER_LINE_AND_PROMINENCE: f32 = 0.22;
/// The lift that each unit of α gives. The title has already drawn the model toward the topics.
const LIFT_PER_ALPHA: f32 = 0.25;
/// Only the last lines count, so that a topic stays present throughout a long poem.
const MEMORY: usize = 5;
/// Words this near the top of a list get the full lift.
const CORE: usize = 30;
/// Words this near the top name the topic beyond doubt. A poem is owed one.
const NAMING: usize = 12;
/// What it costs that the words lean less than the waves ask. More makes lists of topic words.
const MERIT_PER_COSINE: f32 = 8.0;

impl<'a> Presence<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let spell = |topic: &Topic| topic.words.iter().map(|word| setting.spell(word)).collect();
        Self { setting, spelled: setting.topics.iter().map(spell).collect() }
    }

    fn steering(&self) -> impl Iterator<Item = (usize, &Topic)> {
        self.setting.topics.iter().enumerate().filter(|(_, topic)| topic.wave.alpha() > 0.0)
    }

    /// The ranks of a topic's words in the last lines and in `line`.
    fn ranks(&self, index: usize, past: &[Arc<Line>], line: &Line) -> Vec<usize> {
        let words = past.iter().rev().take(MEMORY).flat_map(|line| &line.words).chain(&line.words);
        words
            .filter_map(|word| topic::owner(self.setting.topics, word))
            .filter(|&(owner, _)| owner == index)
            .map(|(_, rank)| rank)
            .collect()
    }

    /// How far the poem's words, on a list or not, fall short of leaning toward the more prominent topics. It is zero
    /// where the waves are equal, since a metaphor may dwell on either of its terms.
    fn imbalance(&self, past: &[Arc<Line>], line: &Line) -> f32 {
        /// The cosine by which each word should be nearer to a topic, for each unit of α/β that it has over another.
        const LEAN_PER_PROMINENCE: f32 = 0.045;
        /// A wider difference would crowd the fainter topic out.
        const WIDEST: f32 = 3.5;
        let found = || self.steering().map(|(_, topic)| topic).filter(|topic| !topic.centre.is_empty());
        let usual = found().map(|topic| topic.wave.prominence()).sum::<f32>() / found().count() as f32;
        let excess = |topic: &Topic| topic.wave.prominence() - usual;
        let difference: f32 = found().map(|topic| excess(topic).abs()).sum();
        let Some(space) = self.setting.space.filter(|_| difference > 0.01) else { return 0.0 };
        let words = past.iter().rev().take(MEMORY).flat_map(|line| &line.words).chain(&line.words);
        let shortfall = |vector: Vec<f32>| {
            let lean: f32 = found().map(|topic| 2.0 * excess(topic) / difference * dot(&vector, &topic.centre)).sum();
            LEAN_PER_PROMINENCE * difference.min(WIDEST) - lean
        };
        let vectors = words.filter(|word| word.stem.is_some()).filter_map(|word| space.vector(&word.folded));
        vectors.map(shortfall).sum::<f32>().max(0.0) * difference.min(1.0)
    }

    /// How many more words the topic should have by the end of this line.
    fn owing(&self, index: usize, past: &[Arc<Line>], line: &Line) -> f32 {
        let lines = past.len().min(MEMORY) as f32 + 1.0;
        let crowding = (self.steering().count() as f32 / 2.0).max(1.0);
        let share = (self.setting.topics[index].wave.prominence() * WORDS_PER_LINE_AND_PROMINENCE / crowding).min(2.0);
        // However faint its wave, a topic enters by the second line: a metaphor needs both of its terms early.
        let owed = (share * lines).max((lines / 2.0).min(1.0));
        let ranks = self.ranks(index, past, line);
        let doubtful = !ranks.is_empty() && ranks.iter().all(|&rank| rank >= NAMING);
        owed - ranks.len() as f32 + if doubtful { 0.6 } else { 0.0 }
    }
}

impl Constraint for Presence<'_> {
    fn lift(&self, draft: &Draft, add: &mut Lifts<'_>) {
        if draft.line.text.is_empty() || draft.line.is_mid_word() {
            return;
        }
        // Two lifted words in a row make a list, not a phrase.
        let follows_one =
            draft.line.newest().is_some_and(|(word, _)| topic::owner(self.setting.topics, word).is_some());
        for (index, topic) in self.steering() {
            let need =
                self.owing(index, &draft.past, &draft.line).clamp(0.0, 2.2) * if follows_one { 0.3 } else { 1.0 };
            for (rank, tokens) in self.spelled[index].iter().enumerate().filter(|_| need > 0.0) {
                add(tokens, topic.wave.alpha() * LIFT_PER_ALPHA * need * if rank < CORE { 1.0 } else { 0.8 });
            }
        }
    }

    fn merit(&self, draft: &Draft) -> f32 {
        let lines_left = self.setting.plan.end() - draft.past.len() - 1;
        let judge = |(index, _): (usize, &Topic)| {
            let owing = self.owing(index, &draft.past, &draft.line);
            let absence = match self.ranks(index, &draft.past, &draft.line).into_iter().min() {
                _ if lines_left >= 2 => 0.0,
                None => 9.0,
                Some(nearest) => 8.0 * (nearest as f32 / NAMING as f32 - 0.5).clamp(0.0, 1.0),
            };
            -1.35 * owing.max(0.0) - 0.6 * (-owing - 0.7).max(0.0) - absence / (1 + 2 * lines_left) as f32
        };
        self.steering().map(judge).sum::<f32>() - MERIT_PER_COSINE * self.imbalance(&draft.past, &draft.line)
    }
}
