use serde::Deserialize;
use serde_json::json;
use task::Result;

use crate::attention::{Heads, Pass};
use crate::config::head_width;
use crate::decoder::{Body, Shape};
use crate::layers::{Linear, Norm, activate};
use crate::weights::Table;
use crate::{Config, Weights, vector};

/// GPT-2 (Radford et al. 2019).
pub(crate) struct Gpt2 {
    positions: Table,
    blocks: Vec<Block>,
    final_norm: Norm,
}

struct Block {
    attention_norm: Norm,
    qkv: Linear,
    merge: Linear,
    feed_norm: Norm,
    widen: Linear,
    narrow: Linear,
}

#[derive(Deserialize)]
struct Sizes {
    vocab_size: usize,
    n_positions: usize,
    n_embd: usize,
    n_inner: Option<usize>,
    n_layer: usize,
    n_head: usize,
    layer_norm_epsilon: f32,
    tie_word_embeddings: Option<bool>,
}

impl Gpt2 {
    pub fn check(config: &Config) -> Result<()> {
        config.expect("activation_function", &[json!("gelu_new"), json!("gelu_pytorch_tanh")])?;
        config.expect("scale_attn_weights", &[json!(true)])?;
        config.expect("scale_attn_by_inverse_layer_idx", &[json!(false)])
    }

    pub fn load(config: &Config, weights: &mut Weights<'_>) -> Result<(Shape, Box<dyn Body>)> {
        let sizes: Sizes = config.shape()?;
        let (width, epsilon) = (sizes.n_embd, sizes.layer_norm_epsilon);
        let inner = sizes.n_inner.unwrap_or(4 * width);
        let shape = Shape {
            vocabulary: sizes.vocab_size,
            width,
            layers: sizes.n_layer,
            window: sizes.n_positions,
            heads: Heads { queries: sizes.n_head, keys: sizes.n_head, width: head_width(width, sizes.n_head)? },
            embeddings: "wte.weight",
            tied: sizes.tie_word_embeddings.unwrap_or(true),
        };
        let positions = weights.table("wpe.weight", sizes.n_positions, width)?;
        let block = |index| {
            Ok(Block {
                attention_norm: Norm::layer(weights, &format!("h.{index}.ln_1"), width, epsilon)?,
                qkv: linear(weights, &format!("h.{index}.attn.c_attn"), 3 * width, width)?,
                merge: linear(weights, &format!("h.{index}.attn.c_proj"), width, width)?,
                feed_norm: Norm::layer(weights, &format!("h.{index}.ln_2"), width, epsilon)?,
                widen: linear(weights, &format!("h.{index}.mlp.c_fc"), inner, width)?,
                narrow: linear(weights, &format!("h.{index}.mlp.c_proj"), width, inner)?,
            })
        };
        let blocks = (0..sizes.n_layer).map(block).collect::<Result<_>>()?;
        let final_norm = Norm::layer(weights, "ln_f", width, epsilon)?;
        Ok((shape, Box::new(Self { positions, blocks, final_norm })))
    }
}

/// GPT-2 stores its matrices as `[inputs, outputs]`.
fn linear(weights: &mut Weights<'_>, name: &str, outputs: usize, inputs: usize) -> Result<Linear> {
    let matrix = weights.matrix(outputs, inputs, |checkpoint| {
        Ok(vector::transposed(&checkpoint.values(&format!("{name}.weight"), inputs * outputs)?, outputs))
    })?;
    Ok(Linear::new(matrix, Some(weights.vector(&format!("{name}.bias"), outputs)?)))
}

impl Body for Gpt2 {
    fn transform(&self, x: &mut [f32], pass: &mut Pass<'_>) {
        vector::add(x, &self.positions.rows(pass.positions()));
        for block in &self.blocks {
            let qkv = block.qkv.apply(&block.attention_norm.apply(x)); // [rows, 3, width]
            vector::add(x, &block.merge.apply(&pass.attend(&qkv)));
            let mut wide = block.widen.apply(&block.feed_norm.apply(x)); // [rows, inner]
            activate(&mut wide, rten_vecmath::ApproxGelu {});
            vector::add(x, &block.narrow.apply(&wide));
        }
    }

    fn final_norm(&self) -> &Norm {
        &self.final_norm
    }
}
