//! The paper's search: ten beams over one run of text, which is cut into lines of fifteen words.

use std::sync::Arc;

use rayon::prelude::*;
use task::Result;

use crate::draft::Draft;
use crate::line::Line;
use crate::search::{Choice, Search};

const BEAMS: usize = 10;
const WORDS_IN_A_LINE: usize = 15;
/// A line of words never takes this many tokens.
const MOST_STEPS_IN_A_LINE: usize = 300;

/// Writes on from `start` until the poem has `end` lines. `settled` hears the lines on which all beams agree.
pub(crate) fn write(
    search: &Search<'_>,
    start: Draft,
    end: usize,
    settled: &mut dyn FnMut(&[Arc<Line>]),
) -> Result<Draft> {
    let most_steps = (end - start.past.len()) * MOST_STEPS_IN_A_LINE;
    let (mut beams, mut line) = (vec![start], 0);
    for _ in 0..most_steps {
        search.watcher.check()?;
        let mut children: Vec<_> = beams.par_iter().flat_map_iter(|beam| children(search, beam)).collect();
        children.sort_by(|a, b| b.0.merit.total_cmp(&a.0.merit));
        let Some((best, _)) = children.first() else { break };
        if best.past.len() == end {
            return Ok(children.swap_remove(0).0);
        }
        line = best.past.len();
        children.retain(|(child, _)| child.past.len() < end);
        children.truncate(BEAMS);
        let first = &children[0].0.past;
        let agreed = (0..first.len()).rev().find(|&index| {
            children.iter().all(|(child, _)| child.past.get(index).is_some_and(|line| Arc::ptr_eq(line, &first[index])))
        });
        settled(&first[..agreed.map_or(0, |index| index + 1)]);
        beams = search.advance(children);
    }
    Err(search.dead_end(line))
}

/// The best continuations of one beam, with the tokens that the model has yet to read.
fn children(search: &Search<'_>, beam: &Draft) -> Vec<(Draft, Arc<[neural::Token]>)> {
    let mut turned = beam.clone();
    turned.turn(Line::default());
    let child = |choice: Choice| {
        // A token is used once, the opening's included: `no_repeat_ngram_size=1`.
        if choice.tokens.iter().any(|token| beam.context.tokens().contains(token)) {
            return None;
        }
        let full = beam.line.words.len() >= WORDS_IN_A_LINE && beam.line.unfinished.is_empty();
        let turns = full && search.vocabulary.piece(choice.tokens[0]).starts_with(b" ");
        let parent = if turns { &turned } else { beam };
        let line = search.extended(&parent.past, &parent.line, &choice.tokens)?;
        Some((Draft { line, merit: beam.merit + choice.score, ..parent.clone() }, choice.tokens))
    };
    // Most of the likeliest tokens are used up late in a poem.
    let count = beam.context.tokens().len() + 4 * BEAMS;
    search.choices(beam, count).into_iter().filter_map(child).take(BEAMS).collect()
}
