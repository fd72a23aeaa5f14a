//! How well English verse is scanned.

use std::path::Path;

use prosody::Analysis;
use serde::Deserialize;
use task::Result;
use verse::{Language, Poem};

use super::Figure;
use crate::files;

#[derive(Deserialize)]
pub(super) struct Quatrain {
    scheme: String,
    pub lines: Vec<String>,
}

/// Rhyme schemes against `compose/quatrains.jsonl`; syllables and stress against `compose/metre.jsonl`.
pub fn scansion(data: &Path) -> Result<Vec<Figure>> {
    #[derive(Deserialize)]
    struct Scanned {
        text: String,
        real: Vec<String>,
    }
    let analyse = |text: &str| Analysis::new(&Poem { language: Some(Language::English), ..Poem::verbatim(text) });
    let links = |scheme: &str| {
        scheme
            .bytes()
            .flat_map(|a| scheme.bytes().map(move |b| a == b && a != b'-'))
            .enumerate()
            .filter(|(place, linked)| *linked && place % 5 != 0)
            .collect::<Vec<_>>()
    };
    let quatrains: Vec<Quatrain> = files::read_records(&data.join("compose/quatrains.jsonl"))?;
    let schemes = quatrains
        .iter()
        .map(|poem| links(&analyse(&poem.lines.join("\n")).rhyme_scheme.unwrap_or_default()) == links(&poem.scheme));
    let (mut exact, mut within, mut stresses) = (Vec::new(), Vec::new(), Vec::new());
    for line in files::read_records::<Scanned>(&data.join("compose/metre.jsonl"))? {
        let Some(scansion) = analyse(&line.text).lines.pop().and_then(|line| line.scansion) else { continue };
        let [least, most] = scansion.syllable_range;
        within.push(line.real.iter().any(|real| (least..=most).contains(&real.len())));
        let real = line.real.iter().find(|real| real.len() == scansion.syllables);
        exact.push(real.is_some());
        stresses
            .extend(real.into_iter().flat_map(|real| real.bytes().zip(scansion.stress.bytes()).map(|(a, b)| a == b)));
    }
    Ok(vec![
        Figure::share("quatrains whose whole rhyme scheme is right", schemes),
        Figure::share("lines whose usual count of syllables is right", exact),
        Figure::share("lines whose range of syllables holds the right count", within),
        Figure::share("syllables with the right stress, in lines counted right", stresses),
    ])
}
