//! The product of 8-bit weights and rounded activations, summed in integers.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
mod rounding;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::OnceLock;

use rayon::prelude::*;
use rounding::Activations;
use task::{Error, Result};

use crate::weights::Blob;

/// Outputs that are stored together: four inputs of each fill a cache line.
const PANEL: usize = 16;
/// Outputs that are computed together.
const COLUMNS: usize = 2 * PANEL;
/// Inputs are padded to a multiple of this.
const DEPTH_STEP: usize = 32;
/// The stored form of a weight of zero, since the instructions want one side unsigned.
const ZERO: u8 = 128;

/// A matrix of 8-bit weights with one scale for each input and one for each output.
///
/// Stored as `f32` input scales, `f32` output scales, then panels of `[depth / 4, PANEL, 4]` weights.
pub struct Matrix {
    blob: Blob,
    outputs: usize,
    inputs: usize,
    kernel: Kernel,
    packed: OnceLock<Vec<portable::Packed>>,
}

/// The code that multiplies. One that the processor cannot run gives way to the best that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kernel {
    /// `rten-gemm`, which chooses among NEON, AVX-512, AVX2 and plain code.
    Portable,
    Avx2,
    /// With VNNI, on 8-bit activations. The others keep 14 bits.
    Avx512,
}

impl Kernel {
    /// The fastest kernel that this processor runs.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            let is_wide = is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512vnni");
            return if is_wide { Self::Avx512 } else { Self::Avx2 };
        }
        Self::Portable
    }
}

impl Matrix {
    pub(crate) fn new(blob: Blob, outputs: usize, inputs: usize, kernel: Kernel) -> Self {
        Self { blob, outputs, inputs, kernel, packed: OnceLock::new() }
    }

    /// The same matrix, with 14-bit activations on any processor.
    pub(crate) fn precise(self) -> Self {
        Self { kernel: self.kernel.min(Kernel::Avx2), ..self }
    }

    /// The matrix that [`Matrix::quantize`] wrote to `bytes`.
    pub fn from_bytes(bytes: &[u8], outputs: usize, inputs: usize, kernel: Kernel) -> Result<Self> {
        if bytes.len() != Self::byte_len(outputs, inputs) {
            return Err(Error::malformed("a stored matrix has the wrong size", "run the command again to rebuild it"));
        }
        Ok(Self::new(Blob::copied(bytes)?, outputs, inputs, kernel))
    }

    pub(crate) fn byte_len(outputs: usize, inputs: usize) -> usize {
        let (width, depth) = (outputs.next_multiple_of(COLUMNS), inputs.next_multiple_of(DEPTH_STEP));
        Self::scales_len(width, depth) + width * depth
    }

    fn scales_len(width: usize, depth: usize) -> usize {
        (depth + width) * size_of::<f32>()
    }

