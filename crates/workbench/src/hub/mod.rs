//! A model's files, from a folder or from the Hugging Face hub by way of its shared cache.

mod download;

use std::fs;
use std::path::{Path, PathBuf};

use sha2::Digest;
use task::{Error, Result, Watcher};

use crate::Settings;
use crate::files::{self, at};

pub(crate) struct Repository<'a> {
    pub name: String,
    /// The commit, or for a folder the word "local".
    pub revision: String,
    /// The folder, or the model's place in the cache.
    root: PathBuf,
    is_local: bool,
    settings: &'a Settings,
    watcher: &'a dyn Watcher,
}

/// The model's folder in the cache.
pub(crate) fn cache_folder(settings: &Settings, id: &str) -> Result<PathBuf> {
    if id.split('/').count() > 2 || !id.split('/').all(is_plain_name) {
        return Err(Error::unavailable(
            format!("'{id}' is neither a folder nor a hub id"),
            "write a hub id as owner/name",
        ));
    }
    Ok(settings.hub_cache.join(format!("models--{}", id.replace('/', "--"))))
}

/// Whether a name from outside can be part of a path.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

impl<'a> Repository<'a> {
    pub fn open(name: &str, settings: &'a Settings, watcher: &'a dyn Watcher) -> Result<Self> {
        let is_local = Path::new(name).is_dir();
        let root = if is_local { PathBuf::from(name) } else { cache_folder(settings, name)? };
        let mut repository =
            Self { name: name.to_owned(), revision: "local".to_owned(), root, is_local, settings, watcher };
        if !is_local {
            let reference = repository.root.join("refs").join("main");
            repository.revision =
                match fs::read_to_string(&reference).ok().filter(|commit| is_plain_name(commit.trim())) {
                    Some(commit) => commit.trim().to_owned(),
                    None => {
                        let listing = repository
                            .listing("main", "config.json")?
                            .ok_or_else(|| repository.missing("config.json"))?;
                        fs::create_dir_all(repository.root.join("refs")).map_err(at(&reference))?;
                        files::write(&reference, &listing.commit)?;
                        listing.commit
                    }
                };
        }
        Ok(repository)
    }

    fn missing(&self, file: &str) -> Error {
        Error::unavailable(
            format!("the model '{}' has no {file}", self.name),
            "check its name; only models with safetensors weights can be used",
        )
    }

    fn path(&self, file: &str) -> PathBuf {
        if self.is_local { self.root.join(file) } else { self.root.join("snapshots").join(&self.revision).join(file) }
    }

    /// A small file, such as the config.
    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        files::read(&self.fetch(file)?.ok_or_else(|| self.missing(file))?, verse::formats::MOST_BYTES)
    }

    /// The weights: one file, or the shards that its index lists.
    pub fn weights(&self) -> Result<Vec<PathBuf>> {
        const WHOLE: &str = "model.safetensors";
        const INDEX: &str = "model.safetensors.index.json";
        if !self.path(INDEX).exists()
            && let Some(path) = self.fetch(WHOLE)?
        {
            return Ok(vec![path]);
        }
        let index = files::read_text(&self.fetch(INDEX)?.ok_or_else(|| self.missing(WHOLE))?)?;
        let index: serde_json::Value = serde_json::from_str(&index).unwrap_or_default();
        let names =
            index["weight_map"].as_object().into_iter().flat_map(|map| map.values()).filter_map(|name| name.as_str());
        let names: std::collections::BTreeSet<_> = names.filter(|name| is_plain_name(name)).collect();
        names.into_iter().map(|name| self.fetch(name)?.ok_or_else(|| self.missing(name))).collect()
    }

    /// Changes whenever the weights may have, without reading them.
    pub fn identity(&self) -> Result<String> {
        if !self.is_local {
            return Ok(self.revision.clone());
        }
        Ok(self.weights()?.iter().filter_map(|path| files::stamp(path)).collect())
    }

    /// The path of a whole and checked copy, if the model has such a file.
    fn fetch(&self, file: &str) -> Result<Option<PathBuf>> {
        let path = self.path(file);
        if self.is_local {
            return Ok(path.exists().then_some(path));
        }
        let linked_etag = fs::read_link(&path).ok().and_then(|blob| Some(blob.file_name()?.to_str()?.to_owned()));
        if path.exists() && linked_etag.is_none_or(|etag| is_intact(&path, &etag)) {
            return Ok(Some(path));
        }
        let Some(listing) = self.listing(&self.revision, file)? else { return Ok(None) };
        let locks = self.settings.hub_cache.join(".locks").join(self.root.file_name().unwrap_or_default());
        let _lock = files::lock(&locks.join(format!("{}.lock", listing.etag)))?;
        let blob = self.root.join("blobs").join(&listing.etag);
        if !is_intact(&path, &listing.etag) {
            for target in [&blob, &path] {
                target.parent().map_or(Ok(()), fs::create_dir_all).map_err(at(target))?;
            }
            if !is_intact(&blob, &listing.etag) {
                self.download(file, &listing, &blob)?;
            }
            if !path.exists() {
                fs::remove_file(&path).ok();
                link(&blob, &path).map_err(at(&path))?;
            }
        }
        Ok(Some(path))
    }
}

/// Whether the file exists and, if `etag` is a checksum, matches it.
fn is_intact(path: &Path, etag: &str) -> bool {
    files::map(path).is_ok_and(|bytes| match etag.len() {
        64 => hex::encode(sha2::Sha256::digest(&bytes)) == etag,
        40 => {
            hex::encode(
                sha1::Sha1::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(&bytes).finalize(),
            ) == etag
        }
        _ => true,
    })
}

/// Makes a blob part of a snapshot. Windows allows links only to some users, so there the file moves.
fn link(blob: &Path, path: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(Path::new("../../blobs").join(blob.file_name().unwrap_or_default()), path);
    #[cfg(not(unix))]
    fs::rename(blob, path)
}
