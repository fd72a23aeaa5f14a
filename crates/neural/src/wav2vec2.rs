use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;
use task::Result;

use crate::config::{head_width, unreadable};
use crate::layers::{EncoderLayer, EncoderShape, Linear, Norm, activate, each_row};
use crate::weights::Blob;
use crate::{Config, Matrix, Network, Weights, vector};

/// wav2vec 2.0 with a CTC head (Baevski et al. 2020). Sound is held as `[time, channels]` throughout.
pub struct Wav2Vec2 {
    sizes: Sizes,
    first: FirstConvolution,
    convolutions: Vec<(Linear, Option<Norm>)>,
    feature_norm: Norm,
    projection: Linear,
    position_groups: Vec<Matrix>,
    position_bias: Blob,
    norm: Norm,
    layers: Vec<EncoderLayer>,
    head: Linear,
}

/// It has only ten inputs, and meets the raw sound, so it stays in `f32`.
struct FirstConvolution {
    /// `[taps, channels]`
    weights: Blob,
    bias: Blob,
    norm: FirstNorm,
}

enum FirstNorm {
    /// Each channel over time, with a gain and a bias.
    Group(Blob, Blob),
    Layer(Norm),
}

#[derive(Deserialize)]
struct Sizes {
    #[serde(flatten)]
    encoder: EncoderShape,
    vocab_size: usize,
    conv_dim: Vec<usize>,
    conv_kernel: Vec<usize>,
    conv_stride: Vec<usize>,
    #[serde(default)]
    conv_bias: bool,
    feat_extract_norm: String,
    num_conv_pos_embeddings: usize,
    num_conv_pos_embedding_groups: usize,
}

pub(crate) const LAYER_NAMES: [&str; 8] = [
    "attention.q_proj",
    "attention.k_proj",
    "attention.v_proj",
    "attention.out_proj",
    "layer_norm",
    "feed_forward.intermediate_dense",
    "feed_forward.output_dense",
    "final_layer_norm",
];

/// PyTorch's default, which the convolutions' norms keep whatever the config says.
const CONVOLUTION_EPSILON: f32 = 1e-5;

impl Network for Wav2Vec2 {
    fn check(config: &Config) -> Result<()> {
        config.architecture(&["wav2vec2"])?;
        config.expect("hidden_act", &[json!("gelu")])?;
        config.expect("feat_extract_activation", &[json!("gelu")])?;
        config.expect("feat_extract_norm", &[json!("group"), json!("layer")])?;
        config.expect("add_adapter", &[json!(false)])?;
        config.expect("adapter_attn_dim", &[])
    }

    fn build(config: &Config, weights: &mut Weights<'_>) -> Result<Self> {
        Self::check(config)?;
        let sizes: Sizes = config.shape()?;
        let lists = [&sizes.conv_dim, &sizes.conv_kernel, &sizes.conv_stride];
        if lists.iter().any(|list| list.is_empty() || list.len() != sizes.conv_dim.len() || list.contains(&0)) {
            return Err(unreadable("conv_dim, conv_kernel and conv_stride do not fit together"));
        }
        let (width, epsilon) = (sizes.encoder.hidden_size, sizes.encoder.layer_norm_eps);
        let features = sizes.conv_dim[sizes.conv_dim.len() - 1];
        Ok(Self {
            first: FirstConvolution::load(weights, &sizes)?,
            convolutions: (1..sizes.conv_dim.len())
                .map(|index| convolution(weights, &sizes, index))
                .collect::<Result<_>>()?,
            feature_norm: Norm::layer(weights, "feature_projection.layer_norm", features, epsilon)?,
            projection: Linear::load(weights, "feature_projection.projection", width, features)?,
            position_groups: position_groups(weights, &sizes)?,
            position_bias: weights.vector("encoder.pos_conv_embed.conv.bias", width)?,
            norm: Norm::layer(weights, "encoder.layer_norm", width, epsilon)?,
            layers: EncoderLayer::stack(weights, sizes.encoder, "encoder.layers", LAYER_NAMES)?,
            head: Linear::load(weights, "lm_head", sizes.vocab_size, width)?,
            sizes,
        })
    }
}

/// `[outputs, channels, taps]` to `[outputs, taps, channels]`.
fn taps_first(weights: &[f32], channels: usize, taps: usize) -> Vec<f32> {
    weights.chunks(channels * taps).flat_map(|output| vector::transposed(output, taps)).collect()
}

