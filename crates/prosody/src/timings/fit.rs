//! Lays timings from elsewhere over a poem's lines.

use audio::{Loudness, Seconds, Sound, frame_at, time_of};
use task::{Error, Result};
use verse::{Poem, Span};

use super::{Cue, Timings};
use crate::alignment::sounding;
use crate::{Alignment, Spoken, TimedWord};

/// Encoders pad a recording, and people's boundaries overlap, by up to this.
const TOLERANCE: Seconds = 0.1;
const BELONG: &str = "check that the timings belong to this poem and this recording";

/// A text's letters and digits, which survive any program's treatment of it.
fn key(text: &str) -> String {
    verse::fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Timings {
    /// Refuses timings that are out of order, or do not fit the poem or the recording.
    pub fn fit(&self, poem: &Poem, sound: Option<&Sound>) -> Result<Alignment> {
        for (kind, cues) in [("line", &self.lines), ("word", &self.words)] {
            check_order(kind, cues, sound.map(Sound::duration))?;
        }
        // A single tier of any name may hold words.
        let holds_words = self.words.is_empty()
            && self.lines.len() > poem.lines.len()
            && self.lines.iter().all(|cue| verse::words(&cue.text).len() == 1);
        let by_line = Some(&self.lines).filter(|cues| !cues.is_empty()).map(|cues| match_lines(cues, poem));
        let mut lines: Vec<Option<Spoken>> = match by_line {
            Some(Ok(cues)) => {
                let words = match_words(&self.words, poem).unwrap_or_else(|_| vec![Vec::new(); cues.len()]);
                cues.into_iter()
                    .zip(words)
                    .map(|(cue, words)| cue.map(|cue| spoken(cue.start, cue.end, words)))
                    .collect()
            }
            Some(Err(error)) if holds_words => match_words(&self.lines, poem).map(from_words).map_err(|_| error)?,
            Some(Err(error)) => return Err(error),
            None => from_words(match_words(&self.words, poem)?),
        };
        let spans: Vec<_> = lines.iter().flatten().map(|line| (line.start, line.end)).collect();
        let is_outside = |cue: &&Cue| {
            spans.get(spans.partition_point(|span| span.1 <= cue.start)).is_none_or(|span| span.0 >= cue.end)
        };
        let unmatched = if self.lines.is_empty() { &self.words } else { &self.lines }
            .iter()
            .filter(is_outside)
            .map(|cue| [cue.start, cue.end])
            .collect();
        if let Some(loudness) = sound.filter(|_| self.are_subtitles).map(|sound| Loudness::of(&sound.samples)) {
            for line in lines.iter_mut().flatten() {
                let frames = sounding(&loudness, frame_at(line.start)..frame_at(line.end));
                (line.start, line.end) =
                    (time_of(frames.start).max(line.start), time_of(frames.end).clamp(line.start, line.end));
            }
        }
        let shows_pauses = !self.are_subtitles || sound.is_some();
        let notice = (!shows_pauses).then(|| {
            "subtitles do not show where the voice stops, so pauses need the recording too (--audio)".to_owned()
        });
        Ok(Alignment { lines, unmatched, shows_pauses, notices: notice.into_iter().collect() })
    }
}

fn check_order(kind: &str, cues: &[Cue], duration: Option<Seconds>) -> Result<()> {
    let mut done = 0.0;
    for (number, cue) in (1usize..).zip(cues) {
        let fault = match duration {
            _ if cue.end <= cue.start || cue.start < 0.0 => {
                format!("{kind} {number} starts at {} s, but ends at {} s", cue.start, cue.end)
            }
            _ if cue.start < done - TOLERANCE => {
                format!("{kind} {number} starts at {} s, but the one before it ends at {done} s", cue.start)
            }
            Some(duration) if cue.end > duration + TOLERANCE => {
                format!("{kind} {number} ends at {:.1} s, but the recording is {duration:.1} s long", cue.end)
            }
            _ => {
                done = cue.end;
                continue;
            }
        };
        return Err(Error::mismatch(fault, BELONG));
    }
    Ok(())
}

fn spoken(start: Seconds, end: Seconds, words: Vec<TimedWord>) -> Spoken {
    Spoken::within(start, end, Spoken { words, ..Spoken::default() })
}

fn from_words(lines: Vec<Vec<TimedWord>>) -> Vec<Option<Spoken>> {
    lines.into_iter().map(|words| Some(spoken(words.first()?.start, words.last()?.end, words))).collect()
}

/// By their order if there is a span for each line, and otherwise by their texts.
fn match_lines<'a>(cues: &'a [Cue], poem: &Poem) -> Result<Vec<Option<&'a Cue>>> {
    let (wanted, given): (Vec<_>, Vec<_>) =
        (poem.lines.iter().map(|line| key(&line.text)).collect(), cues.iter().map(|cue| key(&cue.text)).collect());
    let pairs = pair_up(&wanted, &given);
    let exact = pairs.iter().filter(|&&(line, cue)| wanted[line] == given[cue] && !given[cue].is_empty()).count();
    let sayable: Vec<_> =
        (0..wanted.len()).filter(|&line| cues.len() == wanted.len() || !wanted[line].is_empty()).collect();
    let mut lines = vec![None; wanted.len()];
    let in_place =
        sayable.iter().zip(&given).filter(|&(&line, cue)| wanted[line] == *cue && sayable.len() == cues.len()).count();
    let fewer = cues.len().min(wanted.iter().filter(|line| !line.is_empty()).count());
    if exact > in_place && exact * 10 >= fewer * 7 {
        // Of what stands in a line's place, only a text that is nearly its own is taken for it.
        let alike = |&(line, cue): &(usize, usize)| {
            let [a, b] = [&wanted[line], &given[cue]].map(|text| &text.as_bytes()[..text.len().min(200)]);
            similar::get_diff_ratio(&similar::capture_diff_slices(similar::Algorithm::Myers, a, b), a.len(), b.len())
                > 0.7
        };
        pairs.into_iter().filter(alike).for_each(|(line, cue)| lines[line] = Some(&cues[cue]));
    } else if sayable.len() == cues.len() {
        // Labels may be empty, or numbers. Whole sentences that share no word with their lines are another poem's.
        let words = |text: &str| {
            verse::words(text)
                .into_iter()
                .map(|span| key(&text[span]))
                .filter(|word| word.len() > 3)
                .collect::<Vec<_>>()
        };
        let foreign = sayable.iter().zip(cues).filter(|&(&line, cue)| {
            verse::words(&cue.text).len() > 2 && !words(&cue.text).iter().any(|word| wanted[line].contains(word))
        });
        let foreign = foreign.count().min(cues.len() - exact);
        if 3 * foreign > 2 * cues.len() {
            return Err(Error::mismatch(
                format!("{foreign} of the {} timed lines have words that are not the poem's", cues.len()),
                BELONG,
            ));
        }
        sayable.into_iter().zip(cues).for_each(|(line, cue)| lines[line] = Some(cue));
    } else {
        return Err(Error::mismatch(
            format!("the timings have {} lines, but the poem has {}", cues.len(), wanted.len()),
            BELONG,
        ));
    }
    Ok(lines)
}

