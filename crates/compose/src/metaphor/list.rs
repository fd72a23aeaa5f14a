//! Short metaphors to write from: the two topics' words in the frames of grammar, as the model ranks them.

use std::sync::Arc;

use task::{Result, Watcher};
use verse::grammar::{Syntax, Tag};
use verse::sound::Lexicon;
use verse::{Language, Poem};

use super::Detector;
use crate::draft::Draft;
use crate::{Composer, Plan, Topic, WordSpace};

/// The class of the vehicle, and where it (V) and the tenor (T) stand.
const FRAMES: [(Tag, &str); 5] = [
    (Tag::Noun, "the V of T"),
    (Tag::Noun, "T's V"),
    (Tag::Noun, "T like the V"),
    (Tag::Verb, "T V"),
    (Tag::Adjective, "V T"),
];

/// Whether a word reads as one of this class where the grammar leaves it the choice.
fn is(tag: Tag, word: &str) -> bool {
    let (text, place) = match tag {
        Tag::Verb => (format!("the night {word} over us."), 2),
        Tag::Adjective => (format!("it was {word} and cold."), 2),
        _ => (format!("we spoke of {word} and the {word}."), 3),
    };
    let fits_ending = match tag {
        Tag::Verb => word.ends_with('s'),
        _ => !word.ends_with("ly") && !word.ends_with("ed"),
    };
    fits_ending
        && Syntax::new(&Poem::verbatim(&text), Language::English).words.get(place).is_some_and(|word| word.tag == tag)
}

impl Composer {
    /// Up to `count` metaphors that speak of the first topic in the terms of the others, no two with one vehicle.
    pub fn metaphors(
        &self,
        plan: &Plan,
        topics: &[Topic],
        space: &WordSpace,
        count: usize,
        watcher: &dyn Watcher,
    ) -> Result<Vec<String>> {
        const TENORS: usize = 5;
        let Some((subject, others)) = topics.split_first() else { return Ok(Vec::new()) };
        let usage = |word: &str| Lexicon::english().entry(word).map_or(0, |entry| entry.count);
        let nouns = subject
            .words
            .iter()
            .filter(|word| is(Tag::Noun, word) && !word.ends_with('s') && !word.ends_with("ing") && usage(word) >= 5);
        let tenors: Vec<_> = [subject.name.to_lowercase()].into_iter().chain(nouns.take(TENORS - 1).cloned()).collect();
        let mut vehicles: Vec<_> =
            others.iter().flat_map(|topic| &topic.words).filter(|word| !subject.words.contains(word)).collect();
        vehicles.sort_by_key(|word| usage(word) < 3);
        let pairs = vehicles.iter().flat_map(|vehicle| {
            FRAMES.iter().enumerate().filter(|(_, (tag, _))| is(*tag, vehicle)).map(move |(frame, _)| (*vehicle, frame))
        });
        let candidates: Vec<_> = pairs.zip(tenors.iter().cycle()).take(40 + 7 * count).collect();
        let phrase = |&((vehicle, frame), tenor): &((&String, usize), &String)| {
            FRAMES[frame].1.replace('V', vehicle).replace('T', tenor)
        };
        let search = self.search(plan, topics, Some(space), watcher);
        let start = search
            .advance(vec![(self.start(plan, topics, Arc::default())?, self.vocabulary.encode_within("And").into())])
            .remove(0);
        let mut ranked = Vec::new();
        for batch in candidates.chunks(16) {
            watcher.check()?;
            let moves = batch.iter().map(|candidate| {
                (
                    Draft { likelihoods: Vec::new(), ..start.clone() },
                    self.vocabulary.encode_within(&format!(" {}", phrase(candidate))).into(),
                )
            });
            for (&candidate @ ((vehicle, _), tenor), draft) in batch.iter().zip(search.advance(moves.collect())) {
                let figurative = Detector::shipped().judge(space, vehicle, tenor).unwrap_or(0.5)
                    + 3.0 * space.concreteness(vehicle).unwrap_or(0.0);
                ranked.push((
                    draft.likelihoods.iter().sum::<f32>() - 0.4 * Lexicon::english().log_frequency(vehicle)
                        + 3.0 * figurative,
                    candidate,
                ));
            }
        }
        let mut chosen: Vec<((&String, usize), &String)> = Vec::new();
        while chosen.len() < count {
            // Each use of a frame or a tenor makes the next less welcome.
            let sameness = |((_, frame), tenor): ((&String, usize), &String)| {
                chosen
                    .iter()
                    .map(|other| f32::from(other.0.1 == frame) + 0.7 * f32::from(other.1 == tenor))
                    .sum::<f32>()
            };
            let Some(&(_, best)) = ranked.iter().max_by(|a, b| (a.0 - sameness(a.1)).total_cmp(&(b.0 - sameness(b.1))))
            else {
                break;
            };
            ranked.retain(|(_, ((vehicle, _), _))| verse::stem(vehicle) != verse::stem(best.0.0));
            chosen.push(best);
        }
        Ok(chosen.iter().map(phrase).collect())
    }
}
