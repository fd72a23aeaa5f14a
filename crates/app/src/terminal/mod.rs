//! Results on standard output; progress, warnings and errors on standard error.

pub mod analysis;
pub mod comparison;
pub mod poem;
pub mod scores;

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use workbench::{Error, ErrorKind, Progress, Report, Unit, Watcher};

pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

pub struct Terminal {
    pub json: bool,
    bar: Mutex<Option<(String, ProgressBar)>>,
    failed: AtomicBool,
    /// Nobody reads the output any more, as after `| head`.
    closed: AtomicBool,
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self { json, bar: Mutex::default(), failed: AtomicBool::new(false), closed: AtomicBool::new(false) }
    }

    fn bar(&self) -> MutexGuard<'_, Option<(String, ProgressBar)>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn above_the_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &*self.bar() {
            Some((_, bar)) => bar.suspend(write),
            None => write(),
        }
    }

    /// Prints a line of a result.
    pub fn print(&self, text: &str) {
        let written = self.above_the_bar(|| {
            if self.json { writeln!(std::io::stdout(), "{text}") } else { writeln!(anstream::stdout(), "{text}") }
        });
        if let Err(error) = written
            && !self.closed.swap(true, Ordering::Relaxed)
            && error.kind() != std::io::ErrorKind::BrokenPipe
        {
            self.error(&Error::from(error).at("standard output"));
        }
    }

    /// Says something that is not part of the result.
    pub fn note(&self, text: &str) {
        self.above_the_bar(|| writeln!(anstream::stderr(), "{text}").ok());
    }

    pub fn warn(&self, warnings: &[String]) {
        let style = AnsiColor::Yellow.on_default();
        warnings.iter().for_each(|warning| self.note(&format!("{style}warning:{style:#} {warning}")));
    }

    /// Prints a report's warnings, and then its result.
    pub fn report<T: Serialize>(&self, report: &Report<T>, view: impl FnOnce(&T) -> String) {
        self.warn(&report.warnings);
        self.result(report, view);
    }

    /// Prints a report as JSON, or as `view` draws it.
    pub fn result<T: Serialize>(&self, report: &Report<T>, view: impl FnOnce(&T) -> String) {
        let text = if self.json {
            serde_json::to_string(report).expect("reports have plain keys")
        } else {
            view(&report.result)
        };
        if !text.is_empty() {
            self.print(&text);
        }
    }

    /// Reports a failure. The command may go on with its other inputs, but will exit with 1.
    pub fn error(&self, error: &Error) {
        if error.kind != ErrorKind::Cancelled {
            let style = AnsiColor::Red.on_default().bold();
            self.note(&format!("{style}error:{style:#} {error}"));
            self.failed.store(true, Ordering::Relaxed);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }
}

impl workbench::Listener for Terminal {}

impl Watcher for Terminal {
    fn progress(&self, progress: Progress<'_>) {
        let mut shown = self.bar();
        if progress.done >= progress.total || shown.as_ref().is_some_and(|(task, _)| task != progress.task) {
            shown.take().into_iter().for_each(|(_, bar)| bar.finish_and_clear());
        }
        if progress.done < progress.total {
            let (_, bar) = shown.get_or_insert_with(|| {
                // A log gets one line for each task.
                if !std::io::stderr().is_terminal() {
                    writeln!(std::io::stderr(), "{} ...", progress.task).ok();
                }
                let amount = if progress.unit == Unit::Bytes { "{bytes}/{total_bytes}" } else { "{percent}%" };
                let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {amount} {{eta}}"))
                    .expect("the template is valid");
                (
                    progress.task.to_owned(),
                    ProgressBar::new(progress.total).with_style(style).with_message(progress.task.to_owned()),
                )
            });
            bar.set_position(progress.done);
        }
    }

    fn cancelled(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }
}
