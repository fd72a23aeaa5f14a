use serde::Deserialize;
use serde_json::json;
use task::Result;

use crate::layers::{EncoderLayer, EncoderShape, Linear, Norm};
use crate::weights::Table;
use crate::{Config, Network, Token, Weights, vector};

/// BERT (Devlin et al. 2019), as a sentence embedder such as MiniLM or as a sentence classifier.
pub struct Bert {
    sizes: Sizes,
    words: Table,
    positions: Table,
    segments: Table,
    norm: Norm,
    layers: Vec<EncoderLayer>,
    /// The pooler and the output layer.
    classifier: Option<(Linear, Linear)>,
}

#[derive(Deserialize)]
struct Sizes {
    #[serde(flatten)]
    encoder: EncoderShape,
    vocab_size: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
}

pub(crate) const LAYER_NAMES: [&str; 8] = [
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
];

impl Network for Bert {
    fn check(config: &Config) -> Result<()> {
        config.architecture(&["bert"])?;
        config.expect("hidden_act", &[json!("gelu")])?;
        config.expect("position_embedding_type", &[json!("absolute")])
    }

    fn build(config: &Config, weights: &mut Weights<'_>) -> Result<Self> {
        Self::check(config)?;
        // Its vectors are stored, so they must not depend on the kernel that made them.
        weights.kernel = weights.kernel.min(crate::Kernel::Avx2);
        let sizes: Sizes = config.shape()?;
        let width = sizes.encoder.hidden_size;
        let words = weights.table("embeddings.word_embeddings.weight", sizes.vocab_size, width)?;
        let positions = weights.table("embeddings.position_embeddings.weight", sizes.max_position_embeddings, width)?;
        let segments = weights.table("embeddings.token_type_embeddings.weight", sizes.type_vocab_size, width)?;
        let norm = Norm::layer(weights, "embeddings.LayerNorm", width, sizes.encoder.layer_norm_eps)?;
        let layers = EncoderLayer::stack(weights, sizes.encoder, "encoder.layer", LAYER_NAMES)?;
        let mut classifier = None;
        if config.field("architectures")[0] == "BertForSequenceClassification" {
            let labels = config.field("id2label").as_object().map_or(2, serde_json::Map::len);
            let pooler = Linear::load(weights, "pooler.dense", width, width)?;
            classifier = Some((pooler, Linear::load(weights, "classifier", labels, width)?));
        }
        Ok(Self { sizes, words, positions, segments, norm, layers, classifier })
    }
}

impl Bert {
    pub fn width(&self) -> usize {
        self.sizes.encoder.hidden_size
    }

    pub fn vocabulary_len(&self) -> usize {
        self.sizes.vocab_size
    }

    /// The hidden states `[tokens, width]` of each text, of which only what fits the model's window is read.
    fn encode<T>(&self, texts: &[Vec<Token>], pool: impl Fn(&[f32]) -> T) -> Vec<T> {
        let lengths: Vec<_> = texts.iter().map(|text| text.len().min(self.sizes.max_position_embeddings)).collect();
        let mut x = self.words.rows(texts.iter().zip(&lengths).flat_map(|(text, &len)| text[..len].iter().copied()));
        vector::add(&mut x, &self.positions.rows(lengths.iter().flat_map(|&len| 0..len as u32)));
        let segment = self.segments.rows([0]);
        x.chunks_mut(self.width()).for_each(|row| vector::add(row, &segment));
        self.norm.apply_in_place(&mut x);
        rayon::scope(|_| self.layers.iter().for_each(|layer| layer.apply(&mut x, &lengths)));
        let mut rest = x.as_slice();
        lengths.iter().filter_map(|len| rest.split_off(..len * self.width())).map(pool).collect()
    }

    /// A vector of length one for each text: the mean of its hidden states.
    pub fn embed(&self, texts: &[Vec<Token>]) -> Vec<Vec<f32>> {
        self.encode(texts, |states| {
            let mut mean = vector::mean_row(states, self.width());
            vector::normalize(&mut mean);
            mean
        })
    }

    /// The probability of each label for each text, if the model was saved as a classifier.
    pub fn classify(&self, texts: &[Vec<Token>]) -> Option<Vec<Vec<f32>>> {
        let (pooler, output) = self.classifier.as_ref()?;
        Some(self.encode(texts, |states| {
            let pooled: Vec<f32> = pooler.apply(&states[..self.width()]).iter().map(|x| x.tanh()).collect();
            let mut scores = output.apply(&pooled);
            vector::softmax(&mut scores);
            scores
        }))
    }
}
