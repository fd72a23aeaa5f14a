use std::path::PathBuf;

use clap::Args;
use workbench::{ErrorKind, Openings, Result, Workbench};

use super::recipe::{RecipeFlags, lines_of};
use crate::terminal::poem::{Stream, legend};
use crate::terminal::{FAINT, Terminal};

/// Write a poem in which two or more topics meet
#[derive(Args)]
#[command(after_help = "Examples:
  versewave compose --topic grief --topic ocean
  versewave compose --topic memory:9:2 --topic kitchen:5:4 --opening \"My mother kept\"
  versewave compose --topic time --topic river --form sonnet
  versewave compose --continue draft.txt --topic winter --lines 2")]
pub struct Compose {
    /// How many lines to write [default: 4]
    #[arg(long)]
    lines: Option<usize>,
    /// Write on from the end of this poem
    #[arg(long = "continue", value_name = "POEM")]
    poem: Option<PathBuf>,
    /// How many poems to write; their seeds count up from --seed
    #[arg(long, short = 'n', default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    count: u16,
    /// A table with the columns opening, topic1, alpha1, beta1, topic2 ...: one poem for each row
    #[arg(long, value_name = "FILE.tsv")]
    briefs: Option<PathBuf>,
    /// Draw openings from a file laid out as the Gutenberg Poetry Corpus is
    #[arg(long, value_name = "FILE", conflicts_with = "opening")]
    openings: Option<PathBuf>,
    #[command(flatten)]
    flags: RecipeFlags,
}

impl Compose {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let mut base = self.flags.recipe()?;
        base.lines = self.lines.or(base.lines);
        base.poem = self.poem.as_deref().map(lines_of).transpose()?.unwrap_or(base.poem);
        let briefs =
            self.briefs.map(|path| workbench::read_briefs(&path, &base)).transpose()?.unwrap_or_else(|| vec![base]);
        let openings = self.openings.as_deref().map(Openings::read).transpose()?;
        let recipes = briefs.into_iter().flat_map(|recipe| std::iter::repeat_n(recipe, self.count.into()));
        for (index, mut recipe) in (0..).zip(recipes) {
            recipe.seed = recipe.seed.map(|seed| seed.wrapping_add(index));
            openings.iter().for_each(|openings| openings.open(&mut recipe));
            if index > 0 && !terminal.json {
                terminal.print("");
            }
            match workbench.compose(recipe, &Stream::new(terminal)) {
                Ok(report) => terminal.report(&report, |poem| {
                    terminal.note(&format!("  {}{FAINT}seed {}{FAINT:#}", legend(&poem.topics), poem.seed));
                    String::new()
                }),
                // A poem that found no way to keep its form does not stop the others.
                Err(error) if error.kind == ErrorKind::Mismatch => {
                    terminal.error(&error.at(format!("poem {}", index + 1)))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