    /// The stored form of `[outputs, inputs]` weights.
    ///
    /// Inputs that carry huge activations tend to have small weights. Scaling each input to the same spread first
    /// keeps those weights, whose errors count most, from being rounded away.
    pub fn quantize(weights: &[f32], inputs: usize) -> Vec<u8> {
        let outputs = weights.len() / inputs;
        let (width, depth) = (outputs.next_multiple_of(COLUMNS), inputs.next_multiple_of(DEPTH_STEP));
        let mut input_scales = vec![0f32; depth];
        for row in weights.chunks(inputs) {
            input_scales.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * weight);
        }
        input_scales.iter_mut().for_each(|sum| *sum = (*sum / outputs as f32).sqrt().max(1e-12));
        let mut output_scales = vec![0f32; width];
        let mut panels = vec![ZERO; width * depth];
        let jobs = panels.par_chunks_mut(PANEL * depth).zip(output_scales.par_chunks_mut(PANEL));
        jobs.zip(weights.par_chunks(PANEL * inputs)).for_each(|((panel, scales), rows)| {
            for (column, (row, scale)) in rows.chunks(inputs).zip(scales).enumerate() {
                let even: Vec<f32> = row.iter().zip(&input_scales).map(|(weight, scale)| weight / scale).collect();
                *scale = rounding::step(even.iter().copied(), f32::from(i8::MAX));
                let inverse = scale.recip();
                for (input, weight) in even.into_iter().enumerate() {
                    panel[Self::place(input, column)] = (i32::from(ZERO) + rounding::nearest(weight * inverse)) as u8;
                }
            }
        });
        [bytemuck::cast_slice(&input_scales), bytemuck::cast_slice(&output_scales), &panels[..]].concat()
    }

    /// Where a weight lies within its panel.
    fn place(input: usize, column: usize) -> usize {
        (input / 4 * PANEL + column) * 4 + input % 4
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    fn depth(&self) -> usize {
        self.inputs.next_multiple_of(DEPTH_STEP)
    }

    /// Input scales, output scales and panels.
    fn parts(&self) -> (&[f32], &[f32], &[u8]) {
        let scales_len = Self::scales_len(self.outputs.next_multiple_of(COLUMNS), self.depth());
        let (scales, panels) = self.blob.values::<u8>().split_at(scales_len);
        let (input_scales, output_scales) = bytemuck::cast_slice(scales).split_at(self.depth());
        (input_scales, output_scales, panels)
    }

    /// One output's rounded weight for each input.
    fn weights_of(&self, output: usize) -> impl Fn(usize) -> i8 {
        let panel = &self.parts().2[output / PANEL * PANEL * self.depth()..];
        move |input| panel[Self::place(input, output % PANEL)].wrapping_sub(ZERO) as i8
    }

    /// The weights of one output, as nearly as eight bits keep them.
    pub fn row(&self, output: usize) -> Vec<f32> {
        let ((input_scales, output_scales, _), weight) = (self.parts(), self.weights_of(output));
        (0..self.inputs).map(|input| f32::from(weight(input)) * input_scales[input] * output_scales[output]).collect()
    }

    /// `[rows, inputs]` to `[rows, outputs]`. A row's result does not depend on the other rows.
    pub fn apply(&self, x: &[f32]) -> Vec<f32> {
        self.slide(x, self.inputs)
    }

    /// Applies the matrix to each window of `x`, `stride` values apart: a convolution over `[time, channels]`.
    pub(crate) fn slide(&self, x: &[f32], stride: usize) -> Vec<f32> {
        self.slide_by(self.kernel, x, stride)
    }

    /// As [`Matrix::apply`] of a [`Matrix::precise`] one.
    pub(crate) fn apply_precisely(&self, x: &[f32]) -> Vec<f32> {
        self.slide_by(self.kernel.min(Kernel::Avx2), x, self.inputs)
    }

    fn slide_by(&self, kernel: Kernel, x: &[f32], stride: usize) -> Vec<f32> {
        let rows = x.len().checked_sub(self.inputs).map_or(0, |spare| spare / stride + 1);
        if rows == 0 {
            return Vec::new();
        }
        let factors = &self.parts().0[..self.inputs];
        match kernel.min(Kernel::best()) {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512 => x86::multiply(self, &Activations::new(x, rows, stride, factors), &avx512::TILES),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => x86::multiply(self, &Activations::new(x, rows, stride, factors), &avx2::TILES),
            _ => portable::multiply(self, &Activations::new(x, rows, stride, factors)),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn all_kernels_match_the_exact_product_at_any_shape() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for (rows, outputs, inputs) in [(1, 1, 1), (3, 17, 5), (7, 48, 130), (16, 300, 64), (130, 33, 4100)] {
            let mut draw = |len| (0..len).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>();
            let (weights, x) = (draw(outputs * inputs), draw(rows * inputs));
            let bytes = Matrix::quantize(&weights, inputs);
            for kernel in [Kernel::Avx512, Kernel::Avx2, Kernel::Portable] {
                let y = Matrix::from_bytes(&bytes, outputs, inputs, kernel).unwrap().apply(&x);
                assert_eq!(y.len(), rows * outputs);
                for (i, y) in y.iter().enumerate() {
                    let pairs = x[i / outputs * inputs..][..inputs].iter().zip(&weights[i % outputs * inputs..]);
                    let exact: f32 = pairs.map(|(x, w)| x * w).sum();
                    assert!((y - exact).abs() < 0.01 * (inputs as f32).sqrt(), "{kernel:?}: {y} against {exact}");
                }
            }
        }
    }

    #[test]
    fn the_largest_sums_do_not_overflow() {
        let bytes = Matrix::quantize(&[1.0; 9000], 9000);
        for kernel in [Kernel::Avx512, Kernel::Avx2, Kernel::Portable] {
            let y = Matrix::from_bytes(&bytes, 1, 9000, kernel).unwrap().apply(&[1.0; 9000]);
            assert!((y[0] - 9000.0).abs() < 0.1);
        }
    }
}
