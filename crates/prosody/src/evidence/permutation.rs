//! The same words in a changed order. A line that returns unchanged is a refrain, and counts for nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use verse::grammar::Word;

use super::{Count, Device, Findings, Text};

/// A reader compares a line with this many before it.
const LINES_IN_MIND: usize = 8;
const WORDS_IN_MIND: usize = 40;
/// Longer lines share words by chance.
const LONGEST_LINE: usize = 24;

pub(super) fn find(text: &Text<'_>, lines: &mut [Findings]) {
    let (mut seen_lines, mut seen_words) = (FxHashSet::default(), FxHashMap::default());
    for (index, findings) in lines.iter_mut().enumerate() {
        let words = text.syntax.line(index);
        let keys: Vec<_> = words.iter().map(|word| word.key.as_str()).collect();
        // A word or two that return are the poem's material. A refrain is a line.
        let is_refrain = keys.len() > 2 && !seen_lines.insert(keys.clone());
        let mut repeated = 0.0;
        for (place, word) in text.syntax.lines[index].clone().zip(words) {
            let is_recent =
                seen_words.insert(word.key.as_str(), place).is_some_and(|earlier| place - earlier <= WORDS_IN_MIND);
            repeated += f32::from(is_recent) * if word.tag.is_function() { 0.4 } else { 1.0 };
        }
        if is_refrain {
            continue;
        }
        findings.count(Count::Repeated, repeated);
        let earlier =
            (index.saturating_sub(LINES_IN_MIND)..index).rev().find(|&other| reorders(words, text.syntax.line(other)));
        if let Some(other) = earlier {
            findings.count(Count::Reordered, 1.0);
            findings.note(Device::Permutation, words, format!("puts the words of line {} in another order", other + 1));
        } else if words.len() > 2 && repeated >= 0.6 * words.len() as f32 {
            findings.note(
                Device::Permutation,
                words,
                "is put together from words that the poem has just used".to_owned(),
            );
        }
    }
}

fn reorders(line: &[Word], earlier: &[Word]) -> bool {
    let longer = line.len().max(earlier.len());
    if longer > LONGEST_LINE {
        return false;
    }
    let mut places: Vec<usize> = Vec::new();
    for word in line {
        let free = |place: &usize| earlier[*place].key == word.key && !places.contains(place);
        let onward = places.last().map_or(0, |last| last + 1);
        places.extend((onward..earlier.len()).chain(0..onward).find(free));
    }
    let has_content = places.iter().any(|&place| !earlier[place].tag.is_function()) || places.len() == longer;
    places.len() >= 2 && places.len() * 3 >= longer * 2 && has_content && !places.is_sorted()
}
