//! Teaches the network from two sides. Treebanks give exact labels, but for prose, which is cut into lines here as
//! poets cut theirs. Real verse gives labels only in part: by its punctuation, and in German by its capitals.

use std::collections::BTreeMap;

use neural::generated::Dtype;
use neural::learned::{Adam, gradient};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use task::{Result, Watcher};

use super::network::{ANY, Labels, Network, RARE_WORD, Space, symbols};
use super::{Joint, Mark, Syntax, Tag, Treebank, Vocabulary, Word};
use crate::{Language, Poem};

/// The two files that are embedded for a language.
pub struct Trained {
    pub words: Vec<u8>,
    pub weights: Vec<u8>,
}

const STEPS: usize = 12_000;
const PASSAGES_IN_A_STEP: usize = 32;
const WORDS_IN_A_PASSAGE: usize = 60;
/// How often a line ends at each kind of joint in ordinary verse.
const LINE_ENDS: [f64; 5] = [0.85, 0.5, 0.14, 0.2, 0.012];
const DROPOUT: f32 = 0.2;

struct Example<'a> {
    word: &'a Word,
    space: Space,
    labels: Labels,
}

fn bits(classes: &[usize]) -> u16 {
    classes.iter().map(|class| 1 << class).sum()
}

/// Trains the tagger of one language, always to the same weights.
pub fn train(language: &Language, treebank: &Treebank, poems: &[Poem], watcher: &dyn Watcher) -> Result<Trained> {
    let verse: Vec<_> = poems.iter().map(|poem| Syntax::untagged(poem, language.clone())).collect();
    let authors: BTreeMap<_, _> = poems.iter().enumerate().map(|(index, poem)| (&poem.author, index)).collect();
    let in_verse = verse.iter().zip(poems).flat_map(|(syntax, poem)| syntax.words.iter().map(|word| (word.key.as_str(), authors[&poem.author])));
    let in_prose = (poems.len()..).zip(&treebank.sentences).flat_map(|(source, words)| words.iter().map(move |word| (word.key.as_str(), source)));
    let words = Vocabulary::build(in_verse.chain(in_prose));
    let vocabulary = Vocabulary::new(&words);

    let prose: Vec<_> = treebank.sentences.iter().flatten().collect();
    let dictionary = small_words(&prose);
    let is_punctuated = |syntax: &Syntax| syntax.words.iter().filter(|word| word.mark != Mark::None).count() * 14 >= syntax.words.len();
    let punctuated = verse.iter().zip(poems).filter(|(syntax, _)| is_punctuated(syntax));
    let verse: Vec<_> = punctuated.flat_map(|(syntax, poem)| partly_labelled(syntax, poem, &dictionary)).collect();

    let network = Network::new();
    let mut weights = network.layout.random(1);
    let mut adam = Adam::new(weights.len(), 0.03);
    // The German treebanks are small, and would be learned by heart.
    let prose_share = (prose.len() as f64 / 500_000.0).clamp(0.18, 0.4);
    for step in 0..STEPS {
        let learn = |&seed: &usize, gradient: &mut [f32]| {
            let random = &mut ChaCha8Rng::seed_from_u64(seed as u64);
            let lineated = random.random_bool(prose_share).then(|| lineate(&prose, random));
            let passage = lineated.as_deref().unwrap_or_else(|| excerpt(&verse, |example| example.word, random));
            let (bare, forgetful) = (random.random_bool(0.5), if lineated.is_some() { 0.12 } else { 0.04 });
            let read = |example: &Example<'_>| {
                let shown = !bare || example.word.mark != Mark::None && random.random_bool(0.03);
                let mut symbols = symbols(&example.word.key, shown.then_some(example.word.mark), example.space, vocabulary);
                if symbols[0] > 150 && random.random_bool(forgetful) {
                    symbols[0] = RARE_WORD;
                }
                symbols
            };
            let symbols: Vec<_> = passage.iter().map(read).collect();
            let labels: Vec<_> = passage.iter().map(|example| example.labels).collect();
            let kept = || f32::from(random.random::<f32>() > DROPOUT) / (1.0 - DROPOUT);
            network.learn(&weights, gradient, &symbols, &labels, 1.0 / (PASSAGES_IN_A_STEP * WORDS_IN_A_PASSAGE) as f32, kept)
        };
        let seeds: Vec<_> = (step * PASSAGES_IN_A_STEP..(step + 1) * PASSAGES_IN_A_STEP).collect();
        let (_, gradient) = gradient(weights.len(), &seeds, learn);
        adam.step(&mut weights, &gradient, 0.006 * (1.0 - step as f32 / STEPS as f32));
        watcher.step(&format!("learning the grammar ({})", language.code()), step + 1, STEPS)?;
    }
    Ok(Trained { weights: network.layout.save(&weights, "", Dtype::F16, "grammar/1"), words })
}

