//! What every piece of work in Versewave can hand back besides its result: an [`Error`] that says what, where and
//! what to try, and [`Progress`] for a [`Watcher`] that may cancel it.

mod error;
mod watcher;

pub use error::{Error, ErrorKind, Result};
pub use watcher::{Muted, Progress, Unit, Unwatched, Watcher};
