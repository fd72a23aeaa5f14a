//! How English words sound: syllables, stress, rhyme and metre.

mod lexicon;
mod metre;
mod reading;
mod scansion;
mod scheme;

pub use lexicon::{Entry, Lexicon};
pub use metre::Meter;
pub use reading::{Reading, Rhyme, Stress};
pub use scansion::{Scansion, count_by_spelling};
pub use scheme::rhyme_scheme;
