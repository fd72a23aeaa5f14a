//! Analysis of many poems, in shards that can be killed and started again.
//!
//! Each shard writes its results in order to `shards/`. The tables are always made from those files, so merged shards
//! and a single run give the same bytes.

mod corrections;
pub(crate) mod manifest;
mod results;
mod tables;
mod venuti;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use corrections::TimingFile;
use manifest::{Item, Manifest};
use prosody::{TimingFormat, Timings};
use rayon::prelude::*;
use results::Results;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use task::{Error, ErrorKind, Result, Watcher};
pub use venuti::Venuti;
use verse::Language;
use verse::formats::Paratext;

use crate::files::{self, at};
use crate::{Report, StoredNetwork, Study, Workbench};

/// A corpus, and what to do with it.
pub struct Corpus {
    manifest: Manifest,
    out: PathBuf,
    pub shard: Shard,
    /// For poems whose row states none.
    pub language: Option<Language>,
    pub paratext: Paratext,
    pub network: Option<Arc<StoredNetwork>>,
}

/// One of several equal runs of a corpus's poems.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Shard {
    number: usize,
    count: usize,
}

/// `2/8`
impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        let shard = shard.filter(|shard| (1..=shard.count).contains(&shard.number) && shard.count <= 100_000);
        shard.ok_or_else(|| Error::settings(format!("'{text}' is not a shard"), "write 2/8 for the second of eight"))
    }
}

#[derive(Debug, Default, Serialize)]
pub struct CorpusRun {
    /// Items of this shard that were analysed now, and that were known from an earlier run.
    pub analysed: usize,
    pub reused: usize,
    /// Items of this shard that could not be analysed.
    pub failures: Vec<Error>,
    /// The poems in the tables, and the shards that they come from.
    pub poems: usize,
    pub shards_merged: usize,
    pub shards: usize,
    pub translations: Option<Venuti>,
}

/// One line of a shard's file: a poem's report, or why there is none.
#[derive(Serialize, Deserialize)]
struct Record {
    id: String,
    author: Option<String>,
    label: Option<String>,
    translation_of: Option<String>,
    /// The message and the hint.
    failure: Option<(String, String)>,
    report: Box<serde_json::value::RawValue>,
}

impl Corpus {
    /// `source` is a manifest, or a folder of texts and recordings that are paired by name.
    pub fn open(source: &Path, out: &Path) -> Result<Self> {
        let manifest = Manifest::read(source, Some(out))?;
        std::fs::create_dir_all(out.join("shards")).map_err(at(out))?;
        files::check_writable(&out.join("poems.csv"))?;
        tables::check_spares(source, out)?;
        Ok(Self {
            manifest,
            out: out.to_owned(),
            shard: Shard { number: 1, count: 1 },
            language: None,
            paratext: Paratext::SetAside,
            network: None,
        })
    }

    /// What is worth knowing before the run: files without a partner, columns that are not used.
    pub fn warnings(&self) -> &[String] {
        &self.manifest.warnings
    }

    /// What decides a result besides its own files.
    fn options(&self, aligner: &str) -> String {
        format!(
            "{} {:?} {:?} {:?} {aligner}",
            env!("CARGO_PKG_VERSION"),
            self.language,
            self.paratext,
            self.network.as_ref().map(|network| &network.digest)
        )
    }

    /// Shards of poems that have changed since, or under other options, have other names and are never mixed in.
    fn shard_files(&self, aligner: &str) -> Vec<PathBuf> {
        let options = self.options(aligner);
        let row = |item: &Item| {
            let stamps = [Some(&item.text), item.audio.as_ref(), item.timings.as_ref()].map(|path| files::stamp(path?));
            format!("{:?}", (&item.id, &item.language, &item.author, &item.style, &item.translation_of, stamps))
        };
        // A single shard is always written anew, so it need not look at the files.
        let rows: Vec<_> = self.manifest.items.iter().filter(|_| self.shard.count > 1).map(row).collect();
        let run = files::digest(rows.iter().chain([&options]).map(String::as_bytes));
        (1..=self.shard.count)
            .map(|number| self.out.join("shards").join(format!("{}-{number}-of-{}.jsonl", &run[..8], self.shard.count)))
            .collect()
    }
}

/// The reports of one item, and whether they are new.
type Outcome = Result<(Vec<Box<serde_json::value::RawValue>>, bool)>;

