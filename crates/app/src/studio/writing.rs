//! The Write view's requests.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;
use workbench::{Error, Recipe, Result};

use super::Studio;
use super::jobs::{Kind, start};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    recipe: Recipe,
    /// The lines after the one that is asked for.
    #[serde(default)]
    following: Vec<String>,
    /// For alternatives: the line, and the place of the word in it.
    #[serde(default)]
    word: (String, usize),
    /// Whether the line that is asked for ends the poem.
    #[serde(default)]
    closes: bool,
    count: Option<usize>,
}

impl Ask {
    /// A model's name can be a folder, so a page may not give one.
    fn recipe(&self, studio: &Studio) -> Result<Recipe> {
        match self.recipe.model {
            Some(_) => Err(Error::settings("a request may not name a model", "start the studio with --model")),
            None => Ok(Recipe { model: studio.model.clone(), ..self.recipe.clone() }),
        }
    }
}

pub async fn compose(State(studio): State<Arc<Studio>>, Json(ask): Json<Ask>) -> Response {
    start(studio, Kind::Heavy, move |studio, events| studio.workbench.compose(ask.recipe(studio)?, events))
}

pub async fn suggest(State(studio): State<Arc<Studio>>, Json(ask): Json<Ask>) -> Response {
    start(studio, Kind::Heavy, move |studio, events| {
        studio.workbench.suggest(
            ask.recipe(studio)?,
            (!ask.closes).then_some(&ask.following[..]),
            ask.count.unwrap_or(5),
            events,
        )
    })
}

pub async fn alternatives(State(studio): State<Arc<Studio>>, Json(ask): Json<Ask>) -> Response {
    start(studio, Kind::Heavy, move |studio, events| {
        studio.workbench.alternatives(ask.recipe(studio)?, &ask.word.0, ask.word.1, ask.count.unwrap_or(8), events)
    })
}

pub async fn metaphors(State(studio): State<Arc<Studio>>, Json(ask): Json<Ask>) -> Response {
    start(studio, Kind::Heavy, move |studio, events| {
        studio.workbench.metaphors(ask.recipe(studio)?, ask.count.unwrap_or(20), events)
    })
}

/// Each topic's words, and where they and their metaphors stand in the recipe's poem.
pub async fn topics(State(studio): State<Arc<Studio>>, Json(ask): Json<Ask>) -> Response {
    start(studio, Kind::Quick, move |studio, events| {
        let recipe = ask.recipe(studio)?;
        Ok(
            json!({"topics": studio.workbench.topic_words(&recipe, events)?, "lines": studio.workbench.marked(&recipe, events)?}),
        )
    })
}

/// Loads the models, so that the first suggestion need not wait for them.
pub async fn warm(State(studio): State<Arc<Studio>>, Json(ask): Json<Ask>) -> Response {
    start(studio, Kind::Heavy, move |studio, events| studio.workbench.warm(ask.recipe(studio)?, events))
}
