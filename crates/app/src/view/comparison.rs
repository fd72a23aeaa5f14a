//! A source and a translation side by side, with what became of each device.

use maud::{Markup, html};
use workbench::{Analysis, Change, Compared, Fate, Pair, Report};

use super::analysis::{notices, spectrum, verse};
use crate::wording;

fn side(analysis: &Analysis, lines: &std::ops::Range<usize>) -> Markup {
    html! {
        @for index in lines.clone() { .line { span.number { (index + 1) } (verse(&analysis.lines[index], &analysis.language, &[])) } }
        @if lines.is_empty() { .line.quiet { span.number {} "(no counterpart)" } }
    }
}

pub fn view(report: &Report<Compared>) -> Markup {
    let compared = &report.result;
    let (source, translation, comparison) =
        (&compared.source_analysis, &compared.translation_analysis, &compared.comparison);
    let within = |change: &Change, pair: &Pair| match change.source_line {
        Some(line) => pair.source.contains(&(line - 1)),
        None => change.translation_line.is_some_and(|line| pair.translation.contains(&(line - 1))),
    };
    let counts = [Fate::Lost, Fate::Kept, Fate::Added].map(|fate| {
        format!("{} {}", comparison.changes.iter().filter(|change| change.fate == fate).count(), wording::fate(fate))
    });
    // The changes come in the order of their pairs.
    let mut changes = comparison.changes.iter().peekable();
    html! {
        section.comparison {
            p.verdict { (wording::outcome(compared)) }
            p.ground { "Source: " (wording::styles(source)) ". Translation: " (wording::styles(translation)) ". Devices: " (counts.join(", ")) "." }
            (spectrum(&[("source", source), ("translation", translation)]))
            (notices(&report.warnings))
            table.pairs {
                thead { tr { th { "Source, " (wording::language(&source.language)) } th { "Translation, " (wording::language(&translation.language)) } th { "What changed" } } }
                tbody {
                    @for (index, pair) in comparison.pairs.iter().enumerate() {
                        tr.opens[source.lines[pair.source.clone()].first().is_some_and(|line| line.gap > 0)] data-pair=(index) {
                            td { (side(source, &pair.source)) }
                            td.joined[!pair.source.is_empty() && !pair.translation.is_empty()] { (side(translation, &pair.translation)) }
                            td.notes {
                                @while let Some(change) = changes.next_if(|change| within(change, pair)) {
                                    p { b class=(wording::fate(change.fate)) { (wording::fate(change.fate)) } " " (change.device.name()) @if change.fate != Fate::Kept { ": " (change.reason) } }
                                }
                            }
                        }
                    }
                }
            }
            p.quiet { "› marks a weak break, between two phrases. » marks a strong one, inside a phrase or a word." }
        }
    }
}
