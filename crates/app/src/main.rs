//! The `versewave` command.

mod commands;
mod studio;
mod terminal;
mod view;
mod wording;

use std::process::ExitCode;

use clap::Parser;
use workbench::{ErrorKind, Settings, Workbench};

use crate::terminal::Terminal;

/// A poetry workbench: compose poems in which two domains meet, and place poems on the fluency spectrum.
#[derive(Parser)]
#[command(name = "versewave", version, max_term_width = 110)]
#[command(
    after_help = "Examples:\n  versewave compose --topic grief --topic ocean\n  versewave analyze poem.txt\n  versewave studio"
)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// Print each result as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// The BERT model that finds a topic's words
    #[arg(long, global = true, value_name = "HUB_ID|DIR", hide_short_help = true)]
    embedder: Option<String>,
    /// The wav2vec2 CTC model that aligns recordings
    #[arg(long, global = true, value_name = "HUB_ID|DIR", hide_short_help = true)]
    aligner: Option<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let mut settings = Settings::from_environment();
    settings.embedder = arguments.embedder.unwrap_or(settings.embedder);
    settings.aligner = arguments.aligner.unwrap_or(settings.aligner);
    let terminal = Terminal::new(arguments.json);
    if let Err(error) = arguments.command.run(Workbench::new(settings), &terminal) {
        terminal.error(&error);
        if error.kind == ErrorKind::Settings {
            return ExitCode::from(2);
        }
    }
    if terminal.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
