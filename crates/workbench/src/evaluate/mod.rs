//! The measurements behind the figures in the docs. Each takes its data by path, and returns rows of figures.

mod engine;
mod experiments;
mod listening;
mod poems;
mod ratings;
mod sound;
mod text;

pub use engine::{Output, Outputs};
pub use experiments::{Experiments, Judges};
pub(crate) use poems::labelled_phrases;
pub use ratings::{Rating, summarise, write_sheets};

use serde::Serialize;
pub use sound::scansion;
pub(crate) use text::styled_poems;
pub use text::{breaks, comparisons, styles};

/// One measured number.
#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    pub measure: String,
    /// `None` where nothing could be measured.
    pub value: Option<f64>,
    /// How many cases it rests on.
    pub cases: usize,
}

impl Figure {
    pub(crate) fn new(measure: impl Into<String>, value: f64, cases: usize) -> Self {
        Self { measure: measure.into(), value: value.is_finite().then_some(value), cases }
    }

    /// The share of `cases` that are true.
    pub(crate) fn share(measure: impl Into<String>, cases: impl IntoIterator<Item = bool>) -> Self {
        Self::mean(measure, cases.into_iter().map(f64::from))
    }

    pub(crate) fn mean(measure: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (sum, cases) = values.into_iter().fold((0.0, 0), |(sum, cases), value| (sum + value, cases + 1));
        Self::new(measure, sum / cases as f64, cases)
    }

    pub fn report(self) -> crate::Report<Self> {
        crate::Report::new("evaluate", self)
    }
}
