//! From a poem's tallies to its place on the spectrum.
//!
//! The styles are tried from the most marked down, each by a logistic gate on its own evidence alone. So a poem of
//! clusters is never asked about its breaks, and no amount of plain lines hides a device that is there.

use std::sync::LazyLock;

use neural::learned::Logistic;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::evidence::{Count, Device, Tally};
use crate::{Analysis, Style};

/// What text alone can tell apart, from the most fluent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TextStyle {
    Cadence,
    WeakEnjambment,
    StrongEnjambment,
    Permutation,
    Ellipsis,
    SyllabicDecomposition,
    LettristicDecomposition,
}

impl TextStyle {
    pub const ALL: [Self; 7] = [
        Self::Cadence,
        Self::WeakEnjambment,
        Self::StrongEnjambment,
        Self::Permutation,
        Self::Ellipsis,
        Self::SyllabicDecomposition,
        Self::LettristicDecomposition,
    ];

    /// The order of the gates. Permuted words often lack a verb, so permutation is tried before ellipsis.
    const TRIED: [Self; 6] = [
        Self::LettristicDecomposition,
        Self::SyllabicDecomposition,
        Self::Permutation,
        Self::Ellipsis,
        Self::StrongEnjambment,
        Self::WeakEnjambment,
    ];

    pub fn styles(self) -> &'static [Style] {
        &Style::ALL[[0..1, 1..3, 3..5, 5..6, 6..7, 7..8, 8..9][self as usize].clone()]
    }

    pub(crate) fn device(self) -> Option<Device> {
        (self as usize).checked_sub(1).map(|index| Device::ALL[index])
    }

    fn rank(self) -> f32 {
        self.styles().iter().map(|style| style.rank() as f32).sum::<f32>() / self.styles().len() as f32
    }

    /// What this style's gate looks at.
    fn measures(self, tally: &Tally) -> Vec<f32> {
        let per = |count: Count, whole: Count| tally[count] / tally[whole].max(1.0);
        let length = per(Count::Words, Count::Lines).clamp(1.5, 12.0).ln() / 4.0;
        match self {
            Self::Cadence => vec![],
            Self::WeakEnjambment => vec![per(Count::RunOn, Count::Breaks), length],
            Self::StrongEnjambment => vec![
                2.0 * per(Count::Severed, Count::Breaks).sqrt(),
                per(Count::RunOn, Count::Breaks),
                per(Count::InnerStops, Count::Breaks),
            ],
            Self::Permutation => vec![per(Count::Reordered, Count::Lines), 2.0 * per(Count::Repeated, Count::Words)],
            Self::Ellipsis => vec![
                per(Count::Verbless, Count::Words),
                2.0 * per(Count::Connectives, Count::Words),
                per(Count::Unconnected, Count::Words).sqrt(),
            ],
            Self::SyllabicDecomposition => vec![
                per(Count::Nonwords, Count::Words) + per(Count::Clusters, Count::Words),
                per(Count::SoundLines, Count::Lines),
            ],
            Self::LettristicDecomposition => vec![per(Count::Clusters, Count::Words)],
        }
    }
}

/// The weights of each style's gate.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spectrum(Vec<Logistic>);

/// A poem's place by its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub style: Option<TextStyle>,
    pub disfluency: f32,
    /// The disfluency of the poem's lines drawn again and again with replacement, in ascending order.
    pub draws: Vec<f32>,
}

impl Spectrum {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Spectrum> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../data/spectrum.json")).expect("the embedded gates are whole")
        });
        &SHIPPED
    }

    /// Fits each gate to tell its style from those that are tried later.
    pub fn fit(poems: &[(&Analysis, TextStyle)]) -> Self {
        const SHRINK: f32 = 0.0012;
        let turn = |style: TextStyle| TextStyle::TRIED.iter().position(|&tried| tried == style).unwrap_or(usize::MAX);
        let gate = |style: TextStyle| {
            let poems = poems.iter().filter(|(poem, label)| {
                turn(*label) >= turn(style) && (poem.is_tagged || style >= TextStyle::SyllabicDecomposition)
            });
            let cases: Vec<_> =
                poems.map(|(poem, label)| (style.measures(&poem.tallies.iter().sum()), *label == style)).collect();
            Logistic::fit(&cases, SHRINK)
        };
        Self(TextStyle::ALL.map(gate).into())
    }

    /// The first style whose gate opens, and the expected rank.
    fn judge(&self, tally: &Tally, is_tagged: bool) -> (TextStyle, f32) {
        let (mut left, mut rank, mut found) = (1.0, 0.0, None);
        for style in TextStyle::TRIED {
            let needs_grammar =
                matches!(style, TextStyle::WeakEnjambment | TextStyle::StrongEnjambment | TextStyle::Ellipsis);
            let open = if needs_grammar && !is_tagged {
                0.0
            } else {
                self.0[style as usize].probability(&style.measures(tally))
            };
            found = found.or((open > 0.5).then_some(style));
            // A gate that is mostly shut would still lift every plain poem a little.
            let open = ((open - 0.25) / 0.5).clamp(0.0, 1.0);
            rank += left * open * style.rank();
            left *= 1.0 - open;
        }
        (found.unwrap_or(TextStyle::Cadence), rank + left)
    }

    pub fn style(&self, poem: &Analysis) -> Option<TextStyle> {
        self.place(&poem.tallies, poem.is_tagged).style
    }

    pub(crate) fn place(&self, tallies: &[Tally], is_tagged: bool) -> Place {
        const DRAWS: usize = 40;
        let whole: Tally = tallies.iter().sum();
        let (style, disfluency) = self.judge(&whole, is_tagged);
        // Plain words need a few lines to show what they do. Sound shows at once.
        let words = if style >= TextStyle::SyllabicDecomposition {
            4.0
        } else if whole[Count::Lines] > 1.0 {
            8.0
        } else {
            14.0
        };
        if whole[Count::Words] < words || !is_tagged && style == TextStyle::Cadence {
            return Place::default();
        }
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let draw =
            |_| self.judge(&tallies.iter().map(|_| &tallies[random.random_range(0..tallies.len())]).sum(), is_tagged).1;
        let mut draws: Vec<_> = (0..DRAWS).map(draw).collect();
        draws.sort_by(f32::total_cmp);
        Place { style: Some(style), disfluency, draws }
    }
}