fn convolution(weights: &mut Weights<'_>, sizes: &Sizes, index: usize) -> Result<(Linear, Option<Norm>)> {
    let name = |part: &str| format!("feature_extractor.conv_layers.{index}.{part}");
    let (outputs, channels, taps) = (sizes.conv_dim[index], sizes.conv_dim[index - 1], sizes.conv_kernel[index]);
    let matrix = weights.matrix(outputs, taps * channels, |checkpoint| {
        Ok(taps_first(&checkpoint.values(&name("conv.weight"), outputs * channels * taps)?, channels, taps))
    })?;
    let bias = sizes.conv_bias.then(|| weights.vector(&name("conv.bias"), outputs)).transpose()?;
    let norm = (sizes.feat_extract_norm == "layer")
        .then(|| Norm::layer(weights, &name("layer_norm"), outputs, CONVOLUTION_EPSILON));
    // Errors this early count most.
    Ok((Linear::new(matrix.precise(), bias), norm.transpose()?))
}

/// The grouped convolution that gives positions. It is stored as a direction and, for each tap, a length.
fn position_groups(weights: &mut Weights<'_>, sizes: &Sizes) -> Result<Vec<Matrix>> {
    let (width, taps) = (sizes.encoder.hidden_size, sizes.num_conv_pos_embeddings);
    let channels = head_width(width, sizes.num_conv_pos_embedding_groups)?;
    let group = |group: usize| {
        weights.matrix(channels, taps * channels, |checkpoint| {
            let name = "encoder.pos_conv_embed.conv.parametrizations.weight.original";
            let lengths = checkpoint.values(&format!("{name}0"), taps)?;
            let directions = checkpoint.values(&format!("{name}1"), width * channels * taps)?;
            let mut squares = vec![0f32; taps];
            directions.chunks(taps).for_each(|row| squares.iter_mut().zip(row).for_each(|(sum, x)| *sum += x * x));
            let own = directions[group * channels * channels * taps..][..channels * channels * taps].iter().enumerate();
            let own: Vec<f32> =
                own.map(|(index, x)| x * lengths[index % taps] / squares[index % taps].sqrt()).collect();
            Ok(taps_first(&own, channels, taps))
        })
    };
    (0..sizes.num_conv_pos_embedding_groups).map(group).collect()
}

impl FirstConvolution {
    fn load(weights: &mut Weights<'_>, sizes: &Sizes) -> Result<Self> {
        let name = |part: &str| format!("feature_extractor.conv_layers.0.{part}");
        let (channels, taps) = (sizes.conv_dim[0], sizes.conv_kernel[0]);
        Ok(Self {
            weights: weights.vector_from(taps * channels, |checkpoint| {
                Ok(vector::transposed(&checkpoint.values(&name("conv.weight"), channels * taps)?, taps))
            })?,
            bias: weights.vector_from(channels, |checkpoint| {
                if checkpoint.has(&name("conv.bias")) {
                    checkpoint.values(&name("conv.bias"), channels)
                } else {
                    Ok(vec![0.0; channels])
                }
            })?,
            norm: if sizes.feat_extract_norm == "layer" {
                FirstNorm::Layer(Norm::layer(weights, &name("layer_norm"), channels, CONVOLUTION_EPSILON)?)
            } else {
                let gain = weights.vector(&name("layer_norm.weight"), channels)?;
                FirstNorm::Group(gain, weights.vector(&name("layer_norm.bias"), channels)?)
            },
        })
    }

    /// Weights and bias for this sound. A norm over time is folded in, from the mean and covariance of the taps,
    /// so that the layer's large output never has to be held whole.
    fn fitted(&self, samples: &[f32], stride: usize) -> (Vec<f32>, Vec<f32>) {
        let (mut weights, mut bias) = (self.weights.values::<f32>().to_vec(), self.bias.values::<f32>().to_vec());
        let FirstNorm::Group(gain, shift) = &self.norm else { return (weights, bias) };
        let (channels, taps) = (bias.len(), weights.len() / bias.len());
        let (mut sums, mut products, mut count) = (vec![0f64; taps], vec![0f64; taps * taps], 0.0);
        for window in samples.windows(taps).step_by(stride) {
            for ((sum, products), &a) in sums.iter_mut().zip(products.chunks_mut(taps)).zip(window) {
                *sum += f64::from(a);
                products.iter_mut().zip(window).for_each(|(product, &b)| *product += f64::from(a) * f64::from(b));
            }
            count += 1.0;
        }
        for (channel, bias) in bias.iter_mut().enumerate() {
            let weight = |tap: usize| f64::from(weights[tap * channels + channel]);
            let mean = (0..taps).map(|tap| weight(tap) * sums[tap]).sum::<f64>() / count;
            let square = products
                .iter()
                .enumerate()
                .map(|(i, product)| weight(i / taps) * weight(i % taps) * product)
                .sum::<f64>();
            let variance = (square / count - mean * mean).max(0.0) as f32;
            let factor = gain.values::<f32>()[channel] / (variance + CONVOLUTION_EPSILON).sqrt();
            (0..taps).for_each(|tap| weights[tap * channels + channel] *= factor);
            *bias = shift.values::<f32>()[channel] - mean as f32 * factor;
        }
        (weights, bias)
    }
}

