//! Plots, each an SVG file of its own.

use maud::html;
use workbench::Venuti;

use crate::wording;

const SIZE: f64 = 400.0;
const MARGIN: f64 = 64.0;

/// `bounds` are the ends of both axes; `diagonal` draws the line on which they are equal.
pub fn scatter(title: &str, labels: [&str; 2], points: &[[f64; 2]], bounds: [[f64; 2]; 2], diagonal: bool) -> String {
    let along =
        |axis: usize, value: f64| SIZE * (value - bounds[axis][0]) / (bounds[axis][1] - bounds[axis][0]).max(1e-9);
    let (far, whole) = (MARGIN + SIZE, SIZE + 2.0 * MARGIN);
    let chart = html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox=(format!("0 0 {whole} {whole}")) width=(whole) font-family="sans-serif" font-size="13" text-anchor="middle" {
            rect width=(whole) height=(whole) fill="#fff" {}
            text x=(whole / 2.0) y="36" font-weight="bold" { (title) }
            @for quarter in (0..=4).map(|quarter| f64::from(quarter) / 4.0) {
                @let [x, y] = bounds.map(|[low, high]| ((low + quarter * (high - low)) * 100.0).round() / 100.0);
                path d=(format!("M{} {MARGIN}V{far}M{MARGIN} {}H{far}", MARGIN + quarter * SIZE, far - quarter * SIZE)) stroke="#ddd" {}
                text x=(MARGIN + quarter * SIZE) y=(far + 20.0) { (x) }
                text x=(MARGIN - 8.0) y=(far - quarter * SIZE + 4.0) text-anchor="end" { (y) }
            }
            @if diagonal { path d=(format!("M{MARGIN} {far}L{far} {MARGIN}")) stroke="#888" stroke-dasharray="4" {} }
            @for [x, y] in points { circle cx=(format!("{:.1}", MARGIN + along(0, *x))) cy=(format!("{:.1}", far - along(1, *y))) r="4" fill="#2b6777" opacity="0.55" {} }
            text x=(whole / 2.0) y=(far + 44.0) { (labels[0]) }
            text transform=(format!("translate(16 {}) rotate(-90)", whole / 2.0)) { (labels[1]) }
        }
    };
    chart.into_string()
}

pub fn translations(answer: &Venuti) -> String {
    let title = format!("Translations: {} (mean shift {:+.2})", wording::verdict(answer.verdict), answer.shift.mean);
    scatter(
        &title,
        ["disfluency of the source", "disfluency of the translation (below the line: smoothed)"],
        &answer.pairs,
        [[1.0, 9.0]; 2],
        true,
    )
}
