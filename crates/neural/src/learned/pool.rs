use multiversion::multiversion;

use super::{Dense, Layout, tanh};
use crate::vector;

/// Inner attention (Yang et al. 2016): one vector for each sequence, a mean that is weighted by `v · tanh(W x + b)`.
pub struct Pool {
    key: Dense,
    query: Dense,
}

pub struct Pooled {
    /// `[sequences, width]`. An empty sequence gives zeros.
    pub output: Vec<f32>,
    /// Each row's share of its sequence.
    pub attention: Vec<f32>,
    keys: Vec<f32>,
}

#[multiversion(targets("x86_64+avx2"))]
fn squash(x: &mut [f32]) {
    for x in x {
        *x = tanh(*x);
    }
}

impl Pool {
    pub fn new(layout: &mut Layout, name: &str, width: usize, hidden: usize) -> Self {
        Self {
            key: Dense::new(layout, &format!("{name}.key"), width, hidden),
            query: Dense::new(layout, &format!("{name}.query"), hidden, 1),
        }
    }

    pub fn forward(&self, weights: &[f32], x: &[f32], lengths: &[usize]) -> Pooled {
        let width = self.key.weight.columns;
        let mut keys = self.key.forward(weights, x);
        squash(&mut keys);
        let mut attention = self.query.forward(weights, &keys);
        let (mut output, mut start) = (vec![0.0; lengths.len() * width], 0);
        for (mean, &len) in output.chunks_mut(width).zip(lengths).filter(|(_, len)| **len > 0) {
            vector::softmax(&mut attention[start..start + len]);
            (start..start + len).for_each(|row| vector::add_scaled(mean, attention[row], &x[row * width..][..width]));
            start += len;
        }
        Pooled { output, attention, keys }
    }

    /// Adds to the gradient of the weights, and returns that of `x`.
    pub fn backward(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        x: &[f32],
        lengths: &[usize],
        pooled: &Pooled,
        dy: &[f32],
    ) -> Vec<f32> {
        let width = self.key.weight.columns;
        let (mut dx, mut d_scores) = (vec![0.0; x.len()], Vec::new());
        for ((dy, mean), &len) in dy.chunks(width).zip(pooled.output.chunks(width)).zip(lengths) {
            let along_mean = vector::dot(dy, mean);
            for row in d_scores.len()..d_scores.len() + len {
                vector::add_scaled(&mut dx[row * width..][..width], pooled.attention[row], dy);
                d_scores.push(pooled.attention[row] * (vector::dot(dy, &x[row * width..][..width]) - along_mean));
            }
        }
        let mut d_keys = vec![0.0; pooled.keys.len()];
        self.query.backward(weights, gradient, &pooled.keys, &d_scores, &mut d_keys);
        d_keys.iter_mut().zip(&pooled.keys).for_each(|(d, key)| *d *= 1.0 - key * key);
        self.key.backward(weights, gradient, x, &d_keys, &mut dx);
        dx
    }
}
