//! A poem's place on the spectrum from fluent to disfluent, after Meyer-Sickendiek, Hussein and Baumann.
//!
//! An [`Analysis`] gathers evidence from the text, and can then hear a reading. A [`Comparison`] sets two side by side.

mod analysis;
mod comparison;
mod evidence;
mod examples;
mod pairing;
mod phrasing;
mod scores;
mod spectrum;
mod style;

pub use analysis::{Analysis, LineAnalysis};
pub use comparison::{Change, Comparison, Fate, Verdict};
pub use evidence::{Device, Evidence};
pub use examples::examples;
pub use pairing::Pair;
pub use phrasing::Motion;
pub use scores::{ClassScores, Scores};
pub use spectrum::{Spectrum, TextStyle};
pub use style::Style;
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Heard {}
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Delivery {}
