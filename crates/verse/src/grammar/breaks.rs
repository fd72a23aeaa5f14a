//! Wesling's grammetrical ranking: which unit of the grammar a line end cuts.

use serde::{Deserialize, Serialize};

use super::{Joint, Mark, Syntax, Tag, Vocabulary, Word, modernise};
use crate::Poem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BreakKind {
    /// The line ends with a sentence or a clause.
    None,
    /// It ends between two phrases of a clause.
    Weak,
    /// It ends inside a phrase or a word.
    Strong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Sentence,
    Clause,
    Group,
    Word,
    Morpheme,
}

/// The end of one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Break {
    pub kind: BreakKind,
    /// The smallest unit that is cut. There is none at the end of a sentence.
    pub cut: Option<Unit>,
    /// The probability that the clause runs on.
    pub runs_on: f32,
    /// The probability that it is strong in a way that any language could imitate. A German genitive is not: English
    /// says "of" there, and the break is weak.
    pub severs: f32,
    pub crosses_stanza: bool,
    /// What it does, in a translator's words. Empty where it does nothing.
    pub reason: String,
}

impl Break {
    /// A break that needs no grammar to be seen, or that a reader has judged.
    pub fn certain(kind: BreakKind, cut: Option<Unit>, reason: String) -> Self {
        Self {
            kind,
            cut,
            runs_on: f32::from(kind != BreakKind::None),
            severs: f32::from(kind == BreakKind::Strong),
            crosses_stanza: false,
            reason,
        }
    }
}

impl Syntax {
    /// The break after each line. The last has none, nor has one that cannot be judged.
    pub fn breaks(&self, poem: &Poem) -> Vec<Option<Break>> {
        let judge = |line: usize| {
            let next = poem.lines.get(line + 1)?;
            let last = self.lines[line].clone().next_back().filter(|last| last + 1 < self.words.len());
            let Some(last) = last else { return Some(Break::certain(BreakKind::None, None, String::new())) };
            let found = self
                .split_word(poem, &self.words[last], &self.words[last + 1])
                .or_else(|| self.between_words(poem, last))?;
            Some(Break { crosses_stanza: next.gap > 0, ..found })
        };
        (0..poem.lines.len()).map(judge).collect()
    }

    fn split_word(&self, poem: &Poem, left: &Word, right: &Word) -> Option<Break> {
        let tail = &poem.lines[left.line].text[left.span.end..];
        let is_hyphen = matches!(tail, "-" | "\u{2010}" | "\u{2011}" | "\u{AD}" | "¬" | "⸗" | "=");
        if !is_hyphen && !tail.is_empty() || right.span.start > 0 || right.line > left.line + 1 {
            return None;
        }
        let (start, rest) = (printed(poem, left), printed(poem, right));
        let knows = |key: &str| Vocabulary::of(&self.language).is_some_and(|vocabulary| vocabulary.has(key));
        let whole = knows(&modernise(&format!("{}{}", left.folded, right.folded), &self.language));
        let both_words = knows(&left.key) && knows(&right.key);
        if is_hyphen
            && !whole
            && rest.starts_with(char::is_lowercase)
            && ["und", "oder", "sowie", "and", "or"].contains(&right.key.as_str())
        {
            let reason = format!("suspends the compound '{start}-' until after '{rest}'; no word is split");
            return Some(Break::certain(BreakKind::Weak, Some(Unit::Clause), reason));
        }
        // Typescripts also use a hyphen for a dash. After a split, a line opens with no capital and no small word.
        let is_dash = knows(&left.key) && !whole && (rest.starts_with(char::is_uppercase) || right.tag.is_function());
        let is_split = if is_hyphen { !is_dash } else { whole && !both_words && rest.starts_with(char::is_lowercase) };
        let cut = if both_words || !self.is_tagged() { Unit::Word } else { Unit::Morpheme };
        is_split.then(|| {
            Break::certain(BreakKind::Strong, Some(cut), format!("splits the word '{start}{rest}' after '{start}'"))
        })
    }

