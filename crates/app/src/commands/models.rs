use clap::{Args, Subcommand};
use indicatif::DecimalBytes;
use workbench::{Result, StoredModel, Workbench};

use crate::terminal::Terminal;

/// List, fetch and remove downloaded models
#[derive(Args)]
#[command(
    after_help = "Examples:\n  versewave models\n  versewave models fetch\n  versewave models remove openai-community/gpt2"
)]
pub struct Models {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show each model with the room that it takes
    List,
    /// Download and convert models for use offline; without names, the four default ones
    Fetch { names: Vec<String> },
    /// Delete a model's conversion, and its download from the shared Hugging Face cache
    Remove { name: String },
    /// Forget the cached results of corpus runs; models, timings and the notebook stay
    ClearResults,
}

impl Models {
    pub fn run(self, workbench: &Workbench, terminal: &Terminal) -> Result<()> {
        match self.action.unwrap_or(Action::List) {
            Action::List => {}
            Action::ClearResults => return workbench.clear_results(),
            Action::Fetch { mut names } => {
                if names.is_empty() {
                    names.extend(
                        workbench
                            .stored_models()
                            .into_iter()
                            .filter(|model| model.role.is_some())
                            .map(|model| model.name),
                    );
                }
                names.iter().try_for_each(|name| workbench.fetch_model(name, terminal))?;
            }
            Action::Remove { name } => workbench.remove_model(&name)?,
        }
        workbench.stored_models().into_iter().for_each(|model| terminal.report(&model.report(), row));
        Ok(())
    }
}

fn row(model: &StoredModel) -> String {
    let sizes = match (model.downloaded_bytes, model.converted_bytes) {
        (0, 0) => "not fetched yet".to_owned(),
        (downloaded, converted) => {
            format!("{} downloaded, {} converted", DecimalBytes(downloaded), DecimalBytes(converted))
        }
    };
    format!("{:42} {:20} {sizes}", model.name, model.role.unwrap_or_default())
}
