//! The pairs of words that English grammar binds.

use verse::grammar::{Mark, Tag, Word};

/// Places of two words. The `vehicle` is the one in whose terms the `tenor` is spoken of.
pub(super) struct Binding {
    pub vehicle: usize,
    pub tenor: usize,
}

/// Adjective and noun, "X of Y", "X's Y", subject or object and verb, and comparison.
pub(super) fn of(words: &[Word]) -> Vec<Binding> {
    const REACH: usize = 5;
    let mut bindings = Vec::new();
    for (first, word) in words.iter().enumerate() {
        for (second, other) in words.iter().enumerate().skip(first + 1).take(REACH) {
            let between = &words[first + 1..second];
            let only = |words: &[Word], tags: &[Tag]| words.iter().all(|word| tags.contains(&word.tag));
            let modifiers = |words: &[Word]| only(words, &[Tag::Determiner, Tag::Adjective, Tag::Number]);
            let link = between.split_first().filter(|(_, rest)| modifiers(rest)).map(|(link, _)| link);
            let first_is_vehicle = match (word.tag, other.tag) {
                _ if words[first..second].iter().any(|word| word.mark != Mark::None) => break,
                (_, Tag::Noun) if word.folded.ends_with("'s") && modifiers(between) => false,
                (Tag::Adjective | Tag::Noun, Tag::Noun) if only(between, &[Tag::Adjective]) => true,
                (Tag::Noun, Tag::Noun) if link.is_some_and(|link| link.key == "of") => true,
                (Tag::Noun | Tag::Verb, Tag::Noun)
                    if link.is_some_and(|link| {
                        ["like", "as", "is", "was", "are", "were"].contains(&link.key.as_str())
                    }) =>
                {
                    false
                }
                (Tag::Noun, Tag::Verb | Tag::Participle) if only(between, &[Tag::Auxiliary, Tag::Adverb]) => false,
                (Tag::Verb | Tag::Participle, Tag::Noun)
                    if modifiers(between)
                        || link.is_some_and(|link| matches!(link.tag, Tag::Preposition | Tag::Particle)) =>
                {
                    true
                }
                _ => continue,
            };
            bindings.push(if first_is_vehicle {
                Binding { vehicle: first, tenor: second }
            } else {
                Binding { vehicle: second, tenor: first }
            });
        }
    }
    bindings
}
