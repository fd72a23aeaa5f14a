use rten_simd::SimdUnaryOp;
use serde::Deserialize;
use serde_json::json;
use task::{Error, Result};

use crate::attention::{Heads, Pass};
use crate::config::head_width;
use crate::decoder::{Body, Shape};
use crate::layers::{Norm, Refined, each_row};
use crate::{Config, Weights, vector};

/// A Llama-type decoder (Touvron et al. 2023), such as SmolLM2.
pub(crate) struct Llama {
    heads: Heads,
    /// How far each pair of a head's values turns from one position to the next.
    angles: Vec<f32>,
    blocks: Vec<Block>,
    final_norm: Norm,
}

struct Block {
    attention_norm: Norm,
    qkv: Refined,
    merge: Refined,
    feed_norm: Norm,
    gate_and_widen: Refined,
    narrow: Refined,
}

#[derive(Deserialize)]
struct Sizes {
    vocab_size: usize,
    max_position_embeddings: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    rms_norm_eps: f32,
    #[serde(default)]
    tie_word_embeddings: bool,
}

impl Llama {
    pub fn check(config: &Config) -> Result<()> {
        config.expect("hidden_act", &[json!("silu")])?;
        config.expect("attention_bias", &[json!(false)])?;
        config.expect("mlp_bias", &[json!(false)])?;
        config.expect("rope_scaling", &[])?;
        match config.field("rope_parameters")["rope_type"].as_str() {
            None | Some("default") => Ok(()),
            Some(other) => {
                Err(Error::unsupported(format!("the rope_type '{other}' is not supported"), "choose another model"))
            }
        }
    }

    pub fn load(config: &Config, weights: &mut Weights<'_>) -> Result<(Shape, Box<dyn Body>)> {
        let sizes: Sizes = config.shape()?;
        let (width, inner, epsilon) = (sizes.hidden_size, sizes.intermediate_size, sizes.rms_norm_eps);
        let queries = sizes.num_attention_heads;
        let keys = sizes.num_key_value_heads.unwrap_or(queries);
        head_width(queries, keys)?;
        let heads = Heads { queries, keys, width: sizes.head_dim.map_or_else(|| head_width(width, queries), Ok)? };
        let shape = Shape {
            vocabulary: sizes.vocab_size,
            width,
            layers: sizes.num_hidden_layers,
            window: sizes.max_position_embeddings,
            heads,
            embeddings: "embed_tokens.weight",
            tied: sizes.tie_word_embeddings,
        };
        let theta = config.field("rope_theta").as_f64().or(config.field("rope_parameters")["rope_theta"].as_f64());
        let theta = theta.unwrap_or(10_000.0) as f32;
        let angles = (0..heads.width / 2).map(|pair| theta.powf(-2.0 * pair as f32 / heads.width as f32)).collect();
        let block = |index| {
            let name = |part: &str| format!("layers.{index}.{part}");
            let qkv = [("q", queries), ("k", keys), ("v", keys)];
            let qkv = qkv.map(|(kind, count)| (name(&format!("self_attn.{kind}_proj")), count * heads.width));
            // An early layer gives a text's first token huge activations, and the last layers take them away again
            // (Sun et al. 2024). Eight bits are too few for what is left of that difference.
            let refine = index < 4 || index + 3 >= shape.layers;
            let wide = [(name("mlp.gate_proj"), inner), (name("mlp.up_proj"), inner)];
            Ok(Block {
                attention_norm: Norm::rms(weights, &name("input_layernorm"), width, epsilon)?,
                qkv: Refined::stacked(weights, &qkv, width, refine)?,
                merge: Refined::stacked(weights, &[(name("self_attn.o_proj"), width)], queries * heads.width, refine)?,
                feed_norm: Norm::rms(weights, &name("post_attention_layernorm"), width, epsilon)?,
                gate_and_widen: Refined::stacked(weights, &wide, width, refine)?,
                narrow: Refined::stacked(weights, &[(name("mlp.down_proj"), width)], inner, refine)?,
            })
        };
        let blocks = (0..shape.layers).map(block).collect::<Result<_>>()?;
        let final_norm = Norm::rms(weights, "norm", width, epsilon)?;
        Ok((shape, Box::new(Self { heads, angles, blocks, final_norm })))
    }

    /// Turns the queries and keys of each row by that row's (sine, cosine) pairs.
    fn rotate(&self, qkv: &mut [f32], turns: &[Vec<(f32, f32)>]) {
        let Heads { queries, keys, width } = self.heads;
        for (row, turns) in qkv.chunks_mut((queries + 2 * keys) * width).zip(turns) {
            for head in row.chunks_mut(width).take(queries + keys) {
                let (first, second) = head.split_at_mut(width / 2);
                for ((a, b), (sin, cos)) in first.iter_mut().zip(second).zip(turns) {
                    (*a, *b) = (*a * cos - *b * sin, *b * cos + *a * sin);
                }
            }
        }
    }
}

impl Body for Llama {
    fn transform(&self, x: &mut [f32], pass: &mut Pass<'_>) {
        if x.is_empty() {
            return;
        }
        let turn = |position: u32| self.angles.iter().map(|angle| (position as f32 * angle).sin_cos()).collect();
        let turns: Vec<_> = pass.positions().map(turn).collect();
        let firsts: Vec<_> =
            pass.positions().enumerate().filter(|(_, position)| *position == 0).map(|(row, _)| row).collect();
        for block in &self.blocks {
            let mut qkv = block.qkv.apply(&block.attention_norm.apply(x), &firsts); // [rows, queries + 2 keys, head width]
            self.rotate(&mut qkv, &turns);
            vector::add(x, &block.merge.apply(&pass.attend(&qkv), &firsts));
            let mut wide = block.gate_and_widen.apply(&block.feed_norm.apply(x), &firsts); // [rows, 2, inner]
            let stride = wide.len() / turns.len();
            each_row(&mut wide, stride, |row| {
                let (gate, up) = row.split_at_mut(stride / 2);
                rten_vecmath::Silu {}.map_mut(gate);
                gate.iter_mut().zip(up).for_each(|(gate, up)| *gate *= *up);
            });
            vector::add(x, &block.narrow.slide(&wide, stride, &firsts));
        }
    }

    fn final_norm(&self) -> &Norm {
        &self.final_norm
    }
}
