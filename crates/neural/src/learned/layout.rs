use std::ops::Range;

use rand::{Rng, SeedableRng};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use task::{Error, Result};

use crate::checkpoint::{Checkpoint, encode};

/// The names, shapes and places of a network's weights.
#[derive(Default)]
pub struct Layout {
    /// Each with the bound of its random first values.
    tensors: Vec<(String, Tensor, f32)>,
    len: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Tensor {
    start: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Tensor {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.rows * self.columns
    }
}

/// The one entry of a file's metadata. Several would be written in no fixed order.
const NOTE: &str = "versewave";

impl Layout {
    pub(super) fn add(&mut self, name: String, rows: usize, columns: usize, bound: f32) -> Tensor {
        let tensor = Tensor { start: self.len, rows, columns };
        self.len = tensor.range().end;
        self.tensors.push((name, tensor, bound));
        tensor
    }

    pub fn random(&self, seed: u64) -> Vec<f32> {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let bounds = self.tensors.iter().flat_map(|(_, tensor, bound)| tensor.range().map(move |_| *bound));
        bounds.map(|bound| bound * random.random_range(-1.0..1.0)).collect()
    }

    /// A safetensors file of the tensors whose names begin with `prefix`.
    pub fn save(&self, weights: &[f32], prefix: &str, dtype: Dtype, note: &str) -> Vec<u8> {
        let chosen = self.tensors.iter().filter(|(name, ..)| name.starts_with(prefix));
        let data: Vec<_> = chosen
            .map(|(name, tensor, _)| (name, tensor, encode(weights[tensor.range()].iter().copied(), dtype)))
            .collect();
        let views = data.iter().map(|(name, tensor, bytes)| {
            (name, TensorView::new(dtype, vec![tensor.rows, tensor.columns], bytes).expect("the sizes agree"))
        });
        safetensors::serialize(views, Some([(NOTE.to_owned(), note.to_owned())].into()))
            .expect("the names are distinct")
    }

    /// The note that a file was saved with.
    pub fn note(file: &[u8]) -> Result<String> {
        let note = SafeTensors::read_metadata(file)
            .ok()
            .and_then(|(_, header)| header.metadata().as_ref()?.get(NOTE).cloned());
        note.ok_or_else(|| {
            Error::malformed("this is not a whole network of Versewave's", "make one with `versewave train`")
        })
    }

    /// Overwrites the tensors whose names begin with `prefix` with a file's.
    pub fn load(&self, weights: &mut Vec<f32>, prefix: &str, file: &[u8]) -> Result<()> {
        let checkpoint = Checkpoint::new([file])?;
        weights.resize(self.len, 0.0);
        for (name, tensor, _) in self.tensors.iter().filter(|(name, ..)| name.starts_with(prefix)) {
            weights[tensor.range()].copy_from_slice(&checkpoint.values(name, tensor.range().len())?);
        }
        Ok(())
    }
}
