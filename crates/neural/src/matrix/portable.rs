//! The product on `rten-gemm`. It multiplies bytes, so each row of activations becomes a high and a low row.

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::{Activations, LARGEST_ACTIVATION, Matrix, PANEL};

/// Makes every activation positive.
const OFFSET: i64 = LARGEST_ACTIVATION as i64 + 1;
const HALF_BITS: u32 = 7;

/// The weights in `rten-gemm`'s own layout, made on first use.
pub(super) struct Packed {
    weights: PackedBMatrix<i8>,
    /// Each output's weights added up, to take `OFFSET` out again.
    totals: Vec<i64>,
}

fn pack(matrix: &Matrix, executor: &GemmExecutor<u8, i8, i32>) -> Packed {
    let (depth, (.., panels)) = (matrix.depth(), matrix.parts());
    let mut plain = vec![0i8; matrix.outputs * depth];
    plain.par_chunks_mut(depth).enumerate().for_each(|(output, row)| {
        let panel = &panels[output / PANEL * PANEL * depth..];
        row.iter_mut().enumerate().for_each(|(input, weight)| *weight = panel[Matrix::place(input, output % PANEL)]);
    });
    let totals = plain.chunks(depth).map(|row| row.iter().map(|&weight| i64::from(weight)).sum()).collect();
    let view = NdTensorView::from_data([matrix.outputs, depth], plain.as_slice());
    Packed { weights: executor.prepack_b(view.transposed()), totals }
}

pub(super) fn multiply(matrix: &Matrix, x: &Activations) -> Vec<f32> {
    let (rows, depth, outputs) = (x.scales.len(), matrix.depth(), matrix.outputs);
    let executor = GemmExecutor::<u8, i8, i32>::new();
    // Packed outside the lock: a thread that waited in it could be handed a job that needs the same lock.
    if matrix.packed.get().is_none() {
        matrix.packed.set(pack(matrix, &executor)).ok();
    }
    let packed = matrix.packed.get().expect("it was just set");
    let mut halves = Vec::with_capacity(2 * rows * depth);
    for row in x.values.chunks(depth) {
        let lifted = row.iter().map(|&value| value + OFFSET as i16);
        halves.extend(lifted.clone().map(|value| (value >> HALF_BITS) as u8));
        halves.extend(lifted.map(|value| (value & ((1 << HALF_BITS) - 1)) as u8));
    }
    let mut sums = vec![0i32; 2 * rows * outputs];
    let halves = GemmInputA::Unpacked(NdTensorView::from_data([2 * rows, depth], halves.as_slice()));
    executor
        .gemm(&mut sums, halves, GemmInputB::Packed(&packed.weights), GemmOptions::default())
        .expect("the shapes agree");
    let (_, output_scales, _) = matrix.parts();
    let mut y = Vec::with_capacity(rows * outputs);
    for (sums, row_scale) in sums.chunks(2 * outputs).zip(&x.scales) {
        let (high, low) = sums.split_at(outputs);
        y.extend((0..outputs).map(|output| {
            let sum = (i64::from(high[output]) << HALF_BITS) + i64::from(low[output]) - OFFSET * packed.totals[output];
            sum as f32 * output_scales[output] * row_scale
        }));
    }
    y
}
