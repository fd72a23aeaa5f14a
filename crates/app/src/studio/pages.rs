//! Requests to the notebook.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use workbench::Page;

use super::Studio;
use super::jobs::{Kind, start};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    List(String),
    Open(i64),
    Versions(i64),
    Save { page: Page, keep: bool },
    Remove(i64),
}

pub async fn notebook(State(studio): State<Arc<Studio>>, Json(ask): Json<Ask>) -> Response {
    start(studio, Kind::Notebook, move |Studio { notebook, .. }, _| match ask {
        Ask::List(kind) => notebook.pages(&kind),
        Ask::Open(id) => Ok(vec![notebook.page(id)?]),
        Ask::Versions(id) => notebook.versions(id),
        Ask::Save { page, keep } => Ok(vec![notebook.save(&page, keep)?]),
        Ask::Remove(id) => notebook.remove(id).map(|()| Vec::new()),
    })
}
