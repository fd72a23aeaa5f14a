//! Transformers on 8-bit weights, and the small recurrent layers of the fluency network.
//!
//! A Hugging Face checkpoint is [`convert`]ed once, and the result is memory-mapped by [`Weights::mapped`]. The same
//! constructor does both: while converting it writes each tensor in the order in which it later reads them.

mod attention;
mod bert;
mod checkpoint;
mod config;
mod context;
mod decoder;
pub mod generated;
mod gpt2;
mod layers;
pub mod learned;
mod llama;
mod matrix;
pub mod vector;
mod wav2vec2;
mod weights;

pub use bert::Bert;
pub use checkpoint::Checkpoint;
pub use config::Config;
pub use context::{Context, Token};
pub use decoder::{Decoder, Feed, LanguageModel, Scores};
pub use matrix::{Kernel, Matrix};
pub use wav2vec2::Wav2Vec2;
pub use weights::{FORMAT_VERSION, Network, Weights, convert};
