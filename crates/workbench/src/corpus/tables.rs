//! The tidy tables of a corpus.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;
use task::{Error, Result};

use super::Record;
use super::venuti::{Placed, Venuti};
use crate::files;
use crate::table::{cell, write_row};

const TABLES: [&str; 5] = ["poems.csv", "lines.csv", "failures.csv", "review.csv", "translations.csv"];
/// Each column, with its place in a report if that is not its name.
const POEM_COLUMNS: [&str; 17] = [
    "title",
    "language",
    "styles",
    "disfluency",
    "disfluency_low=interval/0",
    "disfluency_high=interval/1",
    "text_disfluency",
    "network_label=network/label",
    "coverage=reading/coverage",
    "tempo=reading/tempo",
    "pitch_range=reading/pitch_range",
    "median_pause=reading/median_pause",
    "line_variation=reading/line_variation",
    "emphasis=reading/emphasis",
    "rhyme_scheme",
    "reason",
    "warnings",
];
const LINE_COLUMNS: [&str; 13] = [
    "text",
    "break",
    "cut",
    "motion",
    "syllables",
    "start",
    "end",
    "pause",
    "emphasised",
    "confidence",
    "lengthening",
    "pitch",
    "pitch_movement",
];
/// The least certain lines that are listed for review.
const REVIEWED: usize = 500;

