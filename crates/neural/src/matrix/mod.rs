//! The product of 8-bit weights and 14-bit activations, summed exactly in integers.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::OnceLock;

use multiversion::multiversion;
use rayon::prelude::*;
use task::{Error, Result};

use crate::weights::Blob;

/// Outputs that are stored and computed together.
const PANEL: usize = 16;
/// Inputs are padded to whole cache lines of a panel.
const DEPTH_STEP: usize = 4;
/// Fourteen bits split into two halves of seven, which is what `rten-gemm` multiplies without saturating.
const LARGEST_ACTIVATION: f32 = 8191.0;
/// This many products of an activation and a weight always fit in an `i32`.
const LONGEST_SUM: usize = 2048;

/// A matrix of 8-bit weights with one scale for each input and one for each output.
///
/// Stored as `f32` input scales, `f32` output scales, then panels of `[depth / 2, PANEL, 2]` weights.
pub struct Matrix {
    blob: Blob,
    outputs: usize,
    inputs: usize,
    kernel: Kernel,
    packed: OnceLock<portable::Packed>,
}

/// The code that multiplies. One that the processor cannot run gives way to the best that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kernel {
    /// `rten-gemm`, which chooses among NEON, AVX-512, AVX2 and plain code.
    Portable,
    Avx2,
    /// With VNNI. Its results equal those of `Avx2` to the bit.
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

/// Rows of activations, rounded.
struct Activations {
    /// `[rows, depth]`
    values: Vec<i16>,
    scales: Vec<f32>,
}

impl Matrix {
    pub(crate) fn new(blob: Blob, outputs: usize, inputs: usize, kernel: Kernel) -> Self {
        Self { blob, outputs, inputs, kernel, packed: OnceLock::new() }
    }

    /// The matrix that [`Matrix::quantize`] wrote to `bytes`.
    pub fn from_bytes(bytes: &[u8], outputs: usize, inputs: usize, kernel: Kernel) -> Result<Self> {
        if bytes.len() != Self::byte_len(outputs, inputs) {
            return Err(Error::malformed("a stored matrix has the wrong size", "run the command again to rebuild it"));
        }
        Ok(Self::new(Blob::copied(bytes)?, outputs, inputs, kernel))
    }

    pub(crate) fn byte_len(outputs: usize, inputs: usize) -> usize {
        let (width, depth) = (outputs.next_multiple_of(PANEL), inputs.next_multiple_of(DEPTH_STEP));
        Self::scales_len(width, depth) + width * depth
    }

    fn scales_len(width: usize, depth: usize) -> usize {
        (depth.next_multiple_of(PANEL) + width) * size_of::<f32>()
    }

    /// The stored form of `[outputs, inputs]` weights.
    ///
    /// Inputs that carry huge activations tend to have small weights. Scaling each input to the same spread first
    /// keeps those weights, whose errors count most, from being rounded away.
    pub fn quantize(weights: &[f32], inputs: usize) -> Vec<u8> {
        let outputs = weights.len() / inputs;
        let (width, depth) = (outputs.next_multiple_of(PANEL), inputs.next_multiple_of(DEPTH_STEP));
        let mut input_scales = vec![0f32; depth.next_multiple_of(PANEL)];
        for row in weights.chunks(inputs) {
            input_scales.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * weight);
        }
        input_scales.iter_mut().for_each(|sum| *sum = (*sum / outputs as f32).sqrt().max(1e-12));
        let mut output_scales = vec![0f32; width];
        let mut panels = vec![0i8; width * depth];
        let jobs = panels.par_chunks_mut(PANEL * depth).zip(output_scales.par_chunks_mut(PANEL));
        jobs.zip(weights.par_chunks(PANEL * inputs)).for_each(|((panel, scales), rows)| {
            let mut rounded = vec![0i16; inputs];
            let inverses: Vec<f32> = input_scales.iter().map(|scale| scale.recip()).collect();
            for (column, (row, scale)) in rows.chunks(inputs).zip(scales).enumerate() {
                *scale = round_row(row, &inverses, f32::from(i8::MAX), &mut rounded);
                for (input, &weight) in rounded.iter().enumerate() {
                    panel[Self::place(input, column)] = weight as i8;
                }
            }
        });
        [bytemuck::cast_slice(&input_scales), bytemuck::cast_slice(&output_scales), bytemuck::cast_slice(&panels)]
            .concat()
    }

    /// Where a weight lies within its panel.
    fn place(input: usize, column: usize) -> usize {
        (input / 2 * PANEL + column) * 2 + input % 2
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
    fn parts(&self) -> (&[f32], &[f32], &[i8]) {
        let scales_len = Self::scales_len(self.outputs.next_multiple_of(PANEL), self.depth());
        let (scales, panels) = self.blob.values::<i8>().split_at(scales_len);
        let (input_scales, output_scales) = bytemuck::cast_slice(scales).split_at(self.depth().next_multiple_of(PANEL));
        (input_scales, output_scales, panels)
    }

    /// The weights of one output, as nearly as eight bits keep them.
    pub fn row(&self, output: usize) -> Vec<f32> {
        let (input_scales, output_scales, panels) = self.parts();
        let panel = &panels[output / PANEL * PANEL * self.depth()..];
        let weight = |input| f32::from(panel[Self::place(input, output % PANEL)]);
        (0..self.inputs).map(|input| weight(input) * input_scales[input] * output_scales[output]).collect()
    }

    /// `[rows, inputs]` to `[rows, outputs]`. A row's result does not depend on the other rows.
    pub fn apply(&self, x: &[f32]) -> Vec<f32> {
        self.slide(x, self.inputs)
    }

    /// Applies the matrix to each window of `x`, `stride` values apart: a convolution over `[time, channels]`.
    pub(crate) fn slide(&self, x: &[f32], stride: usize) -> Vec<f32> {
        /// Fewer rows are rounded sooner than another thread wakes.
        const ROWS_PER_JOB: usize = 16;
        let rows = x.len().checked_sub(self.inputs).map_or(0, |spare| spare / stride + 1);
        if rows == 0 {
            return Vec::new();
        }
        let (input_scales, ..) = self.parts();
        let mut activations = Activations { values: vec![0; rows * self.depth()], scales: vec![0.0; rows] };
        let jobs = activations.values.par_chunks_mut(self.depth()).zip(&mut activations.scales).enumerate();
        jobs.with_min_len(ROWS_PER_JOB).for_each(|(row, (values, scale))| {
            *scale = round_row(&x[row * stride..][..self.inputs], input_scales, LARGEST_ACTIVATION, values);
        });
        match self.kernel.min(Kernel::best()) {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512 => x86::multiply(self, &activations, &avx512::TILES),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => x86::multiply(self, &activations, &avx2::TILES),
            _ => portable::multiply(self, &activations),
        }
    }
}

/// Rounds `row * factors` to integers up to `largest`, and returns the value of one step.
#[multiversion(targets("x86_64+avx2"))]
fn round_row(row: &[f32], factors: &[f32], largest: f32, rounded: &mut [i16]) -> f32 {
    /// Adding this to a small number leaves it, rounded, in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // The bits of non-negative floats sort as the floats do, and integer maxima vectorise.
    let peak =
        f32::from_bits(row.iter().zip(factors).map(|(x, factor)| (x * factor).abs().to_bits()).fold(0, u32::max));
    let inverse = if peak > 1e-30 { largest / peak } else { 0.0 };
    for ((rounded, x), factor) in rounded.iter_mut().zip(row).zip(factors) {
        *rounded = (x * factor * inverse + ROUNDER).to_bits() as i16;
    }
    peak / largest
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
