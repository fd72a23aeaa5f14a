//! A source and its translation side by side.

use workbench::{Compared, LineAnalysis};

use super::analysis::{margin, spectrum};
use super::{BOLD, FAINT};
use crate::wording;

pub fn view(compared: &Compared) -> String {
    let (source, translation) = (&compared.source_analysis, &compared.translation_analysis);
    let width =
        source.lines.iter().map(|line| line.text.chars().count()).filter(|&width| width <= 64).max().unwrap_or(0);
    let cell = |lines: &[LineAnalysis], index: Option<usize>, width: usize| match index {
        Some(index) => {
            format!("{FAINT}{:3}{FAINT:#} {} {:width$}", index + 1, margin(&lines[index]), lines[index].text)
        }
        None => " ".repeat(width + 6),
    };
    let mut rows = vec![format!("{BOLD}{}{BOLD:#} against {BOLD}{}{BOLD:#}\n", compared.source, compared.translation)];
    for pair in &compared.comparison.pairs {
        rows.extend(source.lines[pair.source.clone()].first().filter(|line| line.gap > 0).map(|_| String::new()));
        for row in 0..pair.source.len().max(pair.translation.len()) {
            let sides = format!(
                "{} {}",
                cell(&source.lines, pair.source.clone().nth(row), width),
                cell(&translation.lines, pair.translation.clone().nth(row), 0)
            );
            rows.push(sides.trim_end().to_owned());
        }
    }
    rows.push(String::new());
    rows.extend(
        compared
            .comparison
            .changes
            .iter()
            .map(|change| format!("{BOLD}{:6}{BOLD:#}{}", wording::fate(change.fate), wording::change(change))),
    );
    rows.push(format!("\nsource       {}  {}", spectrum(source), wording::styles(source)));
    rows.push(format!("translation  {}  {}", spectrum(translation), wording::styles(translation)));
    rows.push(format!("\n{BOLD}{}.{BOLD:#}\n", wording::outcome(compared)));
    rows.join("\n")
}
