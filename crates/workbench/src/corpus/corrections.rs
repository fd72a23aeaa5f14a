//! A TextGrid in the results' folder is Versewave's only while it is exactly as Versewave wrote it. After that it is a
//! correction: it is used, and never written again.

use std::path::{Path, PathBuf};

use task::Result;

use crate::files::{self, at};

pub(super) struct TimingFile {
    path: PathBuf,
    /// The checksums of what was written there. They lie beside the file, so that clearing a cache loses nothing.
    checksums: PathBuf,
}

impl TimingFile {
    pub fn of(out: &Path, id: &str) -> Self {
        let plain: String =
            id.chars().take(80).map(|c| if c.is_alphanumeric() || "-_ ".contains(c) { c } else { '_' }).collect();
        let name = if plain == id { plain } else { format!("{plain}-{}", &files::digest([id.as_bytes()])[..6]) };
        Self {
            path: out.join("timings").join(format!("{name}.TextGrid")),
            checksums: out.join("timings").join(".written").join(name),
        }
    }

    pub fn corrected(&self) -> Option<&Path> {
        let now = files::digest_of(&self.path).ok()?;
        (!std::fs::read_to_string(&self.checksums).unwrap_or_default().contains(&now)).then_some(&self.path)
    }

    pub fn write(&self, grid: &str) -> Result<()> {
        let (old, new) = (files::digest_of(&self.path).unwrap_or_default(), files::digest([grid.as_bytes()]));
        if self.corrected().is_some() || old == new {
            return Ok(());
        }
        self.checksums.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(at(&self.checksums))?;
        // Both are listed first, so that a kill between the two writes makes no correction of the old one.
        files::write(&self.checksums, format!("{old} {new}"))?;
        files::write(&self.path, grid)
    }
}
