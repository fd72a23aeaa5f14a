//! One poem: its place on the spectrum, its reading, and each line's evidence.

use maud::{Markup, html};
use workbench::{Analysis, Analyzed, BreakKind, Language, LineAnalysis, Report, Sound, Style};

use super::waveform;
use crate::wording;

/// The nine steps, with a labelled bar for each poem's interval.
pub fn spectrum(poems: &[(&str, &Analysis)]) -> Markup {
    let percent = |place: f32| 100.0 * (place - 0.5) / 9.0;
    html! {
        .spectrum {
            @for (name, analysis) in poems {
                @if let Some((place, [low, high])) = analysis.disfluency.zip(analysis.interval) {
                    .track {
                        span.interval style=(format!("left:{:.1}%;right:{:.1}%", percent(low), 100.0 - percent(high))) {}
                        span.place.late[place > 6.0] style=(format!("left:{:.1}%", percent(place))) { span { (name) " " (format!("{place:.1}")) } }
                    }
                }
            }
            ol.steps {
                @for style in Style::ALL {
                    li.here[poems.iter().any(|(_, analysis)| analysis.styles.contains(&style))] { b { (style.rank()) } span { (wording::style(style)) } }
                }
            }
        }
    }
}

pub fn verdict(analysis: &Analysis) -> Markup {
    html! { p.verdict { (wording::styles(analysis)) } p.ground { (wording::ground(analysis)) } (spectrum(&[("", analysis)])) }
}

pub fn notices(warnings: &[String]) -> Markup {
    html! { @if !warnings.is_empty() { ul.notices { @for warning in warnings { li { (warning) } } } } }
}

pub fn language_tag(language: &Language) -> &str {
    if *language == Language::Undetermined { "und" } else { language.code() }
}

/// A line with its evidence underlined, shaded by the network's `attention` to each character, and its break's mark.
pub fn verse(line: &LineAnalysis, language: &Language, attention: &[f32]) -> Markup {
    let peak = attention.iter().copied().fold(1e-6, f32::max);
    let device = |at: usize| {
        line.evidence
            .iter()
            .rev()
            .find(|evidence| evidence.span.contains(&at))
            .map(|evidence| evidence.device.name().replace(' ', "-"))
    };
    let characters: Vec<_> = line
        .text
        .char_indices()
        .enumerate()
        .map(|(index, (at, c))| {
            (c, device(at), attention.get(index).map(|share| format!("--look:{:.2}", share / peak)))
        })
        .collect();
    html! {
        span.verse lang=(language_tag(language)) style=[(line.indent > 0).then(|| format!("margin-left:{}ex", line.indent.min(40)))] {
            @for run in characters.chunk_by(|a, b| (&a.1, &a.2) == (&b.1, &b.2)) {
                @let text: String = run.iter().map(|character| character.0).collect();
                @if run[0].1.is_some() || run[0].2.is_some() { span class=[&run[0].1] style=[&run[0].2] { (text) } } @else { (text) }
            }
            @match line.break_kind {
                Some(BreakKind::Weak) => span.mark.weak title="weak break" { "\u{A0}›" },
                Some(BreakKind::Strong) => span.mark.strong title="strong break" { "\u{A0}»" },
                _ => {}
            }
        }
    }
}

fn notes(line: &LineAnalysis, has_reading: bool) -> Markup {
    html! {
        @for evidence in &line.evidence { p { b { (evidence.device.name()) } " " (evidence.reason) } }
        @if let Some(pause) = line.heard.pause { p { (format!("pause {pause:.2} s")) @if line.heard.emphasised == Some(true) { ", marked" } } }
        @if has_reading && line.heard.start.is_none() { p { b { "unread" } } }
        @if let Some(confidence) = line.heard.confidence.filter(|confidence| *confidence < 0.5) { p { (format!("alignment only {:.0}% sure", 100.0 * confidence)) } }
    }
}

/// `sound` comes with the address from which it is played, unless a script will set that.
pub fn view(report: &Report<Analyzed>, sound: Option<(&Sound, Option<&str>)>) -> Markup {
    let analysis = &report.result.analysis;
    let attention = |index: usize| analysis.network.as_ref().and_then(|opinion| opinion.attention.get(index));
    html! {
        section.analysis {
            p.quiet { (wording::language(&analysis.language)) ", " (analysis.lines.len()) " lines" @if let Some(scheme) = analysis.rhyme_scheme.as_ref().filter(|scheme| scheme.len() <= 40 && scheme.contains('a')) { ", rhyme " (scheme) } }
            (verdict(analysis))
            @if let Some(opinion) = &analysis.network { p { "The network says " b { (opinion.label) } ". Shading shows where it looked." } }
            (notices(&report.warnings))
            @if let Some(reading) = &analysis.reading { p.quiet { "The reading: " (wording::delivery(reading).join("; ")) "." } }
            @if let Some((sound, source)) = sound { (waveform::view(analysis, sound)) audio controls preload="auto" src=[source] {} }
            table.lines {
                thead { tr { th { "Line" } th { "Text" } th { "Evidence" } th.detail { "Phrasing" } } }
                tbody {
                    @for (index, line) in analysis.lines.iter().enumerate() {
                        tr.opens[line.gap > 0].decides[analysis.deciding_lines.contains(&(index + 1))] data-line=(index) data-start=[line.heard.start.filter(|_| sound.is_some())] data-end=[line.heard.end] {
                            td.number {
                                @if sound.is_some() && line.heard.start.is_some() { button.play type="button" aria-label=(format!("Play line {}", index + 1)) { (index + 1) } } @else { (index + 1) }
                            }
                            td { (verse(line, &analysis.language, attention(index).map_or(&[], |attention| &attention.characters))) }
                            td.notes { (notes(line, analysis.reading.is_some())) @if let Some(attention) = attention(index) { p { (format!("attention {:.0}%", 100.0 * attention.line)) } } }
                            td.notes.detail title=(line.phrases.iter().map(|span| &line.text[span.clone()]).collect::<Vec<_>>().join(" | ")) {
                                @if let Some(motion) = line.motion { (format!("{motion:?}").to_lowercase()) }
                                @if let Some(scansion) = &line.scansion { " " span.stress { (scansion.stress.replace('+', "/").replace('-', "˘")) } }
                            }
                        }
                    }
                }
            }
        }
    }
}
