//! Praat's TextGrid. As Praat does, the reader takes only the numbers and quoted texts and skips all else, so the long
//! and the short form are one.

use task::{Error, Result};

use super::{Cue, Timings};

type Tier = (String, Vec<Cue>);

struct Values<'a>(&'a str);

impl<'a> Values<'a> {
    /// The next number, or the next text with its quotes.
    fn next(&mut self) -> Option<&'a str> {
        loop {
            let rest = self.0.trim_start_matches(|c: char| c.is_whitespace() || c == '=');
            let len = match rest.chars().next()? {
                '"' => {
                    let mut end = 0;
                    while rest[end..].starts_with('"') {
                        end += rest[end + 1..].find('"')? + 2;
                    }
                    end
                }
                '!' => rest.find('\n').unwrap_or(rest.len()),
                '[' => rest.find(']')? + 1,
                _ => rest.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(rest.len()),
            };
            let value;
            (value, self.0) = rest.split_at(len);
            if value.starts_with('"') || value.parse::<f64>().is_ok_and(f64::is_finite) {
                return Some(value);
            }
        }
    }

    fn number(&mut self) -> Option<f64> {
        self.next()?.parse().ok()
    }

    fn text(&mut self) -> Option<String> {
        Some(self.next()?.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\""))
    }

    /// The end of the recording, and each interval tier's name and labelled intervals.
    fn grid(&mut self) -> Option<(f64, Vec<Tier>)> {
        const SILENCES: [&str; 5] = ["", "<p:>", "<eps>", "<sil>", "<SIL>"];
        let (_, _, _, end, count) = (
            self.text()?,
            self.text().filter(|class| class == "TextGrid")?,
            self.number()?,
            self.number()?,
            self.number()?,
        );
        let mut tiers = Vec::new();
        for _ in 0..count as usize {
            let (has_intervals, name, _, _, size) =
                (self.text()? == "IntervalTier", self.text()?, self.number()?, self.number()?, self.number()?);
            let mut cues = Vec::new();
            for _ in 0..size as usize {
                let cue = Cue {
                    start: self.number()?,
                    end: if has_intervals { self.number()? } else { 0.0 },
                    text: self.text()?,
                };
                cues.extend(Some(cue).filter(|cue| !SILENCES.contains(&cue.text.trim())));
            }
            tiers.extend(has_intervals.then(|| (name.trim().to_lowercase(), cues)));
        }
        Some((end, tiers))
    }
}

pub(super) fn read(text: &str) -> Result<Timings> {
    let mut values = Values(text);
    let (end, tiers) = values.grid().ok_or_else(|| {
        let line = text[..text.len() - values.0.len()].lines().count();
        Error::malformed("the TextGrid breaks off or is out of order", "open it in Praat, and save it as a text file")
            .at(format!("line {line}"))
    })?;
    // With several speakers, MFA writes "name - words".
    let named = |names: &[&str]| {
        tiers
            .iter()
            .find(|(name, _)| names.contains(&name.rsplit(" - ").next().unwrap_or(name)))
            .map(|(_, cues)| cues.clone())
    };
    let words = named(&["word", "words", "ort-mau", "ort", "wort", "wörter"]);
    let lines = named(&["line", "lines", "verse", "zeile", "zeilen"])
        .or_else(|| tiers.first().filter(|_| words.is_none()).map(|(_, cues)| cues.clone()));
    Ok(Timings {
        lines: lines.unwrap_or_default(),
        words: words.unwrap_or_default(),
        are_subtitles: false,
        duration: Some(end),
    })
}

pub(super) fn write(timings: &Timings) -> String {
    let end =
        timings.lines.iter().chain(&timings.words).map(|cue| cue.end).fold(timings.duration.unwrap_or(0.0), f64::max);
    let mut text = format!(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = {end}\ntiers? <exists>\nsize = 2\nitem []:\n"
    );
    for (number, name, cues) in [(1, "line", &timings.lines), (2, "word", &timings.words)] {
        // A tier has no gap, and no interval of no length.
        let (mut intervals, mut done) = (Vec::new(), 0.0);
        for (until, label) in
            cues.iter().flat_map(|cue| [(cue.start, ""), (cue.end, cue.text.as_str())]).chain([(end, "")])
        {
            if until > done {
                intervals.push((std::mem::replace(&mut done, until), until, label.replace('"', "\"\"")));
            }
        }
        text += &format!(
            "    item [{number}]:\n        class = \"IntervalTier\"\n        name = \"{name}\"\n        xmin = 0\n        xmax = {end}\n        intervals: size = {}\n",
            intervals.len()
        );
        for (index, (start, end, label)) in intervals.iter().enumerate() {
            text += &format!(
                "        intervals [{}]:\n            xmin = {start}\n            xmax = {end}\n            text = \"{label}\"\n",
                index + 1
            );
        }
    }
    text
}
