//! Tests that run the real binary. Those marked `ignore` need real models, espeak-ng or ffmpeg, and run in CI.

mod analyzing;
mod composing;
mod corpus;
mod docs;
mod downloads;
mod listening;
mod real_models;
mod studio;
mod support;
mod training;
