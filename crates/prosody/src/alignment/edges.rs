//! Where words really begin and end. The model marks each letter with a spike somewhere inside its sound, so an edge
//! moves outward from its spike for as long as the sound goes on. It never jumps to a silence: that would invent the
//! pauses which are being measured.

use std::ops::Range;

use audio::{Loudness, time_of};
use verse::Poem;

use super::letters::STRIDE;
use super::script::Script;
use super::search::Placed;
use super::{Spoken, TimedWord};

/// In frames of 10 ms: how far a sound may reach before its first spike and after its last.
const LONGEST_ONSET: usize = 22;
const LONGEST_ENDING: usize = 50;
/// The closure of a p, t or k is silent for up to this long.
const CLOSURE: usize = 14;
/// A sound has ended once it is this many decibels below its line. What lingers is the room.
const FADED: f32 = 32.0;

/// The runs of sound within `frames`, joined over silences of up to `bridge` frames.
pub(crate) fn stretches(loudness: &Loudness, frames: Range<usize>, bridge: usize) -> Vec<Range<usize>> {
    runs(frames.filter(|&frame| loudness.activity(frame) > 0.5), bridge)
}

fn runs(frames: impl Iterator<Item = usize>, bridge: usize) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for frame in frames {
        match stretches.last_mut() {
            Some(last) if frame - last.end <= bridge => last.end = frame + 1,
            _ => stretches.push(frame..frame + 1),
        }
    }
    stretches
}

/// The level at which the sound of these frames counts as over.
fn threshold(loudness: &Loudness, frames: Range<usize>) -> f32 {
    let peak = loudness.levels.iter().take(frames.end).skip(frames.start).copied().fold(loudness.floor, f32::max);
    (peak - FADED).max(loudness.floor + 6.0).min(peak - 6.0)
}

/// `frames` without the silence at either end, and without a scrap of a neighbour's sound beyond that silence.
pub(crate) fn sounding(loudness: &Loudness, frames: Range<usize>) -> Range<usize> {
    let level = threshold(loudness, frames.clone());
    let mut loud =
        runs(frames.clone().filter(|&frame| loudness.levels.get(frame).is_some_and(|&own| own > level)), CLOSURE);
    loud.retain(|run| run.len() > CLOSURE || run.start > frames.start && run.end < frames.end);
    loud.first().zip(loud.last()).map_or(frames, |(first, last)| first.start..last.end)
}

/// The last of `frames` that the sound reaches without a break longer than `bridge`.
fn reach(loudness: &Loudness, level: f32, frames: impl Iterator<Item = usize>, bridge: usize) -> Option<usize> {
    let (mut last, mut quiet) = (None, 0);
    for frame in frames {
        (last, quiet) = if loudness.levels[frame] > level { (Some(frame), 0) } else { (last, quiet + 1) };
        if quiet > bridge {
            break;
        }
    }
    last
}

/// A word from its first spike to its last.
struct Core {
    line: usize,
    frames: Range<usize>,
    level: f32,
    ends_in_stop: bool,
}

/// Where one word ends and the next begins.
fn part(loudness: &Loudness, before: Option<&Core>, after: Option<&Core>) -> (usize, usize) {
    let from = before.map_or(0, |word| word.frames.end);
    let to = after.map_or(loudness.levels.len(), |word| word.frames.start).max(from);
    let start = after
        .and_then(|word| {
            reach(loudness, word.level, (from.max(to.saturating_sub(LONGEST_ONSET))..to).rev(), CLOSURE / 4)
        })
        .unwrap_or(to);
    // A dip before the next word's sound ends this one, however short it is.
    let limit = if start > from && to - start < LONGEST_ONSET { start } else { to };
    let end = before
        .and_then(|word| {
            reach(
                loudness,
                word.level,
                from..limit.min(from + LONGEST_ENDING),
                if word.ends_in_stop { CLOSURE } else { CLOSURE / 2 },
            )
        })
        .map_or(from, |last| last + 1);
    if before.is_none() || after.is_none() || end <= start {
        return (end, start);
    }
    let valley = (start.max(to.saturating_sub(LONGEST_ONSET / 2))..to)
        .min_by(|&a, &b| loudness.levels[a].total_cmp(&loudness.levels[b]))
        .unwrap_or(to);
    (end.min(valley), valley)
}

pub(super) fn spoken(
    poem: &Poem,
    scripts: &[Script],
    placed: &[Option<Placed>],
    loudness: &Loudness,
) -> Vec<Option<Spoken>> {
    let (mut cores, mut lines) = (Vec::new(), vec![None; placed.len()]);
    for (line, (script, placed)) in scripts.iter().zip(placed).enumerate() {
        let Some(Placed { score, symbols }) = placed else { continue };
        let frames = |symbols: &[Range<usize>]| symbols[0].start * STRIDE..symbols[symbols.len() - 1].end * STRIDE;
        let (level, mut rest) = (threshold(loudness, frames(symbols)), symbols.as_slice());
        cores.extend(script.words.iter().filter_map(|word| {
            let ends_in_stop = poem.lines[line].text[word.span.clone()]
                .trim_end_matches('s')
                .ends_with(['p', 't', 'k', 'b', 'd', 'g', 'z']);
            Some(Core { line, frames: frames(rest.split_off(..word.symbols().len())?), level, ends_in_stop })
        }));
        // A clean English reading scores about 2.5 for each letter, and a wrong line about 0.
        let confidence = (1.0 + (-2.5 * (score / symbols.len() as f32 - 0.4)).exp()).recip();
        let last_onset = Some(time_of(symbols[symbols.len() - 1].start * STRIDE));
        lines[line] = Some(Spoken { confidence: Some(confidence), last_onset, ..Spoken::default() });
    }
    let parts: Vec<_> = (0..=cores.len())
        .map(|index| part(loudness, index.checked_sub(1).map(|before| &cores[before]), cores.get(index)))
        .collect();
    for (core, edges) in cores.iter().zip(parts.windows(2)) {
        let Some(line) = &mut lines[core.line] else { continue };
        let (span, own) = (scripts[core.line].words[line.words.len()].span.clone(), edges[0].1..edges[1].0);
        // A spike may also fall just outside its sound.
        let mut loud = own.clone().filter(|&frame| loudness.levels[frame] > core.level);
        let own = loud.next().map_or(own, |first| first..loud.next_back().unwrap_or(first) + 1);
        line.words.push(TimedWord {
            text: poem.lines[core.line].text[span.clone()].to_owned(),
            span,
            start: time_of(own.start),
            end: time_of(own.end),
        });
        (line.start, line.end) = (line.words[0].start, time_of(own.end));
    }
    lines
}
