//! Arithmetic on slices of `f32`, vectorised for the processor at hand.

use multiversion::multiversion;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;

#[inline(always)]
pub(crate) fn dot_inline(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0f32; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    let halves: [f32; 4] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 4]);
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    (halves[0] + halves[2]) + (halves[1] + halves[3]) + rest
}

#[inline(always)]
pub(crate) fn add_scaled_inline(sum: &mut [f32], factor: f32, part: &[f32]) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += factor * part);
}

/// Asks for the memory at `place` before it is needed. Any address will do.
#[inline(always)]
#[allow(unsafe_code, reason = "a vector instruction")]
pub(crate) fn prefetch(_place: *const f32) {
    // SAFETY: every x86-64 processor has it, and it reads nothing.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_place.cast());
    }
}

/// The dot product of two slices of one length.
#[multiversion(targets("x86_64+avx2"))]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    dot_inline(a, b)
}

#[multiversion(targets("x86_64+avx2"))]
pub fn add_scaled(sum: &mut [f32], factor: f32, part: &[f32]) {
    add_scaled_inline(sum, factor, part);
}

pub fn add(sum: &mut [f32], part: &[f32]) {
    add_scaled(sum, 1.0, part);
}

/// Scales `x` to length one, so that dot products are cosines. Zero stays zero.
pub fn normalize(x: &mut [f32]) {
    let inverse = dot(x, x).sqrt().max(1e-12).recip();
    x.iter_mut().for_each(|x| *x *= inverse);
}

/// The mean of `[rows, width]`.
pub fn mean_row(rows: &[f32], width: usize) -> Vec<f32> {
    let mut mean = vec![0.0; width];
    rows.chunks(width).for_each(|row| add_scaled(&mut mean, width as f32 / rows.len() as f32, row));
    mean
}

/// Takes the largest value from all. `rten-vecmath`'s own softmax makes a call for each vector of this step.
#[multiversion(targets("x86_64+avx2"))]
fn lower_to_zero(x: &mut [f32]) {
    let (chunks, rest) = x.as_chunks::<16>();
    let mut lanes = [f32::MIN; 16];
    for chunk in chunks {
        lanes = std::array::from_fn(|lane| if chunk[lane] > lanes[lane] { chunk[lane] } else { lanes[lane] });
    }
    let largest = lanes.iter().chain(rest).fold(f32::MIN, |a, &b| if b > a { b } else { a });
    x.iter_mut().for_each(|x| *x -= largest);
}

/// Replaces each value with its exponential, and returns their sum.
fn exponentials(x: &mut [f32]) -> f32 {
    rten_vecmath::Exp {}.map_mut(x);
    rten_vecmath::Sum::new(x).dispatch()
}

#[multiversion(targets("x86_64+avx2"))]
pub fn softmax(x: &mut [f32]) {
    lower_to_zero(x);
    let inverse = exponentials(x).recip();
    x.iter_mut().for_each(|x| *x *= inverse);
}

#[multiversion(targets("x86_64+avx2"))]
pub fn log_softmax(x: &mut [f32]) {
    lower_to_zero(x);
    let (mut sum, mut copy) = (0.0, [0.0; 1024]);
    for part in x.chunks(copy.len()) {
        copy[..part.len()].copy_from_slice(part);
        sum += exponentials(&mut copy[..part.len()]);
    }
    let logarithm = f32::ln(sum);
    x.iter_mut().for_each(|x| *x -= logarithm);
}

/// `[rows, columns]` to `[columns, rows]`.
pub(crate) fn transposed(x: &[f32], columns: usize) -> Vec<f32> {
    use rten_tensor::AsView;
    view(x, [x.len() / columns, columns], columns).transposed().to_vec()
}

/// A matrix whose rows lie `stride` values apart.
pub(crate) fn view(x: &[f32], shape: [usize; 2], stride: usize) -> NdTensorView<'_, f32, 2> {
    NdTensorView::from_slice_with_strides(shape, x, [stride, 1]).expect("the slice holds the matrix")
}

/// `out = a b + keep * out`
pub(crate) fn multiply(out: &mut [f32], a: NdTensorView<'_, f32, 2>, b: GemmInputB<'_, f32>, keep: f32) {
    let options = GemmOptions { beta: keep, ..GemmOptions::default() };
    GemmExecutor::<f32>::new().gemm(out, GemmInputA::Unpacked(a), b, options).expect("the shapes agree");
}

/// The places of the `count` highest scores, highest first.
pub fn best(scores: &[f32], count: usize) -> Vec<u32> {
    let mut kept: Vec<u32> = Vec::new();
    let order = |a: &u32, b: &u32| scores[*b as usize].total_cmp(&scores[*a as usize]).then(a.cmp(b));
    let mut floor = f32::NEG_INFINITY;
    for (start, chunk) in (0..).step_by(32).zip(scores.chunks(32)) {
        // Most chunks hold nothing of interest, and this test vectorises.
        if chunk.iter().fold(false, |any, &score| any | (score > floor)) {
            kept.extend((start..).zip(chunk).filter(|&(_, &score)| score > floor).map(|(place, _)| place));
            if kept.len() > 2 * count {
                floor = scores[*kept.select_nth_unstable_by(count, order).1 as usize];
                kept.truncate(count);
            }
        }
    }
    kept.sort_unstable_by(order);
    kept.truncate(count);
    kept
}
