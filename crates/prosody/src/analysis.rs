use std::collections::BTreeMap;

use serde::Serialize;
use verse::grammar::{Break, BreakKind, Syntax, Unit, detect_language};
use verse::sound::{Scansion, rhyme_scheme};
use verse::{Language, Poem, Span};

use crate::evidence::{self, Evidence, Tally, Text};
use crate::phrasing::{self, Motion};
use crate::spectrum::{Place, Spectrum};
use crate::{Delivery, Heard, Opinion, Style};

/// A poem's place on the fluency spectrum, with the evidence of each line.
#[derive(Clone, Serialize)]
pub struct Analysis {
    pub title: Option<String>,
    pub author: Option<String>,
    pub language: Language,
    /// One style, the pair that only a reading can tell apart, or none if the poem is undecided.
    pub styles: Vec<Style>,
    /// From 1 to 9.
    pub disfluency: Option<f32>,
    /// Where it falls nine times in ten when the lines are drawn again.
    pub interval: Option<[f32; 2]>,
    /// The disfluency before any reading moved it.
    pub text_disfluency: Option<f32>,
    /// The verdict's ground, in a sentence.
    pub reason: String,
    /// The lines that decided it, counted from 1.
    pub deciding_lines: Vec<usize>,
    /// English only: a letter for each line, and - for one that nothing answers.
    pub rhyme_scheme: Option<String>,
    /// How the poem was read aloud, if there is a reading.
    pub reading: Option<Delivery>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<Opinion>,
    pub lines: Vec<LineAnalysis>,
    #[serde(skip)]
    pub notices: Vec<String>,
    #[serde(skip)]
    pub(crate) tallies: Vec<Tally>,
    #[serde(skip)]
    pub(crate) is_tagged: bool,
    #[serde(skip)]
    pub(crate) place: Place,
}

#[derive(Clone, Debug, Serialize)]
pub struct LineAnalysis {
    pub text: String,
    pub indent: usize,
    /// Blank lines before it.
    pub gap: usize,
    #[serde(rename = "break")]
    pub break_kind: Option<BreakKind>,
    /// The unit of grammar that the line's end cuts.
    pub cut: Option<Unit>,
    /// Its phrase groups, as bytes of `text`.
    pub phrases: Vec<Span>,
    pub motion: Option<Motion>,
    pub evidence: Vec<Evidence>,
    #[serde(flatten)]
    pub scansion: Option<Scansion>,
    #[serde(flatten)]
    pub heard: Heard,
}

/// Two decimals, which is more than any measure here can claim.
pub(crate) fn rounded(value: f32) -> f32 {
    (value * 100.0).round() / 100.0 + 0.0
}

impl Analysis {
    /// Judges a poem by its text.
    pub fn new(poem: &Poem) -> Self {
        Self::overruled(poem, &BTreeMap::new())
    }

