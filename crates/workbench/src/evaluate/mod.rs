//! The measurements behind the figures in the docs. Each takes its data by path, and returns rows of figures.

mod engine;

use serde::Serialize;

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

    pub fn report(self) -> crate::Report<Self> {
        crate::Report::new("evaluate", self)
    }
}
