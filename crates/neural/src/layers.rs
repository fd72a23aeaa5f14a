//! The layers that the transformers share. Activations are `[rows, width]`.

use multiversion::multiversion;
use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use task::Result;

use crate::vector::{self, dot_inline};
use crate::weights::Blob;
use crate::{Checkpoint, Matrix, Weights};

/// Elementwise work on fewer values is done sooner than another thread wakes.
const VALUES_PER_JOB: usize = 16_384;

/// Runs `work` on each row, on all cores when there are many.
pub(crate) fn each_row(x: &mut [f32], width: usize, work: impl Fn(&mut [f32]) + Sync + Send) {
    x.par_chunks_mut(width).with_min_len(VALUES_PER_JOB.div_ceil(width)).for_each(work);
}

pub(crate) struct Linear {
    matrix: Matrix,
    bias: Option<Blob>,
}

impl Linear {
    pub fn new(matrix: Matrix, bias: Option<Blob>) -> Self {
        Self { matrix, bias }
    }

    /// PyTorch's `Linear`, with a bias.
    pub fn load(weights: &mut Weights<'_>, name: &str, outputs: usize, inputs: usize) -> Result<Self> {
        Self::stacked(weights, &[(name.to_owned(), outputs)], inputs, true)
    }

    /// Several layers over one input as a single product. Each part is a name and its number of outputs.
    pub fn stacked(weights: &mut Weights<'_>, parts: &[(String, usize)], inputs: usize, biased: bool) -> Result<Self> {
        let outputs = parts.iter().map(|(_, outputs)| outputs).sum();
        let gather = |checkpoint: &Checkpoint<'_>, kind: &str, width: usize| gather(checkpoint, parts, kind, width);
        let matrix = weights.matrix(outputs, inputs, |checkpoint| gather(checkpoint, "weight", inputs))?;
        let bias = biased.then(|| weights.vector_from(outputs, |checkpoint| gather(checkpoint, "bias", 1)));
        Ok(Self { matrix, bias: bias.transpose()? })
    }

    /// See [`Matrix::precise`].
    fn precise(self) -> Self {
        Self { matrix: self.matrix.precise(), ..self }
    }

    pub fn outputs(&self) -> usize {
        self.matrix.outputs()
    }

    pub fn apply(&self, x: &[f32]) -> Vec<f32> {
        self.slide(x, self.matrix.inputs())
    }

    pub fn slide(&self, x: &[f32], stride: usize) -> Vec<f32> {
        let mut y = self.matrix.slide(x, stride);
        if let Some(bias) = &self.bias {
            each_row(&mut y, self.outputs(), |row| vector::add(row, bias.values()));
        }
        y
    }
}

/// The tensors of one kind of several layers, one after another.
fn gather(checkpoint: &Checkpoint<'_>, parts: &[(String, usize)], kind: &str, width: usize) -> Result<Vec<f32>> {
    let parts = parts.iter().map(|(name, outputs)| checkpoint.values(&format!("{name}.{kind}"), outputs * width));
    Ok(parts.collect::<Result<Vec<_>>>()?.concat())
}

/// A layer without a bias that is more exact for a few rows. It may also keep what rounding took from its weights.
pub(crate) struct Refined {
    linear: Linear,
    remainder: Option<Matrix>,
}

impl Refined {
    pub fn stacked(weights: &mut Weights<'_>, parts: &[(String, usize)], inputs: usize, refine: bool) -> Result<Self> {
        let linear = Linear::stacked(weights, parts, inputs, false)?;
        let remainder = |checkpoint: &Checkpoint<'_>| {
            let mut values = gather(checkpoint, parts, "weight", inputs)?;
            let rounded = Matrix::from_bytes(
                &Matrix::quantize(&values, inputs),
                values.len() / inputs,
                inputs,
                crate::Kernel::best(),
            )?;
            values
                .chunks_mut(inputs)
                .enumerate()
                .for_each(|(output, row)| vector::add_scaled(row, -1.0, &rounded.row(output)));
            Ok(values)
        };
        let outputs = parts.iter().map(|(_, outputs)| outputs).sum();
        Ok(Self { linear, remainder: refine.then(|| weights.matrix(outputs, inputs, remainder)).transpose()? })
    }

    pub fn apply(&self, x: &[f32], exact: &[usize]) -> Vec<f32> {
        self.slide(x, self.linear.matrix.inputs(), exact)
    }

    /// Rows of `x` lie `stride` apart. Those in `exact` keep more bits, and get the remainder too.
    pub fn slide(&self, x: &[f32], stride: usize, exact: &[usize]) -> Vec<f32> {
        let (matrix, mut y) = (&self.linear.matrix, self.linear.slide(x, stride));
        for &row in exact {
            // The few huge values go apart from the others, which they would leave no bits.
            let own = &x[row * stride..][..matrix.inputs()];
            let huge = own.iter().fold(0f32, |peak, value| peak.max(value.abs())) / 64.0;
            let parts = [true, false]
                .map(|wanted| own.iter().map(move |&value| if (value.abs() > huge) == wanted { value } else { 0.0 }));
            let mut sum = self.remainder.as_ref().map_or_else(|| vec![0.0; matrix.outputs()], |rest| rest.apply(own));
            let products = matrix.apply_precisely(&parts.into_iter().flatten().collect::<Vec<_>>());
            products.chunks(sum.len()).for_each(|part| vector::add(&mut sum, part));
            y[row * sum.len()..][..sum.len()].copy_from_slice(&sum);
        }
        y
    }
}