impl Workbench {
    /// Analyses this shard's poems, and writes the tables of all shards that are finished.
    pub fn analyze_corpus(&self, corpus: &Corpus, watcher: &dyn Watcher) -> Result<Report<CorpusRun>> {
        let (Shard { number, count }, all) = (corpus.shard, &corpus.manifest.items);
        let items = &all[all.len() * (number - 1) / count..all.len() * number / count];
        // A missing model would otherwise fail every recording, one by one.
        if items.iter().any(|item| item.audio.is_some() && item.timings.is_none() && item.faults.is_empty()) {
            self.aligner(&self.settings.aligner, watcher)?;
        }
        let (results, shards) =
            (Results::open(&self.settings.cache, corpus.shard)?, corpus.shard_files(&self.settings.aligner));
        let mut run = CorpusRun { shards: count, ..CorpusRun::default() };
        // Recordings take seconds and much memory each. Texts take a millisecond.
        let batch = rayon::current_num_threads() * if items.iter().any(|item| item.audio.is_some()) { 1 } else { 64 };
        files::write_with(&shards[number - 1], |out| {
            for (round, batch_items) in items.chunks(batch).enumerate() {
                watcher.step("analysing the corpus", round * batch, items.len())?;
                let outcomes: Vec<Outcome> = results.together(|| {
                    batch_items
                        .par_iter()
                        .map(|item| self.outcome(corpus, item, &results, &task::Muted(watcher)))
                        .collect()
                })?;
                watcher.check()?;
                for (item, outcome) in batch_items.iter().zip(outcomes) {
                    for record in records(item, outcome, &mut run) {
                        serde_json::to_writer(&mut *out, &record).map_err(std::io::Error::from)?;
                        out.write_all(b"\n")?;
                    }
                }
            }
            watcher.step("analysing the corpus", items.len(), items.len())
        })?;
        let _lock = files::lock(&corpus.out.join("shards").join("lock"))?;
        let finished: Vec<_> = shards.into_iter().filter(|path| path.exists()).collect();
        let kept = tables::keep_edited(&corpus.out)?;
        (run.poems, run.translations) = tables::write(&finished, &corpus.out)?;
        run.shards_merged = finished.len();
        Ok(Report::new("corpus", run)
            .warning(corpus.warnings().iter().cloned().chain(kept))
            .under(serde_json::json!({"shard": corpus.shard, "language": corpus.language})))
    }

    fn outcome(&self, corpus: &Corpus, item: &Item, results: &Results, watcher: &dyn Watcher) -> Outcome {
        item.check()?;
        let timing_file = TimingFile::of(&corpus.out, &item.id);
        let timings = item.timings.as_deref().or_else(|| timing_file.corrected());
        let language = item.language.clone().or(corpus.language.clone());
        let contents = [Some(item.text.as_path()), item.audio.as_deref(), timings]
            .map(|path| path.map(files::digest_of).transpose());
        let key = format!(
            "{} {language:?} {} {:?}",
            item.id,
            corpus.options(&self.settings.aligner),
            contents.into_iter().collect::<Result<Vec<_>>>()?
        );
        let key = files::digest([key.as_bytes(), item.text.extension().unwrap_or_default().as_encoded_bytes()]);
        let known = results.find(&key);
        let is_new = known.is_none();
        let (reports, grid) = match known {
            Some(known) => known,
            None => {
                let poems = if item.audio.is_some() || timings.is_some() {
                    vec![files::read_poem(&item.text, corpus.paratext)?]
                } else {
                    files::read_poems(&item.text, corpus.paratext)?
                };
                let analyze = |poem| {
                    let study =
                        Study { network: corpus.network.clone(), ..Study::new(&item.id, poem, language.clone()) };
                    self.analyze(&study.with_reading(item.audio.as_deref(), timings, watcher)?, watcher)
                };
                let reports = poems.into_iter().map(analyze).collect::<Result<Vec<_>>>()?;
                let grid = (item.audio.is_some() && timings.is_none())
                    .then(|| Timings::of(&reports[0].result.analysis).write(TimingFormat::TextGrid));
                let fresh = (
                    reports
                        .iter()
                        .map(|report| serde_json::value::to_raw_value(report).expect("reports have plain keys"))
                        .collect(),
                    grid,
                );
                results.keep(&key, &fresh)?;
                fresh
            }
        };
        grid.map_or(Ok(()), |grid| timing_file.write(&grid))?;
        Ok((reports, is_new))
    }
}

fn records(item: &Item, outcome: Outcome, run: &mut CorpusRun) -> Vec<Record> {
    let record = |id: String, failure, report| Record {
        id,
        author: item.author.clone(),
        label: item.style.clone(),
        translation_of: item.translation_of.clone(),
        failure,
        report,
    };
    match outcome {
        Ok((reports, is_new)) => {
            *if is_new { &mut run.analysed } else { &mut run.reused } += 1;
            let several = reports.len() > 1;
            (1..)
                .zip(reports)
                .map(|(number, report): (usize, _)| {
                    record(if several { format!("{}#{number}", item.id) } else { item.id.clone() }, None, report)
                })
                .collect()
        }
        Err(error) => {
            let failure = Some((error.message.clone(), error.hint.clone()));
            run.failures.extend((error.kind != ErrorKind::Cancelled).then_some(error));
            vec![record(item.id.clone(), failure, serde_json::value::to_raw_value(&Value::Null).expect("null is JSON"))]
        }
    }
}
