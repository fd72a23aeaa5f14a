//! Cross-validation of the fluency network.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use prosody::{Lesson, Sample, Scores};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use task::{Result, Watcher};

pub(crate) struct Labelled {
    pub sample: Sample,
    pub label: usize,
    pub poet: Option<String>,
}

/// Each poem's fold: with the labels spread evenly, or with each poet's poems together.
pub(crate) fn folds(poems: &[Labelled], count: usize, by_poet: bool, seed: u64) -> Option<Vec<usize>> {
    let mut order: Vec<_> = (0..poems.len()).collect();
    order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
    order.sort_by_key(|&poem| poems[poem].label);
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, poem) in order.into_iter().enumerate() {
        groups.entry(poems[poem].poet.as_ref().filter(|_| by_poet).ok_or(place)).or_default().push(poem);
    }
    if count == 0 || by_poet && groups.keys().filter(|poet| poet.is_ok()).count() < 2 {
        return None;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let (mut sizes, mut folds) = (vec![0; count.min(groups.len())], vec![0; poems.len()]);
    for group in groups {
        let smallest = (0..sizes.len()).min_by_key(|&fold| sizes[fold])?;
        sizes[smallest] += group.len();
        group.into_iter().for_each(|poem| folds[poem] = smallest);
    }
    Some(folds)
}

pub(crate) fn cross_validate(
    lesson: &Lesson<'_>,
    poems: &[Labelled],
    folds: &[usize],
    by_poet: bool,
    watcher: &dyn Watcher,
) -> Result<Scores> {
    let (count, done) = (folds.iter().max().map_or(0, |last| last + 1), AtomicUsize::new(0));
    let task = format!("cross-validating {:?}{}", lesson.inputs, if by_poet { " by poet" } else { "" }).to_lowercase();
    watcher.step(&task, 0, count)?;
    let test = |fold: usize| {
        let side = |held_out: bool| {
            poems
                .iter()
                .zip(folds)
                .filter(move |(_, own)| (**own == fold) == held_out)
                .map(|(poem, _)| (&poem.sample, poem.label))
        };
        let network = lesson.train(&side(false).collect::<Vec<_>>(), watcher)?;
        watcher.step(&task, done.fetch_add(1, Ordering::Relaxed) + 1, count)?;
        Ok(side(true)
            .filter(|(sample, _)| sample.has_any(&lesson.inputs))
            .map(|(sample, label)| (label, Some(network.predict(sample))))
            .collect::<Vec<_>>())
    };
    Ok(Scores::new(&lesson.labels, &(0..count).into_par_iter().map(test).collect::<Result<Vec<_>>>()?.concat()))
}
