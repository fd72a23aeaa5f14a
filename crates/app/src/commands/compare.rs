use std::path::PathBuf;

use clap::Args;
use workbench::{Error, Language, Result, Study, Workbench, files};

use super::reading::{ReadingFlags, check_reports};
use crate::terminal::{Terminal, comparison};
use crate::view;

/// Show where translations smoothed their source, or roughened it
#[derive(Args)]
#[command(after_help = "Examples:
  versewave compare source.txt translation.txt --html report.html
  versewave compare two-columns.docx
  versewave compare source.txt translation.txt --audio source.mp3 --audio translation.mp3")]
pub struct Compare {
    /// The source, or a Word table with the source in its left column
    source: PathBuf,
    #[arg(value_name = "TRANSLATION")]
    translations: Vec<PathBuf>,
    /// Also write the report as one self-contained page
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Each poem's language in order, as in de,en [default: detected]
    #[arg(long, value_delimiter = ',')]
    language: Vec<Language>,
    /// A recording; repeat it for each poem in order
    #[arg(long, value_name = "FILE")]
    audio: Vec<PathBuf>,
    /// Timings; repeat them for each poem in order
    #[arg(long, value_name = "FILE")]
    timings: Vec<PathBuf>,
    #[command(flatten)]
    flags: ReadingFlags,
}

impl Compare {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        check_reports(
            self.html.as_ref().as_slice(),
            &[&self.source]
                .into_iter()
                .chain(&self.translations)
                .chain(&self.audio)
                .chain(&self.timings)
                .collect::<Vec<_>>(),
        )?;
        let (network, own) = (self.flags.network()?, self.flags.studies(&self.source, None)?);
        let is_table = self.source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("docx"));
        if own.len() > 1 && !is_table && (own.len() > 2 || !self.translations.is_empty()) {
            return Err(Error::mismatch(
                format!("the source holds {} poems", own.len()),
                "save the one to compare alone",
            )
            .at(self.source.display()));
        }
        let others = self.translations.iter().flat_map(|path| {
            self.flags
                .studies(path, None)
                .map_or_else(|error| vec![Err(error)], |studies| studies.into_iter().map(Ok).collect())
        });
        let studies: Vec<Result<Study>> = own.into_iter().map(Ok).chain(others).collect();
        if studies.len() < 2
            || [self.language.len(), self.audio.len(), self.timings.len()].iter().any(|&count| count > studies.len())
        {
            return Err(Error::settings(
                "a comparison needs a source and a translation, and at most one language, recording and timing for each",
                "see versewave compare --help",
            ));
        }
        if (1..studies.len()).contains(&self.language.len()) {
            let (named, all) = (self.language.len(), studies.len());
            terminal.warn(&[format!(
                "--language names only the first {named} of {all} poems, from the source on; write it as de,en"
            )]);
        }
        let mut analyses = studies.into_iter().enumerate().map(|(index, study)| {
            let Study { name, poem, .. } = study?;
            let study = Study { network: network.clone(), ..Study::new(name, poem, self.language.get(index).cloned()) };
            let [audio, timings] = [&self.audio, &self.timings].map(|paths| paths.get(index).map(PathBuf::as_path));
            workbench.analyze(&study.with_reading(audio, timings, terminal)?, terminal)
        });
        let source = analyses.next().expect("there are at least two")?;
        let mut reports = Vec::new();
        for translation in analyses {
            match translation.and_then(|translation| workbench::compare(&source, &translation, None)) {
                Ok(report) => {
                    terminal.report(&report, comparison::view);
                    reports.push(report);
                }
                Err(error) => terminal.error(&error),
            }
        }
        self.html
            .filter(|_| !reports.is_empty())
            .map_or(Ok(()), |path| files::write(&path, view::comparison_page(&reports)))
    }
}
