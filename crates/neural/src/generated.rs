//! Tiny models with seeded random weights, for tests that need a real network and no download.

use rand::{Rng, SeedableRng};
pub use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

/// A checkpoint in memory. A tensor's values depend only on its place in the list.
pub struct Generated {
    pub config: Value,
    tensors: Vec<(String, Vec<usize>)>,
}

const WIDTH: usize = 32;
const INNER: usize = 128;
const LAYERS: usize = 2;

impl Generated {
    pub fn gpt2(vocabulary: usize) -> Self {
        let config = json!({"model_type": "gpt2", "vocab_size": vocabulary, "n_positions": 1024, "n_embd": WIDTH,
            "n_layer": LAYERS, "n_head": 4, "layer_norm_epsilon": 1e-5});
        let mut model = Self { config, tensors: Vec::new() };
        model.weight("wte", &[vocabulary, WIDTH]).weight("wpe", &[1024, WIDTH]).biased("ln_f", &[WIDTH]);
        for layer in 0..LAYERS {
            model.biased(&format!("h.{layer}.ln_1"), &[WIDTH]).biased(&format!("h.{layer}.ln_2"), &[WIDTH]);
            for (name, inputs, outputs) in [
                ("attn.c_attn", WIDTH, 3 * WIDTH),
                ("attn.c_proj", WIDTH, WIDTH),
                ("mlp.c_fc", WIDTH, INNER),
                ("mlp.c_proj", INNER, WIDTH),
            ] {
                model.weight(&format!("h.{layer}.{name}"), &[inputs, outputs]);
                model.tensors.push((format!("h.{layer}.{name}.bias"), vec![outputs]));
            }
        }
        model
    }

    pub fn llama(vocabulary: usize) -> Self {
        let config = json!({"model_type": "llama", "vocab_size": vocabulary, "max_position_embeddings": 4096,
            "hidden_size": WIDTH, "intermediate_size": INNER, "num_hidden_layers": LAYERS, "num_attention_heads": 4,
            "num_key_value_heads": 2, "rms_norm_eps": 1e-5, "rope_theta": 500.0});
        let mut model = Self { config, tensors: Vec::new() };
        model
            .weight("model.embed_tokens", &[vocabulary, WIDTH])
            .weight("lm_head", &[vocabulary, WIDTH])
            .weight("model.norm", &[WIDTH]);
        for layer in 0..LAYERS {
            for (name, shape) in [
                ("input_layernorm", &[WIDTH][..]),
                ("post_attention_layernorm", &[WIDTH]),
                ("self_attn.q_proj", &[WIDTH, WIDTH]),
                ("self_attn.k_proj", &[WIDTH / 2, WIDTH]),
                ("self_attn.v_proj", &[WIDTH / 2, WIDTH]),
                ("self_attn.o_proj", &[WIDTH, WIDTH]),
                ("mlp.gate_proj", &[INNER, WIDTH]),
                ("mlp.up_proj", &[INNER, WIDTH]),
                ("mlp.down_proj", &[WIDTH, INNER]),
            ] {
                model.weight(&format!("model.layers.{layer}.{name}"), shape);
            }
        }
        model
    }

    pub fn bert(vocabulary: usize) -> Self {
        let config = json!({"model_type": "bert", "architectures": ["BertForSequenceClassification"], "vocab_size": vocabulary,
            "max_position_embeddings": 64, "type_vocab_size": 2, "hidden_size": WIDTH, "intermediate_size": INNER,
            "num_hidden_layers": LAYERS, "num_attention_heads": 4, "layer_norm_eps": 1e-12});
        let mut model = Self { config, tensors: Vec::new() };
        for (name, rows) in [("word", vocabulary), ("position", 64), ("token_type", 2)] {
            model.weight(&format!("bert.embeddings.{name}_embeddings"), &[rows, WIDTH]);
        }
        model
            .biased("bert.embeddings.LayerNorm", &[WIDTH])
            .biased("bert.pooler.dense", &[WIDTH, WIDTH])
            .biased("classifier", &[2, WIDTH]);
        model.encoder("bert.encoder.layer", crate::bert::LAYER_NAMES);
        model
    }

