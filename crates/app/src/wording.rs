//! The sentences that the terminal and the pages share.

use workbench::{Analysis, Change, Compared, Delivery, Fate, Language, Style, Verdict};

pub fn style(style: Style) -> String {
    style.name().replace('-', " ")
}

pub fn styles(analysis: &Analysis) -> String {
    let names: Vec<_> = analysis.styles.iter().copied().map(style).collect();
    if names.is_empty() { "undecided".to_owned() } else { names.join(" or ") }
}

pub fn language(language: &Language) -> &str {
    match language {
        Language::German => "German",
        Language::English => "English",
        Language::Undetermined => "language undetermined",
        Language::Other(code) => code,
    }
}

/// "Disfluency 2.4 (1.9 to 3.1): weak break in 5 of 9 lines."
pub fn ground(analysis: &Analysis) -> String {
    let place = analysis
        .disfluency
        .zip(analysis.interval)
        .map(|(place, [low, high])| format!("Disfluency {place:.1} ({low:.1} to {high:.1})"));
    let pair = if analysis.styles.len() == 2 { " Only a reading can tell these two apart." } else { "" };
    format!("{}: {}.{pair}", place.as_deref().unwrap_or("No verdict"), analysis.reason)
}

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::MoreFluent => "more fluent",
        Verdict::LessFluent => "less fluent",
        Verdict::Same => "as fluent",
        Verdict::Undecided => "undecided",
    }
}

pub fn outcome(compared: &Compared) -> String {
    let comparison = &compared.comparison;
    let shift = comparison.shift.zip(comparison.shift_interval).map(|(shift, [low, high])| {
        format!(" (shift {shift:+.1}, {low:+.1} to {high:+.1})").replace("-0.0", "0.0").replace("+0.0", "0.0")
    });
    let sentence = match comparison.verdict {
        Verdict::Undecided if shift.is_none() => "Undecided: one of the poems cannot be placed".to_owned(),
        Verdict::Undecided => "Undecided: the difference rests on too few lines".to_owned(),
        Verdict::Same => "The translation is as fluent as its source".to_owned(),
        other => format!("The translation is {} than its source", verdict(other)),
    };
    sentence + &shift.unwrap_or_default()
}

pub fn fate(fate: Fate) -> &'static str {
    ["lost", "kept", "added"][fate as usize]
}

/// "source line 3, strong break: splits the article ..."
pub fn change(change: &Change) -> String {
    let places = [("source", change.source_line), ("translation", change.translation_line)]
        .map(|(side, line)| line.map(|line| format!("{side} line {line}")));
    format!(
        "{}, {}: {}",
        places.into_iter().flatten().collect::<Vec<_>>().join(" and "),
        change.device.name(),
        change.reason
    )
}

/// The measures of a reading that are known.
pub fn delivery(reading: &Delivery) -> Vec<String> {
    let known = [
        reading.tempo.map(|tempo| format!("{tempo:.1} syllables a second")),
        reading.pitch_range.map(|range| format!("pitch range {range:.0} semitones")),
        reading
            .median_pause
            .zip(reading.longest_pause)
            .map(|(median, longest)| format!("median pause {median:.2} s, longest {longest:.2} s")),
        reading.line_variation.map(|variation| format!("line durations vary by {:.0}%", 100.0 * variation)),
        (reading.coverage < 1.0).then(|| format!("{:.0}% of the lines read", 100.0 * reading.coverage)),
        (!reading.unmatched.is_empty()).then(|| {
            format!("{:.1} s of other speech", reading.unmatched.iter().map(|[start, end]| end - start).sum::<f64>())
        }),
    ];
    known.into_iter().flatten().collect()
}
