//! Tables as spreadsheets save them.

use std::path::Path;

use task::{Error, Result};

use crate::files;

/// The rows under a header. Columns go by name, in any letter case.
pub(crate) struct Table {
    columns: Vec<String>,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    /// The line of the file on which it begins.
    pub line: u64,
    cells: csv::StringRecord,
}

fn column_name(cell: &str) -> String {
    cell.trim().to_lowercase().replace([' ', '-'], "_")
}

impl Table {
    /// The header is the first row that names the column `key`, so a title may stand above it. The delimiter is the
    /// one that splits that row into the most columns.
    pub fn read(path: &Path, key: &str) -> Result<Self> {
        let text = files::read_text(path)?.replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let under = |delimiter: u8| {
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            let mut records = reader.records().map_while(Result::ok);
            let header = records.by_ref().take(50).find(|record| record.iter().any(|cell| column_name(cell) == key))?;
            let filled = records.filter(|cells| cells.iter().any(|cell| !cell.trim().is_empty()) && *cells != header);
            let rows =
                filled.map(|cells| Row { line: cells.position().map_or(0, csv::Position::line), cells }).collect();
            Some(Self { columns: header.iter().map(column_name).collect(), rows })
        };
        let fail = |message: String, hint: &str| Error::malformed(message, hint).at(path.display());
        let table = [b';', b',', b'\t'].into_iter().filter_map(under).max_by_key(|table| table.columns.len());
        let table = table.ok_or_else(|| {
            fail(
                format!("the table has no column '{key}'"),
                "name the columns in a header row, and save it as CSV or TSV",
            )
        })?;
        if let Some(name) = table
            .columns
            .iter()
            .enumerate()
            .find(|(index, name)| !name.is_empty() && table.columns[..*index].contains(name))
        {
            return Err(fail(format!("the column '{}' appears twice", name.1), "remove or rename one"));
        }
        if let Some(row) =
            table.rows.iter().find(|row| row.cells.iter().skip(table.columns.len()).any(|cell| !cell.trim().is_empty()))
        {
            return Err(fail(
                format!("line {} has more cells than the header", row.line),
                "put quotes around a cell that holds the delimiter",
            ));
        }
        // A quotation mark that opens a cell takes in all that follows, until another one comes.
        let is_rows = |cell: &str| text.ends_with(cell) || cell.contains('\t');
        let swallows = |cell: &str| cell.contains('\n') && is_rows(cell);
        if let Some(row) = table.rows.iter().find(|row| row.cells.iter().any(swallows)) {
            let message = format!("line {} opens a quotation mark that takes in the rows after it", row.line);
            return Err(fail(
                message,
                "close it, or save the table from a spreadsheet, which writes such marks safely",
            ));
        }
        if table.rows.is_empty() {
            return Err(fail("the table has no rows under its header".to_owned(), "add one"));
        }
        Ok(table)
    }

    /// A cell, unless it is missing or empty.
    pub fn cell<'a>(&self, row: &'a Row, column: &str) -> Option<&'a str> {
        row.cells
            .get(self.columns.iter().position(|name| name == column)?)
            .map(str::trim)
            .filter(|cell| !cell.is_empty())
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }
}

/// A value as a cell. Missing is empty, and a text that a spreadsheet would run as a formula gets an apostrophe.
pub(crate) fn cell(value: &serde_json::Value) -> String {
    use serde_json::Value;
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" | "),
        other => other.to_string(),
    }
}

/// Adds one row of CSV.
pub(crate) fn write_row(table: &mut Vec<u8>, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(table)
        .write_record(cells)
        .expect("memory takes any bytes");
}
