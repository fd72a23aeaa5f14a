//! Which lines of a translation render which lines of its source: Gale and Church's alignment by length, helped by
//! stanza gaps, punctuation, cognates and a short list of the words that poems are made of.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::LineAnalysis;

/// Lines, counted from 0, that say the same. One side is empty for an omission or an addition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub source: Range<usize>,
    pub translation: Range<usize>,
}

/// Lines on each side, and what such a pair costs before its words are looked at.
const SHAPES: [(usize, usize, f32); 12] = [
    (1, 1, 0.0),
    (1, 2, 2.0),
    (2, 1, 2.0),
    (2, 2, 2.6),
    (1, 0, 3.6),
    (0, 1, 3.6),
    (1, 3, 3.4),
    (3, 1, 3.4),
    (1, 4, 4.6),
    (4, 1, 4.6),
    (1, 5, 5.6),
    (5, 1, 5.6),
];
/// How far the pairing may stray from the diagonal. It keeps the time in proportion to the length.
const BAND: usize = 40;

/// Both spellings of a meaning share a number.
static GLOSSARY: LazyLock<FxHashMap<String, usize>> = LazyLock::new(|| {
    let entries = include_str!("../data/glossary.txt").split_whitespace().enumerate();
    entries.flat_map(|(number, entry)| entry.split(['=', ',']).map(move |word| (verse::fold(word), number))).collect()
});

/// What a word and its translation are likely to share: a place in the glossary, or their first consonants.
fn sense(word: &str) -> Option<u64> {
    let stems = ["", "e", "s", "n", "t", "en", "es", "er", "em", "ed", "d", "te", "ing", "st", "et"]
        .iter()
        .filter_map(|ending| word.strip_suffix(ending));
    if let Some(&number) =
        stems.into_iter().find_map(|stem| GLOSSARY.get(stem).filter(|_| stem.len() > 2 || stem == word))
    {
        return Some(number as u64);
    }
    let class = |c: char| ["bpfvw", "dtszþ", "ckgq", "l", "r", "m", "n"].iter().position(|class| class.contains(c));
    let mut sounds: Vec<_> = word.chars().filter_map(class).collect();
    sounds.dedup();
    (sounds.len() >= 3 && word.len() >= 5)
        .then(|| sounds.iter().take(4).fold(1 << 12, |code, &sound| code * 8 + sound as u64))
}

struct Side {
    /// As a share of the mean of both poems' lengths, in letters.
    length: f32,
    senses: Vec<u64>,
    last_mark: Option<char>,
    opens_stanza: bool,
}

fn sides(lines: &[LineAnalysis], scale: f32) -> Vec<Side> {
    /// A line's first words say enough about it.
    const MOST_WORDS: usize = 40;
    let side = |line: &LineAnalysis| Side {
        length: letters(line) * scale,
        senses: verse::words(&line.text)
            .into_iter()
            .take(MOST_WORDS)
            .filter_map(|span| sense(&verse::fold(&line.text[span])))
            .collect(),
        last_mark: line.text.chars().rev().take(3).find(|c| ".!?".contains(*c)),
        opens_stanza: line.gap > 0,
    };
    lines.iter().map(side).collect()
}

fn letters(line: &LineAnalysis) -> f32 {
    line.text.chars().filter(|c| c.is_alphanumeric()).count() as f32
}

fn cost(a: &[Side], b: &[Side]) -> f32 {
    let (Some(last_a), Some(last_b)) = (a.last(), b.last()) else { return 0.0 };
    let [length_a, length_b] = [a, b].map(|side| side.iter().map(|line| line.length).sum::<f32>());
    let mismatch = ((length_a - length_b).powi(2) / (2.0 * (length_a + length_b) + 10.0)).min(8.0);
    let found = |here: &[Side], there: &[Side]| {
        here.iter()
            .flat_map(|line| &line.senses)
            .filter(|sense| there.iter().any(|line| line.senses.contains(sense)))
            .count()
    };
    let inner_gaps = a[1..].iter().chain(&b[1..]).filter(|line| line.opens_stanza).count();
    mismatch - 0.9 * found(a, b).min(found(b, a)) as f32 + 1.5 * inner_gaps as f32
        - f32::from(a[0].opens_stanza && b[0].opens_stanza)
        - 0.6 * f32::from(last_a.last_mark.is_some() && last_a.last_mark == last_b.last_mark)
}

pub(crate) fn pair(source: &[LineAnalysis], translation: &[LineAnalysis]) -> Vec<Pair> {
    let [total_a, total_b] = [source, translation].map(|lines| lines.iter().map(letters).sum::<f32>().max(1.0));
    // Languages differ a little in length. A larger difference is an omission.
    let (a, b) = (sides(source, 1.0), sides(translation, (total_a / total_b).clamp(0.85, 1.18)));
    // A partial translation strays by as many lines as it lacks.
    let band = BAND + a.len().abs_diff(b.len()).min(10 * BAND);
    let diagonal = |row: usize| row * b.len() / a.len().max(1);
    let columns =
        |row: usize| diagonal(row.saturating_sub(1)).saturating_sub(band)..=(diagonal(row + 1) + band).min(b.len());
    // For each number of lines paired on each side: the least cost, and the last pair's shape.
    let mut best: Vec<Vec<(f32, usize)>> = Vec::new();
    for row in 0..=a.len() {
        best.push(Vec::new());
        for column in columns(row) {
            let reach = |(shape, &(down, across, price)): (usize, &(usize, usize, f32))| {
                let (from_row, from_column) = (row.checked_sub(down)?, column.checked_sub(across)?);
                let (before, _) = best[from_row].get(from_column.checked_sub(*columns(from_row).start())?)?;
                Some((before + price + cost(&a[from_row..row], &b[from_column..column]), shape))
            };
            let cheapest = SHAPES.iter().enumerate().filter_map(reach).min_by(|x, y| x.0.total_cmp(&y.0));
            best[row].push(cheapest.unwrap_or((0.0, 0)));
        }
    }
    let (mut row, mut column, mut pairs) = (a.len(), b.len(), Vec::new());
    while row + column > 0 {
        let (down, across, _) = SHAPES[best[row][column - columns(row).start()].1];
        pairs.push(Pair { source: row - down..row, translation: column - across..column });
        (row, column) = (row - down, column - across);
    }
    pairs.reverse();
    pairs
}
