//! Makes the data that is embedded in the program again, from its public sources.

use std::io::Write;
use std::path::Path;

use serde::Deserialize;
use task::{Error, Result, Watcher};
use verse::grammar::Treebank;
use verse::sound::Lexicon;
use verse::{Language, Poem};

use crate::files;

/// The PUD sentences at the end of each file that no training sees.
const RESERVED: usize = 200;

#[derive(Deserialize)]
struct VerseRecord {
    text: String,
    author: Option<String>,
}

/// The poems of `verse/de.jsonl.gz` or `verse/en.jsonl.gz`.
pub(crate) fn verse(data: &Path, language: &Language) -> Result<Vec<Poem>> {
    verse_file(&data.join(format!("verse/{}.jsonl.gz", language.code())))
}

pub(crate) fn verse_file(path: &Path) -> Result<Vec<Poem>> {
    let records: Vec<VerseRecord> = files::read_records(path)?;
    Ok(records.into_iter().map(|record| Poem { author: record.author, ..Poem::verbatim(&record.text) }).collect())
}

/// A language's sentences under `syntax/`: those to train on, and the reserved ones.
pub(crate) fn treebanks(data: &Path, language: &Language) -> Result<(Treebank, Treebank)> {
    let folder = data.join("syntax");
    let mut paths: Vec<_> =
        std::fs::read_dir(&folder).map_err(files::at(&folder))?.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let (mut training, mut reserved) = (Treebank::default(), Treebank::default());
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(&format!("{}_", language.code())) {
            let mut treebank = Treebank::parse(&files::lines(&path)?.collect::<Result<Vec<_>>>()?.join("\n"), language);
            reserved.append(treebank.reserve(if name.contains("_pud") { RESERVED } else { 0 }));
            training.append(treebank);
        }
    }
    if training.texts.is_empty() {
        return Err(Error::malformed(
            "there is no treebank in it",
            "name the files as de_*.conllu.gz and en_*.conllu.gz",
        )
        .at(folder.display()));
    }
    Ok((training, reserved))
}

/// The taggers and word lists of these languages, into the folder `out`.
pub fn grammar(data: &Path, languages: Vec<Language>, out: &Path, watcher: &dyn Watcher) -> Result<()> {
    for language in languages {
        let trained =
            verse::grammar::train(&language, &treebanks(data, &language)?.0, &verse(data, &language)?, watcher)?;
        files::write(&out.join(format!("{}.words", language.code())), trained.words)?;
        files::write(&out.join(format!("{}.safetensors", language.code())), trained.weights)?;
    }
    Ok(())
}

/// The metaphor detector, from the training pairs of `compose/metaphor`.
pub fn metaphor(workbench: &crate::Workbench, data: &Path, out: &Path, watcher: &dyn Watcher) -> Result<()> {
    let phrases =
        crate::evaluate::labelled_phrases(data, ["training_adj_noun_nonmet_en.txt", "training_adj_noun_met_en.txt"])?;
    let pairs: Vec<_> = phrases
        .iter()
        .filter_map(|(words, is_metaphor)| Some((words.first()?.as_str(), words.last()?.as_str(), *is_metaphor)))
        .collect();
    let detector = compose::Detector::fit(&workbench.space(&workbench.settings.embedder, watcher)?.model, &pairs);
    files::write(out, serde_json::to_string(&detector).expect("the weights are numbers") + "\n")
}

/// The critic of composed lines, from a file of rated ones.
pub fn critic(workbench: &crate::Workbench, ratings: &Path, out: &Path, watcher: &dyn Watcher) -> Result<()> {
    let composer = workbench.composer(crate::models::VERSE_MODEL, compose::Method::Verse, watcher)?;
    files::write(out, composer.model.fit_critic(&files::read_records(ratings)?, watcher)?)
}

/// The spectrum's gates, from `poems/styles.jsonl` and the project's own examples.
pub fn spectrum(data: &Path, out: &Path) -> Result<()> {
    let poems = crate::evaluate::styled_poems(data)?;
    let spectrum = prosody::Spectrum::fit(&poems.iter().map(|(poem, style)| (poem, *style)).collect::<Vec<_>>());
    files::write(out, serde_json::to_string(&spectrum).expect("the gates are numbers") + "\n")
}

/// The English lexicon, from CMUdict, a spelling list and `verse/en.jsonl.gz` under `data`.
pub fn lexicon(cmudict: &Path, spelling_list: &Path, data: &Path, out: &Path) -> Result<()> {
    let poems: Vec<VerseRecord> = files::read_records(&data.join("verse/en.jsonl.gz"))?;
    let table = Lexicon::table(
        &files::read_text(cmudict)?,
        &files::read_text(spelling_list)?,
        poems.iter().map(|poem| poem.text.as_str()),
    );
    files::write_with(out, |out| {
        let mut encoder = flate2::write::GzEncoder::new(out, flate2::Compression::best());
        encoder.write_all(table.as_bytes())?;
        Ok(encoder.try_finish()?)
    })
}