    /// The same, but with a reader's own judgement of some breaks, by line from 0.
    pub fn overruled(poem: &Poem, judged: &BTreeMap<usize, BreakKind>) -> Self {
        let syntax = Syntax::new(poem, detect_language(poem));
        let mut breaks = syntax.breaks(poem);
        for (&line, &kind) in judged.range(..poem.lines.len().saturating_sub(1)) {
            let cut = [None, Some(Unit::Clause), Some(Unit::Group)][kind as usize];
            breaks[line] = Some(Break {
                crosses_stanza: poem.lines[line + 1].gap > 0,
                ..Break::certain(kind, cut, "by your own judgement".to_owned())
            });
        }
        let findings = evidence::gather(&Text { poem, syntax: &syntax, breaks: &breaks });
        let tallies: Vec<_> = findings.iter().map(|findings| findings.tally).collect();
        let (motions, english) = (phrasing::motions(&syntax, &breaks), syntax.language == Language::English);
        let line = |(index, (line, findings)): (usize, (&verse::Line, evidence::Findings))| LineAnalysis {
            text: line.text.clone(),
            indent: line.indent,
            gap: line.gap,
            break_kind: breaks[index].as_ref().map(|found| found.kind),
            cut: breaks[index].as_ref().and_then(|found| found.cut),
            phrases: if syntax.is_tagged() { phrasing::groups(syntax.line(index)) } else { Vec::new() },
            motion: motions[index],
            evidence: findings.evidence,
            scansion: english.then(|| Scansion::of(syntax.line(index).iter().map(|word| word.folded.as_str()))),
            heard: Heard::default(),
        };
        let mut notices = poem.notices.clone();
        if let Language::Other(code) = &syntax.language {
            notices.push(format!("the poem seems to be neither German nor English ({code}), so only evidence that holds in any language is given; --language overrules this"));
        }
        let place = Spectrum::shipped().place(&tallies, syntax.is_tagged());
        let mut analysis = Self {
            title: poem.title.clone(),
            author: poem.author.clone(),
            language: syntax.language.clone(),
            styles: Vec::new(),
            disfluency: None,
            interval: None,
            text_disfluency: None,
            network: None,
            reason: String::new(),
            deciding_lines: Vec::new(),
            rhyme_scheme: english.then(|| scheme_letters(&syntax)),
            reading: None,
            lines: poem.lines.iter().zip(findings).enumerate().map(line).collect(),
            notices,
            tallies,
            is_tagged: syntax.is_tagged(),
            place,
        };
        analysis.explain();
        analysis
    }

    /// Sets the verdict from `place`.
    pub(crate) fn take_place(&mut self, styles: Vec<Style>) {
        let Place { disfluency, draws, .. } = &self.place;
        let [low, high] =
            [1, 19].map(|twentieths| draws.get(draws.len() * twentieths / 20).copied().unwrap_or(*disfluency));
        self.interval = Some([low.min(*disfluency), high.max(*disfluency)].map(rounded));
        (self.styles, self.disfluency, self.text_disfluency) =
            (styles, Some(rounded(*disfluency)), Some(rounded(*disfluency)));
    }

    fn explain(&mut self) {
        let Some(style) = self.place.style else {
            let little = self.is_tagged || self.lines.len() < 3;
            self.reason = if little {
                "there is too little text to judge"
            } else {
                "the verdict needs the grammar of German or English"
            }
            .to_owned();
            return;
        };
        self.take_place(style.styles().to_vec());
        let shows = |line: &LineAnalysis| match style.device() {
            Some(device) => line.evidence.iter().any(|evidence| evidence.device == device),
            None => line.break_kind.is_none_or(|kind| kind == BreakKind::None),
        };
        self.deciding_lines =
            (1..).zip(&self.lines).filter(|(_, line)| shows(line)).map(|(number, _)| number).collect();
        let (count, all) = (self.deciding_lines.len(), self.lines.len());
        self.reason = match style.device() {
            None => format!("{count} of {all} lines end with their sentence or clause"),
            Some(device) if count == 0 => {
                format!("the poem as a whole points to {}, though no single line shows it", device.name())
            }
            Some(device) => format!("{} in {count} of {all} lines", device.name()),
        };
    }

    /// The poem that was judged, without what was set aside.
    pub fn poem(&self) -> Poem {
        let line = |line: &LineAnalysis| verse::Line {
            text: line.text.clone(),
            indent: line.indent,
            gap: line.gap,
            part: None,
        };
        Poem {
            title: self.title.clone(),
            author: self.author.clone(),
            language: Some(self.language.clone()),
            lines: self.lines.iter().map(line).collect(),
            notices: Vec::new(),
        }
    }
}

fn scheme_letters(syntax: &Syntax) -> String {
    let last_words: Vec<_> =
        (0..syntax.lines.len()).map(|line| syntax.line(line).last().map_or("", |word| word.folded.as_str())).collect();
    rhyme_scheme(&last_words)
        .iter()
        .map(|group| group.map_or('-', |group| char::from(b'a' + (group % 26) as u8)))
        .collect()
}
