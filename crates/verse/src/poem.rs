use serde::Serialize;

use crate::Language;

/// A poem as it was printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Poem {
    pub title: Option<String>,
    pub author: Option<String>,
    /// The language, if the file or the user states it.
    pub language: Option<Language>,
    /// The verse lines, none of them blank.
    pub lines: Vec<Line>,
    /// What was set aside or interpreted while reading.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Line {
    /// The printed text, without its indent.
    pub text: String,
    /// The indent in spaces, with four for a tab.
    pub indent: usize,
    /// Blank lines before it. Any at all begin a stanza.
    pub gap: usize,
    /// TEI's mark for one step of a verse that is printed in several.
    pub part: Option<String>,
}

impl Poem {
    /// Takes every line of `text` that is not blank as verse.
    pub fn verbatim(text: &str) -> Self {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\u{2029}', "\n\n");
        let (mut lines, mut gap) = (Vec::new(), 0);
        for printed in text.split(['\n', '\r', '\u{B}', '\u{C}', '\u{85}', '\u{2028}']) {
            let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200B}' | '\u{FEFF}');
            if printed.chars().all(is_space) {
                gap += usize::from(!lines.is_empty());
                continue;
            }
            let indent = printed.chars().take_while(|&c| is_space(c)).map(|c| if c == '\t' { 4 } else { 1 }).sum();
            lines.push(Line {
                text: printed.trim_matches(is_space).to_owned(),
                indent,
                gap: std::mem::take(&mut gap),
                part: None,
            });
        }
        Self { lines, ..Self::default() }
    }

    /// The lines with their indents and gaps.
    pub fn text(&self) -> String {
        let printed =
            self.lines.iter().map(|line| format!("{}{}{}", "\n".repeat(line.gap), " ".repeat(line.indent), line.text));
        printed.collect::<Vec<_>>().join("\n")
    }

    pub fn stanzas(&self) -> impl Iterator<Item = &[Line]> {
        self.lines.chunk_by(|_, next| next.gap == 0)
    }
}
