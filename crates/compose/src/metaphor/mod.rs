//! Metaphor as something the program sees: a word of one domain that the grammar binds to a word of another.

mod bindings;
mod detector;
mod list;

pub use detector::Detector;
use verse::grammar::Syntax;
use verse::{Language, Poem, Span};

use crate::WordSpace;
use crate::line::Line;
use crate::topic::{self, Topic};

/// A metaphor that ends in the line being judged.
pub(crate) struct Figure {
    /// `None` if it begins in the line before.
    pub span: Option<Span>,
    /// From 0 to about 1: higher for one that is surely figurative, concrete and no commonplace.
    pub merit: f32,
}

/// The index of the topic that a word belongs to, also if it is only near to that topic's list.
fn domain(topics: &[Topic], space: &WordSpace, word: &crate::line::Word) -> Option<usize> {
    const NEAR: f32 = 0.45;
    let nearest = || {
        let vector = space.vector(word.folded.trim_end_matches("'s"))?;
        let cosines = topics.iter().map(|topic| neural::vector::dot(&vector, &topic.centre)).enumerate();
        cosines.filter(|(_, cosine)| *cosine > NEAR).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    };
    topic::owner(topics, word).map(|(index, _)| index).or_else(nearest)
}

/// The metaphors that end in `line`, in their order and not overlapping.
pub(crate) fn find(before: Option<&Line>, line: &Line, topics: &[Topic], space: &WordSpace) -> Vec<Figure> {
    /// How figurative a pair must seem if it joins two topics, and if only one of its words is a topic's.
    const ACROSS_TOPICS: f32 = 0.25;
    const FROM_A_TOPIC: f32 = 0.75;
    let lines: Vec<_> = before.into_iter().chain([line]).collect();
    let poem = Poem {
        lines: lines.iter().map(|line| verse::Line { text: line.text.clone(), ..verse::Line::default() }).collect(),
        ..Poem::default()
    };
    let words: Vec<_> = lines.iter().flat_map(|line| &line.words).collect();
    let (first_own, mut figures, mut done) = (words.len() - line.words.len(), Vec::new(), 0);
    for binding in bindings::of(&Syntax::new(&poem, Language::English).words) {
        let (from, to) = (binding.vehicle.min(binding.tenor), binding.vehicle.max(binding.tenor));
        let [vehicle, tenor] = [binding.vehicle, binding.tenor].map(|place| words[place].as_ref());
        if to < first_own || from < done || vehicle.stem.is_none() || tenor.stem.is_none() {
            continue;
        }
        let least = match [vehicle, tenor].map(|word| domain(topics, space, word)) {
            [Some(a), Some(b)] if a != b => ACROSS_TOPICS,
            [Some(_), None] | [None, Some(_)] => FROM_A_TOPIC,
            _ => continue,
        };
        if let Some(sure) =
            Detector::shipped().judge(space, &vehicle.folded, &tenor.folded).filter(|&sure| sure >= least)
        {
            let worn = [vehicle, tenor].iter().filter(|word| crate::constraints::is_stock(&word.folded)).count() as f32;
            let merit =
                (sure + 0.6 - least) * (1.0 - 0.3 * worn) + space.concreteness(&vehicle.folded).unwrap_or(0.0).max(0.0);
            figures
                .push(Figure { span: (from >= first_own).then(|| words[from].span.start..words[to].span.end), merit });
            done = to + 1;
        }
    }
    figures
}
