use serde::{Deserialize, Serialize};

use super::Adam;
use crate::vector;

/// Logistic regression: a constant, then a weight for each measure.
#[derive(Clone, Serialize, Deserialize)]
pub struct Logistic(Vec<f32>);

impl Logistic {
    /// Both answers count equally, however many cases each has. `shrink` pulls the weights toward zero, which keeps the answer gradual where the cases alone would allow a step.
    pub fn fit(cases: &[(Vec<f32>, bool)], shrink: f32) -> Self {
        const STEPS: usize = 3_000;
        let mut model = Self(vec![0.0; 1 + cases.first().map_or(0, |(measures, _)| measures.len())]);
        let mut adam = Adam::new(model.0.len(), 0.0);
        let sizes = [false, true].map(|answer| 2.0 * cases.iter().filter(|case| case.1 == answer).count() as f32);
        for step in 0..STEPS {
            let mut gradient: Vec<_> =
                [0.0].into_iter().chain(model.0[1..].iter().map(|weight| shrink * weight)).collect();
            for (measures, wanted) in cases {
                let error = (model.probability(measures) - f32::from(*wanted)) / sizes[usize::from(*wanted)];
                gradient[0] += error;
                vector::add_scaled(&mut gradient[1..], error, measures);
            }
            adam.step(&mut model.0, &gradient, 0.1 * (1.0 - step as f32 / STEPS as f32));
        }
        Self(model.0.iter().map(|weight| (weight * 100.0).round() / 100.0).collect())
    }

    pub fn probability(&self, measures: &[f32]) -> f32 {
        (1.0 + (-self.0[0] - vector::dot(&self.0[1..], measures)).exp()).recip()
    }
}
