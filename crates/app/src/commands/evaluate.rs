use std::path::PathBuf;

use clap::{Args, Subcommand};
use workbench::{Result, Workbench, evaluate, files};

use crate::terminal::Terminal;

/// Run the papers' experiments and the project's measurements
#[derive(Args)]
#[command(after_help = "Examples:\n  versewave evaluate decoding openai-community/gpt2\n  versewave evaluate breaks DATA")]
pub struct Evaluate {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Line edges, pauses and refusals on recordings from bench/readings.py
    Alignment { folder: PathBuf },
    /// Line breaks against human labels, with and without punctuation
    Breaks { data: PathBuf },
    /// The style of real poems, each poet left out in turn
    Styles { data: PathBuf },
    /// Comparisons whose right answer is known, and the speed of analysis
    Comparisons { data: PathBuf },
    /// English syllables, stress and rhyme schemes
    Scansion { data: PathBuf },
    /// Tokens a second for a shared prompt of 128 tokens and 64 steps
    Decoding {
        model: String,
        #[arg(long, value_delimiter = ',', default_value = "1,8,16")]
        drafts: Vec<usize>,
    },
    /// A language model's perplexity over the first 512 tokens of each text file
    Perplexity {
        model: String,
        #[arg(required = true)]
        texts: Vec<PathBuf>,
    },
}

impl Evaluate {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let figures = match self.what {
            What::Alignment { folder } => workbench.alignment_figures(&folder, terminal)?,
            What::Breaks { data } => evaluate::breaks(&data)?,
            What::Styles { data } => evaluate::styles(&data)?,
            What::Comparisons { data } => evaluate::comparisons(&data)?,
            What::Scansion { data } => evaluate::scansion(&data)?,
            What::Decoding { model, drafts } => workbench.decoding_speed(&model, &drafts, terminal)?,
            What::Perplexity { model, texts } => {
                let texts = texts.iter().map(|path| files::read_text(path)).collect::<Result<Vec<_>>>()?;
                vec![workbench.perplexity(&model, &texts, terminal)?]
            }
        };
        for figure in figures {
            terminal.report(&figure.report(), |figure| {
                let value = figure.value.map_or("unknown".to_owned(), |value| format!("{value:.3}"));
                format!("{:72} {value:>10}   n = {}", figure.measure, figure.cases)
            });
        }
        Ok(())
    }
}
