//! The requests of the Read and Compare views.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::{Arc, PoisonError};

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use maud::html;
use serde::{Deserialize, Serialize};
use serde_json::json;
use workbench::{
    Analyzed, BreakKind, Compared, Error, Language, Pair, Paratext, Report, Result, Sound, Study, TimingFormat,
    Timings, Unwatched, Watcher, formats,
};

use super::Studio;
use super::jobs::{Kind, start};
use crate::view;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Text {
    name: String,
    text: String,
    language: Option<Language>,
    keep_all: bool,
    /// The name under which the notebook keeps it.
    recording: Option<String>,
    /// A file of timings, in base 64.
    timings: Option<String>,
    breaks: BTreeMap<usize, BreakKind>,
    corrections: BTreeMap<usize, [f64; 2]>,
    export: Option<Export>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Export {
    Tei,
    TextGrid,
    /// The analysis as a page.
    Report,
    /// The poem alone as a page.
    Page,
}

fn unpacked(content: &str) -> Result<Vec<u8>> {
    base64::engine::general_purpose::STANDARD
        .decode(content)
        .map_err(|cause| Error::malformed(format!("the file did not arrive whole: {cause}"), "add it again"))
}

impl Studio {
    fn sound(&self, id: &str, watcher: &dyn Watcher) -> Result<Arc<Sound>> {
        // One at a time, since a decoded recording is large.
        let mut last = self.sound.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.take().filter(|(known, _)| known == id).map(|(_, sound)| Ok(sound));
        let sound =
            known.unwrap_or_else(|| Sound::decode(Cursor::new(self.notebook.recording(id)?), watcher).map(Arc::new))?;
        *last = Some((id.to_owned(), sound.clone()));
        Ok(sound)
    }

    fn study(&self, text: Text, watcher: &dyn Watcher) -> Result<Study> {
        let poem = formats::parse(&text.text, if text.keep_all { Paratext::Keep } else { Paratext::SetAside })?;
        Ok(Study {
            sound: text.recording.map(|id| self.sound(&id, watcher)).transpose()?,
            timings: text.timings.map(|file| Timings::parse(&formats::decode(&unpacked(&file)?))).transpose()?,
            breaks: text.breaks,
            corrections: text.corrections,
            ..Study::new(text.name, poem, text.language)
        })
    }
}

#[derive(Deserialize)]
pub struct File {
    name: String,
    /// In base 64.
    content: String,
}

/// The poems in a file, as text to edit.
pub async fn open(State(studio): State<Arc<Studio>>, Json(file): Json<File>) -> Response {
    start(studio, Kind::Quick, move |_, _| {
        let poems = formats::read(&unpacked(&file.content)?, &file.name, Paratext::SetAside)
            .map_err(|error| error.at(&file.name))?;
        Ok(poems.iter().map(|poem| json!({"title": poem.title, "text": poem.text(), "language": poem.language, "notices": poem.notices})).collect::<Vec<_>>())
    })
}

#[derive(Serialize)]
struct Analysis {
    report: Report<Analyzed>,
    html: String,
    /// The part of `html` that gives the verdict.
    verdict: String,
    /// What was asked to be exported.
    file: Option<String>,
}

pub async fn analyze(State(studio): State<Arc<Studio>>, Json(text): Json<Text>) -> Response {
    start(studio, if text.recording.is_some() { Kind::Heavy } else { Kind::Quick }, move |studio, events| {
        let export = text.export;
        let study = studio.study(text, events)?;
        let (report, sound) = (studio.workbench.analyze(&study, events)?, study.sound.as_deref());
        let analysis = &report.result.analysis;
        let file = export.map(|export| match export {
            Export::Tei => workbench::tei([(&study.poem, analysis)]),
            Export::TextGrid => Timings::of(analysis).write(TimingFormat::TextGrid),
            Export::Report => view::analysis_page(&[(&report, sound)]),
            Export::Page => view::page(
                &study.name,
                &html! { .poem lang=(view::analysis::language_tag(&analysis.language)) { (study.poem.text()) } },
            ),
        });
        let html = view::analysis::view(&report, sound.map(|sound| (sound, None)));
        Ok(Analysis {
            html: html.into_string(),
            verdict: view::analysis::verdict(analysis).into_string(),
            file,
            report,
        })
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texts {
    source: Text,
    translations: Vec<(Text, Option<Vec<Pair>>)>,
}

#[derive(Serialize)]
struct Comparisons {
    reports: Vec<Report<Compared>>,
    html: Vec<String>,
    /// All of them as one page.
    file: String,
}

pub async fn compare(State(studio): State<Arc<Studio>>, Json(texts): Json<Texts>) -> Response {
    start(studio, Kind::Quick, move |studio, events| {
        let analyze = |text: Text| studio.workbench.analyze(&studio.study(text, events)?, events);
        let source = analyze(texts.source)?;
        let reports = texts
            .translations
            .into_iter()
            .map(|(text, pairs)| workbench::compare(&source, &analyze(text)?, pairs))
            .collect::<Result<Vec<_>>>()?;
        let html: Vec<_> = reports.iter().map(|report| view::comparison::view(report).into_string()).collect();
        Ok(Comparisons { file: view::comparison_page(&reports), reports, html })
    })
}

/// Keeps a recording that can be decoded, and answers with its name.
pub async fn keep_recording(State(studio): State<Arc<Studio>>, file: Bytes) -> Response {
    start(studio, Kind::Heavy, move |studio, events| {
        let sound = Sound::decode(Cursor::new(file.clone()), events)?;
        let id = studio.notebook.keep_recording(&file)?;
        *studio.sound.lock().unwrap_or_else(PoisonError::into_inner) = Some((id.clone(), Arc::new(sound)));
        Ok(id)
    })
}

/// The sound that was analysed, in which a browser seeks exactly.
pub async fn recording(State(studio): State<Arc<Studio>>, Path(id): Path<String>) -> Response {
    match tokio::task::spawn_blocking(move || studio.sound(&id, &Unwatched).map(|sound| sound.wav())).await {
        Ok(Ok(wav)) => ([(header::CONTENT_TYPE, "audio/wav")], wav).into_response(),
        _ => (StatusCode::NOT_FOUND, "this recording is not in the notebook").into_response(),
    }
}
