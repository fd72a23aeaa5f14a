//! Activations as integers, in the form that each kernel multiplies.

use multiversion::multiversion;
use rayon::prelude::*;

use super::{DEPTH_STEP, ZERO};

/// Rows of activations, rounded in spans that each have a scale of their own.
pub(super) struct Activations<T> {
    pub rows: usize,
    /// `[rows, depth]`
    pub values: Vec<T>,
    /// `[rows, depth / T::SPAN]`, rounded up.
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// The value of one step.
    pub scale: f32,
    /// What a sum over the span starts from, so that the weights' [`ZERO`] cancels.
    #[cfg_attr(
        not(target_arch = "x86_64"),
        allow(dead_code, reason = "only the x86 kernels multiply unsigned weights")
    )]
    pub start: i32,
}

/// An integer that activations are rounded to.
pub(super) trait Rounded: Copy + Default + Send + Sync {
    const LARGEST: f32;
    const SPAN: usize;
    /// Rounds the products of `x` and `factors`, which are equally long.
    fn round(x: &[f32], factors: &[f32], values: &mut [Self], spans: &mut [Span]);
}

/// The order in which each four inputs are stored as `i16`.
pub(super) const ORDER: [usize; 4] = [0, 2, 1, 3];

/// Fourteen bits split into two halves of seven, which is what `rten-gemm` multiplies without saturating. A span of
/// their products with a weight always fits in an `i32`.
impl Rounded for i16 {
    const LARGEST: f32 = 8191.0;
    const SPAN: usize = 2048;

    fn round(x: &[f32], factors: &[f32], values: &mut [Self], spans: &mut [Span]) {
        let inputs = x.chunks(Self::SPAN).zip(factors.chunks(Self::SPAN));
        for (((x, factors), values), span) in inputs.zip(values.chunks_mut(Self::SPAN)).zip(spans) {
            *span = round_span(x, factors, values);
        }
    }
}

impl<T: Rounded> Activations<T> {
    /// Rounds `rows` windows of `x`, which lie `stride` apart, after multiplying each by `factors`.
    pub fn new(x: &[f32], rows: usize, stride: usize, factors: &[f32]) -> Self {
        /// Fewer values are rounded sooner than another thread wakes.
        const VALUES_PER_JOB: usize = 32_768;
        let depth = factors.len().next_multiple_of(DEPTH_STEP);
        let (count, job_rows) = (depth.div_ceil(T::SPAN), VALUES_PER_JOB.div_ceil(depth));
        let (mut values, mut spans) = (vec![T::default(); rows * depth], vec![Span::default(); rows * count]);
        let jobs = values.par_chunks_mut(job_rows * depth).zip(spans.par_chunks_mut(job_rows * count));
        jobs.enumerate().for_each(|(job, (values, spans))| {
            for (row, (values, spans)) in values.chunks_mut(depth).zip(spans.chunks_mut(count)).enumerate() {
                T::round(&x[(job * job_rows + row) * stride..][..factors.len()], factors, values, spans);
            }
        });
        Self { rows, values, spans }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn round_span(x: &[f32], factors: &[f32], values: &mut [i16]) -> Span {
    let scale = step(x.iter().zip(factors).map(|(x, factor)| x * factor), i16::LARGEST);
    let (inverse, mut sum) = (scale.recip(), 0);
    for ((value, x), factor) in values.iter_mut().zip(x).zip(factors) {
        let rounded = nearest(x * factor * inverse);
        (*value, sum) = (rounded as i16, i32::wrapping_add(sum, rounded));
    }
    for four in values.as_chunks_mut::<4>().0 {
        *four = [four[ORDER[0]], four[ORDER[1]], four[ORDER[2]], four[ORDER[3]]];
    }
    Span { scale, start: sum.wrapping_mul(-i32::from(ZERO)) }
}

/// The step by which `values` round to integers up to `largest`.
#[inline(always)]
pub(super) fn step(values: impl Iterator<Item = f32>, largest: f32) -> f32 {
    // The bits of non-negative floats sort as the floats do, and integer maxima vectorise.
    f32::from_bits(values.map(|value| value.abs().to_bits()).fold(0, u32::max)).max(TINY) / largest
}

/// Stands for a largest value of zero, which cannot be divided by.
pub(super) const TINY: f32 = 1e-30;

/// The integer nearest to a small number. Unlike `round`, it vectorises.
#[inline(always)]
pub(super) fn nearest(value: f32) -> i32 {
    /// Adding this to a small number leaves it, rounded, in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}
