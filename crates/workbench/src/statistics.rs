use serde::Serialize;

/// A mean, with its 95% interval by Student's t.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    /// One case has none.
    pub interval: Option<[f64; 2]>,
    pub cases: usize,
}

impl Estimate {
    pub(crate) fn of(values: &[f64]) -> Option<Self> {
        let freedom = values.len().checked_sub(1)? as f64;
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        // The table's first entries, then a series in 1/n that is within 0.01 of it.
        let t = [12.706, 4.303, 3.182, 2.776]
            .get(values.len().saturating_sub(2))
            .copied()
            .unwrap_or(1.96 + 2.372 / freedom + 3.3 / freedom.powi(2));
        let reach =
            t * (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / freedom / values.len() as f64).sqrt();
        Some(Self { mean, interval: (freedom > 0.0).then_some([mean - reach, mean + reach]), cases: values.len() })
    }
}

/// Spearman's coefficient. Tied values share their ranks.
pub(crate) fn rank_correlation(points: &[[f64; 2]]) -> f64 {
    let [xs, ys] = [0, 1].map(|axis| {
        let centred_rank = |point: &[f64; 2]| {
            points.iter().map(|other| f64::from(point[axis].total_cmp(&other[axis]) as i8)).sum::<f64>()
        };
        points.iter().map(centred_rank).collect::<Vec<_>>()
    });
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&xs, &ys) / (dot(&xs, &xs) * dot(&ys, &ys)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_and_the_correlation_match_the_tables() {
        let [low, high] = Estimate::of(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap().interval.unwrap();
        assert!((low - 1.537).abs() < 0.01 && (high - 5.463).abs() < 0.01);
        assert!((rank_correlation(&[[1.0, 10.0], [2.0, 30.0], [3.0, 20.0], [4.0, 40.0]]) - 0.8).abs() < 1e-9);
    }
}
