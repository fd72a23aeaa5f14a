use clap::Args;
use workbench::{Recipe, Result, TopicRecipe, Wave, Workbench};

use super::recipe::TopicFlags;
use crate::terminal::Terminal;

/// Show the words that a topic favours, nearest first
#[derive(Args)]
#[command(
    after_help = "Examples:\n  versewave topic \"late capitalism\"\n  versewave topic ocean --add kelp --remove navy"
)]
pub struct Topic {
    /// Any word or phrase
    #[arg(required = true, value_name = "TOPIC")]
    names: Vec<String>,
    #[command(flatten)]
    flags: TopicFlags,
}

impl Topic {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        let mut recipe = Recipe {
            topics: self.names.iter().map(|name| TopicRecipe::new(name, Wave::default())).collect(),
            ..Recipe::default()
        };
        self.flags.apply(&mut recipe)?;
        workbench
            .topic_words(&recipe, terminal)?
            .iter()
            .for_each(|report| terminal.report(report, |topic| topic.words.join(", ")));
        Ok(())
    }
}
