//! The fluency paper's study: train its network on a labelled corpus, and cross-validate it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use prosody::{Input, Lesson, Sample, Scores, Style};
use rayon::prelude::*;
use serde::Serialize;
use task::{Error, Muted, Result, Watcher};
use verse::formats::Paratext;

use crate::corpus::manifest::{Item, Manifest};
use crate::validation::{Labelled, cross_validate, folds};
use crate::{Report, Study, Workbench, files};

/// How to train.
#[derive(Clone, Serialize)]
pub struct Training {
    /// Inputs that no poem has are left out.
    pub inputs: Vec<Input>,
    /// 0 skips cross-validation.
    pub folds: usize,
    pub epochs: usize,
    pub seed: u64,
    /// Also cross-validates the text, speech and pause in each combination.
    pub ablation: bool,
    /// A text encoder from [`pretrain`]. By default it is the one that ships.
    #[serde(serialize_with = "checksum")]
    pub pretrained: Option<Vec<u8>>,
}

fn checksum<S: serde::Serializer>(file: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    file.as_ref().map(|file| files::digest([&file[..]])).serialize(serializer)
}

impl Default for Training {
    fn default() -> Self {
        Self {
            inputs: vec![Input::Text, Input::Speech, Input::Pause],
            folds: 10,
            epochs: 12,
            seed: 1,
            ablation: false,
            pretrained: Some(Lesson::PRETRAINED.to_vec()),
        }
    }
}

#[derive(Serialize)]
pub struct Trained {
    pub poems: usize,
    pub inputs: Vec<Input>,
    /// Over random folds, as the paper has it.
    #[serde(flatten)]
    pub scores: Option<Scores>,
    /// With each poet kept in one fold.
    pub by_poet: Option<Scores>,
    pub ablation: Vec<Ablation>,
}

#[derive(Serialize)]
pub struct Ablation {
    pub inputs: Vec<Input>,
    pub random_folds: Option<Scores>,
    pub by_poet: Option<Scores>,
}

/// One spelling for each label, in the spectrum's order if they are styles, and each row's place among them.
fn labels(items: &[&Item]) -> (Vec<String>, Vec<usize>) {
    let written: Vec<_> = items.iter().map(|item| item.style.as_deref().unwrap_or_default()).collect();
    let styles = written.iter().map(|label| label.parse::<Style>().ok()).collect::<Option<Vec<_>>>();
    let keys: Vec<_> = match styles {
        Some(styles) => styles.iter().map(|style| (style.rank(), style.name().to_owned())).collect(),
        None => written.iter().map(|label| (0, label.to_lowercase().replace([' ', '_'], "-"))).collect(),
    };
    let distinct = Vec::from_iter(BTreeSet::from_iter(&keys));
    (
        distinct.iter().map(|(_, name)| name.clone()).collect(),
        keys.iter().map(|key| distinct.partition_point(|other| *other < key)).collect(),
    )
}

/// The rows whose label is a slip of the pen: among the nine styles, a few labels that are nearly one of them.
fn misspelled(items: &[&Item]) -> Vec<Option<Error>> {
    let parsed: Vec<_> = items.iter().map(|item| item.style.as_deref().unwrap_or_default().parse::<Style>()).collect();
    let are_styles = parsed.iter().filter(|style| style.is_err()).count() * 10 <= items.len()
        && !items.iter().any(|item| item.style.as_deref() == Some("weak-enjambment"));
    parsed
        .into_iter()
        .zip(items)
        .map(|(style, item)| Some(style.err().filter(|_| are_styles)?.at(&item.place)))
        .collect()
}

fn all_at_once(faults: Vec<Error>, manifest: &Path) -> Result<()> {
    let rows: Vec<_> = faults
        .iter()
        .map(|fault| format!("\n  {}: {}", fault.place.as_deref().unwrap_or_default(), fault.message))
        .collect();
    match faults.iter().find(|fault| fault.kind == task::ErrorKind::Cancelled).or(faults.first()) {
        Some(first) if first.kind == task::ErrorKind::Cancelled => Err(first.clone()),
        Some(first) => {
            Err(Error::malformed(format!("{} rows cannot be used:{}", rows.len(), rows.concat()), first.hint.clone())
                .at(manifest.display()))
        }
        None => Ok(()),
    }
}

