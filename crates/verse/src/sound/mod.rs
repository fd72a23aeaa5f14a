//! How English words sound: syllables, stress, rhyme and metre.

mod lexicon;
mod metre;
mod reading;

pub use lexicon::{Entry, Lexicon};
pub use metre::Meter;
pub use reading::{Reading, Rhyme, Stress};
