//! The product on `rten-gemm`. It multiplies bytes, so each row of activations becomes a high and a low row.

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::Matrix;
use super::rounding::{Activations, ORDER, Rounded};

/// Makes every activation positive.
const OFFSET: i64 = i16::LARGEST as i64 + 1;
const HALF_BITS: u32 = 7;

/// The weights of one span of inputs in `rten-gemm`'s own layout, made on first use.
pub(super) struct Packed {
    inputs: std::ops::Range<usize>,
    weights: PackedBMatrix<i8>,
    /// Each output's weights added up, to take `OFFSET` out again.
    totals: Vec<i64>,
}

fn pack(matrix: &Matrix, start: usize, executor: &GemmExecutor<u8, i8, i32>) -> Packed {
    let inputs = start..matrix.depth().min(start + i16::SPAN);
    let mut plain = vec![0i8; matrix.outputs * inputs.len()];
    plain.par_chunks_mut(inputs.len()).enumerate().for_each(|(output, row)| {
        let weight = matrix.weights_of(output);
        row.iter_mut().zip(start..).for_each(|(own, input)| *own = weight(input / 4 * 4 + ORDER[input % 4]));
    });
    let totals = plain.chunks(inputs.len()).map(|row| row.iter().map(|&weight| i64::from(weight)).sum()).collect();
    let view = NdTensorView::from_data([matrix.outputs, inputs.len()], plain.as_slice());
    Packed { inputs, weights: executor.prepack_b(view.transposed()), totals }
}

pub(super) fn multiply(matrix: &Matrix, x: &Activations<i16>) -> Vec<f32> {
    let (depth, outputs, executor) = (matrix.depth(), matrix.outputs, GemmExecutor::<u8, i8, i32>::new());
    // Packed outside the lock: a thread that waited in it could be handed a job that needs the same lock.
    if matrix.packed.get().is_none() {
        matrix.packed.set((0..depth).step_by(i16::SPAN).map(|start| pack(matrix, start, &executor)).collect()).ok();
    }
    let (parts, (_, output_scales, _)) = (matrix.packed.get().expect("it was just set"), matrix.parts());
    let (mut y, mut sums) = (vec![0.0; x.rows * outputs], vec![0i32; 2 * x.rows * outputs]);
    for (index, packed) in parts.iter().enumerate() {
        let mut halves = Vec::with_capacity(2 * x.rows * packed.inputs.len());
        for row in x.values.chunks(depth) {
            let lifted = row[packed.inputs.clone()].iter().map(|&value| value + OFFSET as i16);
            halves.extend(lifted.clone().map(|value| (value >> HALF_BITS) as u8));
            halves.extend(lifted.map(|value| (value & ((1 << HALF_BITS) - 1)) as u8));
        }
        let halves = GemmInputA::Unpacked(NdTensorView::from_data([2 * x.rows, packed.inputs.len()], &halves[..]));
        executor
            .gemm(&mut sums, halves, GemmInputB::Packed(&packed.weights), GemmOptions::default())
            .expect("the shapes agree");
        for ((y, sums), spans) in y.chunks_mut(outputs).zip(sums.chunks(2 * outputs)).zip(x.spans.chunks(parts.len())) {
            let (high, low) = sums.split_at(outputs);
            for (output, y) in y.iter_mut().enumerate() {
                let sum = (i64::from(high[output]) << HALF_BITS) + i64::from(low[output]);
                *y += (sum - OFFSET * packed.totals[output]) as f32 * output_scales[output] * spans[index].scale;
            }
        }
    }
    y
}
