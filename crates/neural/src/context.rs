use std::sync::Arc;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, PackedBMatrix};

use crate::vector::view;

/// A token's place in its model's vocabulary.
pub type Token = u32;

/// The tokens that a decoder has read, with their attention cache. Clones share what they have in common.
#[derive(Clone, Default)]
pub struct Context {
    tokens: Vec<Token>,
    /// For each token `[layers, key heads, 2, head width]`: its keys and values.
    pub(crate) entries: Vec<Arc<Vec<f32>>>,
    pub(crate) prefix: Arc<Prefix>,
}

/// The cache of a context's first tokens, packed so that all drafts attend to it in one matrix product.
#[derive(Default)]
pub(crate) struct Prefix {
    pub len: usize,
    /// For each layer and key head: keys `[head width, len]` and values `[len, head width]`.
    pub heads: Vec<[PackedBMatrix<f32>; 2]>,
}

impl Context {
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// Notes tokens as read. A model that keeps no cache needs nothing more.
    pub fn extend(&mut self, tokens: &[Token]) {
        self.tokens.extend_from_slice(tokens);
    }

    /// Forgets all but the first `len` tokens.
    pub fn truncate(&mut self, len: usize) {
        self.tokens.truncate(len);
        self.entries.truncate(len);
        if self.prefix.len > len {
            self.prefix = Arc::default();
        }
    }

    /// How many cached tokens lie beyond the packed prefix.
    pub(crate) fn loose(&self) -> usize {
        self.entries.len() - self.prefix.len
    }

    pub(crate) fn pack(&mut self, head_width: usize) {
        let len = self.entries.len();
        let heads = self.entries.first().map_or(0, |entry| entry.len() / (2 * head_width));
        self.prefix = Arc::default();
        let pack_head = |head: usize| {
            let mut both = Vec::with_capacity(len * 2 * head_width);
            self.entries
                .iter()
                .for_each(|entry| both.extend_from_slice(&entry[head * 2 * head_width..][..2 * head_width]));
            let [keys, values] = [0, head_width].map(|start| view(&both[start..], [len, head_width], 2 * head_width));
            [keys.transposed(), values].map(|matrix| GemmExecutor::<f32>::new().prepack_b(matrix))
        };
        let heads = (0..heads).into_par_iter().map(pack_head).collect();
        self.prefix = Arc::new(Prefix { len, heads });
    }
}