/// Layer normalisation or, without a bias, its root-mean-square form.
pub(crate) struct Norm {
    gain: Blob,
    bias: Option<Blob>,
    epsilon: f32,
}

impl Norm {
    pub fn layer(weights: &mut Weights<'_>, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let norm = Self::rms(weights, name, width, epsilon)?;
        Ok(Self { bias: Some(weights.vector(&format!("{name}.bias"), width)?), ..norm })
    }

    pub fn rms(weights: &mut Weights<'_>, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self { gain: weights.vector(&format!("{name}.weight"), width)?, bias: None, epsilon })
    }

    pub fn apply(&self, x: &[f32]) -> Vec<f32> {
        let mut y = x.to_vec();
        self.apply_in_place(&mut y);
        y
    }

    pub fn apply_in_place(&self, x: &mut [f32]) {
        let (gain, bias) = (self.gain.values(), self.bias.as_ref().map(Blob::values));
        each_row(x, gain.len(), |row| normalize_row(row, gain, bias, self.epsilon));
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn normalize_row(row: &mut [f32], gain: &[f32], bias: Option<&[f32]>, epsilon: f32) {
    let width = row.len() as f32;
    if bias.is_some() {
        let mean = rten_simd::SimdOp::dispatch(rten_vecmath::Sum::new(row)) / width;
        row.iter_mut().for_each(|x| *x -= mean);
    }
    let inverse = (dot_inline(row, row) / width + epsilon).sqrt().recip();
    row.iter_mut().zip(gain).for_each(|(x, gain)| *x *= inverse * gain);
    if let Some(bias) = bias {
        row.iter_mut().zip(bias).for_each(|(x, bias)| *x += bias);
    }
}

pub(crate) fn activate(x: &mut [f32], function: impl SimdUnaryOp<f32> + Sync) {
    x.par_chunks_mut(VALUES_PER_JOB).for_each(|part| function.map_mut(part));
}

/// One layer of a BERT or wav2vec2 encoder.
pub(crate) struct EncoderLayer {
    qkv: Linear,
    merge: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    feed_norm: Norm,
    shape: EncoderShape,
}

#[derive(Clone, Copy, serde::Deserialize)]
pub(crate) struct EncoderShape {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
    /// Whether a block normalises its input, and not its output.
    #[serde(default)]
    pub do_stable_layer_norm: bool,
}

impl EncoderLayer {
    /// All layers under `prefix`. `names` are query, key, value, their output and its norm, then the two
    /// feed-forward layers and their norm.
    pub fn stack(weights: &mut Weights<'_>, shape: EncoderShape, prefix: &str, names: [&str; 8]) -> Result<Vec<Self>> {
        let (width, inner, epsilon) = (shape.hidden_size, shape.intermediate_size, shape.layer_norm_eps);
        crate::config::head_width(width, shape.num_attention_heads)?;
        let layer = |index| {
            let [q, k, v, merge, attention_norm, widen, narrow, feed_norm] =
                names.map(|name| format!("{prefix}.{index}.{name}"));
            Ok(Self {
                // An encoder's attention is sharp, and magnifies errors in its queries and keys.
                qkv: Linear::stacked(weights, &[(q, width), (k, width), (v, width)], width, true)?.precise(),
                merge: Linear::load(weights, &merge, width, width)?,
                attention_norm: Norm::layer(weights, &attention_norm, width, epsilon)?,
                widen: Linear::load(weights, &widen, inner, width)?,
                narrow: Linear::load(weights, &narrow, width, inner)?,
                feed_norm: Norm::layer(weights, &feed_norm, width, epsilon)?,
                shape,
            })
        };
        (0..shape.num_hidden_layers).map(layer).collect()
    }

    /// `x` holds sequences of the given `lengths`, one after another.
    pub fn apply(&self, x: &mut [f32], lengths: &[usize]) {
        self.residual(x, &self.attention_norm, |x| {
            let EncoderShape { hidden_size, num_attention_heads, .. } = self.shape;
            self.merge.apply(&crate::attention::within(&self.qkv.apply(x), lengths, hidden_size, num_attention_heads))
        });
        self.residual(x, &self.feed_norm, |x| {
            let mut wide = self.widen.apply(x);
            activate(&mut wide, rten_vecmath::Gelu {});
            self.narrow.apply(&wide)
        });
    }

    fn residual(&self, x: &mut [f32], norm: &Norm, block: impl Fn(&[f32]) -> Vec<f32>) {
        if self.shape.do_stable_layer_norm {
            vector::add(x, &block(&norm.apply(x)));
        } else {
            vector::add(x, &block(x));
            norm.apply_in_place(x);
        }
    }
}
