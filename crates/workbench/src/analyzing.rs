//! Requests to read: place a poem on the spectrum, hear it, and compare it with a translation.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use audio::Sound;
use prosody::{Aligner, Alignment, Analysis, Comparison, Hearing, Network, Pair, Timings};
use serde::Serialize;
use task::{Error, Result, Watcher};
use verse::grammar::BreakKind;
use verse::{Language, Poem};

use crate::files::{self, at};
use crate::{Report, Workbench};

/// A poem to analyse, with all that is known about it.
#[derive(Clone, Default)]
pub struct Study {
    /// What reports call it.
    pub name: String,
    pub poem: Poem,
    /// A reading. Without `timings`, a model aligns it.
    pub sound: Option<Arc<Sound>>,
    pub timings: Option<Timings>,
    /// The reader's own judgement of some breaks, by line from 0.
    pub breaks: BTreeMap<usize, BreakKind>,
    /// The reader's own start and end of some lines, by line from 0.
    pub corrections: BTreeMap<usize, [f64; 2]>,
    pub network: Option<Arc<StoredNetwork>>,
}

/// A network from `train`, with the checksum of its file.
pub struct StoredNetwork {
    network: Network,
    pub(crate) digest: String,
}

impl StoredNetwork {
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        let bytes = files::read(path, verse::formats::MOST_BYTES)?;
        Ok(Arc::new(Self { network: Network::load(&bytes).map_err(at(path))?, digest: files::digest([&bytes[..]]) }))
    }
}

impl Study {
    /// `language` overrules what the poem states or seems to be.
    pub fn new(name: impl Into<String>, mut poem: Poem, language: Option<Language>) -> Self {
        poem.language = language.or(poem.language);
        Self { name: name.into(), poem, ..Self::default() }
    }

    /// Adds a recording and timings from their files.
    pub fn with_reading(self, audio: Option<&Path>, timings: Option<&Path>, watcher: &dyn Watcher) -> Result<Self> {
        let timings = timings.map(|path| Timings::parse(&files::read_text(path)?).map_err(at(path))).transpose()?;
        Ok(Self {
            sound: audio.map(|path| files::read_sound(path, watcher)).transpose()?.map(Arc::new),
            timings,
            ..self
        })
    }
}

#[derive(Clone, Serialize)]
pub struct Analyzed {
    pub file: String,
    #[serde(flatten)]
    pub analysis: Analysis,
}

#[derive(Clone, Serialize)]
pub struct Compared {
    pub source: String,
    pub translation: String,
    #[serde(flatten)]
    pub comparison: Comparison,
    pub source_analysis: Analysis,
    pub translation_analysis: Analysis,
}

/// What the aligner heard in the last recording, so that an edit or a correction need not wait for the model again.
pub(crate) type LastHeard = Mutex<Option<(Weak<Sound>, Arc<Hearing>)>>;

impl Workbench {
    fn alignment(
        &self,
        aligner: &Aligner,
        poem: &Poem,
        language: &Language,
        sound: &Arc<Sound>,
        watcher: &dyn Watcher,
    ) -> Result<Alignment> {
        let last = || self.last_heard.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().clone().filter(|(heard, _)| heard.ptr_eq(&Arc::downgrade(sound)));
        let hearing = known.map_or_else(|| aligner.hear(sound, watcher).map(Arc::new), |(_, hearing)| Ok(hearing))?;
        *last() = Some((Arc::downgrade(sound), hearing.clone()));
        aligner.align(poem, language, &hearing)
    }
    /// Needs a model only for a recording that has no timings.
    pub fn analyze(&self, study: &Study, watcher: &dyn Watcher) -> Result<Report<Analyzed>> {
        let Study { name, poem, timings, breaks, network, .. } = study;
        if poem.lines.is_empty() {
            return Err(Error::malformed("there is no verse in it", "give one line of verse to a line").at(name));
        }
        let (mut analysis, mut models, sound) = (Analysis::overruled(poem, breaks), Vec::new(), study.sound.as_deref());
        let alignment = match (timings, &study.sound) {
            (Some(timings), _) => Some(timings.fit(poem, sound)),
            (None, Some(sound)) => {
                let aligner = self.aligner(&self.settings.aligner, watcher)?;
                models.push(aligner.source.clone());
                Some(self.alignment(&aligner.model, poem, &analysis.language, sound, watcher))
            }
            (None, None) => None,
        };
        if let Some(alignment) = alignment {
            let corrected =
                alignment.and_then(|alignment| alignment.corrected(&study.corrections, sound.map(Sound::duration)));
            analysis.hear(&corrected.map_err(|error| error.at(name))?, sound);
        }
        if let Some(stored) = network {
            analysis.consult(&stored.network, sound).map_err(|error| error.at(name))?;
            models.push(("network".to_owned(), stored.digest.clone()));
        }
        let settings = serde_json::json!({"language": poem.language, "timings": timings.is_some(), "breaks": breaks, "corrections": study.corrections});
        let warnings = std::mem::take(&mut analysis.notices);
        Ok(Report::new("analyze", Analyzed { file: name.clone(), analysis })
            .warning(warnings)
            .by(models)
            .under(settings))
    }
}

/// Whether a translation is more fluent than its source. `pairs` are a reader's own pairing of the lines.
pub fn compare(
    source: &Report<Analyzed>,
    translation: &Report<Analyzed>,
    pairs: Option<Vec<Pair>>,
) -> Result<Report<Compared>> {
    let (from, to) = (&source.result, &translation.result);
    let compared = Compared {
        source: from.file.clone(),
        translation: to.file.clone(),
        comparison: Comparison::new(&from.analysis, &to.analysis, pairs)?,
        source_analysis: from.analysis.clone(),
        translation_analysis: to.analysis.clone(),
    };
    let one_reading = (from.analysis.reading.is_some() != to.analysis.reading.is_some())
        .then(|| "only one poem has a reading, so text is compared with text".to_owned());
    let warnings = [source, translation]
        .into_iter()
        .flat_map(|report| report.warnings.iter().map(|warning| format!("{}: {warning}", report.result.file)));
    let models = [source, translation].into_iter().flat_map(|report| report.provenance.models.clone());
    let settings =
        serde_json::json!({"source": source.provenance.settings, "translation": translation.provenance.settings});
    Ok(Report::new("compare", compared).warning(warnings.chain(one_reading)).by(models).under(settings))
}

/// One TEI document, with `@enjamb` on each line whose break was judged.
pub fn tei<'a>(poems: impl IntoIterator<Item = (&'a Poem, &'a Analysis)>) -> String {
    let with_breaks = |(poem, analysis): (&Poem, &Analysis)| {
        let breaks =
            analysis.lines.iter().map(|line| line.break_kind.map(|kind| ["no", "weak", "strong"][kind as usize]));
        (Poem { language: Some(analysis.language.clone()), ..poem.clone() }, breaks.collect::<Vec<_>>())
    };
    let poems: Vec<_> = poems.into_iter().map(with_breaks).collect();
    verse::formats::tei::write(&poems.iter().map(|(poem, breaks)| (poem, breaks.clone())).collect::<Vec<_>>())
}
