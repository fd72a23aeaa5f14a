//! What unlabelled verse gives away about its grammar: by its punctuation, and in German by its capitals.

use std::collections::BTreeMap;

use super::network::{ANY, Labels, Space};
use super::{Joint, Mark, Syntax, Tag, Word};
use crate::{Language, Poem};

pub(super) struct Example<'a> {
    pub word: &'a Word,
    pub space: Space,
    pub labels: Labels,
}

pub(super) fn bits(classes: &[usize]) -> u16 {
    classes.iter().map(|class| 1 << class).sum()
}

/// Before these, a clause may begin with no mark.
const OPENERS: &str = "und oder als wie denn doch and or nor but that which who whom whose when where while as if till until since \
    because though for than ere lest so i you we he she they";
const PREPOSITIONS: &str = "in im am vom zum zur von mit aus auf durch für of with from into upon to";
/// These are never without a word to lean on.
const LEANERS: &str = "im am vom zum zur des eines mein dein meine deine seine meinen deinen seinen meinem deinem seinem \
    the a an my your their our its every of and";
const GENITIVES: &str = "des eines meines deines seines ihres unsers unsres eures";

fn among(list: &str, word: Option<&Word>) -> bool {
    word.is_some_and(|word| list.split(' ').any(|listed| listed == word.key))
}

pub(super) struct Clues<'a> {
    /// The tags that the treebank allows each of its frequent function words.
    small_words: BTreeMap<&'a str, u16>,
    /// German words that are nouns or adjectives more often than not.
    classes: BTreeMap<&'a str, Tag>,
}

/// For each word within a German line: whether it has a capital. Poems that do not capitalise nouns tell nothing.
fn capitals(syntax: &Syntax, poem: &Poem) -> Vec<Option<bool>> {
    let capital = |(index, word): (usize, &Word)| {
        let is_inside = index > 0
            && syntax.words[index - 1].line == word.line
            && matches!(syntax.words[index - 1].mark, Mark::None | Mark::Comma);
        Some(poem.lines[word.line].text[word.span.clone()].starts_with(char::is_uppercase))
            .filter(|capital| is_inside || !capital)
    };
    let capitals: Vec<_> = syntax.words.iter().enumerate().map(capital).collect();
    let tell = syntax.language == Language::German
        && capitals.iter().filter(|capital| **capital == Some(true)).count() * 10 > capitals.len();
    capitals.into_iter().map(|capital| capital.filter(|_| tell)).collect()
}

