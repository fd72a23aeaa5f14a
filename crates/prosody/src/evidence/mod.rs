//! What each line shows of each device.
//!
//! To add a device, write a file with a function that notes findings and tallies, and name it in [`gather`].

mod decomposition;
mod ellipsis;
mod enjambment;
mod permutation;

use serde::Serialize;
use verse::grammar::{Break, Syntax, Word};
use verse::{Poem, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Device {
    WeakBreak,
    StrongBreak,
    Permutation,
    Ellipsis,
    SyllabicDecomposition,
    LettristicDecomposition,
}

impl Device {
    pub const ALL: [Self; 6] = [
        Self::WeakBreak,
        Self::StrongBreak,
        Self::Permutation,
        Self::Ellipsis,
        Self::SyllabicDecomposition,
        Self::LettristicDecomposition,
    ];

    pub fn name(self) -> &'static str {
        ["weak break", "strong break", "permutation", "ellipsis", "syllabic decomposition", "lettristic decomposition"]
            [self as usize]
    }
}

/// One use of a device in one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evidence {
    pub device: Device,
    /// Bytes within the line's text.
    pub span: Span,
    pub reason: String,
}

/// What is counted in each line. A poem's verdict comes from the sums.
#[derive(Clone, Copy)]
pub(crate) enum Count {
    Lines,
    Words,
    Breaks,
    RunOn,
    Severed,
    /// Sentences that end inside the line.
    InnerStops,
    Reordered,
    Repeated,
    Verbless,
    Connectives,
    /// Words in short runs that nothing connects.
    Unconnected,
    /// Lines that are mostly sound.
    SoundLines,
    Nonwords,
    Clusters,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally(pub [f32; Count::Clusters as usize + 1]);

impl std::ops::Index<Count> for Tally {
    type Output = f32;

    fn index(&self, count: Count) -> &f32 {
        &self.0[count as usize]
    }
}

impl<'a> std::iter::Sum<&'a Tally> for Tally {
    fn sum<I: Iterator<Item = &'a Tally>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self(std::array::from_fn(|count| sum.0[count] + tally.0[count])))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub evidence: Vec<Evidence>,
    pub tally: Tally,
}

impl Findings {
    fn count(&mut self, count: Count, amount: f32) {
        self.tally.0[count as usize] += amount;
    }

    /// Notes a device that runs from the first of `words` to the last.
    fn note(&mut self, device: Device, words: &[Word], reason: String) {
        if let Some((first, last)) = words.first().zip(words.last()) {
            self.evidence.push(Evidence { device, span: first.span.start..last.span.end, reason });
        }
    }
}

/// What the devices look at.
pub(crate) struct Text<'a> {
    pub poem: &'a Poem,
    pub syntax: &'a Syntax,
    pub breaks: &'a [Option<Break>],
}

impl Text<'_> {
    fn printed(&self, word: &Word) -> &str {
        &self.poem.lines[word.line].text[word.span.clone()]
    }
}

pub(crate) fn gather(text: &Text<'_>) -> Vec<Findings> {
    let mut lines = vec![Findings::default(); text.poem.lines.len()];
    for (findings, words) in lines.iter_mut().zip(&text.syntax.lines) {
        findings.count(Count::Lines, f32::from(!words.is_empty()));
        findings.count(Count::Words, words.len() as f32);
    }
    for find in [decomposition::find, enjambment::find, permutation::find, ellipsis::find] {
        find(text, &mut lines);
    }
    lines
}
