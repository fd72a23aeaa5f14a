//! Audacity labels, SRT and WebVTT: lists of spans with a text each.

use audio::Seconds;
use task::{Error, Result};

use super::{Cue, Timings};

/// `1.5`, `1,5`, `00:01.500` or `00:00:01,500`
fn time(text: &str) -> Option<Seconds> {
    let seconds = text
        .trim()
        .split(':')
        .try_fold(0.0, |sum, part| Some(sum * 60.0 + part.replace(',', ".").parse::<f64>().ok()?))?;
    Some((seconds * 1e6).round() / 1e6).filter(|seconds| seconds.is_finite())
}

pub(super) fn read_labels(text: &str) -> Result<Timings> {
    let rows = (1..).zip(text.split('\n')).filter(|(_, row)| !row.trim().is_empty() && !row.starts_with('\\'));
    let cue = |(number, row): (usize, &str)| {
        let mut cells = row.splitn(3, '\t');
        let cue = cells.next().and_then(time).zip(cells.next().and_then(time)).map(|(start, end)| Cue {
            start,
            end,
            text: cells.next().unwrap_or_default().trim().to_owned(),
        });
        cue.ok_or_else(|| {
            Error::malformed(
                "this is not a label",
                "write start, a tab, end, a tab and the text; or give a TextGrid, SRT or WebVTT",
            )
            .at(format!("line {number}"))
        })
    };
    Ok(Timings { lines: rows.map(cue).collect::<Result<_>>()?, ..Timings::default() })
}

pub(super) fn write_labels(cues: &[Cue]) -> String {
    cues.iter()
        .map(|cue| format!("{:.6}\t{:.6}\t{}\n", cue.start, cue.end, cue.text.replace(['\t', '\n'], " ")))
        .collect()
}

pub(super) fn read_subtitles(text: &str) -> Result<Timings> {
    let is_vtt = text.starts_with("WEBVTT");
    let (rows, mut lines): (Vec<_>, _) = (text.split('\n').collect(), Vec::new());
    let mut index = 0;
    while let Some(row) = rows.get(index) {
        index += 1;
        let Some((start, end)) = row.split_once("-->") else { continue };
        let times = time(start).zip(end.split_whitespace().next().and_then(time));
        let (start, end) = times.ok_or_else(|| {
            Error::malformed(format!("'{row}' is not a pair of times"), "write them as 00:00:01,500 --> 00:00:03,000")
                .at(format!("line {index}"))
        })?;
        let own: Vec<_> = rows[index..].iter().copied().take_while(|row| !row.trim_ascii().is_empty()).collect();
        index += own.len();
        lines.push(Cue {
            start,
            end,
            text: if is_vtt { without_markup(&own.join("\n")) } else { without_styles(&own.join("\n")) },
        });
    }
    Ok(Timings { lines, are_subtitles: true, ..Timings::default() })
}

fn without_styles(text: &str) -> String {
    ["<i>", "</i>", "<b>", "</b>", "<u>", "</u>"].iter().fold(text.to_owned(), |text, tag| text.replace(tag, ""))
}

fn without_markup(text: &str) -> String {
    let mut parts = text.split('<');
    let plain: String = parts
        .next()
        .into_iter()
        .chain(parts.map(|part| part.split_once('>').map_or(part, |(_, after)| after)))
        .collect();
    plain.replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", "\u{A0}").replace("&amp;", "&")
}

pub(super) fn write_subtitles(cues: &[Cue], is_vtt: bool) -> String {
    let clock = |time: Seconds| {
        let millis = (time * 1000.0).round() as u64;
        format!(
            "{:02}:{:02}:{:02}{}{:03}",
            millis / 3_600_000,
            millis / 60_000 % 60,
            millis / 1000 % 60,
            if is_vtt { '.' } else { ',' },
            millis % 1000
        )
    };
    let blocks = (1..).zip(cues).map(|(number, cue): (usize, _)| {
        let text = if is_vtt {
            cue.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        } else {
            cue.text.clone()
        };
        format!("{number}\n{} --> {}\n{text}\n\n", clock(cue.start), clock(cue.end))
    });
    is_vtt.then(|| "WEBVTT\n\n".to_owned()).into_iter().chain(blocks).collect()
}
