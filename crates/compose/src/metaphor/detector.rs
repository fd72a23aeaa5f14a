use std::sync::LazyLock;

use neural::learned::Logistic;
use neural::vector::dot;
use serde::{Deserialize, Serialize};

use crate::WordSpace;

/// Tells a figurative pair of words from a literal one, by where each lies along a few axes of meaning. The axes are
/// found anew in each embedder's space, so the weights serve any.
#[derive(Serialize, Deserialize)]
pub struct Detector(Logistic);

fn measures(space: &WordSpace, vehicle: &str, tenor: &str) -> Option<Vec<f32>> {
    let [vehicle, tenor] = [vehicle, tenor].map(|word| space.vector(word.trim_end_matches("'s")));
    let (vehicle, tenor) = (vehicle?, tenor?);
    let along = space.axes().iter().flat_map(|axis| {
        let (a, b) = (4.0 * dot(&vehicle, axis), 4.0 * dot(&tenor, axis));
        [a, b, a * b]
    });
    Some(along.chain([4.0 * dot(&vehicle, &tenor)]).collect())
}

impl Detector {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Detector> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../data/metaphor.json")).expect("the embedded detector is whole")
        });
        &SHIPPED
    }

    /// Learns from adjectives and nouns, each pair marked as a metaphor or not.
    pub fn fit(space: &WordSpace, pairs: &[(&str, &str, bool)]) -> Self {
        let cases: Vec<_> = pairs
            .iter()
            .filter_map(|&(vehicle, tenor, is_metaphor)| Some((measures(space, vehicle, tenor)?, is_metaphor)))
            .collect();
        Self(Logistic::fit(&cases, 0.001))
    }

    /// The probability that two folded words make a metaphor, if both are in the dictionary.
    pub fn judge(&self, space: &WordSpace, vehicle: &str, tenor: &str) -> Option<f32> {
        Some(self.0.probability(&measures(space, vehicle, tenor)?))
    }
}
