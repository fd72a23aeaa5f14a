//! The product on AVX2. With few rows the time goes to reading the weights, so each panel is read from memory once,
//! and the next is prefetched evenly while this one is multiplied.
#![allow(unsafe_code, reason = "vector instructions, and threads that write disjoint tiles of one output")]

use std::arch::x86_64::*;
use std::ops::Range;

use rayon::prelude::*;

use super::{Activations, DEPTH_STEP, LONGEST_SUM, Matrix, PANEL};

/// Two sums a row, two of weights and the activations fill the sixteen registers.
const TILE_ROWS: usize = 5;
/// The activations of a block stay in the second-level cache while every panel passes over them.
const BLOCK_BYTES: usize = 200_000;
/// Small enough that a thread which loses its core holds up little.
const JOB_BYTES: usize = 50_000;
const CACHE_LINE: usize = 64;

struct Output(*mut f32);

// SAFETY: each job writes only its own rows and columns.
unsafe impl Sync for Output {}

/// The caller has checked that the processor has AVX2.
pub(super) fn multiply(matrix: &Matrix, x: &Activations) -> Vec<f32> {
    let (rows, depth) = (x.scales.len(), matrix.depth());
    let panels = matrix.outputs.div_ceil(PANEL);
    let block_rows = (BLOCK_BYTES / (2 * depth) / TILE_ROWS).max(4) * TILE_ROWS;
    let job_panels = (JOB_BYTES / (PANEL * depth)).max(1);
    let jobs_per_block = panels.div_ceil(job_panels);
    let mut y = Vec::with_capacity(rows * matrix.outputs);
    let output = Output(y.as_mut_ptr());
    (0..rows.div_ceil(block_rows) * jobs_per_block).into_par_iter().with_max_len(1).for_each(|job| {
        let (row, panel) = (job / jobs_per_block * block_rows, job % jobs_per_block * job_panels);
        // SAFETY: AVX2 is present, the ranges lie within the matrix and `y`, and no two jobs overlap.
        unsafe { block(matrix, x, row..rows.min(row + block_rows), panel..panels.min(panel + job_panels), &output) }
    });
    // SAFETY: the jobs cover every row and column.
    unsafe { y.set_len(rows * matrix.outputs) };
    y
}

#[target_feature(enable = "avx2")]
unsafe fn block(matrix: &Matrix, x: &Activations, rows: Range<usize>, panels: Range<usize>, output: &Output) {
    let (_, output_scales, weights) = matrix.parts();
    let depth = matrix.depth();
    let tiles = rows.len().div_ceil(TILE_ROWS);
    for panel in panels {
        let weights = &weights[panel * PANEL * depth..][..PANEL * depth];
        let scales = &output_scales[panel * PANEL..][..PANEL];
        let columns = PANEL.min(matrix.outputs - panel * PANEL);
        let mut ahead = Prefetch { next: weights.as_ptr_range().end, step: CACHE_LINE.div_ceil(tiles) };
        for index in 0..tiles {
            let [first, end] = [index, index + 1].map(|index| rows.start + rows.len() * index / tiles);
            let values = &x.values[first * depth..end * depth];
            let mut sums = [[0f32; PANEL]; TILE_ROWS];
            match end - first {
                1 => tile::<1>(weights, values, &mut ahead, &mut sums),
                2 => tile::<2>(weights, values, &mut ahead, &mut sums),
                3 => tile::<3>(weights, values, &mut ahead, &mut sums),
                4 => tile::<4>(weights, values, &mut ahead, &mut sums),
                _ => tile::<TILE_ROWS>(weights, values, &mut ahead, &mut sums),
            }
            for (row, sums) in (first..end).zip(&sums) {
                let scaled: [f32; PANEL] = std::array::from_fn(|column| sums[column] * scales[column] * x.scales[row]);
                // SAFETY: these columns of this row belong to this job alone.
                unsafe {
                    let target = output.0.add(row * matrix.outputs + panel * PANEL);
                    if columns == PANEL {
                        target.cast::<[f32; PANEL]>().write(scaled);
                    } else {
                        target.copy_from_nonoverlapping(scaled.as_ptr(), columns);
                    }
                }
            }
        }
    }
}

struct Prefetch {
    next: *const i8,
    step: usize,
}

/// Adds the products of one panel and `[ROWS, depth]` activations to `sums`.
#[target_feature(enable = "avx2")]
#[inline(never)]
fn tile<const ROWS: usize>(panel: &[i8], x: &[i16], ahead: &mut Prefetch, sums: &mut [[f32; PANEL]; TILE_ROWS]) {
    let depth = panel.len() / PANEL;
    assert!(x.len() == ROWS * depth && depth.is_multiple_of(DEPTH_STEP));
    let (mut next, step) = (ahead.next, ahead.step);
    for start in (0..depth).step_by(LONGEST_SUM) {
        let mut exact = [[_mm256_setzero_si256(); 2]; ROWS];
        let (mut input, end) = (start, depth.min(start + LONGEST_SUM));
        while input < end {
            _mm_prefetch::<_MM_HINT_T0>(next);
            next = next.wrapping_add(step);
            for pair in [input, input + 2] {
                // SAFETY: `pair + 2 <= depth`, and the lengths were asserted above.
                unsafe {
                    let weights = panel.as_ptr().add(pair * PANEL).cast::<__m128i>();
                    let low = _mm256_cvtepi8_epi16(_mm_loadu_si128(weights));
                    let high = _mm256_cvtepi8_epi16(_mm_loadu_si128(weights.add(1)));
                    for (row, exact) in exact.iter_mut().enumerate() {
                        let both = _mm256_set1_epi32(x.as_ptr().add(row * depth + pair).cast::<i32>().read_unaligned());
                        exact[0] = add(exact[0], _mm256_madd_epi16(low, both));
                        exact[1] = add(exact[1], _mm256_madd_epi16(high, both));
                    }
                }
            }
            input += DEPTH_STEP;
        }
        for (sums, exact) in sums.iter_mut().zip(exact) {
            let exact: [i32; PANEL] = bytemuck::cast(exact);
            sums.iter_mut().zip(exact).for_each(|(sum, part)| *sum += part as f32);
        }
    }
    ahead.next = next;
}

/// An addition that the compiler cannot regroup: regrouped, the sums no longer fit in the registers.
#[target_feature(enable = "avx2")]
#[inline]
fn add(mut sum: __m256i, part: __m256i) -> __m256i {
    // SAFETY: one AVX2 instruction on registers alone.
    unsafe {
        std::arch::asm!("vpaddd {0}, {0}, {1}", inout(ymm_reg) sum, in(ymm_reg) part, options(nomem, nostack, preserves_flags));
    }
    sum
}
