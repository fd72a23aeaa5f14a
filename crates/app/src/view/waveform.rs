//! A recording with its lines, pauses and pitch. One unit across is one second.

use maud::{Markup, html};
use workbench::{Analysis, Sound};

const HEIGHT: f64 = 120.0;
const PIXELS_IN_A_SECOND: f64 = 60.0;

pub fn view(analysis: &Analysis, sound: &Sound) -> Markup {
    let x = |time: f64| (time * PIXELS_IN_A_SECOND * 10.0).round() / 10.0;
    let outline = sound.outline(1.5 / PIXELS_IN_A_SECOND);
    let bars: String = outline
        .iter()
        .enumerate()
        .map(|(index, peak)| format!("M{} {:.0}v{:.0}", index as f32 * 1.5, 66.0 - 44.0 * peak, 88.0 * peak + 1.0))
        .collect();
    // From 60 to 480 Hz, in octaves.
    let voice = sound
        .pitch()
        .into_iter()
        .enumerate()
        .step_by(2)
        .filter_map(|(frame, hertz)| Some((frame as f64 / 100.0, 110.0 - 30.0 * (hertz? / 60.0).log2())));
    let pitch: String = voice.map(|(time, y)| format!("M{} {y:.0}h.1", x(time))).collect();
    html! {
        .waveform tabindex="0" role="group" aria-label="Waveform with lines, pauses and pitch" data-scale=(PIXELS_IN_A_SECOND) {
            svg width=(x(sound.duration()).max(1.0)) height=(HEIGHT + 16.0) {
                @for [start, end] in analysis.reading.iter().flat_map(|reading| &reading.unmatched) {
                    text x=(x(*start)) y="13" { @if end - start > 1.2 { "other speech" } }
                }
                @for (index, line) in analysis.lines.iter().enumerate() {
                    @if let Some((start, end)) = line.heard.start.zip(line.heard.end) {
                        g data-line=(index) data-start=(start) data-end=(end) {
                            rect.span x=(x(start)) width=(x(end - start)) height=(HEIGHT) { title { (line.text) } }
                            text x=(x(start) + 4.0) y="13" { (index + 1) }
                        }
                        @if let Some(pause) = line.heard.pause.filter(|pause| *pause > 0.0) {
                            rect.pause.marked[line.heard.emphasised == Some(true)] x=(x(end)) y=(HEIGHT - 4.0) width=(x(pause)) height="4" {}
                            text text-anchor="middle" x=(x(end + pause / 2.0)) y=(HEIGHT + 13.0) { (format!("{pause:.2}")) }
                        }
                        @if let Some(attention) = analysis.network.as_ref().and_then(|opinion| opinion.attention.get(index)) {
                            @for (from, shares) in [(start, &attention.speech), (end, &attention.pause)] {
                                @for (step, share) in shares.iter().enumerate() {
                                    rect.look x=(x(from + step as f64 / 10.0)) y="17" width=(x(0.1)) height="5" opacity=(format!("{:.2}", share.sqrt())) {}
                                }
                            }
                        }
                    }
                }
                path.wave d=(bars) {}
                path.pitch d=(pitch) {}
                rect.cursor width="1.5" height=(HEIGHT) {}
            }
        }
    }
}
