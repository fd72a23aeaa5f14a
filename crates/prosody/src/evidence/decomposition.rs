//! Language taken apart: into syllables that can be said but are no words, or into letters and clusters.

use verse::Language;
use verse::grammar::{Vocabulary, Word, modernise};

use super::{Count, Device, Findings, Text};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    Nonword,
    Cluster,
}

pub(super) fn find(text: &Text<'_>, lines: &mut [Findings]) {
    for (index, findings) in lines.iter_mut().enumerate() {
        let words = text.syntax.line(index);
        let mut kinds: Vec<_> = words.iter().map(|word| kind(word, &text.syntax.language)).collect();
        // Among letters, "a" and "i" are letters too.
        if kinds.iter().filter(|&&kind| kind == Kind::Cluster).count() * 2 >= words.len() {
            words
                .iter()
                .zip(&mut kinds)
                .filter(|(word, _)| word.folded.chars().count() == 1)
                .for_each(|(_, kind)| *kind = Kind::Cluster);
        }
        let strange = kinds.iter().filter(|&&kind| kind != Kind::Word).count();
        findings.count(Count::SoundLines, f32::from(strange > 0 && strange * 2 >= words.len()));
        for (kind, count, device, what) in [
            (
                Kind::Nonword,
                Count::Nonwords,
                Device::SyllabicDecomposition,
                "syllables that can be said, but are no words",
            ),
            (Kind::Cluster, Count::Clusters, Device::LettristicDecomposition, "letters and clusters in place of words"),
        ] {
            let places: Vec<_> = (0..words.len()).filter(|&place| kinds[place] == kind).collect();
            // One unknown word among known ones is a name or a rare word.
            if let Some((&first, &last)) = places.first().zip(places.last()).filter(|_| strange * 2 >= words.len()) {
                findings.count(count, places.len() as f32);
                let quoted: Vec<_> = places.iter().take(3).map(|&place| text.printed(&words[place])).collect();
                findings.note(device, &words[first..=last], format!("{what}: '{}'", quoted.join("', '")));
            }
        }
    }
}

fn kind(word: &Word, language: &Language) -> Kind {
    let knows = |language: &Language| Vocabulary::of(language).is_some_and(|known| known.explains(&word.key));
    let listed = |language: &Language| {
        Vocabulary::of(language).is_some_and(|known| known.has(&modernise(&word.folded, language)))
    };
    let is_latin = word.folded.chars().all(|c| c.is_ascii_lowercase() || "äöüéèáà'-".contains(c));
    if !is_latin || knows(language) || word.folded.len() > 3 && [Language::German, Language::English].iter().any(listed)
    {
        return Kind::Word;
    }
    let is_vowel = |c: char| "aeiouyäöüéèáà".contains(c);
    let letters: Vec<char> =
        word.folded.replace("sch", "s").replace("ch", "k").chars().filter(|c| c.is_alphabetic()).collect();
    let vowels = letters.iter().filter(|&&c| is_vowel(c)).count();
    let is_drawn_out = letters.windows(3).any(|run| run[0] == run[1] && run[1] == run[2]);
    let is_spelled = word.folded.split('-').all(|part| part.chars().count() == 1);
    match language {
        // Czech has words of one letter, and words with no vowel.
        Language::Other(_) if !(vowels == 0 && is_drawn_out) => Kind::Word,
        _ if vowels == 0 || is_spelled || is_drawn_out || vowels * 6 <= letters.len() => Kind::Cluster,
        _ => Kind::Nonword,
    }
}
