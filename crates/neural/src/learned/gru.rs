//! The gated recurrent unit (Cho et al. 2014) in PyTorch's form, with gates in the order reset, update, new.

use multiversion::multiversion;

use super::{Dense, Layout, tanh};
use crate::vector;

/// Two layers, each reading in both directions: `[rows, inputs]` to `[rows, 2 * UNITS]`.
pub struct BiGru<const UNITS: usize> {
    layers: [[Direction<UNITS>; 2]; 2],
}

struct Direction<const UNITS: usize> {
    input: Dense,
    hidden: Dense,
    backwards: bool,
}

/// A forward pass, with what its backward pass needs.
pub struct Trace {
    pub output: Vec<f32>,
    middle: Vec<f32>,
    steps: [[Steps; 2]; 2],
}

struct Steps {
    /// `[rows, units]`: the state that each step began with.
    before: Vec<f32>,
    /// `[rows, 4, units]`: the three gates, and the state's part in the new one before it was reset.
    gates: Vec<f32>,
}

impl<const UNITS: usize> BiGru<UNITS> {
    pub fn new(layout: &mut Layout, name: &str, inputs: usize) -> Self {
        let layers = [(0, inputs), (1, 2 * UNITS)].map(|(layer, inputs)| {
            [(false, "forward"), (true, "backward")].map(|(backwards, way)| Direction {
                input: Dense::new(layout, &format!("{name}.{layer}.{way}.input"), inputs, 3 * UNITS),
                hidden: Dense::new(layout, &format!("{name}.{layer}.{way}.hidden"), UNITS, 3 * UNITS),
                backwards,
            })
        });
        Self { layers }
    }

    /// `x` holds sequences of the given `lengths`, and at least one row.
    pub fn forward(&self, weights: &[f32], x: &[f32], lengths: &[usize]) -> Trace {
        let mut middle = vec![0.0; lengths.iter().sum::<usize>() * 2 * UNITS];
        let mut output = middle.clone();
        let first = self.layers[0].each_ref().map(|direction| direction.forward(weights, x, lengths, &mut middle));
        let second =
            self.layers[1].each_ref().map(|direction| direction.forward(weights, &middle, lengths, &mut output));
        Trace { output, middle, steps: [first, second] }
    }

    /// Adds to the gradient of the weights, and returns that of `x`.
    pub fn backward(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        x: &[f32],
        lengths: &[usize],
        trace: &Trace,
        dy: &[f32],
    ) -> Vec<f32> {
        let mut layer = |index: usize, x: &[f32], dy: &[f32]| {
            let mut dx = vec![0.0; x.len()];
            for (direction, steps) in self.layers[index].iter().zip(&trace.steps[index]) {
                let (d_input, d_hidden) =
                    unwind(direction, &weights[direction.hidden.weight.range()], steps, lengths, dy);
                direction.hidden.learn(gradient, &steps.before, &d_hidden);
                direction.input.backward(weights, gradient, x, &d_input, &mut dx);
            }
            dx
        };
        let d_middle = layer(1, &trace.middle, dy);
        layer(0, x, &d_middle)
    }
}

impl<const UNITS: usize> Direction<UNITS> {
    fn forward(&self, weights: &[f32], x: &[f32], lengths: &[usize], output: &mut [f32]) -> Steps {
        let by_input = vector::transposed(&weights[self.hidden.weight.range()], UNITS);
        run(self, &by_input, &weights[self.hidden.bias.range()], &self.input.forward(weights, x), lengths, output)
    }

    /// Where this direction's state lies in a row of the output.
    fn place(&self, row: usize) -> std::ops::Range<usize> {
        let start = (2 * row + usize::from(self.backwards)) * UNITS;
        start..start + UNITS
    }
}

/// The rows of each sequence, in one order or the other.
fn sequences(lengths: &[usize], reversed: bool) -> impl Iterator<Item = impl Iterator<Item = usize>> {
    lengths.iter().scan(0, move |end, &len| {
        *end += len;
        let (start, end) = (*end - len, *end);
        Some((0..len).map(move |step| if reversed { end - 1 - step } else { start + step }))
    })
}

/// `sum + x W`, for the `N` columns of `matrix` from `first` on. The sums stay in registers.
#[inline(always)]
fn product<const N: usize>(mut sum: [f32; N], x: &[f32], matrix: &[f32], first: usize) -> [f32; N] {
    for (x, row) in x.iter().zip(matrix.chunks_exact(matrix.len() / x.len())) {
        let row = &row[first..first + N];
        for column in 0..N {
            sum[column] += x * row[column];
        }
    }
    sum
}