/// Aligners split words at hyphens and apostrophes or do not, so both sides are compared by their parts.
fn match_words(cues: &[Cue], poem: &Poem) -> Result<Vec<Vec<TimedWord>>> {
    let parts = |word: &str| {
        verse::fold(word).split(['-', '\'', ' ']).map(key).filter(|part| !part.is_empty()).collect::<Vec<_>>()
    };
    let words = poem
        .lines
        .iter()
        .enumerate()
        .flat_map(|(index, line)| verse::words(&line.text).into_iter().map(move |span| (index, span)));
    let (places, wanted): (Vec<(usize, Span)>, Vec<_>) = words
        .flat_map(|(line, span)| {
            parts(&poem.lines[line].text[span.clone()]).into_iter().map(move |part| ((line, span.clone()), part))
        })
        .unzip();
    let (times, given): (Vec<&Cue>, Vec<_>) =
        cues.iter().flat_map(|cue| parts(&cue.text).into_iter().map(move |part| (cue, part))).unzip();
    let pairs = pair_up(&wanted, &given);
    let exact = pairs.iter().filter(|&&(word, cue)| wanted[word] == given[cue]).count();
    if exact == 0 || exact * 10 < wanted.len().min(given.len()) * 7 {
        return Err(Error::mismatch(
            format!(
                "the timings have {} words and the poem has {}, but only {exact} are the same",
                given.len(),
                wanted.len()
            ),
            BELONG,
        ));
    }
    let mut lines: Vec<Vec<TimedWord>> = vec![Vec::new(); poem.lines.len()];
    for ((line, span), cue) in pairs.into_iter().map(|(word, cue)| (places[word].clone(), times[cue])) {
        match lines[line].last_mut().filter(|last| last.span == span) {
            Some(last) => last.end = cue.end,
            None => lines[line].push(TimedWord {
                text: poem.lines[line].text[span.clone()].to_owned(),
                span,
                start: cue.start,
                end: cue.end,
            }),
        }
    }
    Ok(lines)
}

/// Places in two lists that go together, in order: equal items, and what stands in each other's place between them.
fn pair_up(a: &[String], b: &[String]) -> Vec<(usize, usize)> {
    // The search takes time with the square of the difference, and lists that share little have nothing to find.
    let known: rustc_hash::FxHashSet<_> = a.iter().collect();
    if 2 * b.iter().filter(|item| known.contains(item)).count() < a.len().min(b.len()) {
        return Vec::new();
    }
    let mut pairs = Vec::new();
    for change in similar::capture_diff_slices(similar::Algorithm::Myers, a, b) {
        let (_, left, right) = change.as_tag_tuple();
        // A numeral is read as several words. What is much longer than that is other speech.
        let steps = left.len().max(right.len());
        if !left.is_empty() && !right.is_empty() && (left.len() == right.len() || steps <= 6) {
            pairs.extend(
                (0..steps)
                    .map(|step| (left.start + step * left.len() / steps, right.start + step * right.len() / steps)),
            );
        }
    }
    pairs
}
