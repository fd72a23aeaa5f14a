//! Poems written by a language model under waves of topic words, after WOPE (Pérez Benavente and Andreadis).
//!
//! A [`Recipe`] is checked into a [`Plan`]. A [`Composer`] then searches among drafts, which the plan's constraints
//! boost and forbid, and returns a [`Composition`].

mod beam;
mod composer;
mod composition;
mod constraints;
mod critic;
mod draft;
mod embedder;
mod line;
mod metaphor;
mod plan;
mod prompt;
mod recipe;
mod revise;
mod sample;
mod search;
mod topic;
mod vocabulary;
mod wave;

pub use composer::{Composer, Listener};
pub use composition::{ComposedLine, ComposedWord, Composition, Metaphor};
pub use critic::RatedLines;
pub use embedder::{Embedder, WordSpace};
pub use metaphor::Detector;
pub use plan::Plan;
pub use prompt::Schooling;
pub use recipe::{Form, Method, Recipe, TopicRecipe};
pub use topic::Topic;
pub use vocabulary::Vocabulary;
pub use wave::Wave;

/// A low-rank adapter for SmolLM2-360M, learned from the project's own poems by `tools/tune.py`.
pub const ADAPTER: &[u8] = include_bytes!("../data/adapter.safetensors");
