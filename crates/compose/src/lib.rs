//! Poems written by a language model under waves of topic words, after WOPE (Pérez Benavente and Andreadis).
//!
//! A [`Recipe`] is checked into a [`Plan`]. A [`Composer`] then searches among drafts, which the plan's constraints
//! boost and forbid, and returns a [`Composition`].

mod beam;
mod composer;
mod composition;
mod constraints;
mod draft;
mod embedder;
mod line;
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
pub use embedder::{Embedder, WordSpace};
pub use plan::Plan;
pub use recipe::{Form, Method, Recipe, TopicRecipe};
pub use topic::Topic;
pub use vocabulary::Vocabulary;
pub use wave::Wave;
