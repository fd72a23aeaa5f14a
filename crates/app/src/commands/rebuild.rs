use std::path::PathBuf;

use clap::{Args, Subcommand};
use workbench::{Result, rebuild};

use crate::terminal::Terminal;

/// For developers: make the data that is embedded in the program again
#[derive(Args)]
#[command(after_help = "Examples:\n  versewave rebuild grammar DATA -o crates/verse/data")]
pub struct Rebuild {
    #[command(subcommand)]
    what: What,
}

#[derive(Subcommand)]
enum What {
    /// The English words with their pronunciations
    Lexicon {
        data: PathBuf,
        /// CMUdict's cmudict.dict
        #[arg(long)]
        cmudict: PathBuf,
        /// A spelling list, one word to a line
        #[arg(long)]
        words: PathBuf,
        #[arg(short, long)]
        output: PathBuf,
    },
    /// The taggers and word lists of German and English, into a folder
    Grammar {
        #[command(flatten)]
        paths: Paths,
        #[arg(long, value_delimiter = ',', default_value = "de,en")]
        language: Vec<workbench::Language>,
    },
    /// The gates that place a poem on the spectrum
    Spectrum(Paths),
    /// The metaphor detector
    Metaphor(Paths),
    /// The critic of composed lines; DATA is the file of rated lines
    Critic(Paths),
}

#[derive(Args)]
struct Paths {
    data: PathBuf,
    #[arg(short, long)]
    output: PathBuf,
}

impl Rebuild {
    pub fn run(self, workbench: &workbench::Workbench, terminal: &Terminal) -> Result<()> {
        match self.what {
            What::Metaphor(paths) => rebuild::metaphor(workbench, &paths.data, &paths.output, terminal),
            What::Grammar { paths, language } => rebuild::grammar(&paths.data, language, &paths.output, terminal),
            What::Critic(paths) => rebuild::critic(workbench, &paths.data, &paths.output, terminal),
            What::Spectrum(paths) => rebuild::spectrum(&paths.data, &paths.output),
            What::Lexicon { data, cmudict, words, output } => rebuild::lexicon(&cmudict, &words, &data, &output),
        }
    }
}
