//! The requests to the hub. The `hf-hub` crate neither resumes a download nor checks what it got.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use task::{Error, Progress, Result, Unit};
use ureq::tls::{RootCerts, TlsConfig};

use super::{Repository, is_intact, is_plain_name};
use crate::files::at;

/// What the hub says about a file.
pub(super) struct Listing {
    pub commit: String,
    /// SHA-256 for a large file, and git's SHA-1 for a small one.
    pub etag: String,
    len: Option<u64>,
}

const USE_A_FOLDER: &str = "connect to the internet once; or copy the model's config.json, tokenizer.json and *.safetensors \
    into a folder and name that folder with --model, --embedder or --aligner";
/// Times that a broken download is taken up again within one run.
const ATTEMPTS: usize = 3;

impl Repository<'_> {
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

    pub(super) fn listing(&self, revision: &str, file: &str) -> Result<Option<Listing>> {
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

    pub(super) fn download(&self, file: &str, listing: &Listing, blob: &Path) -> Result<()> {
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
