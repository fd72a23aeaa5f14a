//! The poems of a corpus, from a table or from a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use task::{Error, Result};
use verse::Language;

use crate::table::{Row, Table};

#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    pub id: String,
    /// Where the user finds it: a line of the manifest, or its path.
    pub place: String,
    pub text: PathBuf,
    pub audio: Option<PathBuf>,
    pub timings: Option<PathBuf>,
    pub language: Option<Language>,
    pub author: Option<String>,
    pub style: Option<String>,
    /// The id of its source.
    pub translation_of: Option<String>,
    /// What is wrong with its row.
    pub faults: Vec<String>,
}

pub(crate) struct Manifest {
    pub items: Vec<Item>,
    pub warnings: Vec<String>,
}

const TEXTS: [&str; 6] = ["txt", "md", "markdown", "xml", "tei", "docx"];
const SOUNDS: [&str; 12] = ["wav", "flac", "aif", "aiff", "mp3", "ogg", "oga", "opus", "m4a", "mp4", "aac", "webm"];
const TIMINGS: [&str; 3] = ["textgrid", "vtt", "srt"];

/// Audacity's labels end in .txt too.
fn holds_labels(path: &Path) -> bool {
    crate::files::read_text(path).is_ok_and(|text| prosody::Timings::parse(&text).is_ok())
}

fn without_extension(path: &str) -> String {
    Path::new(path).with_extension("").to_string_lossy().replace('\\', "/")
}

impl Manifest {
    /// A folder is searched whole, apart from `skipped`.
    pub fn read(path: &Path, skipped: Option<&Path>) -> Result<Self> {
        if path.is_dir() { Self::of_folder(path, skipped) } else { Self::of_table(path) }
    }

    fn of_table(path: &Path) -> Result<Self> {
        let (table, folder) = (Table::read(path, "text")?, path.parent().unwrap_or(Path::new("")));
        let item = |row: &Row| {
            let cell = |column: &str| table.cell(row, column).map(str::to_owned);
            let mut faults = Vec::from_iter(cell("text").is_none().then(|| "the column 'text' is empty".to_owned()));
            let [text, audio, timings] = ["text", "audio", "timings"].map(|column| {
                // A manifest that was made on Windows is also used elsewhere.
                let written = cell(column)?;
                let file = folder.join(written.replace('\\', "/"));
                faults.extend((!file.is_file()).then(|| format!("the {column} file '{written}' does not exist")));
                Some(file)
            });
            let language =
                cell("language").and_then(|code| code.parse().map_err(|error: Error| faults.push(error.message)).ok());
            let id = cell("id")
                .or_else(|| Some(without_extension(&cell("text")?)))
                .unwrap_or_else(|| format!("line {}", row.line));
            let place = format!("{}, line {}", path.display(), row.line);
            Item {
                id,
                place,
                text: text.unwrap_or_default(),
                audio,
                timings,
                language,
                author: cell("author"),
                style: cell("style"),
                translation_of: cell("translation_of"),
                faults,
            }
        };
        let mut items: Vec<_> = table.rows.iter().map(item).collect();
        let mut ids = BTreeSet::new();
        for (item, row) in items.iter_mut().zip(&table.rows) {
            if !ids.insert(item.id.clone()) {
                // One text may be read by several people.
                item.faults.extend(table.cell(row, "id").map(|id| format!("the id '{id}' is used twice")));
                item.id = format!("{} (line {})", item.id, row.line);
            }
        }
        let by_path: BTreeMap<_, _> = items.iter().rev().map(|item| (item.text.clone(), item.id.clone())).collect();
        for item in &mut items {
            let Some(source) = item.translation_of.as_mut().filter(|source| !ids.contains(*source)) else { continue };
            match by_path.get(&folder.join(source.replace('\\', "/"))) {
                Some(id) => source.clone_from(id),
                None => item.faults.push(format!(
                    "translation_of names '{source}', which is neither an id nor a text of the manifest"
                )),
            }
        }
        let known = ["", "text", "id", "audio", "timings", "language", "author", "style", "translation_of"];
        let unknown: Vec<_> =
            table.columns().iter().filter(|column| !known.contains(&column.as_str())).cloned().collect();
        Ok(Self {
            items,
            warnings: Vec::from_iter(
                (!unknown.is_empty())
                    .then(|| format!("these columns of the manifest are not used: {}", unknown.join(", "))),
            ),
        })
    }

    fn of_folder(folder: &Path, skipped: Option<&Path>) -> Result<Self> {
        let skipped = skipped.and_then(|skipped| skipped.canonicalize().ok());
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_results = || entry.file_type().is_dir() && entry.path().canonicalize().ok() == skipped;
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['.', '~']) && !is_results()
        };
        // Texts, recordings and timings by their name, whatever its case and its form of umlaut.
        let mut groups: BTreeMap<String, [Vec<String>; 3]> = BTreeMap::new();
        for entry in
            walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            let entry = entry.map_err(|cause| {
                Error::unavailable(cause.to_string(), "check that the folder and its links can be read")
            })?;
            let extension = entry.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let kind = [&TEXTS[..], &SOUNDS, &TIMINGS].iter().position(|kind| kind.contains(&extension.as_str()));
            let kind = if extension == "txt" && holds_labels(entry.path()) { Some(2) } else { kind };
            if let Some(kind) = kind.filter(|_| entry.file_type().is_file()) {
                let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
                groups.entry(verse::fold(&without_extension(&name))).or_default()[kind].push(name);
            }
        }
        let has_recordings = groups.values().any(|[_, sounds, _]| !sounds.is_empty());
        let (mut items, mut warnings) = (Vec::new(), Vec::new());
        for [texts, sounds, timings] in groups.into_values() {
            if texts.is_empty() {
                warnings.extend(
                    sounds
                        .iter()
                        .chain(&timings)
                        .map(|name| format!("orphan: '{name}' has no text of the same name, and is left out")),
                );
            }
            for text in &texts {
                warnings.extend(
                    (has_recordings && sounds.is_empty()).then(|| {
                        format!("orphan: '{text}' has no recording of the same name, and is judged by its text")
                    }),
                );
                let ambiguous = [&sounds, &timings].into_iter().filter(|names| names.len() > 1);
                items.push(Item {
                    id: if texts.len() > 1 { text.clone() } else { without_extension(text) },
                    place: folder.join(text).display().to_string(),
                    text: folder.join(text),
                    audio: sounds.first().map(|name| folder.join(name)),
                    timings: timings.first().map(|name| folder.join(name)),
                    faults: ambiguous.map(|names| format!("it could go with any of {}", names.join(", "))).collect(),
                    ..Item::default()
                });
            }
        }
        if items.is_empty() {
            return Err(Error::malformed("there is no poem in this folder", "name poems *.txt, *.md, *.xml or *.docx")
                .at(folder.display()));
        }
        Ok(Self { items, warnings })
    }
}

impl Item {
    pub fn check(&self) -> Result<()> {
        if self.faults.is_empty() {
            Ok(())
        } else {
            Err(Error::malformed(self.faults.join("; "), "mend it; paths are relative to the manifest").at(&self.place))
        }
    }
}
