use std::sync::OnceLock;

use neural::{Bert, Kernel, LanguageModel, Matrix, Token, vector};
use rayon::prelude::*;
use task::{Result, Watcher};
use tokenizers::Tokenizer;
use verse::sound::Lexicon;

use crate::{Vocabulary, vocabulary};

/// A BERT model with its tokenizer.
pub struct Embedder {
    bert: Bert,
    tokenizer: Tokenizer,
}

/// Texts that go through the model together.
const BATCH: usize = 64;

impl Embedder {
    pub fn new(bert: Bert, tokenizer_json: &[u8]) -> Result<Self> {
        let tokenizer = vocabulary::tokenizer(tokenizer_json)?;
        if tokenizer.get_vocab_size(true) > bert.vocabulary_len() {
            return Err(vocabulary::unreadable("it has more tokens than the model"));
        }
        Ok(Self { bert, tokenizer })
    }

    fn encode(&self, texts: &[&str]) -> Vec<Vec<Token>> {
        texts
            .iter()
            .map(|&text| {
                self.tokenizer.encode_fast(text, true).map(|tokens| tokens.get_ids().to_vec()).unwrap_or_default()
            })
            .collect()
    }

    /// A vector of length one for each text.
    pub fn embed(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        texts.par_chunks(BATCH).flat_map_iter(|texts| self.bert.embed(&self.encode(texts))).collect()
    }

    /// The probability of each label for each text, if the model is a classifier.
    pub fn classify(&self, texts: &[&str]) -> Option<Vec<Vec<f32>>> {
        Some(
            texts
                .chunks(BATCH)
                .map(|texts| self.bert.classify(&self.encode(texts)))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    }
}

/// Words with vectors of length one, in alphabetical order.
pub struct WordSpace {
    words: Vec<&'static str>,
    vectors: Matrix,
    axes: OnceLock<Vec<Vec<f32>>>,
}

impl WordSpace {
    /// The words that a topic can have.
    pub fn dictionary() -> Vec<&'static str> {
        let entries = Lexicon::english().entries().iter();
        let usable = entries.filter(|entry| entry.common && entry.word.len() > 2 && !entry.word.contains('\''));
        usable
            .map(|entry| entry.word)
            .filter(|word| !verse::is_function_word(word) && !crate::constraints::is_slur(word))
            .collect()
    }

    /// Embeds the whole dictionary. That takes some seconds, so the result is worth storing.
    pub fn embed_dictionary(embedder: &Embedder, watcher: &dyn Watcher) -> Result<Vec<u8>> {
        let (words, width) = (Self::dictionary(), embedder.bert.width());
        let mut vectors = Vec::with_capacity(words.len() * width);
        for part in words.chunks(16 * BATCH) {
            vectors.extend(embedder.embed(part).concat());
            watcher.step("learning the dictionary's words", vectors.len() / width, words.len())?;
        }
        Ok(Matrix::quantize(&vectors, width))
    }

    /// The space that [`WordSpace::embed_dictionary`] made.
    pub fn from_bytes(bytes: &[u8], embedder: &Embedder, kernel: Kernel) -> Result<Self> {
        let words = Self::dictionary();
        Ok(Self {
            vectors: Matrix::from_bytes(bytes, words.len(), embedder.bert.width(), kernel)?,
            words,
            axes: OnceLock::new(),
        })
    }

    /// The words that are single tokens of a language model, with its own embeddings.
    pub(crate) fn of_model(model: &dyn LanguageModel, vocabulary: &Vocabulary) -> Result<Self> {
        let mut entries: Vec<_> =
            vocabulary.whole_words().filter(|(_, word)| !crate::constraints::is_slur(word)).collect();
        entries.sort_by_key(|&(_, word)| word);
        let (tokens, words): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let mut vectors = model.embeddings(&tokens);
        let width =
            vectors.len().checked_div(words.len()).ok_or_else(|| vocabulary::unreadable("it has no English words"))?;
        vectors.chunks_mut(width).for_each(vector::normalize);
        Ok(Self {
            vectors: Matrix::from_bytes(&Matrix::quantize(&vectors, width), words.len(), width, Kernel::best())?,
            words,
            axes: OnceLock::new(),
        })
    }

    pub fn vector(&self, word: &str) -> Option<Vec<f32>> {
        self.words.binary_search(&word).ok().map(|place| self.vectors.row(place))
    }

    /// Directions of meaning, each from the middle of the dictionary toward a few words. The first is concreteness.
    pub(crate) fn axes(&self) -> &[Vec<f32>] {
        self.axes.get_or_init(|| {
            let mean = |words: &mut dyn Iterator<Item = &str>| {
                vector::mean_row(
                    &words.filter_map(|word| self.vector(word)).flatten().collect::<Vec<_>>(),
                    self.vectors.inputs(),
                )
            };
            let axis = |row: &str| {
                let (toward, from) = row.split_once('/').unwrap_or((row, ""));
                let from = if from.is_empty() {
                    mean(&mut self.words.iter().copied().step_by(97))
                } else {
                    mean(&mut from.split_whitespace())
                };
                let mut direction = mean(&mut toward.split_whitespace());
                vector::add_scaled(&mut direction, -1.0, &from);
                vector::normalize(&mut direction);
                direction
            };
            include_str!("../data/axes.txt").lines().map(axis).collect()
        })
    }

    /// Above zero for a word that names something to touch, and below for an idea.
    pub(crate) fn concreteness(&self, word: &str) -> Option<f32> {
        Some(vector::dot(&self.vector(word)?, &self.axes()[0]))
    }

    /// The `count` words with the highest cosine to `centre`, nearest first.
    pub fn nearest(&self, centre: &[f32], count: usize) -> Vec<(&'static str, f32)> {
        let cosines = self.vectors.apply(centre);
        vector::best(&cosines, count)
            .into_iter()
            .map(|place| (self.words[place as usize], cosines[place as usize]))
            .collect()
    }
}
