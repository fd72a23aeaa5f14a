//! Where words begin and end, and the spelling in which they are compared.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A range of bytes in a printed text.
pub type Span = std::ops::Range<usize>;

const SOFT_HYPHEN: char = '\u{AD}';
/// The small e above a, o and u in old German print.
const SMALL_E: char = '\u{364}';

/// Words that lose their first letter to an apostrophe. Before any other word, the mark opens a quotation.
const CLIPPED: [&str; 17] = [
    "tis", "twas", "twere", "twill", "twould", "twixt", "tween", "gainst", "mid", "midst", "mong", "mongst", "neath",
    "em", "s", "n", "ne",
];

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '\u{2019}' | '\u{2BC}' | '\u{B4}' | '`')
}

pub(crate) fn is_hyphen(c: char) -> bool {
    matches!(c, '-' | '\u{2010}' | '\u{2011}')
}

fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        c.is_alphanumeric() && !is_apostrophe(c) || is_combining_mark(c)
    }
}

/// The words of a line. Compounds with a hyphen, elisions, possessives and times such as 6:15 are one word each.
pub fn words(line: &str) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let (mut start, mut quoting, mut previous) = (None, false, ' ');
    for (at, c) in line.char_indices() {
        let after = at + c.len_utf8();
        let next = || line[after..].chars().next().unwrap_or(' ');
        let inside = match start {
            _ if is_letter(c) => true,
            Some(_) if is_apostrophe(c) => is_letter(previous) && (is_letter(next()) || !std::mem::take(&mut quoting)),
            Some(_) if is_hyphen(c) || c == SOFT_HYPHEN => is_letter(next()),
            Some(_) => matches!(c, ':' | '.' | ',') && previous.is_ascii_digit() && next().is_ascii_digit(),
            None if is_apostrophe(c) || c == '\u{2018}' || c == '\u{201A}' => {
                let word = line[after..].split(|c| !is_letter(c)).next().unwrap_or_default();
                let clipped = is_apostrophe(c) && CLIPPED.iter().any(|clipped| clipped.eq_ignore_ascii_case(word));
                quoting = !clipped && !word.is_empty();
                clipped
            }
            None => false,
        };
        if inside {
            start.get_or_insert(at);
        } else if let Some(start) = start.take() {
            spans.push(start..at);
        }
        previous = c;
    }
    spans.extend(start.map(|start| start..line.len()));
    spans
}

/// The working spelling of a word: lower case, composed, with plain apostrophes, hyphens and letters.
pub fn fold(word: &str) -> String {
    if word.is_ascii() && !word.contains('`') {
        return word.to_ascii_lowercase();
    }
    let plain = word.chars().filter(|&c| c != SOFT_HYPHEN).map(|c| match c {
        SMALL_E => '\u{308}',
        c if is_apostrophe(c) => '\'',
        c if is_hyphen(c) => '-',
        c => c,
    });
    plain.nfkc().flat_map(char::to_lowercase).collect::<String>().replace('ß', "ss")
}

/// A letter without its accent.
pub fn base_letter(letter: char) -> char {
    letter.nfd().next().unwrap_or(letter)
}

/// What the forms of a folded English word have in common.
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Whether a folded English word serves the grammar more than the meaning.
pub fn is_function_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("../data/function-words.txt").split_whitespace().collect());
    WORDS.contains(word) || word.ends_with("n't") || word.split_once('\'').is_some_and(|(base, _)| WORDS.contains(base))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(line: &str) -> Vec<&str> {
        words(line).into_iter().map(|span| &line[span]).collect()
    }

    #[test]
    fn elisions_and_possessives_stay_whole() {
        assert_eq!(split("the sailors’ wives, ’tis said"), ["the", "sailors’", "wives", "’tis", "said"]);
        assert_eq!(split("ich hab’ die ew’ge Ruh’"), ["ich", "hab’", "die", "ew’ge", "Ruh’"]);
        assert_eq!(split("she said 'the miller's façade'"), ["she", "said", "the", "miller's", "façade"]);
        assert_eq!(split("the 6:15, ash-grey--gone"), ["the", "6:15", "ash-grey", "gone"]);
    }

    #[test]
    fn spellings_of_one_word_fold_alike() {
        for spellings in [
            ["it’s", "it's", "it\u{2BC}s"],
            ["Fluß", "fluss", "FLU\u{1E9E}"],
            ["schön", "scho\u{308}n", "\u{17F}cho\u{364}n"],
            ["Winter\u{AD}licht", "winterlicht", "WINTERLICHT"],
        ] {
            assert!(
                spellings.iter().all(|word| fold(word) == fold(spellings[1]) && split(word) == [*word]),
                "{spellings:?}"
            );
        }
    }
}
