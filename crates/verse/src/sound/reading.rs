use serde::{Deserialize, Serialize};

/// One pronunciation, in ARPAbet: phones with spaces between them, and a digit for stress on each vowel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading(pub(super) &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stress {
    None,
    Secondary,
    Primary,
}

/// How closely two words must agree to rhyme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rhyme {
    /// The same sounds from the last stressed vowel on, after a different one.
    #[default]
    Perfect,
    /// That vowel or the consonants after it may differ, but not both.
    Slant,
}

impl Reading {
    pub(super) fn count_syllables(phones: &str) -> usize {
        phones.bytes().filter(u8::is_ascii_digit).count()
    }

    pub fn syllables(self) -> usize {
        Self::count_syllables(self.0)
    }

    pub fn stresses(self) -> impl Iterator<Item = Stress> {
        self.0.bytes().filter_map(|byte| match byte {
            b'0' => Some(Stress::None),
            b'1' => Some(Stress::Primary),
            b'2' => Some(Stress::Secondary),
            _ => None,
        })
    }

    /// The syllable that verse may swallow: "flow'r", "heav'n", "mem'ry", "rad'iant".
    pub fn elidable(self) -> Option<usize> {
        let phones: Vec<_> = self.0.split(' ').collect();
        let is_vowel = |phone: &str| phone.ends_with(['0', '1', '2']);
        let at = (1..phones.len()).find(|&at| match (phones[at - 1], &phones[at..]) {
            _ if !phones[..at].iter().any(|phone| phone.ends_with('1')) => false,
            (before, ["ER0" | "AH0" | "IH0", ..]) if is_vowel(before) => true,
            ("V", ["AH0" | "IH0", "N", ..]) => true,
            (_, ["ER0" | "IY0" | "UW0", next, ..] | ["AH0", "L" | "N", next, ..]) => is_vowel(next),
            _ => false,
        })?;
        Some(phones[..at].iter().filter(|phone| is_vowel(phone)).count())
    }

    /// The sound before the last stressed vowel, that vowel, and what follows it.
    fn ending(self) -> (&'static str, &'static str, &'static str) {
        let Some(digit) = self.0.rfind(['1', '2']).or(self.0.rfind('0')) else { return ("", "", self.0) };
        let before = self.0[..digit - 2].rsplit(['0', '1', '2']).next().unwrap_or_default();
        (before.trim(), &self.0[digit - 2..digit], &self.0[digit + 1..])
    }

    /// The last vowel, stressed or not, and what follows it.
    pub(super) fn last_syllable(self) -> (&'static str, &'static str) {
        self.0.rfind(['0', '1', '2']).map_or(("", self.0), |digit| (&self.0[digit - 2..digit], &self.0[digit + 1..]))
    }

    /// What all perfect rhymes of this word share.
    pub fn rhyme_key(self) -> (&'static str, &'static str) {
        let (_, vowel, rest) = self.ending();
        (vowel, rest)
    }

    /// Whether the rhyme falls on the word's main stress, so that no listener can doubt it.
    pub fn rhymes_firmly(self) -> bool {
        self.stresses().filter(|&stress| stress != Stress::None).last() == Some(Stress::Primary)
    }

    pub fn rhymes_with(self, other: Self, kind: Rhyme) -> bool {
        let ((onset, vowel, rest), (other_onset, other_vowel, other_rest)) = (self.ending(), other.ending());
        match (vowel == other_vowel, rest == other_rest) {
            (true, true) => onset != other_onset,
            _ if kind == Rhyme::Perfect => false,
            (true, false) => {
                Self::count_syllables(rest) == Self::count_syllables(other_rest)
                    && rest.is_empty() == other_rest.is_empty()
            }
            (false, true) => !rest.is_empty(),
            (false, false) => false,
        }
    }
}
