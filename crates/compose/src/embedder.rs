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
        texts.iter().map(|&text| self.tokenizer.encode_fast(text, true).map(|tokens| tokens.get_ids().to_vec()).unwrap_or_default()).collect()
    }

    /// A vector of length one for each text.
    pub fn embed(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        texts.par_chunks(BATCH).flat_map_iter(|texts| self.bert.embed(&self.encode(texts))).collect()
    }

    /// The probability of each label for each text, if the model is a classifier.
    pub fn classify(&self, texts: &[&str]) -> Option<Vec<Vec<f32>>> {
        Some(texts.chunks(BATCH).map(|texts| self.bert.classify(&self.encode(texts))).collect::<Option<Vec<_>>>()?.concat())
    }
}

/// Words with vectors of length one, in alphabetical order.
pub struct WordSpace {
    words: Vec<&'static str>,
    vectors: Matrix,
}

impl WordSpace {
    /// The words that a topic can have.
    pub fn dictionary() -> Vec<&'static str> {
        let entries = Lexicon::english().entries().iter();
        let usable = entries.filter(|entry| entry.common && entry.word.len() > 2 && !entry.word.contains('\''));
        usable.map(|entry| entry.word).filter(|word| !verse::is_function_word(word) && !crate::constraints::is_slur(word)).collect()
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
        Ok(Self { vectors: Matrix::from_bytes(bytes, words.len(), embedder.bert.width(), kernel)?, words })
    }

    /// The words that are single tokens of a language model, with its own embeddings.
    pub(crate) fn of_model(model: &dyn LanguageModel, vocabulary: &Vocabulary) -> Result<Self> {
        let mut entries: Vec<_> = vocabulary.whole_words().filter(|(_, word)| !crate::constraints::is_slur(word)).collect();
        entries.sort_by_key(|&(_, word)| word);
        let (tokens, words): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let mut vectors = model.embeddings(&tokens);
        let width = vectors.len().checked_div(words.len()).ok_or_else(|| vocabulary::unreadable("it has no English words"))?;
        vectors.chunks_mut(width).for_each(vector::normalize);
        Ok(Self { vectors: Matrix::from_bytes(&Matrix::quantize(&vectors, width), words.len(), width, Kernel::best())?, words })
    }

    pub fn vector(&self, word: &str) -> Option<Vec<f32>> {
        self.words.binary_search(&word).ok().map(|place| self.vectors.row(place))
    }

    /// The direction in which words name things that can be touched, rather than ideas.
    pub(crate) fn concrete_direction(&self) -> Vec<f32> {
        const CONCRETE: &str = "spoon rope gravel apron ladder onion kettle hoof plank moss bucket elbow wool rust lamp fence \
            puddle crumb needle beetle brick smoke pebble sleeve drips scrapes folds kneels wet rusty";
        const ABSTRACT: &str = "concept aspect existence situation importance meaning experience possibility reality purpose \
            quality process essence emotion relationship ability truth nature sense value idea various important \
            understand consider become realize significant general true";
        let mut direction = vec![0.0; self.vectors.inputs()];
        for (words, sign) in [(CONCRETE, 1.0), (ABSTRACT, -1.0)] {
            words.split_whitespace().filter_map(|word| self.vector(word)).for_each(|word| vector::add_scaled(&mut direction, sign, &word));
        }
        vector::normalize(&mut direction);
        direction
    }

    /// The `count` words with the highest cosine to `centre`, nearest first.
    pub fn nearest(&self, centre: &[f32], count: usize) -> Vec<(&'static str, f32)> {
        let cosines = self.vectors.apply(centre);
        vector::best(&cosines, count).into_iter().map(|place| (self.words[place as usize], cosines[place as usize])).collect()
    }
}
