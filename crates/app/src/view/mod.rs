//! Reports as HTML and SVG. The studio shows the same fragments that a saved page is made of.

pub mod analysis;
pub mod charts;
pub mod comparison;
mod waveform;

use base64::Engine;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use workbench::{Analyzed, Compared, Report, Sound};

pub const STYLE: &str = include_str!("../../assets/report.css");
pub const PLAYER: &str = include_str!("../../assets/player.js");

/// One file that needs no other.
pub fn page(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body { main.page { (body) } script type="module" { (PreEscaped(PLAYER)) } }
        }
    };
    page.into_string()
}

fn colophon() -> Markup {
    html! { footer.quiet { "Made with Versewave " (env!("CARGO_PKG_VERSION")) ". Its judgements are estimates: check the lines that decided them." } }
}

pub fn analysis_page(poems: &[(&Report<Analyzed>, Option<&Sound>)]) -> String {
    let name = |poem: &Analyzed| poem.analysis.title.clone().unwrap_or_else(|| poem.file.clone());
    let body = html! {
        @for (report, sound) in poems {
            // Browsers seek badly in compressed files, so the page plays the sound that was analysed.
            @let source = sound.map(|sound| format!("data:audio/wav;base64,{}", base64::engine::general_purpose::STANDARD.encode(sound.wav())));
            article { h1 { (name(&report.result)) } (analysis::view(report, sound.map(|sound| (sound, source.as_deref())))) }
        }
        (colophon())
    };
    page(&poems.first().map(|(report, _)| name(&report.result)).unwrap_or_default(), &body)
}

pub fn comparison_page(reports: &[Report<Compared>]) -> String {
    let name = |compared: &Compared| compared.source_analysis.title.clone().unwrap_or_else(|| compared.source.clone());
    let body = html! {
        @for report in reports {
            article { h1 { (name(&report.result)) span.quiet { " and " (report.result.translation) } } (comparison::view(report)) }
        }
        (colophon())
    };
    page(&reports.first().map(|report| name(&report.result)).unwrap_or_default(), &body)
}
