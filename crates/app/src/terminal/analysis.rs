//! A poem with its breaks in the margin, under the spectrum.

use std::path::Path;

use anstyle::AnsiColor;
use workbench::{Analysis, Analyzed, BreakKind, CorpusRun, LineAnalysis};

use super::{BOLD, FAINT};
use crate::wording;

/// The nine steps, with the interval as a bar and the disfluency as a dot.
pub fn spectrum(analysis: &Analysis) -> String {
    const CELLS_IN_A_STEP: f32 = 5.0;
    let cell = |place: f32| ((place - 1.0) * CELLS_IN_A_STEP).round() as usize;
    let draw = |index: usize| match analysis.disfluency.zip(analysis.interval) {
        Some((place, _)) if cell(place) == index => format!("{BOLD}●{BOLD:#}"),
        _ if index.is_multiple_of(CELLS_IN_A_STEP as usize) => (index / CELLS_IN_A_STEP as usize + 1).to_string(),
        Some((_, [low, high])) if (cell(low)..=cell(high)).contains(&index) => "━".to_owned(),
        _ => format!("{FAINT}─{FAINT:#}"),
    };
    format!("fluent {} disfluent", (0..=cell(9.0)).map(draw).collect::<String>())
}

pub fn margin(line: &LineAnalysis) -> String {
    let (mark, style) = match line.break_kind {
        Some(BreakKind::Weak) => ('›', AnsiColor::Yellow.on_default()),
        Some(BreakKind::Strong) => ('»', AnsiColor::Red.on_default().bold()),
        _ => (' ', FAINT),
    };
    format!("{style}{mark}{style:#}")
}

pub fn view(poem: &Analyzed) -> String {
    let analysis = &poem.analysis;
    let title = analysis.title.as_ref().map(|title| format!("{title}, ")).unwrap_or_default();
    let mut rows = vec![format!("{BOLD}{title}{}{BOLD:#} ({})\n", poem.file, wording::language(&analysis.language))];
    let width = analysis
        .lines
        .iter()
        .map(|line| line.indent + line.text.chars().count())
        .filter(|&width| width <= 64)
        .max()
        .unwrap_or(0);
    for (index, line) in analysis.lines.iter().enumerate() {
        let pause = line
            .heard
            .pause
            .map(|pause| format!("{pause:.2} s{}", if line.heard.emphasised == Some(true) { ", marked" } else { "" }));
        let unread = (analysis.reading.is_some() && line.heard.start.is_none()).then(|| "unread".to_owned());
        let attention = analysis
            .network
            .as_ref()
            .and_then(|opinion| Some(format!("attention {:.0}%", 100.0 * opinion.attention.get(index)?.line)));
        let notes: Vec<_> = [pause, unread, attention]
            .into_iter()
            .flatten()
            .chain(line.evidence.iter().map(|evidence| evidence.reason.clone()))
            .collect();
        let (text, gap) = (format!("{}{}", " ".repeat(line.indent), line.text), if line.gap > 0 { "\n" } else { "" });
        let text = if notes.is_empty() { text } else { format!("{text:width$}  {FAINT}{}{FAINT:#}", notes.join("; ")) };
        rows.push(format!("{gap}{FAINT}{:3}{FAINT:#} {} {text}", index + 1, margin(line)));
    }
    rows.push(format!(
        "\n{}\n{BOLD}{}{BOLD:#}\n{}",
        spectrum(analysis),
        wording::styles(analysis),
        wording::ground(analysis)
    ));
    rows.extend(analysis.network.iter().map(|opinion| format!("The network's label: {}", opinion.label)));
    rows.extend(analysis.reading.iter().map(|reading| format!("Reading: {}.", wording::delivery(reading).join("; "))));
    if let Some(scheme) = analysis.rhyme_scheme.as_ref().filter(|_| analysis.lines.len() <= 40) {
        let counts: Vec<_> =
            analysis.lines.iter().filter_map(|line| Some(line.scansion.as_ref()?.syllables.to_string())).collect();
        let rhyme = if scheme.contains('a') { format!("Rhyme {scheme}") } else { "No rhyme".to_owned() };
        rows.push(format!("{rhyme}; syllables {}", counts.join(" ")));
    }
    rows.join("\n") + &format!("\n{FAINT}› weak break   » strong break{FAINT:#}\n")
}

/// Start, end, pause and confidence of each line.
pub fn times(poem: &Analyzed) -> String {
    let number = |value: Option<f64>| value.map_or(format!("{:>8}", "-"), |value| format!("{value:8.2}"));
    let row = |line: &LineAnalysis| {
        let heard = &line.heard;
        format!(
            "{}  {}",
            [heard.start, heard.end, heard.pause, heard.confidence.map(f64::from)].map(number).concat(),
            line.text
        )
    };
    [format!("{FAINT}   start     end   pause    sure{FAINT:#}")]
        .into_iter()
        .chain(poem.analysis.lines.iter().map(row))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn corpus(run: &CorpusRun, out: &Path) -> String {
    let mut text =
        format!("{} analysed, {} known from before, {} failed.\n", run.analysed, run.reused, run.failures.len());
    text += &format!("{} holds the tables of {} poems", out.display(), run.poems);
    text += &if run.shards > 1 {
        format!(", from {} of {} shards.", run.shards_merged, run.shards)
    } else {
        ".".to_owned()
    };
    if let Some(answer) = &run.translations {
        let interval = answer
            .shift
            .interval
            .map(|[low, high]| format!(", 95% interval {low:+.2} to {high:+.2}"))
            .unwrap_or_default();
        text += &format!(
            "\nTranslations against their {} sources: {} (mean shift {:+.2}{interval}).",
            answer.shift.cases,
            wording::verdict(answer.verdict),
            answer.shift.mean
        );
    }
    text
}
