//! The syllables and stresses of an English line.

use serde::Serialize;

use super::{Lexicon, Reading, Stress};
use crate::is_function_word;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scansion {
    /// By each word's usual pronunciation.
    pub syllables: usize,
    /// With "flow'r" for "flower", and by other readings.
    pub syllable_range: [usize; 2],
    /// For each syllable, + if it is stressed and - if it is not.
    pub stress: String,
    /// Words that the dictionary lacks, whose syllables were counted from their spelling.
    pub guessed: Vec<String>,
}

/// The readings of a folded word, also under an old spelling or an ending that adds no syllable.
pub(super) fn readings(word: &str) -> Vec<Reading> {
    const RESTORED: [(&str, &str); 11] = [
        ("", ""),
        ("'", ""),
        ("'d", "ed"),
        ("'s", ""),
        ("'st", ""),
        ("'st", "e"),
        ("in'", "ing"),
        ("our", "or"),
        ("ours", "ors"),
        ("'t", "ed"),
        ("s", ""),
    ];
    let word = match word.trim_start_matches('\'') {
        "o'er" => "ore",
        "e'er" => "air",
        "thro'" => "through",
        word => word,
    };
    let spellings = RESTORED.iter().filter_map(|(old, new)| Some(format!("{}{new}", word.strip_suffix(old)?)));
    spellings
        .into_iter()
        .find_map(|word| Lexicon::english().entry(&word))
        .map_or_else(Vec::new, |entry| entry.readings().collect())
}

/// A folded word's groups of vowels, less an ending that is silent in English.
pub fn count_by_spelling(word: &str) -> usize {
    let groups = word.split(|c: char| !"aeiouyèéäöü".contains(c)).filter(|group| !group.is_empty()).count();
    let silent = ["e", "es", "ed"].iter().filter_map(|ending| Some((*ending, word.strip_suffix(ending)?))).any(
        |(ending, stem)| {
            let sounded = match ending {
                "ed" => stem.ends_with(['t', 'd']),
                "es" => stem.ends_with(['s', 'c', 'g', 'x', 'z', 'h']),
                _ => false,
            };
            let syllabic_l = stem
                .strip_suffix('l')
                .is_some_and(|stem| stem.ends_with(['b', 'p', 'd', 't', 'g', 'k', 'f', 'c', 'z']));
            !sounded && !syllabic_l && !stem.ends_with(['a', 'e', 'i', 'o', 'u', 'y'])
        },
    );
    (groups - usize::from(silent && groups > 0)).max(1)
}

impl Scansion {
    /// Scans a line's folded words.
    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut beats, mut range, mut guessed) = (Vec::new(), [0, 0], Vec::new());
        for word in words.into_iter().flat_map(|word| word.split('-')) {
            let readings = readings(word);
            let start = beats.len();
            match readings.first() {
                Some(reading) if reading.syllables() > 1 => beats.extend(reading.stresses()),
                Some(_) => beats.push(if is_function_word(word) { Stress::None } else { Stress::Primary }),
                None => {
                    let has_prefix = ["un", "be", "en", "re", "de", "dis", "for", "ex", "con", "a"]
                        .iter()
                        .any(|prefix| word.starts_with(prefix));
                    let count = count_by_spelling(word);
                    let main = usize::from(has_prefix && count > 1);
                    beats.extend((0..count).map(|place| if place == main { Stress::Primary } else { Stress::None }));
                    guessed.push(word.to_owned());
                }
            }
            let counts = readings.iter().flat_map(|reading| {
                [reading.syllables(), reading.syllables() - usize::from(reading.elidable().is_some())]
            });
            let counts: Vec<_> = counts.chain([beats.len() - start]).collect();
            range = [range[0] + counts.iter().min().unwrap_or(&0), range[1] + counts.iter().max().unwrap_or(&0)];
        }
        // Between two weak syllables, or after one at the end of the line, a reader promotes a syllable.
        let mut stressed: Vec<_> = beats.iter().map(|&beat| beat == Stress::Primary).collect();
        for place in 0..beats.len() {
            let (after_weak, before_weak) = (place > 0 && !stressed[place - 1], stressed.get(place + 1) != Some(&true));
            stressed[place] |= before_weak && (after_weak || place == 0 && beats[0] == Stress::Secondary);
        }
        let stress = stressed.iter().map(|&stressed| if stressed { '+' } else { '-' }).collect();
        Self { syllables: beats.len(), syllable_range: range, stress, guessed }
    }
}