#[multiversion(targets("x86_64+avx2"))]
fn run<const UNITS: usize>(
    direction: &Direction<UNITS>,
    matrix: &[f32],
    bias: &[f32],
    inputs: &[f32],
    lengths: &[usize],
    output: &mut [f32],
) -> Steps {
    let rows = inputs.len() / (3 * UNITS);
    let mut steps = Steps { before: vec![0.0; rows * UNITS], gates: vec![0.0; rows * 4 * UNITS] };
    let (bias, inputs) = (bias.as_chunks::<UNITS>().0, inputs.as_chunks::<UNITS>().0);
    for sequence in sequences(lengths, direction.backwards) {
        let mut state = [0f32; UNITS];
        for row in sequence {
            steps.before[row * UNITS..][..UNITS].copy_from_slice(&state);
            let mut gates = [bias[0], bias[1], bias[2], bias[2]];
            for gate in 0..2 {
                gates[gate] = product(gates[gate], &state, matrix, gate * UNITS);
                for (sum, input) in gates[gate].iter_mut().zip(&inputs[3 * row + gate]) {
                    *sum = 0.5 + 0.5 * tanh(0.5 * (*sum + input));
                }
            }
            let [reset, update, new, own] = &mut gates;
            *own = product(*own, &state, matrix, 2 * UNITS);
            let input = &inputs[3 * row + 2];
            for unit in 0..UNITS {
                new[unit] = tanh(input[unit] + reset[unit] * own[unit]);
                state[unit] = new[unit] + update[unit] * (state[unit] - new[unit]);
            }
            steps.gates[row * 4 * UNITS..][..4 * UNITS].copy_from_slice(gates.as_flattened());
            output[direction.place(row)].copy_from_slice(&state);
        }
    }
    steps
}

/// Back through time: the gradients `[rows, 3, units]` of the input's and of the state's part in the gates.
#[multiversion(targets("x86_64+avx2"))]
fn unwind<const UNITS: usize>(
    direction: &Direction<UNITS>,
    matrix: &[f32],
    steps: &Steps,
    lengths: &[usize],
    dy: &[f32],
) -> (Vec<f32>, Vec<f32>) {
    let (mut d_input, mut d_hidden) = (vec![0.0; 3 * steps.before.len()], vec![0.0; 3 * steps.before.len()]);
    let (gates, before) = (steps.gates.as_chunks::<UNITS>().0.as_chunks::<4>().0, steps.before.as_chunks::<UNITS>().0);
    for sequence in sequences(lengths, !direction.backwards) {
        let mut d_state = [0f32; UNITS];
        for row in sequence {
            let ([reset, update, new, own], dy, before) = (&gates[row], &dy[direction.place(row)], &before[row]);
            let (mut d_gates, mut d_new) = ([[0f32; UNITS]; 3], [0f32; UNITS]);
            for unit in 0..UNITS {
                let d = d_state[unit] + dy[unit];
                d_new[unit] = d * (1.0 - update[unit]) * (1.0 - new[unit] * new[unit]);
                d_gates[0][unit] = d_new[unit] * own[unit] * reset[unit] * (1.0 - reset[unit]);
                d_gates[1][unit] = d * (before[unit] - new[unit]) * update[unit] * (1.0 - update[unit]);
                d_gates[2][unit] = d_new[unit] * reset[unit];
                d_state[unit] = d * update[unit];
            }
            // Three short sums do not wait for each other as one long one does.
            let mut parts = [[0f32; UNITS]; 3];
            for (gate, matrix) in matrix.chunks_exact(UNITS * UNITS).enumerate() {
                parts[gate] = product(parts[gate], &d_gates[gate], matrix, 0);
            }
            for (unit, d_state) in d_state.iter_mut().enumerate() {
                *d_state += parts[0][unit] + parts[1][unit] + parts[2][unit];
            }
            d_hidden[row * 3 * UNITS..][..3 * UNITS].copy_from_slice(d_gates.as_flattened());
            d_gates[2] = d_new;
            d_input[row * 3 * UNITS..][..3 * UNITS].copy_from_slice(d_gates.as_flattened());
        }
    }
    (d_input, d_hidden)
}
