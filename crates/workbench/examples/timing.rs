//! The library's part of `bench/run.py`: reads one request as JSON from each line, and prints the seconds that it takes.

use std::path::PathBuf;
use std::time::Instant;

use serde::Deserialize;
use versewave_workbench::{Corpus, Paratext, Recipe, Result, Study, Training, Unwatched, Workbench, compare, files};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    Compose(Recipe),
    Topics(Recipe),
    Suggest(Recipe),
    Metaphors(Recipe),
    Analyze(PathBuf, Option<PathBuf>),
    Compare(PathBuf, PathBuf),
    Decode(PathBuf),
    Train(PathBuf, PathBuf),
    Corpus(PathBuf, PathBuf),
}

fn answer(workbench: &Workbench, request: Request) -> Result<()> {
    let analyze = |poem: PathBuf, audio: Option<PathBuf>| {
        let study = Study::new("poem", files::read_poem(&poem, Paratext::SetAside)?, None);
        workbench.analyze(&study.with_reading(audio.as_deref(), None, &Unwatched)?, &Unwatched)
    };
    match request {
        Request::Compose(recipe) => workbench.compose(recipe, &Unwatched).map(drop),
        Request::Topics(recipe) => workbench.topic_words(&recipe, &Unwatched).map(drop),
        Request::Suggest(recipe) => workbench.suggest(recipe, Some(&[]), 5, &Unwatched).map(drop),
        Request::Metaphors(recipe) => workbench.metaphors(recipe, 20, &Unwatched).map(drop),
        Request::Analyze(poem, audio) => analyze(poem, audio).map(drop),
        Request::Compare(source, translation) => {
            compare(&analyze(source, None)?, &analyze(translation, None)?, None).map(drop)
        }
        Request::Decode(audio) => files::read_sound(&audio, &Unwatched).map(drop),
        Request::Train(manifest, out) => {
            workbench.train(&manifest, &out, &Training { folds: 0, ..Training::default() }, &Unwatched).map(drop)
        }
        Request::Corpus(manifest, out) => {
            workbench.analyze_corpus(&Corpus::open(&manifest, &out)?, &Unwatched).map(drop)
        }
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let workbench = Workbench::default();
    for line in std::io::stdin().lines() {
        let (request, start) = (serde_json::from_str(&line?)?, Instant::now());
        answer(&workbench, request)?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
