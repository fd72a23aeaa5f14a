//! A poem's place on the spectrum from fluent to disfluent, after the fluency paper.
//!
//! An [`Analysis`] gathers evidence from the text. It can then hear an [`Alignment`], which an [`Aligner`] finds in a
//! recording or [`Timings`] give, and consult a trained [`Network`]. A [`Comparison`] sets two analyses side by side.

mod alignment;
mod analysis;
mod comparison;
mod delivery;
mod evidence;
mod examples;
mod network;
mod pairing;
mod phrasing;
mod scores;
mod spectrum;
mod style;
mod timings;

pub use alignment::{Aligner, Alignment, Hearing, Spoken, TimedWord};
pub use analysis::{Analysis, LineAnalysis};
pub use comparison::{Change, Comparison, Fate, Verdict};
pub use delivery::{Delivery, Heard};
pub use evidence::{Device, Evidence};
pub use examples::examples;
pub use network::{Attention, Input, Lesson, Network, Opinion, Sample, pretrain};
pub use pairing::Pair;
pub use phrasing::Motion;
pub use scores::{ClassScores, Scores};
pub use spectrum::{Spectrum, TextStyle};
pub use style::Style;
pub use timings::{Cue, TimingFormat, Timings};
