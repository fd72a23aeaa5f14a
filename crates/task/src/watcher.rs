use serde::Serialize;

use crate::{Error, ErrorKind, Result};

/// Follows long work, and may cancel it.
pub trait Watcher: Sync {
    fn progress(&self, _progress: Progress<'_>) {}

    /// Whether the work should stop at its next step.
    fn cancelled(&self) -> bool {
        false
    }

    /// Fails once the work is cancelled.
    fn check(&self) -> Result<()> {
        if self.cancelled() { Err(Error::new(ErrorKind::Cancelled, "cancelled", "start it again")) } else { Ok(()) }
    }

    /// Reports that `done` of `total` steps are finished, and fails once the work is cancelled.
    fn step(&self, task: &str, done: usize, total: usize) -> Result<()> {
        self.progress(Progress { task, done: done as u64, total: total as u64, unit: Unit::Steps });
        self.check()
    }
}

/// How far a task has come. It is finished when `done` reaches `total`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Progress<'a> {
    pub task: &'a str,
    pub done: u64,
    pub total: u64,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Bytes,
    Steps,
}

/// The watcher for work that nobody follows.
pub struct Unwatched;

impl Watcher for Unwatched {}

/// Passes cancellation on but no progress, for the small parts of a larger task.
pub struct Muted<'a>(pub &'a dyn Watcher);

impl Watcher for Muted<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}
