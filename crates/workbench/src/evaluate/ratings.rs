//! Sheets for the WOPE paper's studies with people, and summaries of filled-in ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use task::{Error, Result};

use crate::table::{Table, cell, write_row};
use crate::{Estimate, Report, files};

const SCALES: [&str; 4] = ["fluency", "coherence", "meaningfulness", "poeticness"];
const QUESTIONS: [&str; 2] = ["metaphor", "ends"];
const STATEMENTS: [(&str, &str); 6] = [
    ("ease", "It was easy to write with the program."),
    ("enjoyment", "I enjoyed writing with it."),
    ("surprise", "It gave me words that I would not have expected."),
    ("helpfulness", "It helped me to say what I wanted."),
    ("ownership", "The poems feel like my own."),
    ("pride", "I am proud of the poems."),
];

/// Writes `sheet.csv` with the poems of all `sets` shuffled, its `key.csv`, and a `questionnaire.csv` for writers.
/// A set is a file of JSON lines with `text` or `lines`, and at most `most` of its poems are drawn.
pub fn write_sheets(sets: &[PathBuf], most: usize, seed: u64, out: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Record {
        text: Option<String>,
        #[serde(default)]
        lines: Vec<serde_json::Value>,
    }
    let paths = ["sheet.csv", "key.csv", "questionnaire.csv"].map(|name| out.join(name));
    if let Some(path) = paths.iter().find(|path| path.exists()) {
        return Err(Error::settings("this file exists, and may hold someone's ratings", "choose an empty folder")
            .at(path.display()));
    }
    let (mut poems, mut random) = (Vec::new(), rand_chacha::ChaCha8Rng::seed_from_u64(seed));
    for set in sets {
        let mut records: Vec<Record> = files::read_records(set)?;
        records.shuffle(&mut random);
        let text = |record: Record| {
            record
                .text
                .unwrap_or_else(|| record.lines.iter().filter_map(|line| line.as_str()).collect::<Vec<_>>().join("\n"))
        };
        poems.extend(
            records.into_iter().take(most).map(|record| (set.with_extension("").display().to_string(), text(record))),
        );
    }
    poems.shuffle(&mut random);
    let [mut sheet, mut key, mut questionnaire] = [const { Vec::new() }; 3];
    write_row(&mut sheet, ["number", "text"].iter().chain(&SCALES).chain(&QUESTIONS));
    write_row(&mut key, ["number", "set"]);
    for (number, (set, text)) in (1usize..).zip(poems) {
        write_row(
            &mut sheet,
            [number.to_string(), cell(&text.into())]
                .into_iter()
                .chain(vec![String::new(); SCALES.len() + QUESTIONS.len()]),
        );
        write_row(&mut key, [number.to_string(), cell(&set.into())]);
    }
    write_row(&mut questionnaire, ["measure", "statement (1 = disagree, 5 = agree)", "answer"]);
    STATEMENTS.iter().for_each(|&(measure, statement)| write_row(&mut questionnaire, [measure, statement, ""]));
    std::fs::create_dir_all(out).map_err(files::at(out))?;
    paths.iter().zip([sheet, key, questionnaire]).try_for_each(|(path, table)| files::write(path, table))
}

#[derive(Debug, Serialize)]
pub struct Rating {
    pub set: String,
    pub measure: String,
    /// Over the poems, each with the mean of its raters. Yes counts as 1 and no as 0.
    #[serde(flatten)]
    pub estimate: Estimate,
}

fn answer(written: &str, is_question: bool) -> Result<f64> {
    let value = match written.to_lowercase().as_str() {
        "yes" | "y" | "1" | "true" if is_question => Some(1.0),
        "no" | "n" | "0" | "false" if is_question => Some(0.0),
        number => number.replace(',', ".").parse().ok().filter(|value| !is_question && (1.0..=5.0).contains(value)),
    };
    value.ok_or_else(|| {
        Error::malformed(
            format!("'{written}' is not an answer"),
            if is_question { "write yes or no" } else { "write a number from 1 to 5" },
        )
    })
}

/// Summarises filled-in sheets, which need their `key`, and questionnaires. An empty cell is left out.
pub fn summarise(filled: &[PathBuf], key: Option<&Path>) -> Result<Vec<Report<Rating>>> {
    let key = key.map(|path| Table::read(path, "set")).transpose()?;
    let sets: BTreeMap<_, _> = key
        .iter()
        .flat_map(|key| key.rows.iter().filter_map(|row| key.cell(row, "number").zip(key.cell(row, "set"))))
        .collect();
    // By set and measure, then by poem or writer.
    let mut answers: BTreeMap<(String, String), BTreeMap<String, Vec<f64>>> = BTreeMap::new();
    for path in filled {
        let table = Table::read(path, "number").or_else(|error| Table::read(path, "answer").map_err(|_| error))?;
        for row in &table.rows {
            let here = |error: Error| error.at(format!("{}, line {}", path.display(), row.line));
            let (set, case, columns) = match table.cell(row, "number") {
                Some(number) => {
                    let set = sets.get(number).ok_or_else(|| {
                        here(Error::mismatch(
                            format!("poem {number} is not in the key"),
                            "give the sheet's own key.csv with --key",
                        ))
                    })?;
                    (
                        *set,
                        number.to_owned(),
                        SCALES.iter().chain(&QUESTIONS).map(|column| (*column, *column)).collect(),
                    )
                }
                None => (
                    "writers",
                    path.display().to_string(),
                    Vec::from_iter(table.cell(row, "measure").map(|measure| (measure, "answer"))),
                ),
            };
            for (measure, written) in
                columns.into_iter().filter_map(|(measure, column)| Some((measure, table.cell(row, column)?)))
            {
                let value = answer(written, QUESTIONS.contains(&measure)).map_err(here)?;
                answers
                    .entry((set.to_owned(), measure.to_owned()))
                    .or_default()
                    .entry(case.clone())
                    .or_default()
                    .push(value);
            }
        }
    }
    let rating = |((set, measure), cases): ((String, String), BTreeMap<String, Vec<f64>>)| {
        let means: Vec<_> = cases.values().filter_map(|values| Some(Estimate::of(values)?.mean)).collect();
        let (mut estimate, [least, most]) =
            (Estimate::of(&means)?, if QUESTIONS.contains(&&*measure) { [0.0, 1.0] } else { [1.0, 5.0] });
        estimate.interval = estimate.interval.map(|ends| ends.map(|end| end.clamp(least, most)));
        Some(Report::new("ratings", Rating { set, measure, estimate }))
    };
    Ok(answers.into_iter().filter_map(rating).collect())
}
