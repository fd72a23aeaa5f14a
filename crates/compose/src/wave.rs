use serde::{Deserialize, Serialize};
use task::{Error, Result};

/// How strongly and how often a topic's words are favoured: the paper's α and β.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Wave {
    alpha: f32,
    beta: usize,
}

#[derive(Deserialize)]
struct Unchecked {
    alpha: Option<f32>,
    beta: Option<usize>,
}

impl TryFrom<Unchecked> for Wave {
    type Error = Error;

    fn try_from(wave: Unchecked) -> Result<Self> {
        Self::new(wave.alpha.unwrap_or(Self::default().alpha), wave.beta.unwrap_or(Self::default().beta))
    }
}

impl Default for Wave {
    fn default() -> Self {
        Self { alpha: 7.0, beta: 3 }
    }
}

impl Wave {
    /// Far past the point at which a crest admits nothing but topic words.
    const HIGHEST: f32 = 100.0;

    pub fn new(alpha: f32, beta: usize) -> Result<Self> {
        if !(0.0..=Self::HIGHEST).contains(&alpha) {
            return Err(Error::settings(
                format!("alpha is {alpha}, but must lie between 0 and {}", Self::HIGHEST),
                "5 to 9 works well",
            ));
        }
        if beta == 0 {
            return Err(Error::settings("beta is 0, but must be at least 1", "2 to 6 works well"));
        }
        Ok(Self { alpha, beta })
    }

    /// Reads α and β as typed. One that is missing or empty takes its default.
    pub fn parse(alpha: Option<&str>, beta: Option<&str>) -> Result<Self> {
        let number = |name: &str, text: Option<&str>| {
            let text = text.map(str::trim).filter(|text| !text.is_empty());
            let refuse = |text| {
                Error::settings(format!("{name} is '{text}', which is not a number"), "write a topic as ocean:7:3")
            };
            text.map(|text| text.replace(',', ".").parse::<f32>().map_err(|_| refuse(text))).transpose()
        };
        let beta = number("beta", beta)?;
        if let Some(beta) = beta.filter(|beta| beta.fract() != 0.0 || *beta < 0.0) {
            return Err(Error::settings(
                format!("beta is {beta}, but must be a whole number from 1"),
                "2 to 6 works well",
            ));
        }
        Unchecked { alpha: number("alpha", alpha)?, beta: beta.map(|beta| beta as usize) }.try_into()
    }

    pub fn alpha(self) -> f32 {
        self.alpha
    }

    pub fn beta(self) -> usize {
        self.beta
    }

    /// What this wave adds to its topic's scores at `step`: α on a crest, otherwise nothing.
    pub fn lift(self, step: usize) -> f32 {
        if step.is_multiple_of(self.beta) { self.alpha } else { 0.0 }
    }

    /// α/β, the paper's measure of a topic's prominence.
    pub fn prominence(self) -> f32 {
        self.alpha / self.beta as f32
    }
}
