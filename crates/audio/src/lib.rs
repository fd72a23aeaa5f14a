//! Recordings: decoded to one channel at 16 kHz, and measured every 10 ms.

mod decode;
mod edits;
mod ffv;
mod loudness;
mod mfcc;
mod pitch;
mod resample;
mod sound;
mod spectrum;

pub use decode::Source;
pub use ffv::{FFV_WIDTH, ffv};
pub use loudness::Loudness;
pub use mfcc::{MFCC_WIDTH, mfcc};

pub use sound::{HOP, RATE, Seconds, Sound, frame_at, time_of};
