//! The verse method's search: many lines are sampled side by side from the best poems so far, and ranked.

use std::sync::Arc;

use neural::Token;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use task::Result;

use crate::Plan;
use crate::draft::Draft;
use crate::line::Line;
use crate::search::{Choice, Search};

/// How widely a line is searched.
#[derive(Clone, Copy)]
pub(crate) struct Breadth {
    /// Drafts in each step of the model.
    pub lanes: usize,
    /// Finished lines to choose among.
    pub lines: usize,
    /// Poems that go on to the next line.
    pub poems: usize,
    /// Whether weak beginnings give way to strong ones. That makes the best line better, and the others more like it.
    pub prunes: bool,
}

impl Breadth {
    pub fn of_effort(effort: usize) -> Self {
        let (lanes, lines, poems) = [(5, 4, 1), (14, 10, 2), (30, 25, 3), (60, 52, 5), (120, 110, 9)][effort - 1];
        Self { lanes, lines, poems, prunes: true }
    }

    /// A poem is judged by its last line, so more of those are tried. The best first line is much the same for every
    /// seed, so a free one is chosen among few.
    pub fn for_line(self, index: usize, plan: &Plan) -> Self {
        if index + 1 == plan.end() {
            Self { lines: self.lines + self.lines / 2, ..self }
        } else if index == 0 && plan.opening.text.is_empty() {
            Self { lanes: self.lanes.min(12), lines: self.lines.min(8), prunes: false, ..self }
        } else {
            self
        }
    }
}

const TEMPERATURE: f32 = 0.56;
/// Choices this far below the best are noise more often than invention.
const REACH: f32 = 4.0;
/// A line that needed a token less likely than this has lost its grammar, and its lane starts again.
const WORST_LIKELIHOOD: f32 = -10.0;
/// Steps after which any finished line will do, and unlikely tokens are put up with.
const PATIENCE: usize = 26;
const MOST_STEPS: usize = 240;

/// Finishes the current line of the `parents` in several different ways, best first. `found` hears each at once.
pub(crate) fn lines(
    search: &Search<'_>,
    parents: &[Draft],
    breadth: Breadth,
    random: &mut ChaCha8Rng,
    found: &dyn Fn(&Line),
) -> Result<Vec<Draft>> {
    let (mut lanes, mut finished): (Vec<Draft>, Vec<Draft>) = (Vec::new(), Vec::new());
    let patience = PATIENCE * breadth.lines.div_ceil(breadth.lanes);
    let mut starts = parents.iter().cycle();
    for step in 0..MOST_STEPS.max(2 * patience) {
        search.watcher.check()?;
        if finished.len() >= breadth.lines || step >= patience && !finished.is_empty() {
            break;
        }
        if breadth.prunes && step % 2 == 0 && finished.len() < breadth.lines / 2 {
            prune(search, &mut lanes);
        }
        let wanted = breadth.lanes.min((breadth.lines + breadth.lanes / 4).saturating_sub(finished.len()));
        // A lane that is given up goes on from a surviving one, which saves the steps up to there.
        let survivors = if step % PATIENCE == 0 { 0 } else { lanes.len() };
        while lanes.len() < wanted {
            let source = if survivors > 2 { lanes.get(random.random_range(0..survivors)) } else { starts.next() };
            lanes.extend(source.cloned());
        }
        let seeded: Vec<(Draft, u64)> = lanes.into_iter().map(|lane| (lane, random.random())).collect();
        let draw = |(lane, seed): (Draft, u64)| {
            let (line, tokens) = draw(search, &lane, &mut ChaCha8Rng::seed_from_u64(seed))?;
            Some((Draft { line, ..lane }, tokens))
        };
        let moves: Vec<_> = seeded.into_par_iter().filter_map(draw).collect();
        let floor = WORST_LIKELIHOOD - 0.25 * step.saturating_sub(PATIENCE / 2) as f32;
        lanes = Vec::new();
        for mut lane in advance_distinct(search, moves) {
            if lane.likelihoods.iter().any(|&likelihood| likelihood < floor) {
                continue;
            }
            if !lane.line.ended {
                lanes.push(lane);
            } else if !finished.iter().any(|other| same_words(&other.line, &lane.line)) {
                lane.merit += search.merit(&lane);
                found(&lane.line);
                finished.push(lane);
            }
        }
    }
    if finished.is_empty() {
        return Err(search.dead_end(parents[0].past.len()));
    }
    finished.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    Ok(finished)
}

/// Gives up the lanes that promise least. Copies of the others take their places.
fn prune(search: &Search<'_>, lanes: &mut Vec<Draft>) {
    const SHARE: f32 = 0.38;
    /// The tokens of a usual line. A shorter beginning says less about the whole.
    const WHOLE: f32 = 10.0;
    let merits: Vec<f32> = lanes.par_iter().map(|lane| search.merit(lane)).collect();
    let usual = merits.iter().sum::<f32>() / merits.len() as f32;
    let promise =
        |lane: &Draft, merit: f32| lane.merit + (merit - usual) * (lane.likelihoods.len() as f32 / WHOLE).min(1.0);
    let mut ranked: Vec<_> = lanes.drain(..).zip(merits).map(|(lane, merit)| (promise(&lane, merit), lane)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.truncate(ranked.len() - (SHARE * ranked.len() as f32) as usize);
    lanes.extend(ranked.into_iter().map(|(_, lane)| lane));
}

fn same_words(a: &Line, b: &Line) -> bool {
    a.words.iter().map(|word| &word.folded).eq(b.words.iter().map(|word| &word.folded))
}

/// Lanes often make the same move, above all at the start of a line. The model reads each only once.
fn advance_distinct(search: &Search<'_>, moves: Vec<(Draft, Arc<[Token]>)>) -> Vec<Draft> {
    let mut distinct: Vec<(Draft, Arc<[Token]>)> = Vec::new();
    let mut places = Vec::new();
    for (draft, tokens) in moves {
        let twin =
            distinct.iter().position(|(other, others)| Arc::ptr_eq(&other.scores, &draft.scores) && *others == tokens);
        places.push(twin.unwrap_or(distinct.len()));
        distinct.extend(twin.is_none().then_some((draft, tokens)));
    }
    let advanced = search.advance(distinct);
    places.into_iter().map(|place| advanced[place].clone()).collect()
}

/// One choice among those allowed, by the Gumbel trick: only the choices that could win are checked.
fn draw(search: &Search<'_>, draft: &Draft, random: &mut ChaCha8Rng) -> Option<(Line, Arc<[Token]>)> {
    let take =
        |choice: &Choice| Some((search.extended(&draft.past, &draft.line, &choice.tokens)?, choice.tokens.clone()));
    [64, 512].into_iter().find_map(|count| {
        let choices = search.choices(draft, count);
        let first = choices.iter().position(|choice| take(choice).is_some())?;
        let near = choices[first..].iter().take_while(|choice| choice.score >= choices[first].score - REACH);
        let mut shuffled: Vec<_> =
            near.map(|choice| (choice.score / TEMPERATURE - (-random.random::<f32>().ln()).ln(), choice)).collect();
        shuffled.sort_by(|a, b| b.0.total_cmp(&a.0));
        shuffled.into_iter().find_map(|(_, choice)| take(choice))
    })
}
