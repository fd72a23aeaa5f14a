use std::ops::Range;
use std::sync::Arc;

use task::Result;

use crate::attention::{Heads, Pass};
use crate::gpt2::Gpt2;
use crate::layers::{Norm, each_row};
use crate::llama::Llama;
use crate::weights::Table;
use crate::{Config, Context, Matrix, Network, Token, Weights, vector};

/// Predicts the next token of many drafts at once.
pub trait LanguageModel: Send + Sync {
    fn vocabulary_len(&self) -> usize;

    /// The most tokens that a context may hold.
    fn window(&self) -> usize;

    /// Adds each feed's tokens to its context, and returns log-probabilities `[rows, vocabulary]` of what follows.
    fn advance(&self, feeds: &mut [Feed<'_>], scores: Scores) -> Vec<f32>;

    /// The input embeddings of `tokens`, one after another.
    fn embeddings(&self, tokens: &[Token]) -> Vec<f32>;

    /// What the model has made of some tokens of a context: the mean of their attention values in every layer. It is
    /// empty for a model that keeps no cache.
    fn gist(&self, _context: &Context, _tokens: Range<usize>) -> Vec<f32> {
        Vec::new()
    }

    /// Readies a context for the many drafts that will share it.
    fn share(&self, _context: &mut Context) {}

    /// Reads a long text that many drafts will share, and returns the log-probabilities of what follows it.
    fn read(&self, context: &mut Context, tokens: &[Token]) -> Vec<f32> {
        self.advance(&mut [Feed { context, tokens }], Scores::Last)
    }
}

/// At least one new token for a context.
pub struct Feed<'a> {
    pub context: &'a mut Context,
    pub tokens: &'a [Token],
}

/// Which rows [`LanguageModel::advance`] returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scores {
    /// One for each feed, after its last token.
    Last,
    /// One after each token.
    Each,
}

/// A GPT-2 or Llama-type model.
pub struct Decoder {
    shape: Shape,
    embeddings: Table,
    body: Box<dyn Body>,
    head: Matrix,
}

/// What the decoders have in common.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub vocabulary: usize,
    pub width: usize,
    pub layers: usize,
    pub window: usize,
    pub heads: Heads,
    pub embeddings: &'static str,
    pub tied: bool,
}

/// What lies between a decoder's embeddings and its head.
pub(crate) trait Body: Send + Sync {
    /// Transforms `[rows, width]` in place.
    fn transform(&self, x: &mut [f32], pass: &mut Pass<'_>);

    fn final_norm(&self) -> &Norm;
}

impl Network for Decoder {
    fn check(config: &Config) -> Result<()> {
        match config.architecture(&["gpt2", "llama"])? {
            "gpt2" => Gpt2::check(config),
            _ => Llama::check(config),
        }
    }

    fn build(config: &Config, weights: &mut Weights<'_>) -> Result<Self> {
        Self::check(config)?;
        let (shape, body) = match config.architecture(&["gpt2", "llama"])? {
            "gpt2" => Gpt2::load(config, weights)?,
            _ => Llama::load(config, weights)?,
        };
        let Shape { vocabulary, width, .. } = shape;
        let embeddings = weights.table(shape.embeddings, vocabulary, width)?;
        let head = weights.matrix(vocabulary, width, |checkpoint| {
            let mut head =
                checkpoint.values(if shape.tied { shape.embeddings } else { "lm_head.weight" }, vocabulary * width)?;
            // What all tokens share cancels in the softmax, and would use up bits.
            let mean = vector::mean_row(&head, width);
            each_row(&mut head, width, |row| vector::add_scaled(row, -1.0, &mean));
            Ok(head)
        })?;
        Ok(Self { shape, embeddings, body, head })
    }
}

impl Decoder {
    /// The last hidden state of each new token.
    fn transform(&self, feeds: &mut [Feed<'_>]) -> Vec<f32> {
        let mut pass = Pass::new(feeds, self.shape.heads, self.shape.layers);
        let mut x = self.embeddings.rows(pass.tokens());
        self.body.transform(&mut x, &mut pass);
        let mut entries = pass.into_entries().into_iter().map(Arc::new);
        for feed in feeds {
            feed.context.extend(feed.tokens);
            feed.context.entries.extend(entries.by_ref().take(feed.tokens.len()));
        }
        x
    }
}

impl LanguageModel for Decoder {
    fn vocabulary_len(&self) -> usize {
        self.shape.vocabulary
    }

    fn window(&self) -> usize {
        self.shape.window
    }

    fn advance(&self, feeds: &mut [Feed<'_>], scores: Scores) -> Vec<f32> {
        // On a thread of the pool, the many short parallel steps of a pass need no hand-over each.
        rayon::scope(|_| {
            let mut x = self.transform(feeds);
            if scores == Scores::Last {
                let mut rows = x.chunks(self.shape.width);
                x = feeds.iter().filter_map(|feed| rows.nth(feed.tokens.len() - 1)).flatten().copied().collect();
            }
            self.body.final_norm().apply_in_place(&mut x);
            let mut scores = self.head.apply(&x);
            each_row(&mut scores, self.shape.vocabulary, vector::log_softmax);
            scores
        })
    }

    fn embeddings(&self, tokens: &[Token]) -> Vec<f32> {
        self.embeddings.rows(tokens.iter().copied())
    }

    fn gist(&self, context: &Context, tokens: Range<usize>) -> Vec<f32> {
        let Heads { keys, width, .. } = self.shape.heads;
        let mut gist = vec![0.0; self.shape.layers * keys * width];
        for entry in &context.entries[tokens.clone()] {
            for (sum, both) in gist.chunks_mut(width).zip(entry.chunks(2 * width)) {
                vector::add_scaled(sum, (tokens.len() as f32).recip(), &both[width..]);
            }
        }
        gist
    }

    fn share(&self, context: &mut Context) {
        /// Packing takes as long as attending to about this many loose tokens for the length of a line.
        const WORTH_PACKING: usize = 24;
        if context.loose() > WORTH_PACKING {
            context.pack(self.shape.heads.width);
        }
    }

    fn read(&self, context: &mut Context, tokens: &[Token]) -> Vec<f32> {
        /// Attention among unpacked tokens is slow, so a long text is read in parts.
        const PART: usize = 128;
        let mut scores = Vec::new();
        for tokens in tokens.chunks(PART) {
            self.share(context);
            scores = self.advance(&mut [Feed { context, tokens }], Scores::Last);
        }
        self.share(context);
        scores
    }
}
