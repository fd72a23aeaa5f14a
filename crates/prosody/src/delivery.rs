//! What a reader does at each break, and over the whole poem.

use audio::{Seconds, Sound, frame_at};
use serde::Serialize;
use verse::Language;
use verse::grammar::BreakKind;

use crate::analysis::rounded;
use crate::{Alignment, Analysis, LineAnalysis, Spoken, TimedWord};

/// One line as it was read. All is `None` without a reading, and for a line that was not read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Heard {
    pub start: Option<Seconds>,
    pub end: Option<Seconds>,
    /// The silence after it.
    pub pause: Option<Seconds>,
    /// Whether the reader marks the break after it.
    pub emphasised: Option<bool>,
    /// How sure the alignment is, from 0 to 1.
    pub confidence: Option<f32>,
    /// The length of its last word, as a multiple of what this reader's pace would give it.
    pub lengthening: Option<f32>,
    /// Its median pitch in hertz.
    pub pitch: Option<f32>,
    /// Semitones that the voice rises toward its end. A fall is negative.
    pub pitch_movement: Option<f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<TimedWord>,
}

/// A whole reading.
#[derive(Clone, Debug, Serialize)]
pub struct Delivery {
    /// The length of the recording.
    pub duration: Option<Seconds>,
    /// The share of the lines with words that were read.
    pub coverage: f32,
    /// Syllables a second, without the pauses between lines.
    pub tempo: Option<f32>,
    /// Semitones between the lowest and the highest tenth of the voice.
    pub pitch_range: Option<f32>,
    pub median_pause: Option<f32>,
    pub mean_pause: Option<f32>,
    pub longest_pause: Option<f32>,
    /// The deviation of the lines' durations over their mean. It is low for the paper's breath-controlled line.
    pub line_variation: Option<f32>,
    /// The share of the enjambments that the reader marks.
    pub emphasis: Option<f32>,
    /// Speech that is not the poem.
    pub unmatched: Vec<[Seconds; 2]>,
}

/// A break is marked when the time from the onset of the line's last sound to the next line passes this, plus
/// `SYLLABLES_HELD` of the reader's own syllables. It takes in lengthening and breath, which silence alone misses.
const HELD: Seconds = 0.16;
const SYLLABLES_HELD: f64 = 1.0;
/// The usual length of a last sound, in syllables, for timings that do not give its onset.
const LAST_SOUND: f64 = 0.55;
/// Sound poetry can be far slower or faster than this, but the ear's sense of a pause does not follow it there.
const SYLLABLE_LENGTHS: (Seconds, Seconds) = (0.12, 0.45);

fn syllables(text: &str, language: &Language) -> f64 {
    let count = |word: String| {
        verse::sound::count_by_spelling(&if *language == Language::English { word } else { word.replace('e', "a") })
    };
    verse::words(text).into_iter().map(|span| count(verse::fold(&text[span]))).sum::<usize>().max(1) as f64
}

fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable_by(f32::total_cmp);
    let place = share * (values.len().checked_sub(1)? as f32);
    Some((values[place.floor() as usize] + values[place.ceil() as usize]) / 2.0)
}

fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn semitones(from: f32, to: f32) -> f32 {
    12.0 * (to / from).log2()
}

impl LineAnalysis {
    /// By the dictionary in English, and otherwise by the spelling.
    pub fn syllable_count(&self, language: &Language) -> usize {
        self.scansion.as_ref().map_or_else(|| syllables(&self.text, language) as usize, |scansion| scansion.syllables)
    }
}

