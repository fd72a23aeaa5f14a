use serde::{Deserialize, Serialize};

use super::Stress;

/// The foot that a line repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Meter {
    Iambic,
    Trochaic,
    Anapestic,
    Dactylic,
    Amphibrachic,
}

impl Meter {
    pub const ALL: [Self; 5] = [Self::Iambic, Self::Trochaic, Self::Anapestic, Self::Dactylic, Self::Amphibrachic];

    /// Whether the syllable at `place`, counted from 0, carries a beat.
    pub fn is_beat(self, place: usize) -> bool {
        match self {
            Self::Iambic => place % 2 == 1,
            Self::Trochaic => place.is_multiple_of(2),
            Self::Anapestic => place % 3 == 2,
            Self::Dactylic => place.is_multiple_of(3),
            Self::Amphibrachic => place % 3 == 1,
        }
    }

    /// The commonest length of a line in this metre.
    pub fn usual_syllables(self) -> usize {
        match self {
            Self::Iambic | Self::Dactylic => 10,
            Self::Trochaic | Self::Amphibrachic => 8,
            Self::Anapestic => 9,
        }
    }

    /// Whether a word with these stresses may begin at `place`.
    ///
    /// As in real verse, a word of one syllable stands anywhere (which gives spondees and pyrrhics), and an iambic
    /// line may open with a trochee. Otherwise a word's main stress falls on a beat.
    pub fn admits(self, stresses: &[Stress], place: usize) -> bool {
        match stresses.iter().position(|&stress| stress == Stress::Primary) {
            Some(main) if stresses.len() > 1 => self.is_beat(place + main) || self == Self::Iambic && place + main == 0,
            _ => true,
        }
    }
}