impl Wav2Vec2 {
    pub fn vocabulary_len(&self) -> usize {
        self.sizes.vocab_size
    }

    /// Samples from one frame to the next.
    pub fn hop(&self) -> usize {
        self.sizes.conv_stride.iter().product()
    }

    /// Samples that one frame is made from.
    pub fn frame_len(&self) -> usize {
        self.sizes
            .conv_kernel
            .iter()
            .zip(&self.sizes.conv_stride)
            .rev()
            .fold(1, |len, (taps, stride)| (len - 1) * stride + taps)
    }

    /// Log-probabilities `[frames, vocabulary]` for normalised sound at 16 kHz.
    pub fn transcribe(&self, samples: &[f32]) -> Vec<f32> {
        /// The convolutions of this many frames stay within the cache.
        const FRAMES_PER_JOB: usize = 20;
        let Some(spare) = samples.len().checked_sub(self.frame_len()) else { return Vec::new() };
        let frames = spare / self.hop() + 1;
        let (weights, bias) = self.first.fitted(samples, self.sizes.conv_stride[0]);
        let features = (0..frames).into_par_iter().step_by(FRAMES_PER_JOB).flat_map_iter(|first| {
            let last = frames.min(first + FRAMES_PER_JOB) - 1;
            self.convolve(&samples[first * self.hop()..last * self.hop() + self.frame_len()], &weights, &bias)
        });
        let mut x = self.projection.apply(&self.feature_norm.apply(&features.collect::<Vec<_>>())); // [frames, width]
        self.add_positions(&mut x);
        let normalizes_last = self.sizes.encoder.do_stable_layer_norm;
        if !normalizes_last {
            self.norm.apply_in_place(&mut x);
        }
        rayon::scope(|_| self.layers.iter().for_each(|layer| layer.apply(&mut x, &[frames])));
        if normalizes_last {
            self.norm.apply_in_place(&mut x);
        }
        let mut scores = self.head.apply(&x);
        each_row(&mut scores, self.sizes.vocab_size, vector::log_softmax);
        scores
    }

    fn convolve(&self, samples: &[f32], weights: &[f32], bias: &[f32]) -> Vec<f32> {
        let Sizes { conv_dim, conv_kernel, conv_stride, .. } = &self.sizes;
        let rows = (samples.len() - conv_kernel[0]) / conv_stride[0] + 1;
        let mut x = bias.repeat(rows);
        let weights =
            rten_gemm::GemmInputB::Unpacked(vector::view(weights, [conv_kernel[0], conv_dim[0]], conv_dim[0]));
        vector::multiply(&mut x, vector::view(samples, [rows, conv_kernel[0]], conv_stride[0]), weights, 1.0);
        if let FirstNorm::Layer(norm) = &self.first.norm {
            norm.apply_in_place(&mut x);
        }
        activate(&mut x, rten_vecmath::Gelu {});
        for (index, (convolution, norm)) in self.convolutions.iter().enumerate() {
            x = convolution.slide(&x, conv_stride[index + 1] * conv_dim[index]);
            if let Some(norm) = norm {
                norm.apply_in_place(&mut x);
            }
            activate(&mut x, rten_vecmath::Gelu {});
        }
        x
    }

    fn add_positions(&self, x: &mut [f32]) {
        let (width, taps) = (self.sizes.encoder.hidden_size, self.sizes.num_conv_pos_embeddings);
        let channels = width / self.position_groups.len();
        let convolve = |(group, matrix): (usize, &Matrix)| {
            let mut padded = vec![0.0; taps / 2 * channels];
            x.chunks(width).for_each(|row| padded.extend_from_slice(&row[group * channels..][..channels]));
            padded.resize(padded.len() + (taps - 1) / 2 * channels, 0.0);
            let mut y = matrix.slide(&padded, channels);
            y.chunks_mut(channels).for_each(|row| vector::add(row, &self.position_bias.values()[group * channels..]));
            activate(&mut y, rten_vecmath::Gelu {});
            y
        };
        let groups: Vec<_> = self.position_groups.par_iter().enumerate().map(convolve).collect();
        for (index, part) in x.chunks_mut(channels).enumerate() {
            vector::add(part, &groups[index % groups.len()][index / groups.len() * channels..]);
        }
    }
}
