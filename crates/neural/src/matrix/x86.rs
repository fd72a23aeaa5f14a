//! The product on x86. With few rows the time goes to reading the weights, so they are read from memory once, and the
//! next columns are prefetched evenly while these are multiplied.

#![allow(unsafe_code, reason = "vector instructions, and threads that write disjoint tiles of one output")]

use std::ops::Range;

use rayon::prelude::*;

use super::rounding::{Activations, Rounded, Span};
use super::{COLUMNS, Matrix};

/// Multiplies [`COLUMNS`] columns by a fixed number of rows with their spans, into sums that are zero. It may be called
/// only where the processor has its instructions.
pub(super) type Tile<T> = unsafe fn(&[u8], &[T], &[Span], &mut Prefetch, &mut Sums);
pub(super) type Sums = [[f32; COLUMNS]; 6];

/// A tile asks for the memory at `next`, and moves it on by `step`, for each cache line of weights that it reads.
pub(super) struct Prefetch {
    pub next: *const i8,
    pub step: usize,
}

/// The activations of a block stay in the second-level cache while all weights pass over them.
const BLOCK_BYTES: usize = 200_000;
/// Small enough that a thread which loses its core holds up little.
const JOB_BYTES: usize = 64_000;
const CACHE_LINE: usize = 64;

struct Output(*mut f32);

// SAFETY: each job writes only its own rows and columns.
unsafe impl Sync for Output {}

/// `tiles` are for one row, two rows and so on. The caller has checked that the processor runs them, and AVX2.
pub(super) fn multiply<T: Rounded>(matrix: &Matrix, x: &Activations<T>, tiles: &[Tile<T>]) -> Vec<f32> {
    let (rows, depth, strips) = (x.rows, matrix.depth(), matrix.outputs.div_ceil(COLUMNS));
    let block_rows = (BLOCK_BYTES / (size_of::<T>() * depth) / tiles.len()).max(4) * tiles.len();
    let job_strips = (JOB_BYTES / (COLUMNS * depth)).max(1);
    let jobs_per_block = strips.div_ceil(job_strips);
    let mut y = Vec::with_capacity(rows * matrix.outputs);
    let output = Output(y.as_mut_ptr());
    (0..rows.div_ceil(block_rows) * jobs_per_block).into_par_iter().with_max_len(1).for_each(|job| {
        let (row, strip) = (job / jobs_per_block * block_rows, job % jobs_per_block * job_strips);
        // SAFETY: AVX2 is present, the ranges lie within the matrix and `y`, and no two jobs overlap.
        unsafe {
            block(matrix, x, tiles, row..rows.min(row + block_rows), strip..strips.min(strip + job_strips), &output)
        }
    });
    // SAFETY: the jobs cover every row and column.
    unsafe { y.set_len(rows * matrix.outputs) };
    y
}

/// A strip is [`COLUMNS`] columns.
#[target_feature(enable = "avx2")]
unsafe fn block<T: Rounded>(
    matrix: &Matrix,
    x: &Activations<T>,
    by_rows: &[Tile<T>],
    rows: Range<usize>,
    strips: Range<usize>,
    output: &Output,
) {
    let (_, output_scales, weights) = matrix.parts();
    let (depth, spans, tiles) = (matrix.depth(), x.spans.len() / x.rows, rows.len().div_ceil(by_rows.len()));
    for strip in strips {
        let weights = &weights[strip * COLUMNS * depth..][..COLUMNS * depth];
        let scales = &output_scales.as_chunks::<COLUMNS>().0[strip];
        let columns = COLUMNS.min(matrix.outputs - strip * COLUMNS);
        let mut ahead = Prefetch { next: weights.as_ptr_range().end.cast(), step: CACHE_LINE.div_ceil(tiles) };
        for index in 0..tiles {
            let [first, end] = [index, index + 1].map(|index| rows.start + rows.len() * index / tiles);
            let target = |row: usize| output.0.wrapping_add(row * matrix.outputs + strip * COLUMNS);
            // The other core may hold these lines, and they can come over while the tile is multiplied.
            for row in first..end {
                [0, COLUMNS / 2, COLUMNS - 1]
                    .iter()
                    .for_each(|&at| crate::vector::prefetch(target(row).wrapping_add(at)));
            }
            let (values, spans) = (&x.values[first * depth..end * depth], &x.spans[first * spans..end * spans]);
            let mut sums = Sums::default();
            // SAFETY: the caller has checked the processor.
            unsafe { by_rows[end - first - 1](weights, values, spans, &mut ahead, &mut sums) };
            for (row, sums) in (first..end).zip(&mut sums) {
                sums.iter_mut().zip(scales).for_each(|(sum, scale)| *sum *= scale);
                // SAFETY: these columns of this row belong to this job alone.
                unsafe {
                    if columns == COLUMNS {
                        target(row).cast::<[f32; COLUMNS]>().write(*sums);
                    } else {
                        target(row).copy_from_nonoverlapping(sums.as_ptr(), columns);
                    }
                }
            }
        }
    }
}
