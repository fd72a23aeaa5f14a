//! Finding a poem's lines and words in a recording of it.

mod edges;
mod letters;
mod numerals;
mod script;
mod search;

use audio::{Loudness, Seconds, Sound, frame_at, time_of};
pub(crate) use edges::{sounding, stretches};
pub use letters::Aligner;
use letters::{Letters, STRIDE};
use script::Script;
use search::Placed;
use serde::Serialize;
use task::{Error, Result, Watcher};
use verse::{Language, Poem, Span};

/// Where each line lies in a recording.
#[derive(Clone, Debug, Default)]
pub struct Alignment {
    /// `None` for a line that was not read, or that has nothing to say aloud.
    pub lines: Vec<Option<Spoken>>,
    /// Speech that is not the poem: a title, a false start, talk afterwards.
    pub unmatched: Vec<[Seconds; 2]>,
    /// Whether the times between lines are real pauses. Those between subtitles are not.
    pub shows_pauses: bool,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Spoken {
    pub start: Seconds,
    pub end: Seconds,
    /// From 0 to 1. A person's timings have none.
    pub confidence: Option<f32>,
    /// When the line's last sound begins.
    pub last_onset: Option<Seconds>,
    pub words: Vec<TimedWord>,
}

impl Spoken {
    /// A line between new boundaries, which keeps its words within them.
    pub(crate) fn within(start: Seconds, end: Seconds, mut line: Self) -> Self {
        line.words.iter_mut().for_each(|word| (word.start, word.end) = (word.start.max(start), word.end.min(end)));
        line.words.retain(|word| word.start < word.end);
        Self { start, end, ..line }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TimedWord {
    pub text: String,
    /// Bytes within the line.
    pub span: Span,
    pub start: Seconds,
    pub end: Seconds,
}

/// No word lasts longer, unless other speech or a long silence was taken for a part of it.
const LONGEST_WORD: Seconds = 3.0;

/// What an [`Aligner`] has heard in a recording, whatever its text.
pub struct Hearing {
    loudness: Loudness,
    letters: Letters,
}

impl Aligner {
    pub fn hear(&self, sound: &Sound, watcher: &dyn Watcher) -> Result<Hearing> {
        let loudness = Loudness::of(&sound.samples);
        Ok(Hearing { letters: self.listen(sound, &loudness, watcher)?, loudness })
    }

    /// Refuses a recording that is not of this poem.
    pub fn align(
        &self,
        poem: &Poem,
        language: &Language,
        Hearing { loudness, letters }: &Hearing,
    ) -> Result<Alignment> {
        let mut scripts: Vec<_> =
            poem.lines.iter().map(|line| Script::new(&line.text, language, &self.alphabet)).collect();
        let symbols: Vec<_> = scripts.iter().map(Script::symbols).collect();
        let backwards: Vec<Vec<_>> = symbols.iter().map(|line| line.iter().rev().copied().collect()).collect();
        let (found, decoy) = rayon::join(|| search::lines(letters, &symbols), || search::lines(letters, &backwards));
        if !is_reading(letters, &symbols, &found, decoy.score) {
            return Err(Error::mismatch(
                "the recording does not seem to be a reading of this poem",
                "check that the two belong together; for very unclear speech, give --timings",
            ));
        }
        let mut placed = Vec::new();
        for (index, script) in scripts.iter_mut().enumerate() {
            let before = found.spans[..index].iter().rev().flatten().next().map_or(0, |span| span.end);
            let after = found.spans[index + 1..].iter().flatten().next().map_or(letters.frames(), |span| span.start);
            placed.push(found.spans[index].clone().and_then(|span| place(letters, script, span, before..after)));
        }
        let mut alignment = Alignment {
            lines: edges::spoken(poem, &scripts, &placed, loudness),
            shows_pauses: true,
            ..Alignment::default()
        };
        alignment.note_unmatched(letters, loudness);
        for (index, (script, line)) in scripts.iter().zip(&mut alignment.lines).enumerate() {
            let Some(line) = line else { continue };
            alignment
                .notices
                .extend(script.guesses(&poem.lines[index].text).map(|guess| format!("line {}: {guess}", index + 1)));
            if let Some(word) = line.words.iter().find(|word| word.end - word.start > LONGEST_WORD) {
                alignment.notices.push(format!(
                    "line {}: '{}' lasts {:.1} s, which is implausible; check this line",
                    index + 1,
                    word.text,
                    word.end - word.start
                ));
                line.confidence = line.confidence.map(|confidence| confidence / 2.0);
            }
        }
        Ok(alignment)
    }
}

/// Whether the poem fits the recording better than it does with every line spelled backwards, which scored `decoy`.
fn is_reading(letters: &Letters, lines: &[Vec<letters::Symbol>], found: &search::Found, decoy: f32) -> bool {
    /// The margin that is clear for each letter of the lines found, and the least that is clear at all.
    const CLEAR: (f32, f32) = (0.33, 14.0);
    /// If this share of the poem is found, a fainter margin will do: for each letter heard, less for each guess.
    const MOST: f32 = 0.55;
    const FAINT: (f32, f32) = (0.25, 0.4);
    let count = |line: &Vec<letters::Symbol>, is_guess: bool| {
        line.iter().filter(|symbol| symbol.is_guess == is_guess).count() as f32
            / if is_guess { script::GUESS_FRAMES as f32 } else { 1.0 }
    };
    let read = || lines.iter().zip(&found.spans).filter_map(|(line, span)| Some((line, span.clone()?)));
    let [sure, guessed] = [false, true].map(|is_guess| read().map(|(line, _)| count(line, is_guess)).sum::<f32>());
    let (all, heard): (f32, f32) = (
        lines.iter().map(|line| count(line, false) + count(line, true)).sum(),
        read().map(|(_, span)| letters.count(span)).sum(),
    );
    let margin = found.score - decoy;
    margin >= (CLEAR.0 * sure).max(CLEAR.1)
        || sure + guessed > MOST * all && margin >= FAINT.0 * heard - FAINT.1 * guessed
}

/// Places a line's letters, trying each way to read its numerals within the `room` that its neighbours leave.
fn place(
    letters: &Letters,
    script: &mut Script,
    span: std::ops::Range<usize>,
    room: std::ops::Range<usize>,
) -> Option<Placed> {
    /// The frames that another reading may add at either end, and the words that get a choice.
    const SPARE: usize = 100;
    const MOST_CHOICES: usize = 12;
    let choices: Vec<_> = script.choices().take(MOST_CHOICES).collect();
    let span = if choices.is_empty() {
        span
    } else {
        span.start.saturating_sub(SPARE).max(room.start)..(span.end + SPARE).min(room.end)
    };
    let mut best = search::letters(letters, &script.symbols(), span.clone())?;
    for (word, reading) in choices {
        let former = script.choose(word, reading);
        match search::letters(letters, &script.symbols(), span.clone()).filter(|other| other.score > best.score) {
            Some(other) => best = other,
            None => drop(script.choose(word, former)),
        }
    }
    Some(best)
}

impl Alignment {
    /// Takes a listener's own start and end of some lines. Neighbours that they overlap give way.
    pub fn corrected(
        mut self,
        corrections: &std::collections::BTreeMap<usize, [Seconds; 2]>,
        duration: Option<Seconds>,
    ) -> Result<Self> {
        for (&index, &[start, end]) in corrections.range(..self.lines.len()) {
            if !(0.0 <= start && start < end && end <= duration.unwrap_or(f64::MAX) + 0.01) {
                return Err(Error::mismatch(
                    format!("line {} cannot run from {start} s to {end} s", index + 1),
                    "drop that correction",
                ));
            }
            let old = self.lines[index].take().unwrap_or_default();
            for (other, line) in self.lines.iter_mut().enumerate() {
                let (from, to) = if other < index { (0.0, start) } else { (end, f64::MAX) };
                *line = line
                    .take()
                    .map(|line| Spoken::within(line.start.max(from), line.end.min(to), line))
                    .filter(|line| line.start < line.end);
            }
            self.lines[index] = Some(Spoken {
                confidence: None,
                last_onset: old.last_onset.filter(|_| end == old.end),
                ..Spoken::within(start, end, old)
            });
            self.unmatched.retain(|&[from, to]| to <= start || end <= from);
        }
        Ok(self)
    }
    fn note_unmatched(&mut self, letters: &Letters, loudness: &Loudness) {
        /// A breath or a click does not sound like this many letters.
        const FEWEST_LETTERS: f32 = 2.5;
        /// Speech this close before a line is a false start.
        const RESTART: Seconds = 1.5;
        let (mut from, mut is_first) = (0, true);
        for line in self.lines.iter_mut().flatten().map(Some).chain([None]) {
            let to = line.as_ref().map_or(loudness.levels.len(), |line| frame_at(line.start));
            let speech = stretches(loudness, from..to, 60)
                .into_iter()
                .filter(|stretch| letters.count(stretch.start / STRIDE..stretch.end / STRIDE) >= FEWEST_LETTERS);
            let known = self.unmatched.len();
            self.unmatched.extend(speech.map(|stretch| [time_of(stretch.start), time_of(stretch.end)]));
            let Some(line) = line else { break };
            // Before the first line, a longer pause sets a title apart.
            if self.unmatched[known..]
                .last()
                .is_some_and(|[_, end]| line.start - end < if is_first { RESTART / 2.0 } else { RESTART })
            {
                line.confidence = line.confidence.map(|confidence| 0.7 * confidence);
            }
            (from, is_first) = (frame_at(line.end), false);
        }
    }
}
