//! Trains a network on a manifest and classifies its poems with it: `corpus MANIFEST FOLDER`.

use std::path::PathBuf;

use versewave_workbench::{Corpus, Error, Result, StoredNetwork, Training, Unwatched, Workbench};

fn main() -> Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let (manifest, out) = paths
        .next()
        .zip(paths.next())
        .ok_or_else(|| Error::settings("two paths are needed", "name a manifest and a folder"))?;
    let (workbench, network, mut corpus) =
        (Workbench::default(), out.join("network.safetensors"), Corpus::open(&manifest, &out)?);
    let trained = workbench.train(&manifest, &network, &Training::default(), &Unwatched)?.result;
    println!("weighted F {:?}", trained.scores.map(|scores| scores.weighted_f));
    corpus.network = Some(StoredNetwork::read(&network)?);
    println!("{} poems are in {}", workbench.analyze_corpus(&corpus, &Unwatched)?.result.poems, out.display());
    Ok(())
}
