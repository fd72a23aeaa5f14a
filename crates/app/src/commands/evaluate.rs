use std::path::PathBuf;

use clap::{Args, Subcommand};
use workbench::{Result, Workbench, evaluate, files};

use crate::terminal::Terminal;

/// Run the papers' experiments and the project's measurements
#[derive(Args)]
#[command(
    after_help = "Examples:\n  versewave evaluate decoding openai-community/gpt2\n  versewave evaluate breaks DATA"
)]
pub struct Evaluate {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// Raw numbers for a text's lines or a short recording, to set beside another implementation's
    Outputs {
        #[arg(value_parser = super::one_of::<evaluate::Output>(&["embedding", "mfcc", "letters"]))]
        kind: evaluate::Output,
        file: PathBuf,
    },
    /// The WOPE paper's experiments 1 and 2, for both methods, beside unsteered text and human quatrains
    Experiments {
        data: PathBuf,
        /// Poems in each set
        #[arg(long, default_value_t = 50)]
        count: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// The verse method's effort [default: 3]
        #[arg(long)]
        effort: Option<usize>,
        /// A BERT classifier that was trained on CoLA
        #[arg(long, value_name = "HUB_ID|DIR", default_value = "textattack/bert-base-uncased-CoLA")]
        grammar: String,
        #[command(flatten)]
        judge: Judge,
        /// The folder for the plots of experiment 2
        #[arg(long, value_name = "DIR", default_value = ".")]
        plots: PathBuf,
    },
    /// Whether the poems from `compose --json` end, hold their topics and open in different ways
    Poems {
        poems: PathBuf,
        #[command(flatten)]
        judge: Judge,
    },
    /// The metaphor detector on held-out pairs
    Metaphors { data: PathBuf },
    /// Write a shuffled, blind rating sheet with its key, and a questionnaire for writers
    Sheet {
        /// Files of JSON lines, as `compose --json` writes them; each is one set
        #[arg(required = true)]
        sets: Vec<PathBuf>,
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// The most poems to draw from each set
        #[arg(long, default_value_t = 50)]
        most: usize,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Summarise filled-in rating sheets and questionnaires, with 95% intervals
    Ratings {
        #[arg(required = true)]
        filled: Vec<PathBuf>,
        /// The key.csv of the rating sheets
        #[arg(long)]
        key: Option<PathBuf>,
    },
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

#[derive(Args)]
struct Judge {
    /// An embedder that did not steer the poems
    #[arg(long = "judge", value_name = "HUB_ID|DIR", default_value = "sentence-transformers/all-MiniLM-L12-v2")]
    embedder: String,
}

fn plot(method: &str, points: &[[f64; 2]]) -> String {
    let reach = (points.iter().map(|point| point[1].abs()).fold(0.0, f64::max) * 50.0).ceil() / 50.0;
    crate::view::charts::scatter(
        &format!("Prominence of two topics: {method}"),
        ["difference in α/β", "difference in domain coherence"],
        points,
        [[-4.0, 4.0], [-reach, reach]],
        false,
    )
}

fn rating_row(rating: &evaluate::Rating) -> String {
    let interval = rating.estimate.interval.map(|[low, high]| format!("{low:.2} to {high:.2}")).unwrap_or_default();
    format!(
        "{:32} {:16} {:.2}   {interval:14} n = {}",
        rating.set, rating.measure, rating.estimate.mean, rating.estimate.cases
    )
}

impl Evaluate {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let figures = match self.what {
            What::Outputs { kind, file } => {
                terminal.report(&workbench.outputs(kind, &file, terminal)?, |outputs| {
                    outputs.rows.iter().map(|row| format!("{row:?}\n")).collect()
                });
                return Ok(());
            }
            What::Experiments { data, count, seed, effort, grammar, judge, plots } => {
                let path = |method: &str| plots.join(format!("prominence-{method}.svg"));
                files::check_writable(&path("verse"))?;
                let results = workbench.experiments(
                    &data,
                    count,
                    seed,
                    effort,
                    &evaluate::Judges { embedder: &judge.embedder, grammar: &grammar },
                    terminal,
                )?;
                results
                    .prominence
                    .iter()
                    .try_for_each(|(method, points)| files::write(&path(method), plot(method, points)))?;
                results.figures
            }
            What::Poems { poems, judge } => workbench.check_poems(&poems, &judge.embedder, terminal)?,
            What::Metaphors { data } => workbench.metaphor_figures(&data, terminal)?,
            What::Sheet { sets, output, most, seed } => return evaluate::write_sheets(&sets, most, seed, &output),
            What::Ratings { filled, key } => {
                evaluate::summarise(&filled, key.as_deref())?
                    .iter()
                    .for_each(|rating| terminal.report(rating, rating_row));
                return Ok(());
            }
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
