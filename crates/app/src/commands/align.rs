use std::path::PathBuf;

use clap::Args;
use workbench::{Language, Paratext, Result, Study, TimingFormat, Timings, Workbench, files};

use super::reading::check_outputs;
use crate::terminal::{Terminal, analysis};

/// Find each line and word of a poem in a recording
#[derive(Args)]
#[command(
    after_help = "Examples:\n  versewave align poem.txt reading.m4a\n  versewave align poem.txt reading.m4a -o poem.TextGrid"
)]
pub struct Align {
    poem: PathBuf,
    audio: PathBuf,
    /// Write the timings as .TextGrid, .vtt, .srt or .txt (Audacity); a different file of that name is kept as a backup
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Take the times from this file and use no model, to convert it
    #[arg(long, value_name = "FILE")]
    timings: Option<PathBuf>,
    /// The poem's language, de or en [default: detected]
    #[arg(long)]
    language: Option<Language>,
    /// Read every printed line as verse
    #[arg(long)]
    keep_all: bool,
}

impl Align {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let format = self
            .output
            .as_ref()
            .map(|path| TimingFormat::of_extension(&path.extension().unwrap_or_default().to_string_lossy()))
            .transpose()?;
        check_outputs(&self.output, &[&self.poem, &self.audio])?;
        let poem = files::read_poem(&self.poem, if self.keep_all { Paratext::Keep } else { Paratext::SetAside })?;
        let study = Study::new(self.poem.display().to_string(), poem, self.language).with_reading(
            Some(&self.audio),
            self.timings.as_deref(),
            terminal,
        )?;
        let mut report = workbench.analyze(&study, terminal)?;
        if let Some((path, format)) = self.output.zip(format) {
            let backup = files::write_with_backup(&path, &Timings::of(&report.result.analysis).write(format))?;
            report.warnings.extend(backup.map(|backup| {
                format!("{} held other timings, which are kept as {}", path.display(), backup.display())
            }));
        }
        terminal.report(&report, analysis::times);
        Ok(())
    }
}
