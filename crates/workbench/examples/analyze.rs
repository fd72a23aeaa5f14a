//! Places a poem on the spectrum: `analyze POEM [RECORDING]`.

use std::path::PathBuf;

use versewave_workbench::{Error, Paratext, Result, Study, Unwatched, Workbench, files};

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let poem = paths.next().ok_or_else(|| Error::settings("no poem was named", "give its path"))?;
    let study = Study::new("poem", files::read_poem(&poem, Paratext::SetAside)?, None).with_reading(
        paths.next().as_deref(),
        None,
        &Unwatched,
    )?;
    let analysis = Workbench::default().analyze(&study, &Unwatched)?.result.analysis;
    println!("{:?}: {}", analysis.styles, analysis.reason);
    for line in analysis.lines {
        println!("{:40} break {:?}, pause {:?}", line.text, line.break_kind, line.heard.pause);
    }
    Ok(())
}
