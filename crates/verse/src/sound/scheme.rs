//! Which English lines rhyme with which.

use super::scansion::readings;
use super::{Reading, Rhyme};

/// No ear links lines that lie further apart.
const REACH: usize = 5;

/// For each line's folded last word, the number of its rhyme, or `None` if no line answers it.
///
/// Perfect rhymes are paired first. Lines that are left over may then pair by eye or by a weak last syllable, as
/// "love" and "prove" or "eye" and "memory" did for the poets who wrote them.
pub fn rhyme_scheme(last_words: &[&str]) -> Vec<Option<usize>> {
    let words: Vec<_> = last_words
        .iter()
        .map(|word| word.rsplit('-').next().unwrap_or(word))
        .map(|word| (word, readings(word)))
        .collect();
    let sound = |a: usize, b: usize, agree: fn(Reading, Reading) -> bool| {
        words[a].1.iter().any(|&x| words[b].1.iter().any(|&y| agree(x, y)))
    };
    let perfect = |a: usize, b: usize| sound(a, b, |x, y| x.rhyme_key() == y.rhyme_key());
    let by_eye = |a: usize, b: usize| {
        let ending = last_letters(words[a].0);
        ending.len() > 1 && ending == last_letters(words[b].0) && !["ed", "ing", "es", "er"].contains(&ending)
            || sound(a, b, weak_ending_rhymes)
    };
    let slant =
        |a: usize, b: usize| sound(a, b, |x, y| x.rhymes_with(y, Rhyme::Slant) && x.rhyme_key().1 == y.rhyme_key().1);
    let mut groups: Vec<Option<usize>> = vec![None; words.len()];
    let passes = [(&perfect as &dyn Fn(usize, usize) -> bool, REACH), (&by_eye, 3), (&slant, 3)];
    for (pass, (rhymes, reach)) in passes.into_iter().enumerate() {
        // In unrhymed verse, near rhymes are accidents.
        if pass > 0 && groups.iter().flatten().count() * 3 < groups.len() {
            break;
        }
        for line in 0..words.len() {
            let mut earlier =
                (line.saturating_sub(reach)..line).rev().filter(|&other| pass == 0 || groups[other].is_none());
            if let Some(other) = earlier.find(|&other| groups[line].is_none() && rhymes(line, other)) {
                groups[line] = Some(*groups[other].get_or_insert(other));
            }
        }
    }
    let mut firsts: Vec<_> = groups.iter().flatten().copied().collect();
    firsts.sort_unstable();
    firsts.dedup();
    groups.iter().map(|group| firsts.binary_search(&(*group)?).ok()).collect()
}

/// From the last sounded vowel on.
fn last_letters(word: &str) -> &str {
    const VOWELS: [char; 6] = ['a', 'e', 'i', 'o', 'u', 'y'];
    let stem = word.strip_suffix(['e', 's']).unwrap_or(word);
    &word[stem.trim_end_matches(|c| !VOWELS.contains(&c)).trim_end_matches(VOWELS).len()..]
}

fn weak_ending_rhymes(a: Reading, b: Reading) -> bool {
    let (x, y) = (a.last_syllable(), b.last_syllable());
    let vowels_agree = x.0 == y.0 || [x.0, y.0].iter().all(|vowel| matches!(*vowel, "IY" | "AY"));
    x.1 == y.1 && (a.syllables() > 2 || b.syllables() > 2) && (vowels_agree || !x.1.is_empty())
}
