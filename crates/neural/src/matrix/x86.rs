//! The product on x86. With few rows the time goes to reading the weights, so each panel is read from memory once,
//! and the next is prefetched evenly while this one is multiplied.
#![allow(unsafe_code, reason = "vector instructions, and threads that write disjoint tiles of one output")]

use std::ops::Range;

use rayon::prelude::*;

use super::{Activations, Matrix, PANEL};

/// Multiplies a panel by a fixed number of rows. It may be called only where the processor has its instructions.
pub(super) type Tile = unsafe fn(&[i8], &[i16], &mut Prefetch, &mut Sums);
pub(super) type Sums = [[f32; PANEL]; 10];
/// The activations of a block stay in the second-level cache while every panel passes over them.
const BLOCK_BYTES: usize = 200_000;
/// Small enough that a thread which loses its core holds up little.
const JOB_BYTES: usize = 50_000;
const CACHE_LINE: usize = 64;

struct Output(*mut f32);

// SAFETY: each job writes only its own rows and columns.
unsafe impl Sync for Output {}

/// `tiles` are for one row, two rows and so on. The caller has checked that the processor runs them, and AVX2.
pub(super) fn multiply(matrix: &Matrix, x: &Activations, tiles: &[Tile]) -> Vec<f32> {
    let (rows, depth) = (x.scales.len(), matrix.depth());
    let panels = matrix.outputs.div_ceil(PANEL);
    let block_rows = (BLOCK_BYTES / (2 * depth) / tiles.len()).max(4) * tiles.len();
    let job_panels = (JOB_BYTES / (PANEL * depth)).max(1);
    let jobs_per_block = panels.div_ceil(job_panels);
    let mut y = Vec::with_capacity(rows * matrix.outputs);
    let output = Output(y.as_mut_ptr());
    (0..rows.div_ceil(block_rows) * jobs_per_block).into_par_iter().with_max_len(1).for_each(|job| {
        let (row, panel) = (job / jobs_per_block * block_rows, job % jobs_per_block * job_panels);
        // SAFETY: AVX2 is present, the ranges lie within the matrix and `y`, and no two jobs overlap.
        unsafe {
            block(matrix, x, tiles, row..rows.min(row + block_rows), panel..panels.min(panel + job_panels), &output)
        }
    });
    // SAFETY: the jobs cover every row and column.
    unsafe { y.set_len(rows * matrix.outputs) };
    y
}

#[target_feature(enable = "avx2")]
unsafe fn block(
    matrix: &Matrix,
    x: &Activations,
    by_rows: &[Tile],
    rows: Range<usize>,
    panels: Range<usize>,
    output: &Output,
) {
    let (_, output_scales, weights) = matrix.parts();
    let depth = matrix.depth();
    let tiles = rows.len().div_ceil(by_rows.len());
    for panel in panels {
        let weights = &weights[panel * PANEL * depth..][..PANEL * depth];
        let scales = &output_scales[panel * PANEL..][..PANEL];
        let columns = PANEL.min(matrix.outputs - panel * PANEL);
        let mut ahead = Prefetch { next: weights.as_ptr_range().end, step: CACHE_LINE.div_ceil(tiles) };
        for index in 0..tiles {
            let [first, end] = [index, index + 1].map(|index| rows.start + rows.len() * index / tiles);
            let values = &x.values[first * depth..end * depth];
            let target = |row: usize| output.0.wrapping_add(row * matrix.outputs + panel * PANEL);
            // The other core may hold these lines, and they can come over while the tile is multiplied.
            (first..end)
                .flat_map(|row| [target(row), target(row).wrapping_add(PANEL - 1)])
                .for_each(|place| crate::vector::prefetch(place));
            let mut sums = Sums::default();
            // SAFETY: the caller has checked the processor.
            unsafe { by_rows[end - first - 1](weights, values, &mut ahead, &mut sums) };
            for (row, sums) in (first..end).zip(&sums) {
                // SAFETY: these columns of this row belong to this job alone.
                let write = |column: usize, value: f32| unsafe { target(row).add(column).write(value) };
                let scaled: [f32; PANEL] = std::array::from_fn(|column| sums[column] * scales[column] * x.scales[row]);
                if columns == PANEL {
                    // SAFETY: as above.
                    unsafe { target(row).cast::<[f32; PANEL]>().write(scaled) };
                } else {
                    (0..columns).for_each(|column| write(column, sums[column] * scales[column] * x.scales[row]));
                }
            }
        }
    }
}

pub(super) struct Prefetch {
    pub next: *const i8,
    pub step: usize,
}