impl Analysis {
    /// Adds a reading. It decides between parlando and variable foot, and between strong enjambment and gestic rhythm.
    pub fn hear(&mut self, alignment: &Alignment, sound: Option<&Sound>) {
        let pitches = sound.map(Sound::pitch).unwrap_or_default();
        let voice = |start: Seconds, end: Seconds| {
            pitches.iter().take(frame_at(end)).skip(frame_at(start)).flatten().copied().collect::<Vec<_>>()
        };
        let read: Vec<_> = self
            .lines
            .iter()
            .zip(&alignment.lines)
            .filter_map(|(line, spoken)| Some((syllables(&line.text, &self.language), spoken.as_ref()?)))
            .collect();
        let pace = quantile(read.iter().map(|(count, line)| ((line.end - line.start) / count) as f32), 0.5)
            .map(f64::from)
            .filter(|pace| *pace > 0.0);
        let has_words: Vec<_> = self.lines.iter().map(|line| !verse::words(&line.text).is_empty()).collect();
        for (index, line) in self.lines.iter_mut().enumerate() {
            let Some(spoken) = &alignment.lines[index] else { continue };
            let next = (index + 1..has_words.len())
                .find(|&next| has_words[next] || alignment.lines[next].is_some())
                .and_then(|next| alignment.lines[next].as_ref());
            let aside = alignment
                .unmatched
                .get(alignment.unmatched.partition_point(|[start, _]| *start < spoken.end))
                .map_or(f64::MAX, |[start, _]| *start);
            let pause =
                next.filter(|_| alignment.shows_pauses).map(|next| (next.start.min(aside) - spoken.end).max(0.0));
            line.heard = heard(
                spoken,
                pause,
                pace.unwrap_or(SYLLABLE_LENGTHS.0),
                &voice(spoken.start, spoken.end),
                &self.language,
            );
        }
        let pauses = || self.lines.iter().filter_map(|line| line.heard.pause.map(|pause| pause as f32));
        let all_voice: Vec<_> = read.iter().flat_map(|(_, line)| voice(line.start, line.end)).collect();
        let durations = || read.iter().map(|(_, line)| (line.end - line.start) as f32);
        let usual = mean(durations()).filter(|usual| *usual > 0.0);
        let unread: Vec<_> = (0..has_words.len())
            .filter(|&line| has_words[line] && alignment.lines[line].is_none())
            .map(|line| (line + 1).to_string())
            .collect();
        let delivery = Delivery {
            duration: sound.map(Sound::duration),
            coverage: rounded(1.0 - unread.len() as f32 / has_words.iter().filter(|has| **has).count().max(1) as f32),
            tempo: usual
                .zip(mean(read.iter().map(|(count, _)| *count as f32)))
                .map(|(seconds, count)| rounded(count / seconds)),
            pitch_range: quantile(all_voice.clone(), 0.1)
                .zip(quantile(all_voice, 0.9))
                .map(|(low, high)| rounded(semitones(low, high))),
            median_pause: quantile(pauses(), 0.5).map(rounded),
            mean_pause: mean(pauses()).map(rounded),
            longest_pause: quantile(pauses(), 1.0),
            line_variation: usual
                .filter(|_| read.len() > 1)
                .and_then(|usual| Some(rounded(mean(durations().map(|own| (own - usual).powi(2)))?.sqrt() / usual))),
            emphasis: emphasis(&self.lines).map(rounded),
            unmatched: alignment.unmatched.clone(),
        };
        self.notices.extend(sound.into_iter().flat_map(|sound| &sound.notices).chain(&alignment.notices).cloned());
        self.notices.extend((!unread.is_empty()).then(|| format!("these lines were not read: {}", unread.join(", "))));
        if let (&[plain, marked], Some(share)) = (&self.styles[..], delivery.emphasis) {
            self.styles = vec![if share > 0.5 { marked } else { plain }];
            let moved = |place: f32| rounded((place + share - 0.5).clamp(1.0, 9.0));
            (self.disfluency, self.interval) =
                (self.disfluency.map(moved), self.interval.map(|interval| interval.map(moved)));
            self.reason += &format!("; the reader marks {:.0}% of the enjambments", 100.0 * share);
        }
        self.reading = Some(delivery);
    }
}

/// A strong break says more about the reader than a weak one, at which a phrase ends anyway.
fn emphasis(lines: &[LineAnalysis]) -> Option<f32> {
    let votes = |line: &LineAnalysis| {
        Some(std::iter::repeat_n(
            f32::from(line.heard.emphasised?),
            [0, 1, 2][line.break_kind.unwrap_or(BreakKind::None) as usize],
        ))
    };
    mean(lines.iter().filter_map(votes).flatten())
}

/// `voice` holds the pitch of the line's voiced frames.
fn heard(spoken: &Spoken, pause: Option<Seconds>, pace: Seconds, voice: &[f32], language: &Language) -> Heard {
    /// Fewer voiced frames are accidents of a whisper. The line's end is set against this many before it.
    const VOICED: usize = 10;
    let syllable = pace.clamp(SYLLABLE_LENGTHS.0, SYLLABLE_LENGTHS.1);
    let last_sound =
        spoken.last_onset.map_or(LAST_SOUND * syllable, |onset| (spoken.end - onset).clamp(0.0, 3.0 * syllable));
    let median = |voice: &[f32]| quantile(voice.iter().copied(), 0.5);
    let movement = voice
        .last_chunk::<{ 3 * VOICED }>()
        .and_then(|end| Some(semitones(median(&end[..2 * VOICED])?, median(&end[2 * VOICED..])?)));
    Heard {
        start: Some(spoken.start),
        end: Some(spoken.end),
        pause: pause.map(|pause| (pause * 1000.0).round() / 1000.0),
        emphasised: pause.map(|pause| last_sound + pause > HELD + SYLLABLES_HELD * syllable),
        confidence: spoken.confidence.map(rounded),
        lengthening: spoken
            .words
            .last()
            .map(|word| rounded(((word.end - word.start) / (syllables(&word.text, language) * pace)) as f32)),
        pitch: median(voice)
            .filter(|_| voice.len() >= VOICED.max(frame_at(spoken.end - spoken.start) / 10))
            .map(f32::round),
        pitch_movement: movement.map(rounded),
        words: spoken.words.clone(),
    }
}
