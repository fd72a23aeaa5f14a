use std::fmt;

use serde::Serialize;

/// A failure in the user's terms.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Error {
    pub kind: ErrorKind,
    /// What went wrong.
    pub message: String,
    /// The file, row or setting at fault.
    pub place: Option<String>,
    /// What to try.
    pub hint: String,
}

/// Why the work could not be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    /// The settings are out of range or contradict each other.
    Settings,
    /// An input is not what it claims to be.
    Malformed,
    /// An input is sound, but of a kind that Versewave does not read.
    Unsupported,
    /// An input is past a documented limit.
    TooLarge,
    /// Two inputs do not belong together.
    Mismatch,
    /// A file, the disk or the network failed.
    Unavailable,
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), place: None, hint: hint.into() }
    }

    pub fn settings(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Settings, message, hint)
    }

    pub fn malformed(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message, hint)
    }

    pub fn unsupported(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message, hint)
    }

    pub fn too_large(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message, hint)
    }

    pub fn mismatch(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Mismatch, message, hint)
    }

    pub fn unavailable(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message, hint)
    }

    /// Names the place, outside any place that is named already: a file around a row.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place = Some(match self.place {
            Some(inner) => format!("{place}, {inner}"),
            None => place.to_string(),
        });
        self
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind as Io;
        let hint = match error.kind() {
            Io::NotFound => "check the spelling of the path, and that its folder exists",
            Io::StorageFull | Io::QuotaExceeded | Io::FileTooLarge => "free some disk space and run the command again",
            Io::PermissionDenied | Io::ReadOnlyFilesystem => {
                "choose a place that you may use; VERSEWAVE_HOME and HF_HOME move the stored data and the models"
            }
            Io::IsADirectory => "name a file, not a folder",
            _ => "check the path and the disk, then run the command again",
        };
        Self::unavailable(error.to_string(), hint)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.message)?;
        if let Some(place) = &self.place {
            write!(f, "\n  --> {place}")?;
        }
        write!(f, "\n  hint: {}", self.hint)
    }
}

impl std::error::Error for Error {}
