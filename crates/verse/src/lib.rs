//! Poems as printed, and what can be read from their words.

pub mod formats;
pub mod grammar;
mod language;
mod poem;
pub mod sound;
mod word;

pub use language::Language;
pub use poem::{Line, Poem};
pub use word::{Span, base_letter, fold, is_function_word, stem, words};
