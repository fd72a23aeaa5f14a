use neural::{LanguageModel, vector};
use rustc_hash::FxHashMap;
use task::{Error, Result};
use verse::sound::Lexicon;

use crate::line::Word;
use crate::{Embedder, Method, TopicRecipe, Vocabulary, Wave, WordSpace};

/// A domain: the words that its wave favours, nearest first.
#[derive(Clone, Debug)]
pub struct Topic {
    pub name: String,
    pub wave: Wave,
    pub words: Vec<String>,
    /// Says what the topic was taken for, if the model may not know it.
    pub warning: Option<String>,
    /// The place in `words` of each word, or with the verse method of each stem.
    ranks: FxHashMap<String, usize>,
    method: Method,
    /// Where its words lie in the embedder's space. Empty if they were not found there.
    pub(crate) centre: Vec<f32>,
}

/// The paper's number of words in a topic.
const SIZE: usize = 100;

impl Topic {
    /// The paper's topic: the nearest whole tokens, by the language model's own embeddings.
    pub(crate) fn by_model(
        recipe: &TopicRecipe,
        model: &dyn LanguageModel,
        vocabulary: &Vocabulary,
        space: &WordSpace,
    ) -> Result<Self> {
        let tokens = vocabulary.encode_within(&format!(" {}", recipe.name));
        let embeddings = model.embeddings(&tokens);
        let centre = vector::mean_row(&embeddings, embeddings.len() / tokens.len());
        Self::edited(recipe, space.nearest(&centre, SIZE).into_iter().map(|(word, _)| word).collect(), Method::Wope)
    }

    /// The nearest words of the dictionary, by a sentence embedder.
    ///
    /// An embedder also finds words near that only look alike ("beets" for beekeeping). So the centre moves toward
    /// the neighbours that are spelled differently, and look-alikes must be near to those too.
    pub fn by_meaning(recipe: &TopicRecipe, embedder: &Embedder, space: &WordSpace) -> Result<Self> {
        const WITNESSES: usize = 24;
        const FORMS_OF_A_STEM: usize = 3;
        let own: Vec<_> = verse::words(&recipe.name).into_iter().map(|span| verse::fold(&recipe.name[span])).collect();
        let looks_alike = |word: &str| own.iter().any(|own| own.get(..3).is_some_and(|start| word.contains(start)));
        let centre = embedder.embed(&[&recipe.name]).concat();
        let near = space.nearest(&centre, 6 * SIZE);
        let witnesses = near.iter().filter(|(word, _)| !looks_alike(word)).take(WITNESSES);
        let mut sense = vector::mean_row(
            &witnesses.filter_map(|(word, _)| space.vector(word)).flatten().collect::<Vec<_>>(),
            centre.len(),
        );
        vector::normalize(&mut sense);
        let own_stems: Vec<_> = own.iter().map(|word| verse::stem(word)).collect();
        let score = |&(word, cosine): &(&'static str, f32)| {
            let in_sense = space.vector(word).map_or(0.0, |vector| vector::dot(&vector, &sense));
            let trust = if looks_alike(word) && !own_stems.contains(&verse::stem(word)) { 0.8 } else { 1.0 };
            // Words that verse has used are the likelier to sit well in it.
            let usage = (Lexicon::english().entry(word).map_or(0, |entry| entry.count.min(50)) as f32).ln_1p();
            (word, trust * cosine + 0.6 * in_sense + 0.02 * usage)
        };
        let mut ranked: Vec<_> = near.iter().map(score).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut forms: FxHashMap<String, usize> = FxHashMap::default();
        let varied = ranked.into_iter().map(|(word, _)| word).filter(|word| {
            *forms.entry(verse::stem(word)).and_modify(|count| *count += 1).or_insert(1) <= FORMS_OF_A_STEM
        });
        Ok(Self { centre: sense.clone(), ..Self::edited(recipe, varied.take(SIZE).collect(), Method::Verse)? })
    }

    /// A topic of the poet's own words alone.
    pub fn listed(recipe: &TopicRecipe, method: Method) -> Result<Self> {
        Self::edited(recipe, Vec::new(), method)
    }

    fn edited(recipe: &TopicRecipe, nearest: Vec<&str>, method: Method) -> Result<Self> {
        let fold = |words: &[String]| words.iter().map(|word| word.trim().to_lowercase()).collect::<Vec<_>>();
        let key =
            |word: &str| if method == Method::Verse { verse::stem(&verse::fold(word)) } else { verse::fold(word) };
        let removed: Vec<_> = fold(&recipe.remove).iter().map(|word| key(word)).collect();
        let base = if recipe.words.is_empty() {
            nearest.into_iter().map(str::to_owned).collect()
        } else {
            fold(&recipe.words)
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let kept = fold(&recipe.add).into_iter().chain(base.into_iter().filter(|word| !removed.contains(&key(word))));
        let words: Vec<_> = kept.filter(|word| !word.is_empty() && seen.insert(word.clone())).collect();
        if words.is_empty() {
            return Err(Error::settings(
                format!("the topic '{}' has no words left", recipe.name),
                "remove fewer, or add some",
            ));
        }
        let name = &recipe.name;
        let is_known = |part: &str| Lexicon::english().entry(part).is_some() || part.parse::<u64>().is_ok();
        let unknown = verse::words(name).into_iter().any(|span| !verse::fold(&name[span]).split('-').all(is_known));
        let warning = (unknown && recipe.words.is_empty()).then(|| {
            let taken_for = words[..words.len().min(6)].join(", ");
            format!("'{name}' is not English as Versewave knows it, and was taken for: {taken_for}. Check its spelling, or give its words.")
        });
        // A phrase is known by its last word.
        let ranks = words
            .iter()
            .enumerate()
            .rev()
            .map(|(rank, word)| (key(word.rsplit(' ').next().unwrap_or(word)), rank))
            .collect();
        Ok(Self { name: name.clone(), wave: recipe.wave, words, warning, ranks, method, centre: Vec::new() })
    }

    /// The place of a word among this topic's.
    pub(crate) fn rank(&self, word: &Word) -> Option<usize> {
        let key = if self.method == Method::Verse { word.stem.as_ref()? } else { &word.folded };
        self.ranks.get(key).copied()
    }
}

/// The index of the topic that holds `word` nearest, and its rank there.
pub(crate) fn owner(topics: &[Topic], word: &Word) -> Option<(usize, usize)> {
    topics
        .iter()
        .enumerate()
        .filter_map(|(index, topic)| Some((index, topic.rank(word)?)))
        .min_by_key(|&(_, rank)| rank)
}
