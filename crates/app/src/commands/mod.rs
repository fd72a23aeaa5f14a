//! One file for each command: its flags, and the request that they make.

mod align;
mod analyze;
mod compare;
mod compose;
mod evaluate;
mod metaphors;
mod models;
mod reading;
mod rebuild;
mod recipe;
mod studio;
mod suggest;
mod topic;
mod train;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Subcommand};
use workbench::{Result, Workbench};

use crate::terminal::Terminal;

#[derive(Subcommand)]
pub enum Command {
    Compose(compose::Compose),
    Suggest(suggest::Suggest),
    Topic(topic::Topic),
    Metaphors(metaphors::Metaphors),
    Analyze(analyze::Analyze),
    Align(align::Align),
    Compare(compare::Compare),
    Studio(studio::Studio),
    Train(train::Train),
    Pretrain(train::Pretrain),
    Evaluate(evaluate::Evaluate),
    Models(models::Models),
    Rebuild(rebuild::Rebuild),
    /// Print a script that completes commands and flags in your shell
    #[command(
        after_help = "Examples:\n  versewave completions bash > ~/.local/share/bash-completion/completions/versewave"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, workbench: Workbench, terminal: &Terminal) -> Result<()> {
        match self {
            Self::Compose(command) => command.run(&workbench, terminal),
            Self::Suggest(command) => command.run(&workbench, terminal),
            Self::Topic(command) => command.run(&workbench, terminal),
            Self::Analyze(command) => command.run(&workbench, terminal),
            Self::Align(command) => command.run(&workbench, terminal),
            Self::Compare(command) => command.run(&workbench, terminal),
            Self::Studio(command) => command.run(workbench, terminal),
            Self::Train(command) => command.run(&workbench, terminal),
            Self::Pretrain(command) => command.run(terminal),
            Self::Evaluate(command) => command.run(&workbench, terminal),
            Self::Models(command) => command.run(&workbench, terminal),
            Self::Rebuild(command) => command.run(&workbench, terminal),
            Self::Metaphors(command) => command.run(&workbench, terminal),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut crate::Arguments::command(), "versewave", &mut script);
                terminal.print(&String::from_utf8_lossy(&script));
                Ok(())
            }
        }
    }
}

/// Reads one of the library's enums by the names that it has in JSON.
fn one_of<T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