    /// `layer_norms` chooses the layout of the large and multilingual checkpoints over that of the base one.
    pub fn wav2vec2(vocabulary: usize, layer_norms: bool) -> Self {
        let (taps, strides) = ([10, 8, 8, 4], [5, 4, 4, 4]);
        let config = json!({"model_type": "wav2vec2", "vocab_size": vocabulary, "hidden_size": WIDTH, "intermediate_size": INNER,
            "num_hidden_layers": LAYERS, "num_attention_heads": 4, "layer_norm_eps": 1e-5, "conv_dim": [16, 16, 16, 16],
            "conv_kernel": taps, "conv_stride": strides, "conv_bias": layer_norms, "do_stable_layer_norm": layer_norms,
            "feat_extract_norm": if layer_norms { "layer" } else { "group" }, "num_conv_pos_embeddings": 8,
            "num_conv_pos_embedding_groups": 2, "pad_token_id": 0, "mask_time_prob": 0.0});
        let mut model = Self { config, tensors: Vec::new() };
        for (layer, taps) in taps.into_iter().enumerate() {
            let name = format!("wav2vec2.feature_extractor.conv_layers.{layer}");
            let add = if layer_norms { Self::biased } else { Self::weight };
            add(&mut model, &format!("{name}.conv"), &[16, if layer == 0 { 1 } else { 16 }, taps]);
            if layer_norms || layer == 0 {
                model.biased(&format!("{name}.layer_norm"), &[16]);
            }
        }
        for (name, shape) in
            [("weight_g", vec![1, 1, 8]), ("weight_v", vec![WIDTH, WIDTH / 2, 8]), ("bias", vec![WIDTH])]
        {
            model.tensors.push((format!("wav2vec2.encoder.pos_conv_embed.conv.{name}"), shape));
        }
        model
            .biased("wav2vec2.feature_projection.layer_norm", &[16])
            .biased("wav2vec2.feature_projection.projection", &[WIDTH, 16]);
        model.biased("wav2vec2.encoder.layer_norm", &[WIDTH]).biased("lm_head", &[vocabulary, WIDTH]);
        model.encoder("wav2vec2.encoder.layers", crate::wav2vec2::LAYER_NAMES);
        model
    }

    fn encoder(&mut self, prefix: &str, names: [&str; 8]) {
        let square = &[WIDTH, WIDTH][..];
        let shapes = [square, square, square, square, &[WIDTH], &[INNER, WIDTH], &[WIDTH, INNER], &[WIDTH]];
        for layer in 0..LAYERS {
            for (name, shape) in names.iter().zip(shapes) {
                self.biased(&format!("{prefix}.{layer}.{name}"), shape);
            }
        }
    }

    fn weight(&mut self, name: &str, shape: &[usize]) -> &mut Self {
        self.tensors.push((format!("{name}.weight"), shape.to_vec()));
        self
    }

    fn biased(&mut self, name: &str, shape: &[usize]) -> &mut Self {
        self.tensors.push((format!("{name}.bias"), vec![shape[0]]));
        self.weight(name, shape)
    }

    /// The weights as `count` safetensors files.
    pub fn shards(&self, dtype: Dtype, count: usize) -> Vec<Vec<u8>> {
        let values = |(index, (name, shape)): (usize, &(String, Vec<usize>))| {
            let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(index as u64);
            let centre = if shape.len() == 1 && name.ends_with("weight") { 1.0 } else { 0.0 };
            let values = (0..shape.iter().product()).map(|_: usize| centre + random.random_range(-0.25f32..0.25));
            crate::checkpoint::encode(values, dtype)
        };
        let data: Vec<Vec<u8>> = self.tensors.iter().enumerate().map(values).collect();
        let shard = |shard| {
            let own = self.tensors.iter().zip(&data).skip(shard).step_by(count);
            let views = own.map(|((name, shape), data)| {
                (name, TensorView::new(dtype, shape.clone(), data).expect("the sizes agree"))
            });
            safetensors::serialize(views, None).expect("the names are distinct")
        };
        (0..count).map(shard).collect()
    }
}
