//! The best path through the frames. A line is its letters with a rest after each, as in CTC. Between two lines is a
//! gap that takes any speech, and from a gap the path may skip lines.

use std::ops::Range;

use super::letters::{Letters, Symbol};

pub(super) struct Found {
    /// Log-odds against a recording with none of the poem in it.
    pub score: f32,
    /// The frames of each line that was read.
    pub spans: Vec<Option<Range<usize>>>,
}

/// Leaving out lines costs this once and a little for each, but never more than a leap.
const SKIPPING: f32 = 7.0;
const EACH_SKIPPED: f32 = 3.0;
const LEAP: f32 = 85.0;
/// A line is begun only if it lies less than this below the best path, so time grows with length alone. The beam
/// widens by each letter that nothing explains, which soon lets in a leap.
const BEAM: f32 = 80.0;
const WIDEST_BEAM: f32 = 110.0;

/// The best way into a state.
#[derive(Clone, Copy)]
struct Token {
    score: f32,
    /// The frame at which the current line began.
    start: u32,
    /// The last finished line, as a place in the history.
    history: u32,
}

const NOWHERE: Token = Token { score: f32::NEG_INFINITY, start: 0, history: 0 };

fn better(a: Token, b: Token) -> Token {
    if b.score > a.score { b } else { a }
}

/// The emission of a line's state. Even states are letters, odd ones the rests between them.
fn odds(letters: &Letters, frame: usize, line: &[Symbol], state: usize) -> f32 {
    if state.is_multiple_of(2) { letters.odds(frame, line[state / 2]) } else { letters.rests[frame] }
}

/// How many states back a path may come from.
fn reach(state: usize) -> usize {
    state.min(2 - state % 2)
}

/// Which lines were read, and when.
pub(super) fn lines(letters: &Letters, lines: &[Vec<Symbol>]) -> Found {
    let mut states: Vec<Vec<Token>> = vec![Vec::new(); lines.len()];
    let mut gaps = vec![NOWHERE; lines.len() + 1];
    gaps[0].score = 0.0;
    let (mut history, mut best) = (vec![(0, 0..0, 0)], 0f32);
    let (mut peak, mut beam) = (0f32, WIDEST_BEAM);
    let last_spoken = lines.iter().rposition(|line| !line.is_empty()).unwrap_or(0);
    for frame in 0..=letters.frames() {
        let (mut skipping, mut leaping) = (NOWHERE, NOWHERE);
        for index in 0..lines.len() {
            let less = |cost: f32, token: Token| Token { score: token.score - cost, ..token };
            if lines[index].is_empty() {
                gaps[index + 1] = better(gaps[index + 1], gaps[index]);
            } else {
                (skipping, leaping) = (
                    less(EACH_SKIPPED, better(skipping, less(SKIPPING, gaps[index]))),
                    better(leaping, less(LEAP, gaps[index])),
                );
                gaps[index + 1] = better(gaps[index + 1], better(skipping, leaping));
            }
            if let Some(&finished) = states[index].last().filter(|finished| finished.score > gaps[index + 1].score) {
                history.push((index, finished.start as usize..frame, finished.history));
                gaps[index + 1] = Token { history: history.len() as u32 - 1, ..finished };
            }
        }
        if frame == letters.frames() {
            break;
        }
        beam = if best > peak + 10.0 { BEAM } else { WIDEST_BEAM.min(beam + letters.count(frame..frame + 1) / 8.0) };
        peak = if beam == BEAM { best } else { peak.min(best) };
        let (entry, floor) = (best - beam, best - WIDEST_BEAM);
        best = f32::NEG_INFINITY;
        for ((line, states), gap) in lines.iter().zip(&mut states).zip(&gaps).filter(|((line, _), _)| !line.is_empty())
        {
            if states.is_empty() && gap.score < entry {
                continue;
            }
            states.resize(2 * line.len() - 1, NOWHERE);
            let mut top = f32::NEG_INFINITY;
            for state in (0..states.len()).rev() {
                let entering = if state == 0 {
                    Token { start: frame as u32, ..*gap }
                } else {
                    better(states[state - 1], states[state - reach(state)])
                };
                states[state] = better(states[state], entering);
                states[state].score += odds(letters, frame, line, state);
                top = top.max(states[state].score);
            }
            if top < floor || gap.score < entry && top < entry {
                states.clear();
            }
            best = best.max(top);
        }
        for (index, gap) in gaps.iter_mut().enumerate() {
            gap.score += if gap.history == 0 || index > last_spoken { 0.0 } else { letters.asides[frame] };
            best = best.max(gap.score);
        }
    }
    let (mut spans, mut place) = (vec![None; lines.len()], gaps[lines.len()].history);
    while place > 0 {
        let (line, span, earlier) = history[place as usize].clone();
        (spans[line], place) = (Some(span), earlier);
    }
    Found { score: gaps[lines.len()].score, spans }
}

/// One line's letters in time.
pub(super) struct Placed {
    pub score: f32,
    /// The frames of each symbol.
    pub symbols: Vec<Range<usize>>,
}

/// The best place for one line within `frames`, if it fits there at all.
pub(super) fn letters(letters: &Letters, line: &[Symbol], frames: Range<usize>) -> Option<Placed> {
    let count = 2 * line.len() - 1;
    let (mut scores, mut steps, mut end) = (vec![f32::NEG_INFINITY; count], vec![0u8; count * frames.len()], None);
    for (frame, steps) in frames.clone().zip(steps.chunks_mut(count)) {
        for state in (0..count).rev() {
            let ways = (0..=reach(state))
                .map(|back| (scores[state - back], back as u8))
                .chain((state == 0).then_some((0.0, 1)));
            let (score, back) = ways.reduce(|best, way| if way.0 > best.0 { way } else { best })?;
            (scores[state], steps[state]) = (score + odds(letters, frame, line, state), back);
        }
        if scores[count - 1] > end.map_or(f32::NEG_INFINITY, |(score, _)| score) {
            end = Some((scores[count - 1], frame));
        }
    }
    let (score, last) = end?;
    let (mut symbols, mut state) = (vec![0..0; line.len()], Some(count - 1));
    for frame in (frames.start..=last).rev() {
        let Some(here) = state else { break };
        if here.is_multiple_of(2) {
            symbols[here / 2] = frame..symbols[here / 2].end.max(frame + 1);
        }
        state = here.checked_sub(steps[(frame - frames.start) * count + here].into());
    }
    Some(Placed { score, symbols })
}
