//! The studio's work, in SQLite. What `save` has returned is on the disk.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use task::{Error, Result};

use crate::Workbench;
use crate::files::{self, at};

/// Each takes the notebook one version on. The file's `user_version` counts those that it has had.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE pages (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, title TEXT NOT NULL,
        content TEXT NOT NULL, revision INTEGER NOT NULL, saved TEXT NOT NULL);
    CREATE TABLE versions (page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, revision INTEGER NOT NULL,
        title TEXT NOT NULL, content TEXT NOT NULL, saved TEXT NOT NULL, PRIMARY KEY (page, revision));
    CREATE TABLE recordings (id TEXT PRIMARY KEY, file BLOB NOT NULL);"];
const NOW: &str = "strftime('%Y-%m-%dT%H:%M:%fZ')";

pub struct Notebook(Mutex<Connection>);

/// A poem, a reading or a comparison.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    /// `None` until it is first saved.
    pub id: Option<i64>,
    pub kind: String,
    pub title: String,
    pub content: Value,
    /// Counts its saves.
    pub revision: i64,
    pub saved: String,
}

fn failure(cause: rusqlite::Error) -> Error {
    Error::unavailable(
        format!("the notebook cannot be used: {cause}"),
        "check that the disk has room and may be written; export your work meanwhile",
    )
}

impl Workbench {
    pub fn notebook(&self) -> Result<Notebook> {
        std::fs::create_dir_all(&self.settings.data).map_err(at(&self.settings.data))?;
        Notebook::open(&self.settings.data.join("notebook.sqlite"))
    }
}

impl Notebook {
    fn open(path: &Path) -> Result<Self> {
        let migrate = || {
            let mut connection = Connection::open(path)?;
            connection
                .execute_batch("PRAGMA busy_timeout = 10000; PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")?;
            let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let version: u32 = change.pragma_query_value(None, "user_version", |row| row.get(0))?;
            for (number, migration) in (1u32..).zip(MIGRATIONS).skip(version as usize) {
                change.execute_batch(migration)?;
                change.pragma_update(None, "user_version", number)?;
            }
            change.commit().map(|()| (connection, version))
        };
        let (connection, version) = migrate().map_err(|cause| failure(cause).at(path.display()))?;
        if version as usize > MIGRATIONS.len() {
            return Err(
                Error::unsupported("a newer Versewave wrote this notebook", "update Versewave").at(path.display())
            );
        }
        Ok(Self(Mutex::new(connection)))
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn select(&self, query: &str, parameter: impl rusqlite::ToSql) -> Result<Vec<Page>> {
        let page = |row: &rusqlite::Row<'_>| {
            let content = serde_json::from_str(&row.get::<_, String>(3)?).unwrap_or_default();
            Ok(Page {
                id: row.get(0)?,
                kind: row.get(1)?,
                title: row.get(2)?,
                content,
                revision: row.get(4)?,
                saved: row.get(5)?,
            })
        };
        self.connection()
            .prepare(query)
            .and_then(|mut statement| statement.query_map([parameter], page)?.collect())
            .map_err(failure)
    }

    /// The pages of one kind, the latest first, without their content.
    pub fn pages(&self, kind: &str) -> Result<Vec<Page>> {
        self.select(
            "SELECT id, kind, title, 'null', revision, saved FROM pages WHERE kind = ? ORDER BY saved DESC, id DESC",
            kind,
        )
    }

    pub fn page(&self, id: i64) -> Result<Page> {
        let page = self.select("SELECT id, kind, title, content, revision, saved FROM pages WHERE id = ?", id)?.pop();
        page.ok_or_else(|| Error::mismatch("this page is no longer in the notebook", "choose another from the list"))
    }

    /// The versions that were kept of a page, the latest first.
    pub fn versions(&self, id: i64) -> Result<Vec<Page>> {
        self.select(
            "SELECT page, '', title, content, revision, saved FROM versions WHERE page = ? ORDER BY revision DESC",
            id,
        )
    }

    /// Saves a page, and if `keep` also as a version. If someone else has saved it since its `revision`, it becomes a
    /// new page, so that neither is lost.
    pub fn save(&self, page: &Page, keep: bool) -> Result<Page> {
        let save = |connection: &mut Connection| {
            let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let (content, place) =
                (page.content.to_string(), |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?, row.get(2)?)));
            let update = format!(
                "UPDATE pages SET title = ?, content = ?, revision = revision + 1, saved = {NOW} WHERE id = ? AND revision = ? RETURNING id, revision, saved"
            );
            let insert = format!(
                "INSERT INTO pages (kind, title, content, revision, saved) VALUES (?, ?, ?, 1, {NOW}) RETURNING id, revision, saved"
            );
            let (id, revision, saved) = match change
                .query_row(&update, params![page.title, content, page.id, page.revision], place)
                .optional()?
            {
                Some(updated) => updated,
                None => change.query_row(&insert, params![page.kind, page.title, content], place)?,
            };
            if keep {
                change.execute(
                    "INSERT INTO versions SELECT id, revision, title, content, saved FROM pages WHERE id = ?",
                    [id],
                )?;
            }
            change.commit().map(|()| Page { id, revision, saved, ..page.clone() })
        };
        save(&mut self.connection()).map_err(failure)
    }

    /// Removes a page with its versions, and its recording if nothing else uses that.
    pub fn remove(&self, id: i64) -> Result<()> {
        let unused = "DELETE FROM recordings WHERE instr((SELECT content FROM pages WHERE id = ?1), recordings.id) AND NOT EXISTS
            (SELECT 1 FROM (SELECT id AS page, content FROM pages UNION ALL SELECT page, content FROM versions) WHERE page != ?1 AND instr(content, recordings.id))";
        let remove = |connection: &mut Connection| {
            let change = connection.transaction()?;
            change.execute(unused, [id])?;
            change.execute("DELETE FROM pages WHERE id = ?", [id])?;
            change.commit()
        };
        remove(&mut self.connection()).map_err(failure)
    }

    /// Keeps a recording's file as it came, and returns its name.
    pub fn keep_recording(&self, file: &[u8]) -> Result<String> {
        let id = files::digest([file]);
        self.connection()
            .execute("INSERT OR IGNORE INTO recordings VALUES (?, ?)", params![id, file])
            .map_err(failure)?;
        Ok(id)
    }

    pub fn recording(&self, id: &str) -> Result<Vec<u8>> {
        let file = self
            .connection()
            .query_row("SELECT file FROM recordings WHERE id = ?", [id], |row| row.get(0))
            .optional()
            .map_err(failure)?;
        file.ok_or_else(|| Error::mismatch("this recording is not in the notebook", "add it again"))
    }
}
