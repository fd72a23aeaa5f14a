use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;
use workbench::{Corpus, Error, Language, Result, Shard, Study, Workbench, files};

use super::reading::{ReadingFlags, check_reports};
use crate::terminal::{Terminal, analysis};
use crate::view;

/// Place poems on the spectrum from fluent to disfluent
#[derive(Args)]
#[command(after_help = "Examples:
  versewave analyze poem.txt
  versewave analyze poem.txt --audio reading.m4a --html report.html
  versewave analyze --corpus manifest.csv --out results --shard 2/8")]
pub struct Analyze {
    /// Plain text, Markdown, TEI or .docx; - reads standard input
    #[arg(value_name = "POEM", required_unless_present = "corpus")]
    poems: Vec<PathBuf>,
    /// The poems' language, de or en [default: detected]
    #[arg(long)]
    language: Option<Language>,
    /// A recording of the poem
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    /// The times of its lines or words: TextGrid, Audacity labels, SRT or WebVTT
    #[arg(long, value_name = "FILE")]
    timings: Option<PathBuf>,
    /// Also write the report as one self-contained page
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Also write the poems as TEI, with each line's @enjamb
    #[arg(long, value_name = "OUT")]
    tei: Option<PathBuf>,
    #[command(flatten)]
    flags: ReadingFlags,
    /// A manifest, or a folder of texts and recordings that are paired by name
    #[arg(long, value_name = "MANIFEST|DIR", requires = "out", conflicts_with_all = ["poems", "audio", "timings", "html", "tei"], help_heading = "Corpora")]
    corpus: Option<PathBuf>,
    /// The folder for the tables and timings
    #[arg(long, value_name = "DIR", requires = "corpus", conflicts_with = "poems", help_heading = "Corpora")]
    out: Option<PathBuf>,
    /// Do only this part; the last part to finish merges them all
    #[arg(long, value_name = "I/N", requires = "corpus", conflicts_with = "poems", help_heading = "Corpora")]
    shard: Option<Shard>,
}

impl Analyze {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        /// Files that are read side by side before their results are printed in order.
        const BATCH: usize = 128;
        if let Some((source, out)) = self.corpus.as_ref().zip(self.out.as_ref()) {
            return self.run_corpus(source, out, workbench, terminal);
        }
        check_reports(
            &self.html.iter().chain(&self.tei).collect::<Vec<_>>(),
            &self.poems.iter().chain(&self.audio).chain(&self.timings).collect::<Vec<_>>(),
        )?;
        let (network, has_reading) = (self.flags.network()?, self.audio.is_some() || self.timings.is_some());
        let analyze = |path: &PathBuf| {
            let studies = self.flags.studies(path, self.language.as_ref())?;
            if has_reading && studies.len() * self.poems.len() > 1 {
                return Err(Error::settings(
                    "--audio and --timings belong to one poem, but there are several",
                    "analyse one at a time, or use --corpus",
                ));
            }
            let one = |study: Study| {
                let study = Study { network: network.clone(), ..study }.with_reading(
                    self.audio.as_deref(),
                    self.timings.as_deref(),
                    terminal,
                )?;
                Ok((workbench.analyze(&study, terminal)?, study))
            };
            studies.into_par_iter().map(one).collect::<Result<Vec<_>>>()
        };
        let mut kept = Vec::new();
        for paths in self.poems.chunks(BATCH) {
            workbench::Watcher::check(terminal)?;
            for outcome in paths.par_iter().map(analyze).collect::<Vec<_>>() {
                match outcome {
                    Ok(done) => {
                        done.iter().for_each(|(report, _)| terminal.report(report, analysis::view));
                        kept.extend(done.into_iter().filter(|_| self.html.is_some() || self.tei.is_some()));
                    }
                    Err(error) if error.kind == workbench::ErrorKind::Settings => return Err(error),
                    Err(error) => terminal.error(&error),
                }
            }
        }
        if let Some(path) = self.tei.as_ref().filter(|_| !kept.is_empty()) {
            files::write(
                path,
                workbench::tei(kept.iter().map(|(report, study)| (&study.poem, &report.result.analysis))),
            )?;
        }
        if let Some(path) = self.html.as_ref().filter(|_| !kept.is_empty()) {
            files::write(
                path,
                view::analysis_page(
                    &kept.iter().map(|(report, study)| (report, study.sound.as_deref())).collect::<Vec<_>>(),
                ),
            )?;
        }
        Ok(())
    }

    fn run_corpus(&self, source: &Path, out: &Path, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let network = self.flags.network()?;
        let mut corpus = Corpus::open(source, out)?;
        (corpus.shard, corpus.language, corpus.paratext, corpus.network) =
            (self.shard.unwrap_or(corpus.shard), self.language.clone(), self.flags.paratext(), network);
        terminal.warn(corpus.warnings());
        let report = workbench.analyze_corpus(&corpus, terminal)?;
        terminal.warn(&report.warnings[corpus.warnings().len()..]);
        report.result.failures.iter().for_each(|failure| terminal.error(failure));
        if let Some(translations) = &report.result.translations {
            files::write(&out.join("translations.svg"), view::charts::translations(translations))?;
        }
        terminal.result(&report, |run| analysis::corpus(run, out));
        Ok(())
    }
}
