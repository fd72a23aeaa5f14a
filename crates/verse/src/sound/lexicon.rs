use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::Read;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Reading;

/// English words in alphabetical order, with their pronunciations from CMUdict.
pub struct Lexicon {
    entries: Vec<Entry>,
    places: FxHashMap<&'static str, u32>,
    total: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub word: &'static str,
    /// Whether it is an ordinary word, and not only a name.
    pub common: bool,
    /// How often the verse corpus has it.
    pub count: u32,
    readings: &'static str,
}

impl Entry {
    /// The dictionary's pronunciations, the usual one first.
    pub fn readings(&self) -> impl Iterator<Item = Reading> + use<> {
        self.readings.split('|').map(Reading)
    }

    pub fn reading(&self) -> Reading {
        self.readings().next().expect("a split is never empty")
    }
}

static TABLE: LazyLock<String> = LazyLock::new(|| {
    let mut table = String::new();
    let packed = &include_bytes!("../../data/lexicon.tsv.gz")[..];
    flate2::read::GzDecoder::new(packed).read_to_string(&mut table).expect("the embedded lexicon is whole");
    table
});

static ENGLISH: LazyLock<Lexicon> = LazyLock::new(|| {
    let entry = |row: &'static str| {
        let mut cells = row.split('\t');
        Some(Entry {
            word: cells.next()?,
            common: cells.next()? == "1",
            count: cells.next()?.parse().ok()?,
            readings: cells.next()?,
        })
    };
    let entries: Vec<_> = TABLE.lines().filter_map(entry).collect();
    let places = entries.iter().map(|entry| entry.word).zip(0..).collect();
    Lexicon { total: entries.iter().map(|entry| entry.count as f32 + 1.0).sum(), entries, places }
});

impl Lexicon {
    pub fn english() -> &'static Self {
        &ENGLISH
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Looks up a folded word.
    pub fn entry(&self, word: &str) -> Option<&Entry> {
        self.places.get(word).map(|&place| &self.entries[place as usize])
    }

    /// Whether some word begins with these folded letters.
    pub fn has_prefix(&self, prefix: &str) -> bool {
        let first = self.entries.partition_point(|entry| entry.word < prefix);
        self.entries[first..].iter().take_while(|entry| entry.word.starts_with(prefix)).any(|entry| entry.common)
    }

    /// The log-probability of a folded word in verse, with no context.
    pub fn log_frequency(&self, word: &str) -> f32 {
        ((self.entry(word).map_or(0, |entry| entry.count) as f32 + 1.0) / self.total).ln()
    }

    /// The table that is embedded: the words of `cmudict` that a spelling list has in lower case, or that `verse` uses.
    pub fn table<'a>(cmudict: &str, spelling_list: &str, verse: impl Iterator<Item = &'a str>) -> String {
        let common: BTreeSet<_> = spelling_list.lines().collect();
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        for line in verse.flat_map(str::lines) {
            crate::words(line).into_iter().for_each(|span| *counts.entry(crate::fold(&line[span])).or_default() += 1);
        }
        let mut readings: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (word, phones) in cmudict.lines().filter_map(|row| row.split(" #").next()?.split_once(' ')) {
            readings.entry(word.split('(').next().unwrap_or(word)).or_default().push(phones);
        }
        let mut table = String::new();
        for (word, readings) in readings {
            // Spelling lists also hold single letters and abbreviations, which CMUdict spells out.
            let vowels = word.chars().filter(|c| "aeiouy".contains(*c)).count();
            let spelled_out = Reading::count_syllables(readings[0]) > vowels && !word.contains('\'') && word.len() < 5;
            let is_word = common.contains(word) && word.len() > 1 && vowels > 0 && !spelled_out;
            let is_common = is_word || matches!(word, "a" | "i" | "o") || word.starts_with("i'");
            let count = counts.get(word).copied().unwrap_or(0);
            if is_common || count > 0 {
                writeln!(table, "{word}\t{}\t{count}\t{}", u8::from(is_common), readings.join("|"))
                    .expect("a string takes any text");
            }
        }
        table
    }
}
