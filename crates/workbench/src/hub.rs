//! A model's files, from a folder or from the Hugging Face hub by way of its shared cache.
//!
//! The `hf-hub` crate neither resumes a download nor checks what it got, so the few requests are made here.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use std::time::Duration;

use sha2::Digest;
use task::{Error, Progress, Result, Unit, Watcher};
use ureq::tls::{RootCerts, TlsConfig};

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

/// What the hub says about a file.
struct Listing {
    commit: String,
    /// SHA-256 for a large file, and git's SHA-1 for a small one.
    etag: String,
    len: Option<u64>,
}

const USE_A_FOLDER: &str = "connect to the internet once; or copy the model's config.json, tokenizer.json and *.safetensors \
    into a folder and name that folder with --model, --embedder or --aligner";
/// Times that a broken download is taken up again within one run.
const ATTEMPTS: usize = 3;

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
        let stamp = |path: &PathBuf| {
            fs::metadata(path).map(|file| format!("{:?} {}", file.modified().ok(), file.len())).map_err(at(path))
        };
        Ok(self.weights()?.iter().map(stamp).collect::<Result<Vec<_>>>()?.concat())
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

    fn request<B>(
        &self,
        make: impl Fn(&ureq::Agent, String) -> ureq::RequestBuilder<B>,
        revision: &str,
        file: &str,
    ) -> ureq::RequestBuilder<B> {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        let config = ureq::Agent::config_builder().tls_config(tls).http_status_as_error(false).user_agent("versewave");
        let config =
            config.timeout_resolve(Some(Duration::from_secs(10))).timeout_connect(Some(Duration::from_secs(10)));
        let agent = config.timeout_per_read(Some(Duration::from_secs(120))).build().new_agent();
        let request = make(
            &agent,
            format!("{}/{}/resolve/{revision}/{file}", self.settings.endpoint.trim_end_matches('/'), self.name),
        );
        match &self.settings.token {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    fn unreachable(&self, cause: impl std::fmt::Display) -> Error {
        Error::unavailable(
            format!("the model '{}' is not on this computer, and cannot be fetched: {cause}", self.name),
            USE_A_FOLDER,
        )
    }

    fn listing(&self, revision: &str, file: &str) -> Result<Option<Listing>> {
        if self.settings.offline {
            return Err(self.unreachable("HF_HUB_OFFLINE is set"));
        }
        // A large file's checksum is in the hub's redirect, not in the answer of the server that it points to.
        let ask = |redirects| {
            self.request(ureq::Agent::head, revision, file).config().max_redirects(redirects).build().call()
        };
        let mut response = ask(0).map_err(|cause| self.unreachable(cause))?;
        if response.status().is_redirection() && !response.headers().contains_key("x-linked-etag") {
            response = ask(5).map_err(|cause| self.unreachable(cause))?;
        }
        let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
        match response.status().as_u16() {
            404 => return Ok(None),
            401 | 403 => return Err(self.unreachable("the hub has no such model, or it needs an HF_TOKEN")),
            400.. => return Err(self.unreachable(response.status())),
            _ => {}
        }
        let etag =
            header("x-linked-etag").or(header("etag")).unwrap_or_default().trim_start_matches("W/").trim_matches('"');
        let commit = header("x-repo-commit").unwrap_or_default();
        if !is_plain_name(etag) || !is_plain_name(commit) {
            return Err(self.unreachable("the answer did not come from a model hub"));
        }
        let len = header("x-linked-size").or(header("content-length").filter(|_| response.status().is_success()));
        Ok(Some(Listing {
            commit: commit.to_owned(),
            etag: etag.to_owned(),
            len: len.and_then(|len| len.parse().ok()),
        }))
    }

    fn download(&self, file: &str, listing: &Listing, blob: &Path) -> Result<()> {
        let partial = blob.with_extension("incomplete");
        let mut cause = String::new();
        for _ in 0..ATTEMPTS {
            match self.resume(file, listing, &partial)? {
                Err(broken) => cause = broken,
                Ok(()) if is_intact(&partial, &listing.etag) => return fs::rename(&partial, blob).map_err(at(blob)),
                Ok(()) => {
                    fs::remove_file(&partial).map_err(at(&partial))?;
                    cause = "it does not match its checksum".to_owned();
                }
            }
        }
        Err(Error::unavailable(
            format!("{file} of '{}' did not arrive whole: {cause}", self.name),
            "run the command again; the download goes on where it stopped",
        ))
    }

    /// Appends what `partial` lacks. The inner error is the network's, and worth another attempt.
    fn resume(&self, file: &str, listing: &Listing, partial: &Path) -> Result<Result<(), String>> {
        let mut out = File::options().create(true).append(true).open(partial).map_err(at(partial))?;
        let mut done = out.metadata().map_err(at(partial))?.len();
        let request = self.request(ureq::Agent::get, &self.revision, file);
        let response = match if done > 0 { request.header("Range", format!("bytes={done}-")) } else { request }.call() {
            Ok(response) => response,
            Err(cause) => return Ok(Err(cause.to_string())),
        };
        match response.status().as_u16() {
            206 => {}
            200 => {
                File::create(partial).map_err(at(partial))?;
                done = 0;
            }
            416 => return Ok(Ok(())),
            _ => return Ok(Err(response.status().to_string())),
        }
        let (mut body, mut buffer) = (response.into_body().into_reader(), vec![0; 1 << 18]);
        let task = format!("fetching {} ({file})", self.name);
        loop {
            self.watcher.check()?;
            match body.read(&mut buffer) {
                Ok(0) if listing.len.is_some_and(|len| done < len) => {
                    return Ok(Err("the connection closed early".to_owned()));
                }
                Ok(0) => return out.sync_data().map(Ok).map_err(at(partial)),
                Ok(len) => {
                    out.write_all(&buffer[..len]).map_err(at(partial))?;
                    done += len as u64;
                    self.watcher.progress(Progress {
                        task: &task,
                        done,
                        total: listing.len.unwrap_or(done),
                        unit: Unit::Bytes,
                    });
                }
                Err(cause) => return Ok(Err(cause.to_string())),
            }
        }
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