fn header<'a>(first: &[&'a str], columns: &[&'a str]) -> Vec<&'a str> {
    first.iter().chain(columns).filter_map(|column| column.split('=').next()).collect()
}

fn cells(value: &Value, columns: &[&str]) -> impl Iterator<Item = String> {
    columns.iter().map(|column| {
        cell(column.rsplit('=').next().unwrap_or(column).split('/').fold(
            value,
            |value, key| match key.parse::<usize>() {
                Ok(index) => &value[index],
                Err(_) => &value[key],
            },
        ))
    })
}

/// Refuses to write a table over the manifest, or over a file of the same name that is not one of these tables.
pub(super) fn check_spares(source: &Path, out: &Path) -> Result<()> {
    let is_ours = out.join("shards").join("lock").exists();
    let is_source = |path: &Path| path.canonicalize().ok() == source.canonicalize().ok();
    match TABLES.iter().map(|table| out.join(table)).find(|path| path.exists() && (!is_ours || is_source(path))) {
        Some(path) => Err(Error::settings(
            "the results would replace a file that Versewave did not write",
            "choose another folder with --out",
        )
        .at(path.display())),
        None => Ok(()),
    }
}

/// Where the tables' stamps are noted as they were written.
fn stamps_file(out: &Path) -> PathBuf {
    out.join("shards").join("tables")
}

/// Moves aside each table that was changed since it was written, and says so.
pub(super) fn keep_edited(out: &Path) -> Result<Vec<String>> {
    let written = std::fs::read_to_string(stamps_file(out)).unwrap_or_default();
    let is_edited = |path: &PathBuf| files::stamp(path).is_some_and(|now| !written.lines().any(|stamp| stamp == now));
    let keep = |path: PathBuf| {
        let backup = files::backup_name(&path);
        std::fs::rename(&path, &backup).map_err(files::at(&path))?;
        Ok(format!("{} may have been edited, and is kept as {}", path.display(), backup.display()))
    };
    TABLES.iter().map(|table| out.join(table)).filter(is_edited).map(keep).collect()
}

/// One record's rows of the poems', the lines' and the failures' table, and what the summaries need of it.
#[derive(Default)]
struct Rows {
    tables: [Vec<u8>; 3],
    doubts: Vec<(f64, Vec<String>)>,
    placed: Option<(String, Placed)>,
}

fn rows(record: Record) -> Rows {
    let (mut rows, id) = (Rows::default(), cell(&record.id.as_str().into()));
    if let Some((message, hint)) = record.failure {
        write_row(&mut rows.tables[2], [id, cell(&message.into()), cell(&hint.into())]);
        return rows;
    }
    let report: Value = serde_json::from_str(record.report.get()).unwrap_or_default();
    let (lines, mut stanza) = (report["lines"].as_array().map(Vec::as_slice).unwrap_or_default(), 1);
    let author = record.author.map_or_else(|| report["author"].clone(), Value::from);
    let first = [
        id.clone(),
        cell(&author),
        cell(&record.label.into()),
        cell(&record.translation_of.clone().into()),
        lines.len().to_string(),
    ];
    write_row(&mut rows.tables[0], first.into_iter().chain(cells(&report, &POEM_COLUMNS)));
    for (number, line) in (1usize..).zip(lines) {
        stanza += usize::from(line["gap"] != 0);
        let devices: Value =
            line["evidence"].as_array().into_iter().flatten().map(|evidence| evidence["device"].clone()).collect();
        write_row(
            &mut rows.tables[1],
            [id.clone(), number.to_string(), stanza.to_string(), cell(&devices)]
                .into_iter()
                .chain(cells(line, &LINE_COLUMNS)),
        );
        let is_unread = !report["reading"].is_null()
            && line["start"].is_null()
            && line["text"].as_str().is_some_and(|text| text.contains(char::is_alphanumeric));
        let confidence = line["confidence"].as_f64().or(is_unread.then_some(-1.0));
        rows.doubts.extend(confidence.map(|confidence| {
            (
                confidence,
                [id.clone(), number.to_string()]
                    .into_iter()
                    .chain(cells(line, &["confidence", "start", "end", "text"]))
                    .collect(),
            )
        }));
    }
    let placed = Placed {
        source: record.translation_of,
        by_text: report["text_disfluency"].as_f64(),
        by_reading: report["disfluency"].as_f64().filter(|_| !report["reading"].is_null()),
    };
    Rows { placed: Some((record.id, placed)), ..rows }
}

/// Writes the tables from the shards' files. Returns the number of poems, and the answer about translations.
pub(super) fn write(shards: &[PathBuf], out: &Path) -> Result<(usize, Option<Venuti>)> {
    let (mut doubts, mut placed) = (Vec::new(), BTreeMap::new());
    let mut heads = Rows::default();
    write_row(&mut heads.tables[0], header(&["id", "author", "label", "translation_of", "lines"], &POEM_COLUMNS));
    write_row(&mut heads.tables[1], header(&["id", "line", "stanza", "devices"], &LINE_COLUMNS));
    write_row(&mut heads.tables[2], ["id", "error", "hint"]);
    let [poems_path, lines_path, failures_path, review_path, translations_path] = TABLES.map(|table| out.join(table));
    let mut failures = Vec::new();
    files::write_with(&poems_path, |poems| {
        files::write_with(&lines_path, |lines| {
            let mut take = |rows: Rows| {
                poems.write_all(&rows.tables[0])?;
                lines.write_all(&rows.tables[1])?;
                failures.extend_from_slice(&rows.tables[2]);
                placed.extend(rows.placed);
                doubts.extend(rows.doubts);
                if doubts.len() > 2 * REVIEWED {
                    least_certain(&mut doubts);
                }
                Ok::<_, Error>(())
            };
            take(heads)?;
            for shard in shards {
                let mut records = files::records::<Record>(shard)?.peekable();
                while records.peek().is_some() {
                    let batch = records.by_ref().take(128).collect::<Result<Vec<_>>>()?;
                    batch.into_par_iter().map(rows).collect::<Vec<_>>().into_iter().try_for_each(&mut take)?;
                }
            }
            Ok(())
        })
    })?;
    files::write(&failures_path, failures)?;
    least_certain(&mut doubts);
    let mut review = Vec::new();
    write_row(&mut review, ["id", "line", "confidence", "start", "end", "text"]);
    doubts.into_iter().for_each(|(_, row)| write_row(&mut review, row));
    files::write(&review_path, review)?;
    let (table, venuti) = Venuti::of(&placed);
    files::write(&translations_path, table)?;
    let stamps: Vec<_> = TABLES.iter().filter_map(|table| files::stamp(&out.join(table))).collect();
    files::write(&stamps_file(out), stamps.join("\n"))?;
    Ok((placed.len(), venuti))
}

fn least_certain(doubts: &mut Vec<(f64, Vec<String>)>) {
    doubts.sort_by(|a, b| a.0.total_cmp(&b.0));
    doubts.truncate(REVIEWED);
}
