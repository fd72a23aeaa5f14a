use std::path::PathBuf;

use clap::Args;
use workbench::{Input, Result, Training, Workbench, files};

use super::one_of;
use super::reading::check_outputs;
use crate::terminal::{Terminal, scores};

/// Train the paper's attention network on a labelled corpus, and cross-validate it
#[derive(Args)]
#[command(after_help = "Examples:
  versewave train manifest.csv -o network.safetensors
  versewave train manifest.csv -o network.safetensors --inputs text,evidence --ablation")]
pub struct Train {
    /// A table with the columns text and style, and where known audio, timings, language and author
    manifest: PathBuf,
    #[arg(short, long, value_name = "NETWORK.safetensors")]
    output: PathBuf,
    /// What the network looks at; evidence is what analyze finds in each line
    #[arg(long, value_delimiter = ',', default_value = "text,speech,pause", value_parser = one_of::<Input>(&["text", "speech", "pause", "evidence"]))]
    inputs: Vec<Input>,
    /// Folds of the cross-validation; 0 skips it
    #[arg(long, default_value_t = Training::default().folds)]
    folds: usize,
    /// Passes over the poems in each stage
    #[arg(long, default_value_t = Training::default().epochs)]
    epochs: usize,
    #[arg(long, default_value_t = Training::default().seed)]
    seed: u64,
    /// Also cross-validate each smaller combination of the inputs
    #[arg(long)]
    ablation: bool,
    /// Start from your own text encoder, made by `versewave pretrain`
    #[arg(long, value_name = "FILE")]
    pretrained: Option<PathBuf>,
    /// Start from random weights
    #[arg(long, conflicts_with = "pretrained")]
    no_pretraining: bool,
}

impl Train {
    pub fn run(mut self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        check_outputs([&self.output], &[&self.manifest])?;
        self.inputs.sort_by_key(|&input| input as usize);
        self.inputs.dedup();
        let own = self.pretrained.map(|path| files::read(&path, workbench::MOST_BYTES)).transpose()?;
        let pretrained = own.or(Training::default().pretrained).filter(|_| !self.no_pretraining);
        let training = Training {
            inputs: self.inputs,
            folds: self.folds,
            epochs: self.epochs,
            seed: self.seed,
            ablation: self.ablation,
            pretrained,
        };
        terminal.report(&workbench.train(&self.manifest, &self.output, &training, terminal)?, scores::view);
        Ok(())
    }
}

/// Pre-train the network's text encoder on verse without labels
#[derive(Args)]
#[command(after_help = "Examples:\n  versewave pretrain my-poems/ -o encoder.safetensors")]
pub struct Pretrain {
    /// Folders, manifests, or .jsonl files with a "text" on each line
    #[arg(required = true)]
    verse: Vec<PathBuf>,
    #[arg(short, long, value_name = "ENCODER.safetensors")]
    output: PathBuf,
    /// Steps of twelve passages each
    #[arg(long, default_value_t = 9_000)]
    steps: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Pretrain {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        check_outputs([&self.output], &self.verse.iter().collect::<Vec<_>>())?;
        workbench::pretrain(&self.verse, &self.output, self.steps, self.seed, terminal)
    }
}