/// Words that follow each other, from the start of a sentence if one is near.
fn excerpt<'a, T>(all: &'a [T], word: impl Fn(&T) -> &Word, random: &mut ChaCha8Rng) -> &'a [T] {
    let rest = &all[random.random_range(0..=all.len().saturating_sub(2 * WORDS_IN_A_PASSAGE))..];
    let start = rest.iter().take(WORDS_IN_A_PASSAGE.min(rest.len() / 2)).position(|item| word(item).mark == Mark::Stop).map_or(0, |stop| stop + 1);
    &rest[start..rest.len().min(start + WORDS_IN_A_PASSAGE)]
}

fn lineate<'a>(prose: &[&'a Word], random: &mut ChaCha8Rng) -> Vec<Example<'a>> {
    // For joints between phrases and within them: end-stopped verse, ordinary verse, short lines, rough ones.
    let &(loose, tight) = [(0.1, 0.1), (1.0, 1.0), (1.0, 1.0), (1.0, 2.0), (3.0, 3.0), (1.5, 8.0), (3.5, 22.0)].choose(random).expect("the list is not empty");
    let words = excerpt(prose, |word| word, random);
    let example = |&word: &&'a Word| {
        let joint = word.joint();
        let ends = random.random_bool(LINE_ENDS[joint as usize] * [1.0, 1.0, loose, loose, tight][joint as usize]);
        let ends_stanza = ends && random.random_bool(if joint == Joint::Sentences { 0.4 } else { 0.05 + tight / 80.0 });
        let space = if ends_stanza { Space::Stanza } else if ends { Space::Line } else { Space::Word };
        Example { word, space, labels: [bits(&[word.tag as usize]), bits(&[joint as usize])] }
    };
    words.iter().map(example).collect()
}

/// The tags that the treebank allows each of its frequent function words.
fn small_words<'a>(prose: &[&'a Word]) -> BTreeMap<&'a str, u16> {
    let mut counts: BTreeMap<&str, [usize; Tag::ALL.len()]> = BTreeMap::new();
    prose.iter().for_each(|word| counts.entry(&word.key).or_default()[word.tag as usize] += 1);
    let allowed = |(key, counts): (&'a str, [usize; Tag::ALL.len()])| {
        let total: usize = counts.iter().sum();
        let tags: Vec<_> = (0..counts.len()).filter(|&tag| counts[tag] * 100 > total).collect();
        (total >= 20 && tags.iter().any(|&tag| Tag::ALL[tag].is_function())).then(|| (key, bits(&tags) | bits(&[Tag::Adverb as usize])))
    };
    counts.into_iter().filter_map(allowed).collect()
}

