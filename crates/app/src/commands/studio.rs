use clap::Args;
use workbench::{Result, Workbench};

use crate::terminal::Terminal;

/// Write, listen and compare in the browser
#[derive(Args)]
#[command(after_help = "Examples:\n  versewave studio\n  versewave studio --port 8200 --no-open")]
pub struct Studio {
    /// 0 takes any free port
    #[arg(long, default_value_t = 7346)]
    port: u16,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// A GPT-2 or Llama-type model in place of the default one
    #[arg(long, value_name = "HUB_ID|DIR")]
    model: Option<String>,
}

impl Studio {
    pub fn run(self, workbench: Workbench, terminal: &Terminal) -> Result<()> {
        crate::studio::serve(workbench, self.model, self.port, |address| {
            terminal.print(address);
            terminal.note("The studio is running at this address. Ctrl-C stops it.");
            if !self.no_open && open::that_detached(address).is_err() {
                terminal.note("No browser could be started, so open the address in one.");
            }
        })
    }
}
