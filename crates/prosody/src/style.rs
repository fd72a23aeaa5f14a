use std::str::FromStr;

use serde::{Deserialize, Serialize};
use task::{Error, Result};

/// The paper's nine styles, from the most fluent to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    Cadence = 1,
    Parlando,
    VariableFoot,
    StrongEnjambment,
    GesticRhythm,
    Permutation,
    Ellipsis,
    SyllabicDecomposition,
    LettristicDecomposition,
}

impl Style {
    pub const ALL: [Self; 9] = [
        Self::Cadence,
        Self::Parlando,
        Self::VariableFoot,
        Self::StrongEnjambment,
        Self::GesticRhythm,
        Self::Permutation,
        Self::Ellipsis,
        Self::SyllabicDecomposition,
        Self::LettristicDecomposition,
    ];

    /// Its place on the spectrum, from 1 to 9.
    pub fn rank(self) -> usize {
        self as usize
    }

    pub fn name(self) -> &'static str {
        const NAMES: [&str; 9] = [
            "cadence",
            "parlando",
            "variable-foot",
            "strong-enjambment",
            "gestic-rhythm",
            "permutation",
            "ellipsis",
            "syllabic-decomposition",
            "lettristic-decomposition",
        ];
        NAMES[self.rank() - 1]
    }
}

/// Takes a name in any case, with spaces or hyphens, or a number from 1 to 9.
impl FromStr for Style {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        let found = Self::ALL.into_iter().find(|style| style.name() == name || name.parse() == Ok(style.rank() as f32));
        found.ok_or_else(|| {
            Error::settings(
                format!("'{text}' is not one of the nine styles"),
                "write its name, or its number from 1 to 9",
            )
        })
    }
}
