//! Small networks that are trained here: the tagger's and the fluency paper's.
//!
//! All weights of a network lie in one slice, and so does its gradient. A layer is only a set of places in it, so
//! an optimiser, a gradient check or a file needs to know no layer. Activations are `[rows, width]`, where the rows
//! are the steps of several sequences, one after another.

mod dense;
mod gru;
mod layout;
mod logistic;
mod pool;
mod ridge;
mod training;

pub use dense::{Dense, Embedding};
pub use gru::{BiGru, Trace};
pub use layout::Layout;
pub use logistic::Logistic;
pub use pool::{Pool, Pooled};
pub use ridge::ridge;
pub use training::{Adam, cross_entropy, gradient};

/// A rational approximation that vectorises. It is within 0.0001 of the function.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    let x = x.clamp(-4.97, 4.97);
    let square = x * x;
    x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)))
        / (135_135.0 + square * (62_370.0 + square * (3_150.0 + square * 28.0)))
}
