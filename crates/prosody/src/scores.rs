//! How well labels were predicted.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// The mean F of the classes, weighted by their size: the paper's measure.
    pub weighted_f: f64,
    pub macro_f: f64,
    pub accuracy: f64,
    /// The weighted F of always naming the largest class.
    pub majority_baseline: f64,
    pub classes: Vec<ClassScores>,
    /// For each true class, how often each class was predicted.
    pub confusion: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClassScores {
    pub label: String,
    pub cases: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f: f64,
}

impl Scores {
    /// `cases` are places in `labels`: the true one, and the predicted one if there is any.
    pub fn new(labels: &[impl ToString], cases: &[(usize, Option<usize>)]) -> Self {
        let mut confusion = vec![vec![0; labels.len()]; labels.len()];
        cases
            .iter()
            .filter_map(|&(truth, guess)| Some((truth, guess?)))
            .for_each(|(truth, guess)| confusion[truth][guess] += 1);
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let class = |(index, label): (usize, &_)| {
            let (right, size) = (confusion[index][index], cases.iter().filter(|case| case.0 == index).count());
            let named: usize = confusion.iter().map(|row| row[index]).sum();
            let f = share(2 * right, size + named).unwrap_or(0.0);
            ClassScores {
                label: ToString::to_string(label),
                cases: size,
                precision: share(right, named),
                recall: share(right, size),
                f,
            }
        };
        let classes: Vec<_> = labels.iter().enumerate().map(class).collect();
        let (present, total) = (classes.iter().filter(|class| class.cases > 0), cases.len() as f64);
        let largest = classes.iter().map(|class| class.cases).max().unwrap_or(0) as f64 / total;
        Self {
            weighted_f: classes.iter().map(|class| class.f * class.cases as f64).sum::<f64>() / total,
            macro_f: present.clone().map(|class| class.f).sum::<f64>() / present.count() as f64,
            accuracy: cases.iter().filter(|case| Some(case.0) == case.1).count() as f64 / total,
            majority_baseline: largest * 2.0 * largest / (1.0 + largest),
            classes,
            confusion,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_follow_their_formulas() {
        let scores = Scores::new(&["a", "b"], &[(0, Some(0)), (0, Some(0)), (0, Some(1)), (1, Some(1))]);
        assert!((scores.weighted_f - (0.75 * 0.8 + 0.25 * 2.0 / 3.0)).abs() < 1e-9);
        assert!((scores.majority_baseline - 0.75 * 6.0 / 7.0).abs() < 1e-9);
        assert_eq!(scores.confusion, [[2, 1], [0, 1]]);
    }
}
