use std::collections::{BTreeMap, BTreeSet};

use crate::Language;

/// The words of a language: for each, in the order of their hashes, four bytes of hash and two of rank.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a>(&'a [[u8; 6]]);

/// FNV-1a. Stored hashes must never change with a library's version.
pub(super) fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811C_9DC5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

const ENDINGS: [&str; 30] = [
    "", "e", "s", "n", "t", "d", "en", "es", "er", "em", "et", "st", "te", "nd", "ig", "ed", "ly", "'s", "'st", "est",
    "eth", "end", "ung", "ing", "ige", "lich", "heit", "less", "ness", "los",
];
const BEGINNINGS: [&str; 8] = ["un", "be", "ge", "er", "ver", "zer", "ent", "re"];

impl<'a> Vocabulary<'a> {
    pub fn of(language: &Language) -> Option<Self> {
        match language {
            Language::German => Some(Self::new(include_bytes!("../../data/de.words"))),
            Language::English => Some(Self::new(include_bytes!("../../data/en.words"))),
            _ => None,
        }
    }

    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    /// The stored form of the keys that two sources use. One source's words may be its own inventions.
    pub(super) fn build<'k>(uses: impl Iterator<Item = (&'k str, usize)>) -> Vec<u8> {
        let mut seen: BTreeMap<&str, (usize, BTreeSet<usize>)> = BTreeMap::new();
        for (key, source) in uses {
            let (count, sources) = seen.entry(key).or_default();
            *count += 1;
            sources.extend((sources.len() < 2).then_some(source));
        }
        let mut keys: Vec<_> = seen.into_iter().filter(|(_, (_, sources))| sources.len() > 1).collect();
        keys.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        let ranks = keys
            .iter()
            .enumerate()
            .rev()
            .map(|(rank, (key, _))| (hash(key.as_bytes()), u16::try_from(rank).unwrap_or(u16::MAX)));
        let ranks: BTreeMap<_, _> = ranks.collect();
        ranks.into_iter().flat_map(|(hash, rank)| [&hash.to_be_bytes()[..], &rank.to_be_bytes()].concat()).collect()
    }

    /// A key's place by frequency, from 0.
    pub fn rank(self, key: &str) -> Option<usize> {
        let place = self
            .0
            .binary_search_by_key(&hash(key.as_bytes()), |&[a, b, c, d, ..]| u32::from_be_bytes([a, b, c, d]))
            .ok()?;
        Some(u16::from_be_bytes([self.0[place][4], self.0[place][5]]).into())
    }

    /// Whether the key is listed. Almost any two or three letters are, so those must be in real use.
    pub fn has(self, key: &str) -> bool {
        self.rank(key).is_some_and(|rank| rank < [0, 300, 1_500, 12_000].get(key.len()).copied().unwrap_or(usize::MAX))
    }

    /// Whether the key is a word, or is coined from words: inflected, derived or compounded.
    pub fn explains(self, key: &str) -> bool {
        /// No longer word is looked into, so that the time stays in proportion to the text.
        const LONGEST: usize = 48;
        let stem = |stem: &str| {
            stem.len() >= 4 && (self.has(stem) || self.has(&format!("{stem}e")) || self.has(&format!("{stem}en")))
        };
        let inflected =
            |word: &str| self.has(word) || ENDINGS.iter().any(|ending| word.strip_suffix(ending).is_some_and(stem));
        let derived = |word: &str| {
            inflected(word)
                || BEGINNINGS
                    .iter()
                    .any(|start| word.strip_prefix(start).is_some_and(|rest| rest.len() > 3 && inflected(rest)))
        };
        let splits = |word: &str, shortest: usize, rest: &dyn Fn(&str) -> bool| {
            let mut halves =
                (shortest..=word.len().saturating_sub(shortest)).filter_map(|at| word.split_at_checked(at));
            word.len() > 6 && halves.any(|(head, tail)| inflected(head) && rest(tail))
        };
        let compound = |word: &str| splits(word, 3, &inflected) || splits(word, 4, &|rest| splits(rest, 3, &inflected));
        self.has(key) || key.len() <= LONGEST && key.split('-').all(|part| derived(part) || compound(part))
    }
}
