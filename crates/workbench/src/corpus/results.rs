//! Results that are known, by a checksum of all that went into them.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;
use serde_json::value::RawValue;
use task::{Error, Result};

use super::Shard;
use crate::Workbench;
use crate::files::{self, at};

/// An item's reports, and the TextGrid of its alignment.
type Known = (Vec<Box<RawValue>>, Option<String>);

pub(super) struct Results {
    connection: Mutex<Connection>,
    /// Tells this build of the program from any other, which may judge the same poem differently.
    build: String,
}

const FOLDER: &str = "results";

fn failure(cause: rusqlite::Error) -> Error {
    Error::unavailable(
        format!("the cache of results failed: {cause}"),
        "check the disk, or empty the cache with `versewave models clear-results`",
    )
}

impl Results {
    /// Each shard has a file of its own, since a cluster's shared disk may not lock one.
    pub fn open(cache: &Path, shard: Shard) -> Result<Self> {
        let folder = cache.join(FOLDER);
        std::fs::create_dir_all(&folder).map_err(at(&folder))?;
        let connection =
            Connection::open(folder.join(format!("{}-of-{}.sqlite", shard.number, shard.count))).map_err(failure)?;
        connection.busy_timeout(std::time::Duration::from_secs(60)).map_err(failure)?;
        let schema = "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT); CREATE TEMP TABLE fresh (key TEXT, value TEXT)";
        connection.execute_batch(&format!("PRAGMA temp_store = MEMORY; {schema}")).map_err(failure)?;
        let stamp = std::env::current_exe().ok().and_then(|program| files::stamp(&program)).unwrap_or_default();
        Ok(Self { connection: Mutex::new(connection), build: files::digest([stamp.as_bytes()]) })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find(&self, key: &str) -> Option<Known> {
        let json: String = self
            .connection()
            .query_row("SELECT value FROM results WHERE key = ? || ?", [&self.build, key], |row| row.get(0))
            .ok()?;
        serde_json::from_str(&json).ok()
    }

    pub fn keep(&self, key: &str, known: &Known) -> Result<()> {
        let json = serde_json::to_string(known).expect("it is JSON already");
        self.connection()
            .execute("INSERT INTO fresh VALUES (? || ?, ?)", [&self.build, key, &json])
            .map(drop)
            .map_err(failure)
    }

    /// What `work` keeps reaches the disk in one short write after it, so that other runs seldom wait.
    pub fn together<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let done = work();
        self.connection()
            .execute_batch("INSERT OR REPLACE INTO results SELECT * FROM fresh; DELETE FROM fresh")
            .map_err(failure)?;
        Ok(done)
    }
}

impl Workbench {
    /// Forgets the results of corpus runs. Models, timings and the notebook stay.
    pub fn clear_results(&self) -> Result<()> {
        let folder = self.settings.cache.join(FOLDER);
        if folder.exists() { std::fs::remove_dir_all(&folder).map_err(at(&folder)) } else { Ok(()) }
    }
}
