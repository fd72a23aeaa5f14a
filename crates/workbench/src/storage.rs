//! Models on the disk: their conversions, the room that they take, and their removal.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use compose::Method;
use neural::{Bert, Config, Network};
use serde::Serialize;
use task::{Error, Result, Watcher};

use crate::Workbench;
use crate::files::{self, at};
use crate::hub::{self, Repository};
use crate::models::{ALIGNER, EMBEDDER, VERSE_MODEL, WOPE_MODEL};

/// A model on this computer.
#[derive(Debug, Serialize)]
pub struct StoredModel {
    pub name: String,
    /// What Versewave uses it for by default.
    pub role: Option<&'static str>,
    pub downloaded_bytes: u64,
    pub converted_bytes: u64,
}

impl StoredModel {
    pub fn report(self) -> crate::Report<Self> {
        crate::Report::new("models", self)
    }
}

impl Workbench {
    pub(crate) fn converted_folder(&self, name: &str) -> PathBuf {
        let folder = fs::canonicalize(name)
            .map(|folder| format!("folder-{}", files::digest([folder.as_os_str().as_encoded_bytes()])));
        self.settings.cache.join("models").join(folder.unwrap_or_else(|_| name.replace('/', "--")))
    }

    /// The default models and any other that Versewave has converted, with the room that they take.
    pub fn stored_models(&self) -> Vec<StoredModel> {
        let defaults = [
            (VERSE_MODEL, "composing"),
            (EMBEDDER, "topics"),
            (WOPE_MODEL, "the paper's method"),
            (ALIGNER, "recordings"),
        ];
        let mut roles: BTreeMap<_, _> =
            defaults.into_iter().map(|(name, role)| (name.to_owned(), Some(role))).collect();
        for entry in fs::read_dir(self.settings.cache.join("models")).into_iter().flatten().flatten() {
            roles.entry(entry.file_name().to_string_lossy().replace("--", "/")).or_default();
        }
        let size = |folder: PathBuf| {
            let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
            files.filter_map(|entry| entry.metadata().ok()).map(|file| file.len()).sum()
        };
        let model = |(name, role): (String, _)| StoredModel {
            downloaded_bytes: hub::cache_folder(&self.settings, &name).map_or(0, size),
            converted_bytes: size(self.converted_folder(&name)),
            name,
            role,
        };
        roles.into_iter().map(model).collect()
    }

    /// Fetches and converts a model now, for use offline later.
    pub fn fetch_model(&self, name: &str, watcher: &dyn Watcher) -> Result<()> {
        let config = Config::parse(&Repository::open(name, &self.settings, watcher)?.read("config.json")?)?;
        match () {
            () if Bert::check(&config).is_ok() => self.space(name, watcher).map(drop),
            () if neural::Wav2Vec2::check(&config).is_ok() => self.aligner(name, watcher).map(drop),
            () => self.composer(name, Method::Verse, watcher).map(drop),
        }
    }

    /// Removes a model's download and conversion. A folder of the user's own is never touched.
    pub fn remove_model(&self, name: &str) -> Result<()> {
        let is_stored = |model: &StoredModel| model.name == name && model.downloaded_bytes + model.converted_bytes > 0;
        if !self.stored_models().iter().any(is_stored) {
            return Err(Error::unavailable(
                format!("no model '{name}' is stored"),
                "`versewave models` lists those that are",
            ));
        }
        let folders = [hub::cache_folder(&self.settings, name)?, self.converted_folder(name)];
        folders
            .iter()
            .filter(|folder| folder.exists())
            .try_for_each(|folder| fs::remove_dir_all(folder).map_err(at(folder)))
    }
}

/// Opens a file that can be made again, and makes it if it is missing or damaged. One process makes it at a time.
///
/// The files beside it that it `replaces` are removed, so that each update does not leave a model's worth of disk.
pub(crate) fn stored<T>(
    path: &Path,
    replaces: impl Fn(&str) -> bool,
    open: impl Fn(&Path) -> Result<T>,
    make: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<T> {
    open(path).or_else(|_| {
        let _lock = files::lock(&path.with_file_name("lock"))?;
        open(path).or_else(|_| {
            files::write_with(path, make)?;
            for entry in path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten() {
                if entry.path() != path
                    && entry.file_name().to_str().is_some_and(|file| file != "lock" && replaces(file))
                {
                    fs::remove_file(entry.path()).ok();
                }
            }
            open(path)
        })
    })
}
