//! How well poems are judged from their text.

use std::collections::BTreeSet;
use std::path::Path;

use prosody::{Analysis, Comparison, Scores, Spectrum, TextStyle, Verdict};
use rayon::prelude::*;
use serde::Deserialize;
use task::Result;
use verse::grammar::BreakKind;
use verse::{Language, Poem};

use super::Figure;
use crate::{files, rebuild};

/// Lower case, with nothing but words and the hyphen of a split one.
fn bare(poem: &Poem) -> Poem {
    let mut poem = poem.clone();
    for line in &mut poem.lines {
        let words = verse::words(&line.text);
        let is_split = words.last().is_some_and(|last| &line.text[last.end..] == "-");
        let words: Vec<_> = words.into_iter().map(|span| line.text[span].to_lowercase()).collect();
        line.text = words.join(" ") + if is_split { "-" } else { "" };
    }
    poem
}

/// Macro F over the three kinds of break, against `breaks/breaks.jsonl`.
pub fn breaks(data: &Path) -> Result<Vec<Figure>> {
    #[derive(Deserialize)]
    struct Record {
        language: Language,
        text: String,
        breaks: Vec<Option<BreakKind>>,
    }
    let records: Vec<Record> = files::read_records(&data.join("breaks/breaks.jsonl"))?;
    let mut figures = Vec::new();
    for language in [Language::German, Language::English] {
        for (condition, stripped) in [("as printed", false), ("no punctuation or capitals", true)] {
            let mut cases = Vec::new();
            for record in records.iter().filter(|record| record.language == language) {
                let poem = Poem::verbatim(&record.text);
                let lines = Analysis::new(&if stripped { bare(&poem) } else { poem }).lines;
                let judged =
                    record.breaks.iter().zip(lines).filter_map(|(label, line)| {
                        Some(((*label)? as usize, line.break_kind.map(|kind| kind as usize)))
                    });
                cases.extend(judged);
            }
            let scores = Scores::new(&["none", "weak", "strong"], &cases);
            figures.push(Figure::new(
                format!("breaks, {}, {condition}: macro F", language.code()),
                scores.macro_f,
                cases.len(),
            ));
            figures.extend(
                scores.classes.iter().map(|class| Figure::new(format!("  F of {}", class.label), class.f, class.cases)),
            );
        }
    }
    Ok(figures)
}

/// The labelled poems of `poems/styles.jsonl`, then the project's own examples, which have no author.
pub(crate) fn styled_poems(data: &Path) -> Result<Vec<(Analysis, TextStyle)>> {
    #[derive(Deserialize)]
    struct Record {
        author: String,
        style: TextStyle,
        text: String,
    }
    let records: Vec<Record> = files::read_records(&data.join("poems/styles.jsonl"))?;
    // A poet in translation is the same poet.
    let poet = |author: &str| author.split(" (").next().map(str::to_owned);
    let real = records
        .into_iter()
        .map(|record| (Poem { author: poet(&record.author), ..Poem::verbatim(&record.text) }, record.style));
    Ok(real.chain(prosody::examples()).map(|(poem, style)| (Analysis::new(&poem), style)).collect())
}

/// Weighted F with the gates fitted again without each poet.
pub fn styles(data: &Path) -> Result<Vec<Figure>> {
    let poems = styled_poems(data)?;
    let poets: BTreeSet<_> = poems.iter().filter_map(|(poem, _)| poem.author.as_ref()).collect();
    let cases = poets.into_par_iter().flat_map_iter(|poet| {
        let (own, others): (Vec<_>, Vec<_>) =
            poems.iter().map(|(poem, style)| (poem, *style)).partition(|(poem, _)| poem.author.as_ref() == Some(poet));
        let spectrum = Spectrum::fit(&others);
        own.into_iter().map(move |(poem, style)| (style as usize, spectrum.style(poem).map(|style| style as usize)))
    });
    let cases: Vec<_> = cases.collect();
    let scores = Scores::new(&TextStyle::ALL.map(|style| format!("{style:?}")), &cases);
    let classes = scores
        .classes
        .iter()
        .filter(|class| class.cases > 0)
        .map(|class| Figure::new(format!("  F of {}", class.label), class.f, class.cases));
    Ok([Figure::new("style, poets left out: weighted F", scores.weighted_f, cases.len())]
        .into_iter()
        .chain(classes)
        .collect())
}

/// The poem with one sentence to a line.
fn by_sentences(poem: &Poem) -> Poem {
    let prose = poem.lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
    let lines = prose.split_inclusive(' ').map(|word| {
        format!(
            "{word}{}",
            if word.trim_end_matches([' ', '"', '”', '«']).ends_with(['.', '!', '?', ';']) { "\n" } else { "" }
        )
    });
    Poem::verbatim(&lines.collect::<String>())
}

/// Poems set out again by sentences, the same prose in both languages, and poems a second.
pub fn comparisons(data: &Path) -> Result<Vec<Figure>> {
    const SENTENCES_IN_A_POEM: usize = 10;
    let verdict = |source: &Analysis, translation: &Analysis| {
        Comparison::new(source, translation, None).map(|comparison| comparison.verdict).ok()
    };
    let mut smoothed = Vec::new();
    for (poem, _) in styled_poems(data)?
        .iter()
        .filter(|(poem, style)| *style == TextStyle::StrongEnjambment && poem.author.is_some())
    {
        let plain = Analysis::new(&by_sentences(&poem.poem()));
        smoothed.extend([
            verdict(poem, &plain) == Some(Verdict::MoreFluent),
            verdict(&plain, poem) == Some(Verdict::LessFluent),
        ]);
    }
    let (german, english) =
        (rebuild::treebanks(data, &Language::German)?.1, rebuild::treebanks(data, &Language::English)?.1);
    let poem = |sentences: &[String]| Analysis::new(&Poem::verbatim(&sentences.join("\n")));
    let parallel = german.texts.chunks(SENTENCES_IN_A_POEM).zip(english.texts.chunks(SENTENCES_IN_A_POEM));
    let moved = parallel.map(|(german, english)| {
        matches!(verdict(&poem(german), &poem(english)), Some(Verdict::MoreFluent | Verdict::LessFluent))
    });
    let poems = rebuild::verse(data, &Language::English)?;
    let start = std::time::Instant::now();
    let count = poems.par_iter().map(|poem| std::hint::black_box(Analysis::new(poem))).count();
    let speed = Figure::new("English poems analysed a second", count as f64 / start.elapsed().as_secs_f64(), count);
    Ok(vec![
        Figure::share("set out by sentences: more fluent, and the reverse", smoothed),
        Figure::share("the same sentences in both languages: called more or less fluent", moved),
        speed,
    ])
}
