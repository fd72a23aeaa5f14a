use std::sync::Arc;

use verse::Span;
use verse::sound::{Entry, Lexicon};

/// A line of a draft, finished or not.
#[derive(Clone, Default)]
pub(crate) struct Line {
    pub text: String,
    /// The first bytes of a character that the next token must complete.
    pub unfinished: Vec<u8>,
    pub words: Vec<Arc<Word>>,
    /// How many bytes the poet typed. Constraints judge only the rest.
    pub typed: usize,
    pub ended: bool,
}

pub(crate) struct Word {
    pub span: Span,
    pub folded: String,
    /// The stem of a word that carries meaning; a function word has none.
    pub stem: Option<String>,
    pub entry: Option<&'static Entry>,
}

impl Word {
    fn new(text: &str, span: Span) -> Self {
        let folded = verse::fold(&text[span.clone()]);
        let stem = (!verse::is_function_word(&folded)).then(|| verse::stem(&folded));
        Self { span, stem, entry: Lexicon::english().entry(folded.trim_end_matches('\'')), folded }
    }

    pub fn syllables(&self) -> usize {
        self.entry.map_or(0, |entry| entry.reading().syllables())
    }
}

impl Line {
    /// A whole line that the poet wrote.
    pub fn given(text: &str) -> Self {
        Self { ended: true, ..Self::opening(text) }
    }

    /// The poet's beginning of a line.
    pub fn opening(text: &str) -> Self {
        let words = verse::words(text).into_iter().map(|span| Arc::new(Word::new(text, span))).collect();
        Self { text: text.to_owned(), words, typed: text.len(), ..Self::default() }
    }

    /// This line with `bytes` added, unless they can never be text. A newline alone ends it.
    pub fn with(&self, bytes: &[u8]) -> Option<Self> {
        if bytes == b"\n" {
            return self.unfinished.is_empty().then(|| Self { ended: true, ..self.clone() });
        }
        let bytes = [&self.unfinished, bytes].concat();
        let whole = match std::str::from_utf8(&bytes) {
            Ok(_) => bytes.len(),
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            Err(_) => return None,
        };
        let added = std::str::from_utf8(&bytes[..whole]).ok()?;
        if bytes.is_empty()
            || added
                .contains(|c: char| c.is_control() || c.is_whitespace() && c != ' ' || c == char::REPLACEMENT_CHARACTER)
        {
            return None;
        }
        let text = format!("{}{}", self.text, if self.text.is_empty() { added.trim_start() } else { added });
        let word = |(index, span): (usize, Span)| match self.words.get(index) {
            Some(word) if word.span == span => word.clone(),
            _ => Arc::new(Word::new(&text, span)),
        };
        let words = verse::words(&text).into_iter().enumerate().map(word).collect();
        Some(Self { text, unfinished: bytes[whole..].to_vec(), words, typed: self.typed, ended: false })
    }

    /// The last word, if the model wrote it, with the words before it.
    pub fn newest(&self) -> Option<(&Word, &[Arc<Word>])> {
        let (word, before) = self.words.split_last()?;
        (word.span.end > self.typed).then_some((word, before))
    }

    /// Whether the next token may still add letters to the last word.
    pub fn is_open(&self) -> bool {
        !self.ended && self.newest().is_some_and(|(word, _)| word.span.end == self.text.len())
    }

    /// Whether the last word is only the beginning of one, so that its sound cannot be judged yet.
    pub fn is_mid_word(&self) -> bool {
        self.is_open() && self.newest().is_some_and(|(word, _)| word.entry.is_none_or(|entry| !entry.common))
    }

    /// The words that the model wrote.
    pub fn written(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().map(Arc::as_ref).filter(|word| word.span.end > self.typed)
    }

    /// What stands after the last word.
    pub fn tail(&self) -> &str {
        &self.text[self.words.last().map_or(0, |word| word.span.end)..]
    }

    pub fn ends_sentence(&self) -> bool {
        self.tail().contains(['.', '!', '?'])
    }

    pub fn syllables(&self) -> usize {
        self.words.iter().map(|word| word.syllables()).sum()
    }
}
