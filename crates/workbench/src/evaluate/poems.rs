//! Checks on composed poems, and on the detector of their metaphors.

use std::path::Path;

use compose::{Detector, TopicRecipe};
use task::{Result, Watcher};

use super::Figure;
use crate::{Workbench, files};

pub(super) fn content_words(text: &str) -> Vec<String> {
    verse::words(text)
        .into_iter()
        .map(|span| verse::fold(&text[span]))
        .filter(|word| !verse::is_function_word(word))
        .collect()
}

impl Workbench {
    /// Checks the output of `compose --json` by an embedder that did not steer it.
    pub fn check_poems(&self, poems: &Path, judge: &str, watcher: &dyn Watcher) -> Result<Vec<Figure>> {
        const NEAREST: usize = 150;
        #[derive(serde::Deserialize)]
        struct Record {
            text: String,
            topics: Vec<TopicRecipe>,
            metaphors: Vec<serde_json::Value>,
        }
        let (poems, embedder, space) =
            (files::read_records::<Record>(poems)?, self.embedder(judge, watcher)?, self.space(judge, watcher)?);
        let holds = |text: &str, topic: &TopicRecipe| {
            let near = space.model.nearest(&embedder.model.embed(&[&topic.name]).concat(), NEAREST);
            content_words(text).iter().any(|word| near.iter().any(|(near, _)| *near == word.trim_end_matches("'s")))
        };
        let opens_with = |poem: &Record, links: &[&str]| {
            poem.text.split_whitespace().take(4).skip(1).any(|word| links.contains(&word))
        };
        Ok(vec![
            Figure::share(
                "poems that end their sentence",
                poems.iter().map(|poem| poem.text.ends_with(['.', '!', '?'])),
            ),
            Figure::share(
                "poems that hold all their topics",
                poems.iter().map(|poem| poem.topics.iter().all(|topic| holds(&poem.text, topic))),
            ),
            Figure::share("poems in which a metaphor is reported", poems.iter().map(|poem| !poem.metaphors.is_empty())),
            Figure::share(
                "poems that open with \"X is Y\"",
                poems.iter().map(|poem| opens_with(poem, &["is", "are", "was", "were"])),
            ),
            Figure::share(
                "poems that open with \"X as Y\"",
                poems.iter().map(|poem| opens_with(poem, &["as", "like"])),
            ),
        ])
    }

    /// The detector on the held-out pairs of `compose/metaphor`. A pair with an unknown word counts as literal.
    pub fn metaphor_figures(&self, data: &Path, watcher: &dyn Watcher) -> Result<Vec<Figure>> {
        let space = self.space(&self.settings.embedder, watcher)?;
        let is_figure = |vehicle: &str, tenor: &str| {
            Detector::shipped().judge(&space.model, vehicle, tenor).is_some_and(|sure| sure > 0.5)
        };
        let figure = |name: &str, files: [&str; 2]| {
            let judged = labelled_phrases(data, files)?.into_iter().map(|(words, is_metaphor)| match &words[..] {
                [subject, verb, object] => is_metaphor == (is_figure(verb, subject) || is_figure(verb, object)),
                [adjective, .., noun] => is_metaphor == is_figure(adjective, noun),
                _ => !is_metaphor,
            });
            Ok(Figure::share(format!("metaphor or literal, {name}: accuracy"), judged))
        };
        [
            figure("adjective and noun", ["an_nonmets.txt", "an_mets.txt"]),
            figure("subject, verb and object", ["svo_nonmets.txt", "svo_mets.txt"]),
        ]
        .into_iter()
        .collect()
    }
}

/// The words of each line in a file of literal phrases and one of metaphors.
pub(crate) fn labelled_phrases(data: &Path, files: [&str; 2]) -> Result<Vec<(Vec<String>, bool)>> {
    let mut phrases = Vec::new();
    for (file, is_metaphor) in files.into_iter().zip([false, true]) {
        phrases.extend(
            files::read_words(&data.join("compose/metaphor").join(file))?
                .iter()
                .map(|line| (line.split_whitespace().map(verse::fold).collect(), is_metaphor)),
        );
    }
    Ok(phrases)
}
