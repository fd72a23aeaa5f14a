//! Every request is a job whose answer streams as lines of JSON: `progress` and `line` events, then one `result` or
//! `error`. A job stops when nobody listens any more.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::sync::{Semaphore, mpsc};
use workbench::{ComposedLine, Error, Listener, Progress, Result, Watcher};

use super::Studio;

/// Jobs of each kind that may wait or run at once.
const MOST_JOBS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Answered at once, beside any other job.
    Quick,
    /// Runs a large model. These take turns, on threads of their own, so that quick ones never queue behind them.
    Heavy,
    /// Has places of its own, so that no other work can keep a page from being saved.
    Notebook,
}

pub struct Queue {
    places: [Arc<Semaphore>; 3],
    turn: Mutex<()>,
    threads: rayon::ThreadPool,
}

impl Queue {
    pub fn new() -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?;
        Ok(Self { places: [(); 3].map(|()| Arc::new(Semaphore::new(MOST_JOBS))), turn: Mutex::default(), threads })
    }
}

pub struct Events(mpsc::UnboundedSender<std::result::Result<String, Infallible>>);

impl Events {
    fn send(&self, name: &str, value: impl Serialize) {
        self.0
            .send(Ok(format!("{{\"{name}\":{}}}\n", serde_json::to_string(&value).expect("events have plain keys"))))
            .ok();
    }
}

impl Watcher for Events {
    fn progress(&self, progress: Progress<'_>) {
        self.send("progress", progress);
    }

    fn cancelled(&self) -> bool {
        self.0.is_closed()
    }
}

impl Listener for Events {
    fn line(&self, line: &ComposedLine) {
        self.send("line", line);
    }
}

pub fn start<T: Serialize + Send>(
    studio: Arc<Studio>,
    kind: Kind,
    work: impl FnOnce(&Studio, &Events) -> Result<T> + Send + 'static,
) -> Response {
    let Ok(place) = studio.queue.places[kind as usize].clone().try_acquire_owned() else {
        return (StatusCode::TOO_MANY_REQUESTS, format!("{MOST_JOBS} requests are waiting already")).into_response();
    };
    let (sender, receiver) = mpsc::unbounded_channel();
    tokio::task::spawn_blocking(move || {
        let events = Events(sender);
        // A save is finished also when its tab has closed.
        let run = || if kind == Kind::Notebook { Ok(()) } else { events.check() }.and_then(|()| work(&studio, &events));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let turn = (kind == Kind::Heavy).then(|| studio.queue.turn.lock().unwrap_or_else(PoisonError::into_inner));
            if turn.is_some() { studio.queue.threads.install(run) } else { run() }
        }));
        drop(place);
        match outcome.unwrap_or_else(|_| {
            Err(Error::unavailable("Versewave failed on this request", "try it another way; your work is saved"))
        }) {
            Ok(result) => events.send("result", result),
            Err(error) => events.send("error", error),
        }
    });
    (
        [(header::CONTENT_TYPE, "application/x-ndjson")],
        Body::from_stream(tokio_stream::wrappers::UnboundedReceiverStream::new(receiver)),
    )
        .into_response()
}
