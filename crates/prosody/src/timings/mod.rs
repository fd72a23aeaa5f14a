//! Times of lines and words, as other programs store them.

mod cues;
mod fit;
mod textgrid;

use audio::Seconds;
use serde::{Deserialize, Serialize};
use task::{Error, Result};

use crate::Analysis;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timings {
    pub lines: Vec<Cue>,
    pub words: Vec<Cue>,
    /// Subtitles stay on screen through a pause, so their times must be trimmed by the sound.
    pub are_subtitles: bool,
    /// The length of the recording, if the file states it.
    pub duration: Option<Seconds>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    pub start: Seconds,
    pub end: Seconds,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimingFormat {
    TextGrid,
    Audacity,
    Srt,
    Vtt,
}

impl TimingFormat {
    pub fn of_extension(extension: &str) -> Result<Self> {
        Ok(match extension.to_lowercase().as_str() {
            "textgrid" => Self::TextGrid,
            "txt" => Self::Audacity,
            "srt" => Self::Srt,
            "vtt" => Self::Vtt,
            _ => {
                return Err(Error::settings(
                    format!("'.{extension}' names no format of timings"),
                    "end the name with .TextGrid, .vtt, .srt or .txt",
                ));
            }
        })
    }
}

impl Timings {
    /// Reads any of the formats, by its content.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        let timings = match () {
            () if text.trim_start().starts_with("File type") || text.trim_start().starts_with("\"ooTextFile") => {
                textgrid::read(&text)?
            }
            () if text
                .lines()
                .any(|line| line.contains("-->") && !line.contains("\t-") && line.split('\t').count() < 3) =>
            {
                cues::read_subtitles(&text)?
            }
            () => cues::read_labels(&text)?,
        };
        if timings.lines.is_empty() && timings.words.is_empty() {
            return Err(Error::malformed(
                "there are no timings in it",
                "give a TextGrid, Audacity labels, SRT or WebVTT with a span for each line",
            ));
        }
        Ok(timings)
    }

    /// The lines and words that an analysis has heard.
    pub fn of(analysis: &Analysis) -> Self {
        let line = |line: &crate::LineAnalysis| {
            Some(Cue { start: line.heard.start?, end: line.heard.end?, text: line.text.clone() })
        };
        let words = analysis.lines.iter().flat_map(|line| &line.heard.words).map(|word| Cue {
            start: word.start,
            end: word.end,
            text: word.text.clone(),
        });
        let duration = analysis.reading.as_ref().and_then(|reading| reading.duration);
        Self {
            lines: analysis.lines.iter().filter_map(line).collect(),
            words: words.collect(),
            are_subtitles: false,
            duration,
        }
    }

    pub fn write(&self, format: TimingFormat) -> String {
        match format {
            TimingFormat::TextGrid => textgrid::write(self),
            TimingFormat::Audacity => cues::write_labels(&self.lines),
            TimingFormat::Srt | TimingFormat::Vtt => cues::write_subtitles(&self.lines, format == TimingFormat::Vtt),
        }
    }
}
