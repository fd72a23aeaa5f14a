//! One spelling for a word across four centuries of print.

use crate::Language;

/// The key of a folded word. It need not be a correct spelling, only the same for old and new ones.
pub fn modernise(folded: &str, language: &Language) -> String {
    if folded.starts_with(|c: char| c.is_ascii_digit()) {
        return "0".to_owned();
    }
    match language {
        Language::German => german(&vowel_u(folded)),
        Language::English => english(&vowel_u(folded)),
        _ => folded.to_owned(),
    }
}

/// Early printers set v at the start of a word, also for u.
fn vowel_u(word: &str) -> String {
    match word.strip_prefix('v').filter(|rest| rest.starts_with(['n', 'm', 'p', 's', 'b', 'f', 't'])) {
        Some(rest) => format!("u{rest}"),
        None => word.to_owned(),
    }
}

fn german(word: &str) -> String {
    const OLD: [(&str, &str); 9] = [
        ("'", ""),
        ("th", "t"),
        ("y", "i"),
        ("ck", "k"),
        ("tz", "z"),
        ("ff", "f"),
        ("dt", "t"),
        ("umb", "um"),
        ("aw", "au"),
    ];
    match word {
        "unnd" | "undt" => "und".to_owned(),
        "jhr" | "jhm" | "jhn" | "jch" | "jhre" => word.replacen('j', "i", 1),
        _ => OLD
            .iter()
            .fold(word.to_owned(), |word, (old, new)| if word.contains(old) { word.replace(old, new) } else { word }),
    }
}

fn english(word: &str) -> String {
    let modern = match word {
        "thou" | "thee" | "ye" => "you",
        "thy" | "thine" => "your",
        "hath" => "has",
        "hast" | "haue" => "have",
        "doth" => "does",
        "dost" | "doe" => "do",
        "shalt" => "shall",
        "canst" => "can",
        "wert" | "wast" => "were",
        "o'er" => "over",
        "e'er" | "euer" => "ever",
        "ne'er" | "neuer" => "never",
        "e'en" => "even",
        "thro" | "thro'" => "through",
        "tho" | "tho'" => "though",
        "th'" => "the",
        "'tis" | "tis" | "'twas" | "twas" => "it's",
        "unto" => "to",
        "hee" | "shee" | "wee" | "mee" => &word[..word.len() - 1],
        _ => match word.strip_suffix("'d").filter(|stem| !crate::is_function_word(stem)) {
            Some(stem) => return format!("{stem}ed"),
            None => word.trim_start_matches('\''),
        },
    };
    modern.to_owned()
}
