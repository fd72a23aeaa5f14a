//! Venuti's question for one poem: is the translation more fluent than its source?

use serde::Serialize;
use task::{Error, Result};

use crate::analysis::rounded;
use crate::pairing::{self, Pair};
use crate::{Analysis, Device, LineAnalysis};

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub verdict: Verdict,
    /// The translation's disfluency less the source's.
    pub shift: Option<f32>,
    pub shift_interval: Option<[f32; 2]>,
    /// Whether both readings counted. Otherwise text is compared with text.
    pub uses_readings: bool,
    pub pairs: Vec<Pair>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    MoreFluent,
    LessFluent,
    Same,
    Undecided,
}

/// What became of one use of a device. Lines are counted from 1.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub fate: Fate,
    pub device: Device,
    pub source_line: Option<usize>,
    pub translation_line: Option<usize>,
    /// The source's evidence, or for an addition the translation's.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Lost,
    Kept,
    Added,
}

/// Half a step of the spectrum. The same text in two languages differs by less.
const SMALLEST_SHIFT: f32 = 0.5;
/// The share of redrawn poems that must agree on the direction.
const AGREEMENT: f32 = 0.7;

impl Comparison {
    /// `pairs` are a reader's own, in place of the ones that would be found.
    pub fn new(source: &Analysis, translation: &Analysis, pairs: Option<Vec<Pair>>) -> Result<Self> {
        let pairs = match pairs {
            Some(pairs) => covering(pairs, source.lines.len(), translation.lines.len())?,
            None => pairing::pair(&source.lines, &translation.lines),
        };
        let uses_readings = source.reading.is_some() && translation.reading.is_some();
        let place =
            |poem: &Analysis| poem.disfluency.map(|heard| if uses_readings { heard } else { poem.place.disfluency });
        let shift = place(source).zip(place(translation)).map(|(from, to)| to - from);
        let by_reading = shift.unwrap_or(0.0) - (translation.place.disfluency - source.place.disfluency);
        let mut draws: Vec<_> = source
            .place
            .draws
            .iter()
            .flat_map(|from| translation.place.draws.iter().map(move |to| to - from + by_reading))
            .collect();
        draws.sort_by(f32::total_cmp);
        let agree = |shift: f32| {
            draws.iter().filter(|draw| *draw * shift > 0.0).count() as f32 >= AGREEMENT * draws.len() as f32
        };
        let verdict = match shift {
            Some(shift) if shift.abs() < SMALLEST_SHIFT => Verdict::Same,
            Some(shift) if agree(shift) && shift < 0.0 => Verdict::MoreFluent,
            Some(shift) if agree(shift) => Verdict::LessFluent,
            _ => Verdict::Undecided,
        };
        let interval = shift
            .filter(|_| !draws.is_empty())
            .map(|shift| [draws[draws.len() / 20].min(shift), draws[draws.len() * 19 / 20].max(shift)].map(rounded));
        // Without the grammar of both, a device that is not seen may still be there.
        let comparable = |device: Device| {
            source.is_tagged && translation.is_tagged
                || !matches!(device, Device::WeakBreak | Device::StrongBreak | Device::Ellipsis)
        };
        let changes = pairs
            .iter()
            .flat_map(|pair| changes(pair, source, translation))
            .filter(|change| comparable(change.device))
            .collect();
        Ok(Self { verdict, shift: shift.map(rounded), shift_interval: interval, uses_readings, pairs, changes })
    }
}

fn covering(pairs: Vec<Pair>, source: usize, translation: usize) -> Result<Vec<Pair>> {
    let follows = |(a, b): (usize, usize), pair: &Pair| {
        (pair.source.start == a && pair.translation.start == b && pair.source.end >= a && pair.translation.end >= b)
            .then_some((pair.source.end, pair.translation.end))
    };
    if pairs.iter().try_fold((0, 0), follows) != Some((source, translation)) {
        return Err(Error::mismatch(
            format!("the pairing does not cover the {source} and {translation} lines in order"),
            "pair the lines again",
        ));
    }
    Ok(pairs)
}

fn changes(pair: &Pair, source: &Analysis, translation: &Analysis) -> Vec<Change> {
    let uses = |lines: &[LineAnalysis], range: &std::ops::Range<usize>, device: Device| {
        let shown = |line: usize| {
            Some((line + 1, lines[line].evidence.iter().find(|evidence| evidence.device == device)?.reason.clone()))
        };
        range.clone().filter_map(shown).collect::<Vec<_>>()
    };
    let [mut before, mut after] = [(source, &pair.source), (translation, &pair.translation)]
        .map(|(poem, lines)| Device::ALL.map(|device| uses(&poem.lines, lines, device)));
    // English has "of" for the German genitive, so a break there is kept by a weak one.
    let (weak, strong) = (Device::WeakBreak as usize, Device::StrongBreak as usize);
    let spare = |own: &[Vec<(usize, String)>; 6], other: &[Vec<(usize, String)>; 6]| {
        own[strong]
            .iter()
            .position(|(_, reason)| reason.contains("genitive"))
            .filter(|_| own[strong].len() > other[strong].len() && other[weak].len() > own[weak].len())
    };
    if let Some(place) = spare(&before, &after) {
        let genitive = before[strong].remove(place);
        before[weak].push(genitive);
    } else if let Some(place) = spare(&after, &before) {
        let genitive = after[strong].remove(place);
        after[weak].push(genitive);
    }
    let mut changes = Vec::new();
    for (device, (before, after)) in Device::ALL.into_iter().zip(before.iter().zip(&after)) {
        for (old, new) in (0..before.len().max(after.len())).map(|index| (before.get(index), after.get(index))) {
            let fate = if new.is_none() {
                Fate::Lost
            } else if old.is_none() {
                Fate::Added
            } else {
                Fate::Kept
            };
            let reason = old.or(new).map(|(_, reason)| reason.clone()).unwrap_or_default();
            changes.push(Change {
                fate,
                device,
                source_line: old.map(|found| found.0),
                translation_line: new.map(|found| found.0),
                reason,
            });
        }
    }
    changes
}