/// Whether a German noun is followed by its genitive, or is a genitive before its noun. Prose seldom has the second.
fn ends_genitive(words: &[Word], index: usize, is_capital: impl Fn(&Word) -> bool) -> bool {
    const GENITIVES: [&str; 9] = ["des", "eines", "meines", "deines", "seines", "ihres", "unsers", "unsres", "eures"];
    let is_noun = |at: usize| at > 0 && words[at - 1].line == words[at].line && is_capital(&words[at]) && words[at].mark == Mark::None;
    let opens = |at: usize| words.get(at).is_some_and(|word| GENITIVES.contains(&word.key.as_str()));
    let Some(next) = words.get(index + 1).filter(|_| is_noun(index)) else { return false };
    let precedes = (index.saturating_sub(2).max(1)..index).any(|at| opens(at) && !is_noun(at - 1));
    let heads_next = |at: usize| words.get(at).is_some_and(|word| word.line == next.line && word.span.start > 0 && is_capital(word));
    opens(index + 1) && !heads_next(index + 3) || precedes && (heads_next(index + 1) || next.key.len() > 5 && heads_next(index + 2))
}

fn partly_labelled<'a>(syntax: &'a Syntax, poem: &Poem, dictionary: &BTreeMap<&str, u16>) -> Vec<Example<'a>> {
    /// Before these, a clause may begin with no mark.
    const OPENERS: &str = "und oder als wie denn doch and or nor but that which who whom whose when where while as if till until since because though for than ere lest so i you we he she they";
    const PREPOSITIONS: &str = "in im am vom zum zur von mit aus auf durch für of with from into upon to";
    let (words, german) = (&syntax.words, syntax.language == Language::German);
    let is_capital = |word: &Word| poem.lines[word.line].text[word.span.clone()].starts_with(char::is_uppercase);
    let capitals_tell = german && words.windows(2).filter(|pair| pair[0].line == pair[1].line && is_capital(&pair[1])).count() * 10 > words.len();
    let noun = bits(&[Tag::Noun as usize]);
    let example = |(index, word): (usize, &'a Word)| {
        let is_inside = index > 0 && words[index - 1].line == word.line && matches!(words[index - 1].mark, Mark::None | Mark::Comma);
        let tags = match dictionary.get(word.key.as_str()) {
            Some(&tags) if !(is_inside && is_capital(word)) => tags,
            _ if capitals_tell && !is_capital(word) => !noun,
            None if capitals_tell && is_inside => noun,
            _ => ANY,
        };
        let [sentences, clauses, phrases, genitive, inside] = Joint::ALL.map(|joint| bits(&[joint as usize]));
        let may_open = words.get(index + 1).is_some_and(|next| OPENERS.split(' ').any(|opener| opener == next.key));
        let is_content = !dictionary.contains_key(word.key.as_str()) && (!german || is_capital(word));
        let is_preposition = |word: Option<&Word>| word.is_some_and(|word| PREPOSITIONS.split(' ').any(|preposition| preposition == word.key));
        let inflected = words[index.saturating_sub(2)..words.len().min(index + 2)].iter().any(|word| word.key.ends_with('s') || word.key.ends_with("er"));
        let may_be_genitive = german && inflected && (is_capital(word) || !capitals_tell) && !is_preposition(words.get(index + 1));
        let space = Space::after(words, index, poem);
        let joints = match word.mark {
            Mark::Stop => sentences,
            Mark::Colon => sentences | clauses,
            Mark::Comma if german && !is_capital(word) && word.key.ends_with(['e', 'n', 'r', 's', 'm']) => clauses | inside,
            Mark::Comma => clauses,
            Mark::None if capitals_tell && ends_genitive(words, index, is_capital) => genitive,
            Mark::Dash | Mark::Bracket => ANY,
            Mark::None if space == Space::Stanza => ANY,
            Mark::None if is_content && is_preposition(words.get(index + 1)) && space != Space::Word => phrases | if may_open { clauses } else { 0 },
            Mark::None => phrases | inside | if may_be_genitive { genitive } else { 0 } | if may_open { clauses } else { 0 },
        };
        
        Example { word, space, labels: [tags, joints] }
    };
    words.iter().enumerate().map(example).collect()
}