impl<'a> Clues<'a> {
    pub fn new(prose: &[&'a Word], verse: &[(&'a Syntax, &Poem)]) -> Self {
        let mut counts: BTreeMap<&str, [usize; Tag::ALL.len()]> = BTreeMap::new();
        prose.iter().for_each(|word| counts.entry(&word.key).or_default()[word.tag as usize] += 1);
        let allowed = |(key, counts): (&'a str, [usize; Tag::ALL.len()])| {
            let total: usize = counts.iter().sum();
            let tags: Vec<_> = (0..counts.len()).filter(|&tag| counts[tag] * 100 > total).collect();
            (total >= 20 && tags.iter().any(|&tag| Tag::ALL[tag].is_function()))
                .then(|| (key, bits(&tags) | bits(&[Tag::Adverb as usize])))
        };
        let small_words: BTreeMap<_, _> = counts.into_iter().filter_map(allowed).collect();
        // As a noun, as an inflected word right before one, and otherwise.
        let mut uses: BTreeMap<&str, [usize; 3]> = BTreeMap::new();
        for (syntax, poem) in verse {
            let capitals = capitals(syntax, poem);
            for (index, word) in syntax.words.iter().enumerate().filter(|(index, _)| capitals[*index].is_some()) {
                let inflected = ["e", "en", "er", "es", "em"].iter().any(|ending| word.key.ends_with(ending));
                let before_noun = inflected && word.mark == Mark::None && capitals.get(index + 1) == Some(&Some(true));
                uses.entry(&word.key).or_default()
                    [if capitals[index] == Some(true) { 0 } else { 2 - usize::from(before_noun) }] += 1;
            }
        }
        let class = |(key, [noun, adjective, other]): (&'a str, [usize; 3])| match () {
            () if small_words.contains_key(key) => None,
            () if noun > 2 * (adjective + other) => Some((key, Tag::Noun)),
            () => (adjective > noun + other && adjective > 1).then_some((key, Tag::Adjective)),
        };
        let classes = uses.into_iter().filter_map(class).collect();
        Self { small_words, classes }
    }

    pub fn label(&self, syntax: &'a Syntax, poem: &Poem) -> Vec<Example<'a>> {
        let (words, noun) = (&syntax.words, bits(&[Tag::Noun as usize]));
        let capitals = capitals(syntax, poem);
        let class = |(word, capital): (&Word, &Option<bool>)| match self.classes.get(word.key.as_str()).copied() {
            _ if *capital == Some(true) && !self.small_words.contains_key(word.key.as_str()) => Some(Tag::Noun),
            class => class.filter(|&class| class != Tag::Noun || capital.is_none()),
        };
        let classes: Vec<_> = words.iter().zip(&capitals).map(class).collect();
        let example = |(index, word): (usize, &'a Word)| {
            let tags = match (self.small_words.get(word.key.as_str()), capitals[index]) {
                (Some(&tags), None | Some(false)) => tags,
                (None, Some(true)) => noun,
                (_, Some(false)) => !noun,
                _ => ANY,
            };
            let [sentences, clauses, ..] = Joint::ALL.map(|joint| bits(&[joint as usize]));
            let space = Space::after(words, index, poem);
            let runs_on = self
                .tightness(syntax, &classes, index, space)
                .map_or(ANY << Joint::Phrases as usize, |joint| bits(&[joint as usize]));
            let joints = match word.mark {
                Mark::Stop => sentences,
                Mark::Colon => sentences | clauses,
                Mark::Comma if classes[index..].starts_with(&[Some(Tag::Adjective); 2]) => runs_on,
                Mark::Comma => clauses,
                Mark::None if space != Space::Stanza => {
                    runs_on | if among(OPENERS, words.get(index + 1)) { clauses } else { 0 }
                }
                _ => ANY,
            };
            Example { word, space, labels: [tags, joints] }
        };
        words.iter().enumerate().map(example).collect()
    }

    /// The joint after a word at which the clause goes on, where a rule is nearly sure of it.
    fn tightness(&self, syntax: &Syntax, classes: &[Option<Tag>], index: usize, space: Space) -> Option<Joint> {
        let (words, word, next) = (&syntax.words, &syntax.words[index], syntax.words.get(index + 1));
        let is = |at: usize, tag: Tag| classes.get(at) == Some(&Some(tag));
        let opens_phrase = is(index + 1, Tag::Noun) || is(index + 1, Tag::Adjective);
        let is_small = self.small_words.get(word.key.as_str()).is_some_and(|tags| {
            tags & bits(
                &[Tag::Determiner, Tag::Preposition, Tag::Conjunction, Tag::Subordinator].map(|tag| tag as usize),
            ) > 0
        });
        let before = index.saturating_sub(2).max(1)..index;
        let is_genitive = word.key.ends_with(['s', 'n'])
            && before.into_iter().any(|at| among(GENITIVES, words.get(at)) && !is(at - 1, Tag::Noun));
        let may_be_genitive = words[index.saturating_sub(2)..=index].iter().any(|word| word.key == "der")
            && opens_phrase
            || next.is_some_and(|next| next.key.ends_with("er") || next.key.ends_with("es"));
        match () {
            () if among(LEANERS, Some(word)) && (opens_phrase || syntax.language == Language::English) => {
                Some(Joint::Words)
            }
            () if is(index, Tag::Adjective) => opens_phrase.then_some(Joint::Words),
            () if is_small => None,
            () if among(PREPOSITIONS, next) => Some(Joint::Phrases),
            () if syntax.language == Language::English => None,
            // In "die Frau des Meeres Perlen", the genitive goes with the noun after it.
            () if is(index, Tag::Noun) && among(GENITIVES, next) => {
                (!is(index + 3, Tag::Noun) || !is(index + 2, Tag::Noun)).then_some(Joint::Genitive)
            }
            () if is(index, Tag::Noun) && is_genitive && opens_phrase => Some(Joint::Genitive),
            () if is(index, Tag::Noun) && may_be_genitive => None,
            // Metrical verse seldom ends a line inside a phrase.
            () => (space == Space::Line || is(index, Tag::Noun) && !opens_phrase).then_some(Joint::Phrases),
        }
    }
}
