//! Word classes, and what joins each word to the next, in German and English.
//!
//! One small recurrent network for each language gives both. It never sees capitals, and in half of its training it
//! saw no punctuation.

mod breaks;
mod clues;
mod detect;
mod network;
mod spelling;
mod training;
mod treebank;
mod vocabulary;

use std::ops::Range;

pub use breaks::{Break, BreakKind, Unit};
pub use detect::detect_language;
use serde::Serialize;
pub use spelling::modernise;
pub use training::{Trained, train};
pub use treebank::Treebank;
pub use vocabulary::Vocabulary;

use crate::{Language, Poem, Span, fold, words};

/// The words of a poem with their grammar.
pub struct Syntax {
    pub language: Language,
    pub words: Vec<Word>,
    /// The words of each line. A line of marks alone has none.
    pub lines: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub line: usize,
    /// Bytes within its line.
    pub span: Span,
    pub folded: String,
    /// The modern, simplified spelling under which it is looked up.
    pub key: String,
    /// The punctuation after it.
    pub mark: Mark,
    pub tag: Tag,
    /// The probability of each [`Joint`] after it.
    pub joints: [f32; Joint::ALL.len()],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tag {
    Noun,
    Pronoun,
    /// Articles, possessives and demonstratives.
    Determiner,
    Adjective,
    Adverb,
    /// A verb with a tense.
    Verb,
    Auxiliary,
    /// A participle or an infinitive.
    Participle,
    Preposition,
    Conjunction,
    Subordinator,
    Particle,
    Number,
    Other,
}

impl Tag {
    const ALL: [Self; 14] = [
        Self::Noun,
        Self::Pronoun,
        Self::Determiner,
        Self::Adjective,
        Self::Adverb,
        Self::Verb,
        Self::Auxiliary,
        Self::Participle,
        Self::Preposition,
        Self::Conjunction,
        Self::Subordinator,
        Self::Particle,
        Self::Number,
        Self::Other,
    ];

    pub fn is_finite(self) -> bool {
        matches!(self, Self::Verb | Self::Auxiliary)
    }

    /// Whether such words serve the grammar more than the meaning.
    pub fn is_function(self) -> bool {
        !matches!(
            self,
            Self::Noun | Self::Adjective | Self::Adverb | Self::Verb | Self::Participle | Self::Number | Self::Other
        )
    }
}

/// What lies between two words, from the loosest joint to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    Sentences,
    Clauses,
    Phrases,
    /// A German noun and its genitive.
    Genitive,
    /// Two words of one phrase.
    Words,
}

impl Joint {
    const ALL: [Self; 5] = [Self::Sentences, Self::Clauses, Self::Phrases, Self::Genitive, Self::Words];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    None,
    Comma,
    /// A colon or a semicolon.
    Colon,
    Stop,
    Dash,
    /// A bracket or a quotation mark.
    Bracket,
}

impl Mark {
    fn among(marks: &str) -> Self {
        let marks = marks.replace(crate::formats::tei::LACUNA, "");
        match () {
            () if marks.contains("..") || marks.contains(". .") => Self::Dash,
            () if marks.contains([',', '/']) => Self::Comma,
            () if marks.contains(['.', '!', '?']) => Self::Stop,
            () if marks.contains([':', ';']) => Self::Colon,
            () if marks.contains(['—', '–', '…']) || marks.contains("--") || marks.contains(" -") => Self::Dash,
            () if marks.contains(['(', ')', '"', '“', '”', '„', '«', '»']) => Self::Bracket,
            () => Self::None,
        }
    }
}

impl Word {
    /// The likeliest joint after this word.
    pub fn joint(&self) -> Joint {
        Joint::ALL[likeliest(&self.joints)]
    }
}

fn likeliest(shares: &[f32]) -> usize {
    (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0)
}

/// The words of one line, not yet tagged. Punctuation alone gives their joints.
fn untagged(line: usize, text: &str, language: &Language) -> Vec<Word> {
    let spans = words(text);
    let word = |(index, span): (usize, &Span)| {
        let folded = fold(&text[span.clone()]);
        let next = spans.get(index + 1).map(|next| next.start);
        let marks = &text[span.end..next.unwrap_or(text.len())];
        let is_ordinal = next.is_some()
            && marks.trim() == "."
            && folded.len() <= 2
            && folded.bytes().all(|byte| byte.is_ascii_digit());
        let mark = if marks == " " || is_ordinal { Mark::None } else { Mark::among(marks) };
        let joint = match mark {
            Mark::Stop => Joint::Sentences,
            Mark::None | Mark::Bracket => Joint::Phrases,
            _ => Joint::Clauses,
        };
        let joints = Joint::ALL.map(|other| f32::from(other == joint));
        Word { line, span: span.clone(), key: modernise(&folded, language), folded, mark, tag: Tag::Other, joints }
    };
    spans.iter().enumerate().map(word).collect()
}

impl Syntax {
    /// Words are tagged only in German and English.
    pub fn new(poem: &Poem, language: Language) -> Self {
        let mut syntax = Self::untagged(poem, language);
        if let Some(tagger) = network::Tagger::of(&syntax.language) {
            tagger.tag(&mut syntax.words, poem);
        }
        syntax
    }

    fn untagged(poem: &Poem, language: Language) -> Self {
        let (mut words, mut lines) = (Vec::new(), Vec::new());
        for (index, line) in poem.lines.iter().enumerate() {
            let start = words.len();
            words.extend(untagged(index, &line.text, &language));
            lines.push(start..words.len());
        }
        Self { language, words, lines }
    }

    pub fn is_tagged(&self) -> bool {
        matches!(self.language, Language::German | Language::English)
    }

    pub fn line(&self, index: usize) -> &[Word] {
        &self.words[self.lines[index].clone()]
    }
}
