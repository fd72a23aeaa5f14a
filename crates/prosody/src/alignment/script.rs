//! A line as the letters that the model should hear.

use verse::{Language, Span};

use super::letters::{Alphabet, Symbol};
use super::numerals;

/// The frames that a guessed letter lasts at least.
pub(super) const GUESS_FRAMES: usize = 7;

pub(super) struct Script {
    pub words: Vec<Word>,
}

pub(super) struct Word {
    pub span: Span,
    /// Each way to say it, as spelled and as symbols.
    readings: Vec<(String, Vec<Symbol>)>,
    chosen: usize,
    is_numeral: bool,
}

impl Word {
    pub fn symbols(&self) -> &[Symbol] {
        &self.readings[self.chosen].1
    }
}

/// German as an English model writes it down. The first rule that fits a place is taken; ^ and $ are a word's ends.
const RESPELLING: [(&str, &str); 40] = [
    ("tsch", "ch"),
    ("sch", "sh"),
    ("^sp", "shp"),
    ("^st", "sht"),
    ("chs", "x"),
    ("ich", "ish"),
    ("ech", "esh"),
    ("äch", "esh"),
    ("üch", "ish"),
    ("ch", "h"),
    ("ck", "k"),
    ("tz", "ts"),
    ("z", "ts"),
    ("ph", "f"),
    ("th", "t"),
    ("qu", "kv"),
    ("v", "f"),
    ("w", "v"),
    ("j", "y"),
    ("eich", "ish"),
    ("ei", "i"),
    ("ai", "i"),
    ("ieh", "e"),
    ("ie", "e"),
    ("eu", "oi"),
    ("äu", "oi"),
    ("au", "ou"),
    ("ah", "a"),
    ("eh", "a"),
    ("oh", "o"),
    ("uh", "oo"),
    ("äh", "a"),
    ("ä", "e"),
    ("ö", "e"),
    ("üh", "e"),
    ("ü", "i"),
    ("ig$", "ish"),
    ("d$", "t"),
    ("b$", "p"),
    ("dt", "t"),
];

fn respell(word: &str) -> String {
    let marked = format!("^{word}$");
    let (mut rest, mut spelled) = (marked.as_str(), String::new());
    while let Some(first) = rest.chars().next() {
        let (old, new) = RESPELLING
            .iter()
            .copied()
            .find(|(old, _)| rest.starts_with(old))
            .unwrap_or((&rest[..first.len_utf8()], &rest[..first.len_utf8()]));
        spelled.push_str(new);
        rest = &rest[old.len()..];
    }
    spelled
}

impl Script {
    pub fn new(line: &str, language: &Language, alphabet: &Alphabet) -> Self {
        let german = *language != Language::English;
        let symbols = |spelled: &str, is_guess: bool| {
            let spelled = if german && !alphabet.has_umlauts() {
                spelled.split([' ', '-']).map(respell).collect()
            } else {
                spelled.to_owned()
            };
            let place = |letter: char| alphabet.place(letter).or_else(|| alphabet.place(verse::base_letter(letter)));
            let mut symbols: Vec<_> =
                spelled.chars().filter_map(place).map(|letter| Symbol { letter, is_guess }).collect();
            // A doubled letter is one sound.
            symbols.dedup();
            // Any sound may stand for a guess, so it must at least last as long as one.
            symbols
                .into_iter()
                .flat_map(|symbol| std::iter::repeat_n(symbol, if is_guess { GUESS_FRAMES } else { 1 }))
                .collect::<Vec<_>>()
        };
        let mut spans = verse::words(line);
        spans.extend(line.match_indices('&').map(|(at, _)| at..at + 1));
        spans.sort_by_key(|span| span.start);
        let word = |span: Span| {
            let folded = verse::fold(&line[span.clone()]);
            let spoken = numerals::readings(&folded, line[span.end..].starts_with('.'), german);
            let is_cluster = !folded.contains(['a', 'e', 'i', 'o', 'u', 'y', 'ä', 'ö', 'ü']);
            let readings: Vec<_> = match () {
                () if !spoken.is_empty() => {
                    spoken.iter().map(|spelled| (spelled.clone(), symbols(spelled, false))).collect()
                }
                () => vec![(folded.clone(), symbols(&folded, is_cluster))],
            };
            (!readings[0].1.is_empty()).then_some(Word { span, readings, chosen: 0, is_numeral: !spoken.is_empty() })
        };
        Self { words: spans.into_iter().filter_map(word).collect() }
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        self.words.iter().flat_map(Word::symbols).copied().collect()
    }

    /// Each word that can be read otherwise, with each other reading.
    pub fn choices(&self) -> impl Iterator<Item = (usize, usize)> {
        self.words
            .iter()
            .enumerate()
            .flat_map(|(index, word)| (1..word.readings.len()).map(move |reading| (index, reading)))
    }

    /// Returns the reading that was chosen until now.
    pub fn choose(&mut self, word: usize, reading: usize) -> usize {
        std::mem::replace(&mut self.words[word].chosen, reading)
    }

    pub fn guesses(&self, line: &str) -> impl Iterator<Item = String> {
        let guess = |word: &Word| {
            format!("'{}' was guessed to be read as '{}'", &line[word.span.clone()], word.readings[word.chosen].0)
        };
        self.words.iter().filter(|word| word.is_numeral).map(guess)
    }
}