    fn between_words(&self, poem: &Poem, last: usize) -> Option<Break> {
        let word = &self.words[last];
        if !self.is_tagged() && word.mark == Mark::None {
            return None;
        }
        // The network learned from verse in which a strong break is rare, and a reader of modern poems must not miss one.
        const ALERTNESS: f32 = 2.0;
        let mut odds = word.joints;
        odds[Joint::Genitive as usize..].iter_mut().for_each(|odds| *odds *= ALERTNESS);
        // Verse also sets an adjective after its noun ("branches bare"), and then nothing on the next line needs it.
        let follows_noun = self.words[..last].last().is_some_and(|before| {
            before.tag == Tag::Noun && before.mark == Mark::None && self.language == crate::Language::English
        });
        if word.tag == Tag::Adjective
            && (follows_noun
                || !matches!(
                    self.words[last + 1].tag,
                    Tag::Noun | Tag::Adjective | Tag::Participle | Tag::Conjunction | Tag::Adverb
                ))
        {
            odds[Joint::Phrases as usize] += std::mem::take(&mut odds[Joint::Words as usize]);
        }
        let [sentences, clauses, phrases, genitive, inside] = odds.map(|share| share / odds.iter().sum::<f32>());
        let (kind, cut) = match () {
            () if sentences + clauses >= 0.5 => (BreakKind::None, (clauses > sentences).then_some(Unit::Sentence)),
            () if phrases >= genitive + inside => (BreakKind::Weak, Some(Unit::Clause)),
            () => (BreakKind::Strong, Some(Unit::Group)),
        };
        let reason = match kind {
            BreakKind::None => String::new(),
            BreakKind::Weak => self.weak_reason(poem, last),
            BreakKind::Strong if genitive > inside => {
                format!("splits '{}' from its genitive '{}'", printed(poem, word), self.phrase_from(poem, last + 1))
            }
            BreakKind::Strong => self.strong_reason(poem, last),
        };
        Some(Break { kind, cut, runs_on: 1.0 - sentences - clauses, severs: inside, crosses_stanza: false, reason })
    }

    /// The printed phrase that begins at a word.
    fn phrase_from<'a>(&self, poem: &'a Poem, first: usize) -> &'a str {
        let start = &self.words[first];
        let words = self.words[first..].iter().take(5).take_while(|word| word.line == start.line);
        let end = words
            .clone()
            .find(|word| word.joint() < Joint::Words && !word.tag.is_function())
            .or(words.last())
            .unwrap_or(start);
        &poem.lines[start.line].text[start.span.start..end.span.end]
    }

    fn weak_reason(&self, poem: &Poem, last: usize) -> String {
        let (left, right) = (&self.words[last], &self.words[last + 1]);
        let (before, after) = (printed(poem, left), self.phrase_from(poem, last + 1));
        match (left.tag, right.tag) {
            (_, Tag::Verb | Tag::Auxiliary) => {
                format!("holds back the verb '{}' until the next line", printed(poem, right))
            }
            (Tag::Verb | Tag::Auxiliary, _) => format!("parts the verb '{before}' from '{after}'"),
            _ => format!("carries the clause on from '{before}' to '{after}'"),
        }
    }

    fn strong_reason(&self, poem: &Poem, last: usize) -> String {
        let left = &self.words[last];
        let next = |wanted: &[Tag]| {
            self.words[last + 1..]
                .iter()
                .take(5)
                .find(|word| wanted.contains(&word.tag))
                .map(|word| printed(poem, word))
        };
        let is_article = "a an the der die das den dem des ein eine einen einem einer eines"
            .split(' ')
            .any(|article| article == left.key);
        let (name, head) = match left.tag {
            Tag::Determiner => (
                if is_article { "the article " } else { "the determiner " },
                next(&[Tag::Noun]).map(|noun| ("noun", noun)),
            ),
            Tag::Adjective => ("the adjective ", next(&[Tag::Noun]).map(|noun| ("noun", noun))),
            Tag::Preposition => ("the preposition ", next(&[Tag::Noun, Tag::Pronoun]).map(|noun| ("object", noun))),
            Tag::Auxiliary => ("the auxiliary ", next(&[Tag::Participle]).map(|verb| ("verb", verb))),
            Tag::Conjunction | Tag::Subordinator => ("the conjunction ", None),
            _ => ("", None),
        };
        match head {
            Some((role, head)) => format!("splits {name}'{}' from its {role} '{head}'", printed(poem, left)),
            None => format!("splits {name}'{}' from '{}'", printed(poem, left), self.phrase_from(poem, last + 1)),
        }
    }
}

fn printed<'a>(poem: &'a Poem, word: &Word) -> &'a str {
    &poem.lines[word.line].text[word.span.clone()]
}