impl Workbench {
    /// Writes the network to `out`. Rows without a style are left out.
    pub fn train(
        &self,
        manifest: &Path,
        out: &Path,
        training: &Training,
        watcher: &dyn Watcher,
    ) -> Result<Report<Trained>> {
        if training.folds == 1 || training.epochs == 0 || training.inputs.is_empty() {
            return Err(Error::settings(
                "training needs an input, an epoch, and either no folds or at least two",
                "leave out --folds, --epochs and --inputs",
            ));
        }
        files::check_writable(out)?;
        let Manifest { items, mut warnings } = Manifest::read(manifest, None)?;
        let (items, unlabelled): (Vec<_>, Vec<_>) = items.iter().partition(|item| item.style.is_some());
        warnings.extend(
            (!unlabelled.is_empty()).then(|| format!("{} rows have no style, and are left out", unlabelled.len())),
        );
        let listens = training.inputs.iter().any(|input| matches!(input, Input::Speech | Input::Pause));
        let study = |item: &Item| {
            item.check()?;
            let study = files::read_poem(&item.text, Paratext::SetAside)
                .map(|poem| Study::new(&item.id, poem, item.language.clone()));
            let read = study.and_then(|study| {
                study.with_reading(item.audio.as_deref().filter(|_| listens), item.timings.as_deref(), &Muted(watcher))
            });
            read.and_then(|study| {
                study
                    .timings
                    .as_ref()
                    .map(|timings| timings.fit(&study.poem, study.sound.as_deref()))
                    .transpose()
                    .map(|_| study)
            })
            .map_err(|error| error.at(&item.place))
        };
        // All that is quick to check is checked before the first recording is aligned.
        all_at_once(
            items.par_iter().zip(misspelled(&items)).filter_map(|(item, slip)| study(item).err().or(slip)).collect(),
            manifest,
        )?;
        let (labels, places) = labels(&items);
        if labels.len() < 2 {
            return Err(Error::malformed(
                format!("the column 'style' has {} different labels", labels.len()),
                "label the poems with at least two",
            )
            .at(manifest.display()));
        }
        if listens && items.iter().any(|item| item.audio.is_some() && item.timings.is_none()) {
            self.aligner(&self.settings.aligner, watcher)?;
        }
        let done = AtomicUsize::new(0);
        let labelled = |(item, &label): (&&Item, &usize)| {
            let study = study(item)?;
            let analysis =
                self.analyze(&study, &Muted(watcher)).map_err(|error| error.at(&item.place))?.result.analysis;
            watcher.step("reading the poems", done.fetch_add(1, Ordering::Relaxed) + 1, items.len())?;
            Ok(Labelled {
                sample: Sample::new(&analysis, study.sound.as_deref()),
                label,
                poet: item.author.as_deref().map(verse::fold),
            })
        };
        let read: Vec<Result<_>> = items.par_iter().zip(&places).map(labelled).collect();
        all_at_once(read.iter().filter_map(|poem| poem.as_ref().err().cloned()).collect(), manifest)?;
        let poems: Vec<_> = read.into_iter().flatten().collect();
        let inputs: Vec<_> = training
            .inputs
            .iter()
            .copied()
            .filter(|&input| poems.iter().any(|poem| poem.sample.has_any(&[input])))
            .collect();
        if inputs.is_empty() {
            return Err(Error::settings(
                "--inputs asks for sound alone, but no row has a recording",
                "add the column 'audio', or train on text",
            ));
        }
        let lesson = Lesson {
            labels,
            inputs: inputs.clone(),
            pretrained: training.pretrained.as_deref(),
            epochs: training.epochs,
            seed: training.seed,
        };
        watcher.step("training", 0, 1)?;
        files::write(
            out,
            lesson.train(&poems.iter().map(|poem| (&poem.sample, poem.label)).collect::<Vec<_>>(), watcher)?.save(),
        )?;
        let validate = |inputs: &[Input]| {
            let [random_folds, by_poet] = [false, true].map(|by_poet| {
                let folds = folds(&poems, training.folds, by_poet, training.seed);
                folds
                    .map(|folds| {
                        cross_validate(
                            &Lesson { inputs: inputs.to_vec(), ..lesson.clone() },
                            &poems,
                            &folds,
                            by_poet,
                            watcher,
                        )
                    })
                    .transpose()
            });
            Ok::<_, Error>(Ablation { inputs: inputs.to_vec(), random_folds: random_folds?, by_poet: by_poet? })
        };
        let Ablation { random_folds, by_poet, .. } = validate(&inputs)?;
        let subsets = (1..(1usize << inputs.len()) - 1).filter(|_| training.ablation).map(|bits| {
            inputs
                .iter()
                .enumerate()
                .filter(|(place, _)| bits >> place & 1 == 1)
                .map(|(_, input)| *input)
                .collect::<Vec<_>>()
        });
        let ablation = subsets.map(|subset| validate(&subset)).collect::<Result<_>>()?;
        warnings.extend(
            (by_poet.is_none() && training.folds > 0)
                .then(|| "folds by poet need the column 'author', with at least two poets".to_owned()),
        );
        watcher.step("training", 1, 1)?;
        Ok(Report::new("train", Trained { poems: poems.len(), inputs, scores: random_folds, by_poet, ablation })
            .warning(warnings)
            .under(training))
    }
}

/// Pre-trains the text encoder on unlabelled verse: manifests, folders, or `.jsonl` files of `{"text": ...}`.
pub fn pretrain(
    sources: &[impl AsRef<Path>],
    out: &Path,
    steps: usize,
    seed: u64,
    watcher: &dyn Watcher,
) -> Result<()> {
    files::check_writable(out)?;
    let mut poems = Vec::new();
    for source in sources.iter().map(AsRef::as_ref) {
        if source.to_string_lossy().contains(".jsonl") {
            poems.extend(crate::rebuild::verse_file(source)?);
        } else {
            for item in Manifest::read(source, None)?.items {
                poems.extend(item.check().and_then(|()| files::read_poems(&item.text, Paratext::SetAside))?);
            }
        }
    }
    poems.retain(|poem| !poem.lines.is_empty());
    if poems.is_empty() {
        return Err(Error::malformed("there is no verse to learn from", "give a folder of poems"));
    }
    files::write(out, prosody::pretrain(&poems, steps, seed, watcher)?)
}
