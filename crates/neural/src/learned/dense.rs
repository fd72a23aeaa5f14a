use rten_gemm::GemmInputB::Unpacked;

use super::layout::{Layout, Tensor};
use crate::vector::{self, multiply, view};

/// `y = x Wᵀ + b`, as PyTorch's `Linear`.
#[derive(Clone, Copy)]
pub struct Dense {
    pub(super) weight: Tensor,
    pub(super) bias: Tensor,
}

impl Dense {
    pub fn new(layout: &mut Layout, name: &str, inputs: usize, outputs: usize) -> Self {
        let bound = (inputs as f32).sqrt().recip();
        Self {
            weight: layout.add(format!("{name}.weight"), outputs, inputs, bound),
            bias: layout.add(format!("{name}.bias"), 1, outputs, 0.0),
        }
    }

    pub fn forward(&self, weights: &[f32], x: &[f32]) -> Vec<f32> {
        let Tensor { rows: outputs, columns: inputs, .. } = self.weight;
        let mut y = weights[self.bias.range()].repeat(x.len() / inputs);
        let weight = view(&weights[self.weight.range()], [outputs, inputs], inputs);
        multiply(&mut y, view(x, [x.len() / inputs, inputs], inputs), Unpacked(weight.transposed()), 1.0);
        y
    }

    /// Adds to the gradient of this layer's weights.
    pub(super) fn learn(&self, gradient: &mut [f32], x: &[f32], dy: &[f32]) {
        let (Tensor { rows: outputs, columns: inputs, .. }, rows) = (self.weight, x.len() / self.weight.columns);
        let dy_by_output = view(dy, [rows, outputs], outputs);
        multiply(
            &mut gradient[self.weight.range()],
            dy_by_output.transposed(),
            Unpacked(view(x, [rows, inputs], inputs)),
            1.0,
        );
        let bias = &mut gradient[self.bias.range()];
        dy.chunks(outputs).for_each(|row| vector::add(bias, row));
    }

    /// Adds to the gradient of the weights, and to `dx`.
    pub fn backward(&self, weights: &[f32], gradient: &mut [f32], x: &[f32], dy: &[f32], dx: &mut [f32]) {
        self.learn(gradient, x, dy);
        let Tensor { rows: outputs, columns: inputs, .. } = self.weight;
        let weight = view(&weights[self.weight.range()], [outputs, inputs], inputs);
        multiply(dx, view(dy, [dy.len() / outputs, outputs], outputs), Unpacked(weight), 1.0);
    }
}

/// A learned vector for each symbol. A row of the output is the sum over a bag of `N` symbols.
#[derive(Clone, Copy)]
pub struct Embedding(Tensor);

impl Embedding {
    pub fn new(layout: &mut Layout, name: &str, symbols: usize, width: usize, spread: f32) -> Self {
        Self(layout.add(format!("{name}.weight"), symbols, width, spread))
    }

    pub fn forward<const N: usize>(&self, weights: &[f32], bags: &[[u32; N]]) -> Vec<f32> {
        let (table, width) = (&weights[self.0.range()], self.0.columns);
        let mut y = vec![0.0; bags.len() * width];
        for (row, bag) in y.chunks_mut(width).zip(bags) {
            bag.iter().for_each(|&symbol| vector::add(row, &table[symbol as usize * width..][..width]));
        }
        y
    }

    pub fn backward<const N: usize>(&self, gradient: &mut [f32], bags: &[[u32; N]], dy: &[f32]) {
        let (table, width) = (&mut gradient[self.0.range()], self.0.columns);
        for (row, bag) in dy.chunks(width).zip(bags) {
            bag.iter().for_each(|&symbol| vector::add(&mut table[symbol as usize * width..][..width], row));
        }
    }
}
