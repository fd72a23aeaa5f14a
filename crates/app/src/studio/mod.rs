//! The studio's server. It listens on loopback alone, and takes contents, never paths.

mod guard;
mod jobs;
mod pages;
mod reading;
mod writing;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Path};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use workbench::{Error, Notebook, Result, Sound, Workbench};

use crate::view;

/// A request's JSON: the longest poem twice over, or a Word file with pictures.
const MOST_JSON: usize = 32 << 20;
/// A recording's file: three hours of MP3, or twenty-five minutes from a studio.
const MOST_RECORDING: usize = 512 << 20;

struct Studio {
    workbench: Workbench,
    model: Option<String>,
    notebook: Notebook,
    queue: jobs::Queue,
    /// The recording that was last decoded, with its name.
    sound: Mutex<Option<(String, Arc<Sound>)>>,
}

const ASSETS: [(&str, &str); 15] = [
    ("index.html", include_str!("../../assets/index.html")),
    ("report.css", view::STYLE),
    ("studio.css", include_str!("../../assets/studio.css")),
    ("player.js", view::PLAYER),
    ("main.js", include_str!("../../assets/main.js")),
    ("dom.js", include_str!("../../assets/dom.js")),
    ("api.js", include_str!("../../assets/api.js")),
    ("page.js", include_str!("../../assets/page.js")),
    ("write.js", include_str!("../../assets/write.js")),
    ("editor.js", include_str!("../../assets/editor.js")),
    ("topics.js", include_str!("../../assets/topics.js")),
    ("collaborator.js", include_str!("../../assets/collaborator.js")),
    ("read.js", include_str!("../../assets/read.js")),
    ("boundaries.js", include_str!("../../assets/boundaries.js")),
    ("compare.js", include_str!("../../assets/compare.js")),
];

async fn asset(name: Option<Path<String>>) -> impl IntoResponse {
    let name = name.map_or("index.html".to_owned(), |name| name.0);
    let (_, content) = ASSETS.iter().find(|(known, _)| *known == name).ok_or(StatusCode::NOT_FOUND)?;
    let kind = name.rsplit('.').next().unwrap_or_default().replace("js", "javascript");
    Ok::<_, StatusCode>(([(header::CONTENT_TYPE, format!("text/{kind}; charset=utf-8"))], *content))
}

/// Serves until the process ends. `ready` hears the address once requests are taken.
pub fn serve(workbench: Workbench, model: Option<String>, port: u16, ready: impl FnOnce(&str)) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
        Error::unavailable(
            format!("port {port} cannot be used: {cause}"),
            "a studio may be running there already; --port chooses another",
        )
    })?;
    let port = listener.local_addr()?.port();
    let studio = Arc::new(Studio {
        notebook: workbench.notebook()?,
        workbench,
        model,
        queue: jobs::Queue::new()?,
        sound: Mutex::default(),
    });
    let router = Router::new()
        .route("/", get(asset))
        .route("/{name}", get(asset))
        .route("/api/compose", post(writing::compose))
        .route("/api/suggest", post(writing::suggest))
        .route("/api/alternatives", post(writing::alternatives))
        .route("/api/metaphors", post(writing::metaphors))
        .route("/api/topics", post(writing::topics))
        .route("/api/warm", post(writing::warm))
        .route("/api/open", post(reading::open))
        .route("/api/analyze", post(reading::analyze))
        .route("/api/compare", post(reading::compare))
        .route("/api/recordings", post(reading::keep_recording).layer(DefaultBodyLimit::max(MOST_RECORDING)))
        .route("/api/recordings/{id}", get(reading::recording))
        .route("/api/notebook", post(pages::notebook))
        .layer(DefaultBodyLimit::max(MOST_JSON))
        .layer(axum::middleware::from_fn_with_state(port, guard::guard))
        .with_state(studio);
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        // Lines are streamed in small pieces, which must not wait for each other.
        let listener = axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
            drop(stream.set_nodelay(true))
        });
        ready(&format!("http://127.0.0.1:{port}/"));
        Ok(axum::serve(listener, router).await?)
    })
}
