use std::path::PathBuf;

use clap::Args;
use workbench::{Error, Recipe, Result, Workbench};

use super::recipe::{RecipeFlags, lines_of};
use crate::terminal::Terminal;
use crate::terminal::poem::painted;

/// Offer next lines for a poem, new versions of one line, or other words for one word
#[derive(Args)]
#[command(after_help = "Examples:
  versewave suggest draft.txt --topic tide
  versewave suggest draft.txt --line 2
  versewave suggest draft.txt --line 2 --word 4")]
pub struct Suggest {
    /// The poem so far
    poem: Option<PathBuf>,
    /// Rewrite this line, so that it fits those before and after it
    #[arg(long, requires = "poem", value_parser = clap::value_parser!(u32).range(1..))]
    line: Option<u32>,
    /// Replace only this word of the line, counted from 1
    #[arg(long, requires = "line", value_parser = clap::value_parser!(u32).range(1..))]
    word: Option<u32>,
    /// Offer lines that end the poem
    #[arg(long, conflicts_with = "line")]
    last: bool,
    /// How many to offer
    #[arg(long, short = 'n', default_value_t = 5)]
    count: usize,
    #[command(flatten)]
    flags: RecipeFlags,
}

impl Suggest {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let mut lines = self.poem.as_deref().map(lines_of).transpose()?.unwrap_or_default();
        lines.retain(|line| !line.is_empty());
        let index = self.line.map_or(lines.len(), |line| line as usize - 1);
        if self.line.is_some() && index >= lines.len() {
            return Err(Error::settings(
                format!("--line is {}, but the poem has {}", index + 1, lines.len()),
                "count the lines from 1",
            ));
        }
        let rest = lines.split_off(index);
        // A title counts as a line here, so the poet should see which one is meant.
        rest.iter().take(1).for_each(|line| terminal.note(&format!("line {}: {}", index + 1, line.trim())));
        let recipe = Recipe { poem: lines, ..self.flags.recipe()? };
        let topics = recipe.topics.clone();
        if let Some(word) = self.word {
            let report = workbench.alternatives(recipe, &rest[0], word as usize - 1, self.count, terminal)?;
            terminal.report(&report, |found| found.suggestions.join("\n"));
        } else {
            let report = workbench.suggest(
                recipe,
                (!self.last).then(|| rest.get(1..).unwrap_or_default()),
                self.count,
                terminal,
            )?;
            terminal.report(&report, |found| {
                found.suggestions.iter().map(|line| painted(line, &topics)).collect::<Vec<_>>().join("\n")
            });
        }
        Ok(())
    }
}
