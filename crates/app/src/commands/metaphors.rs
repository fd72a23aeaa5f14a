use clap::Args;
use workbench::{Recipe, Result, Workbench};

use super::recipe::TopicFlags;
use crate::terminal::Terminal;

/// List short metaphors that speak of one topic in the terms of another
#[derive(Args)]
#[command(after_help = "Examples:\n  versewave metaphors grief ocean")]
pub struct Metaphors {
    #[arg(required = true, num_args = 2.., value_name = "TOPIC")]
    topics: Vec<String>,
    /// How many to list
    #[arg(long, short = 'n', default_value_t = 20)]
    count: usize,
    #[command(flatten)]
    flags: TopicFlags,
}

impl Metaphors {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let mut recipe = Recipe {
            topics: self.topics.iter().map(|topic| topic.parse()).collect::<Result<_>>()?,
            seed: Some(0),
            ..Recipe::default()
        };
        self.flags.apply(&mut recipe)?;
        terminal.report(&workbench.metaphors(recipe, self.count, terminal)?, |found| found.suggestions.join("\n"));
        Ok(())
    }
}
