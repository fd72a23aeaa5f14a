//! The WOPE paper's first two experiments.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use compose::{Embedder, Listener, Method, Recipe, TopicRecipe, Wave};
use neural::vector::dot;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use task::{Error, Result};

use super::Figure;
use super::poems::content_words;
use super::sound::Quatrain;
use crate::statistics::rank_correlation;
use crate::{Openings, Workbench, files};

/// The models that judge, which must not be those that steered.
pub struct Judges<'a> {
    pub embedder: &'a str,
    /// A BERT classifier trained on CoLA.
    pub grammar: &'a str,
}

pub struct Experiments {
    pub figures: Vec<Figure>,
    /// For each method and poem: the difference between its topics in α/β, and in domain coherence.
    pub prominence: BTreeMap<&'static str, Vec<[f64; 2]>>,
}

/// The mean cosine between a text's content words and a topic.
fn coherence(embedder: &Embedder, text: &str, topic: &str) -> f64 {
    let words = content_words(text);
    let centre = embedder.embed(&[topic]).concat();
    embedder
        .embed(&words.iter().map(String::as_str).collect::<Vec<_>>())
        .iter()
        .map(|word| f64::from(dot(word, &centre)))
        .sum::<f64>()
        / words.len().max(1) as f64
}

/// Each topic of `compose/fudge-topics` with the words that are held out for it.
fn held_out_lists(data: &Path) -> Result<BTreeMap<String, Vec<String>>> {
    let folder = data.join("compose/fudge-topics/test_wordlists");
    let list = |path: std::path::PathBuf| {
        Ok((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), files::read_words(&path)?))
    };
    std::fs::read_dir(&folder).map_err(files::at(&folder))?.flatten().map(|entry| list(entry.path())).collect()
}

impl Workbench {
    /// `count` poems with drawn topics, α, β and openings, by each method, unsteered, and by people.
    pub fn experiments(
        &self,
        data: &Path,
        count: usize,
        seed: u64,
        effort: Option<usize>,
        judges: &Judges<'_>,
        listener: &dyn Listener,
    ) -> Result<Experiments> {
        let (embedder, grammar) = (self.embedder(judges.embedder, listener)?, self.embedder(judges.grammar, listener)?);
        let (lists, openings) = (held_out_lists(data)?, Openings::read(&data.join("compose/gutenberg-lines.ndjson"))?);
        let human: Vec<Quatrain> = files::read_records(&data.join("compose/quatrains.jsonl"))?;
        let (names, mut random) = (Vec::from_iter(lists.keys()), rand_chacha::ChaCha8Rng::seed_from_u64(seed));
        let draw = |_| {
            let chosen: Vec<_> = names.choose_multiple(&mut random, 2).collect();
            let topic = |name: &&String| {
                TopicRecipe::new(
                    name,
                    Wave::new(random.random_range(5u8..=9).into(), random.random_range(2..=6)).unwrap_or_default(),
                )
            };
            let mut recipe = Recipe {
                topics: chosen.into_iter().map(topic).collect(),
                seed: Some(random.random_range(0..1_000_000)),
                ..Recipe::default()
            };
            openings.open(&mut recipe);
            (recipe, human.choose(&mut random).map(|poem| poem.lines.join("\n")).unwrap_or_default())
        };
        let briefs: Vec<_> = (0..count).map(draw).collect();
        let mut results = Experiments { figures: Vec::new(), prominence: BTreeMap::new() };
        let sets = [
            ("verse", Some(Method::Verse), true),
            ("wope", Some(Method::Wope), true),
            ("verse, unsteered", Some(Method::Verse), false),
            ("wope, unsteered", Some(Method::Wope), false),
            ("human quatrains", None, false),
        ];
        for (set, method, steered) in sets {
            let (mut cohering, mut general, mut correct, mut points) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            for (index, (recipe, quatrain)) in briefs.iter().enumerate() {
                let topics = recipe.topics.iter().map(|topic| {
                    if steered {
                        Ok(topic.clone())
                    } else {
                        Wave::new(0.0, 1).map(|wave| TopicRecipe::new(&topic.name, wave))
                    }
                });
                let topics = topics.collect::<Result<_>>()?;
                let composed = method
                    .map(|method| {
                        self.compose(
                            Recipe {
                                method,
                                topics,
                                effort: effort.filter(|_| method == Method::Verse),
                                ..recipe.clone()
                            },
                            listener,
                        )
                    })
                    .transpose()?;
                let text = composed.map_or_else(|| quatrain.clone(), |report| report.result.poem.text);
                let (words, by_topic) = (
                    BTreeSet::from_iter(content_words(&text)),
                    recipe
                        .topics
                        .iter()
                        .map(|topic| coherence(&embedder.model, &text, &topic.name))
                        .collect::<Vec<_>>(),
                );
                general.extend(
                    recipe
                        .topics
                        .iter()
                        .map(|topic| lists[&topic.name].iter().filter(|word| words.contains(*word)).count() as f64),
                );
                let odds = grammar.model.classify(&[&text.replace('\n', " ")]).ok_or_else(|| {
                    Error::unsupported(
                        format!("'{}' is no classifier", judges.grammar),
                        "name a BERT model that was trained on CoLA",
                    )
                })?;
                correct.extend(odds[0].last().copied().map(f64::from));
                points.extend(
                    by_topic
                        .first_chunk()
                        .zip(recipe.topics.first_chunk())
                        .map(|([a, b], [x, y])| [f64::from(x.wave.prominence() - y.wave.prominence()), a - b]),
                );
                cohering.extend(by_topic);
                listener.step(set, index + 1, count)?;
            }
            let measures = [
                ("domain coherence", cohering),
                ("topic generalisation, held-out words for each topic", general),
                ("grammaticality", correct),
            ];
            results.figures.extend(measures.map(|(measure, values)| Figure::mean(format!("{set}: {measure}"), values)));
            if steered {
                results.figures.push(Figure::new(
                    format!("{set}: rank correlation of α/β and domain coherence"),
                    rank_correlation(&points),
                    count,
                ));
                results.prominence.insert(set, points);
            }
        }
        Ok(results)
    }
}
