//! The flags that say how poems are read, and the studies that they make.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use workbench::{Error, Language, Paratext, Result, StoredNetwork, Study, files};

#[derive(Args)]
pub struct ReadingFlags {
    /// Read every printed line as verse, and set no title, date or line number aside
    #[arg(long)]
    keep_all: bool,
    /// Let a network from `versewave train` give the verdict
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
}

impl ReadingFlags {
    pub fn paratext(&self) -> Paratext {
        if self.keep_all { Paratext::Keep } else { Paratext::SetAside }
    }

    pub fn network(&self) -> Result<Option<Arc<StoredNetwork>>> {
        self.network.as_deref().map(StoredNetwork::read).transpose()
    }

    /// One for each poem in the file.
    pub fn studies(&self, path: &Path, language: Option<&Language>) -> Result<Vec<Study>> {
        let poems = files::read_poems(path, self.paratext())?;
        let several = poems.len() > 1;
        let name =
            |number: usize| if several { format!("{}#{number}", path.display()) } else { path.display().to_string() };
        Ok((1..).zip(poems).map(|(number, poem)| Study::new(name(number), poem, language.cloned())).collect())
    }
}

/// Fails before the work if an output cannot be written, or is one of the inputs.
pub fn check_outputs<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, inputs: &[&PathBuf]) -> Result<()> {
    let mut seen = Vec::new();
    for output in outputs {
        if seen.contains(&output) {
            return Err(Error::settings("two outputs have the same name", "give each its own").at(output.display()));
        }
        seen.push(output);
        if output.exists() && inputs.iter().any(|input| input.canonicalize().ok() == output.canonicalize().ok()) {
            return Err(Error::settings("the output would replace one of the inputs", "give it another name")
                .at(output.display()));
        }
        files::check_writable(output)?;
    }
    Ok(())
}

/// The same for reports. An earlier report may be replaced, but no other file: `--tei *.txt` would take a poem for one.
pub fn check_reports(outputs: &[&PathBuf], inputs: &[&PathBuf]) -> Result<()> {
    check_outputs(outputs.iter().copied(), inputs)?;
    let is_other = |path: &&&PathBuf| {
        let is_page = path.extension().is_some_and(|extension| extension == "html" || extension == "htm");
        !is_page && files::read_text(path).is_ok_and(|text| !text.is_empty() && !text.contains("Versewave"))
    };
    outputs.iter().find(is_other).map_or(Ok(()), |path| {
        Err(Error::settings("this file exists, and Versewave did not write it", "give the output another name")
            .at(path.display()))
    })
}
