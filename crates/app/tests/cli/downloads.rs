//! Against a mock hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use neural::generated::Generated;
use sha2::Digest;

use crate::support::{Desk, model_files};

#[derive(Default)]
struct Hub {
    requests: Vec<String>,
    /// Closes the connection at 40% of the weights, and refuses to go on from there.
    drops: bool,
    corrupts: bool,
}

fn answer(mut stream: TcpStream, files: &[(&str, Vec<u8>)], hub: &Mutex<Hub>) -> std::io::Result<()> {
    let head: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let from = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok())
        .unwrap_or(0);
    let mut hub = hub.lock().unwrap();
    hub.requests.push(format!("{} from {from}", head[0]));
    let Some((name, bytes)) =
        files.iter().find(|(name, _)| head[0].contains(&format!("/{name} ")) && !(hub.drops && from > 0))
    else {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
    };
    let (status, etag) = (if from > 0 { 206 } else { 200 }, hex::encode(sha2::Sha256::digest(bytes)));
    write!(
        stream,
        "HTTP/1.1 {status} OK\r\nConnection: close\r\nETag: \"{etag}\"\r\nX-Repo-Commit: abc123\r\nContent-Length: {}\r\n\r\n",
        bytes.len() - from
    )?;
    match head[0].starts_with("GET") {
        false => Ok(()),
        true if name.ends_with("safetensors") && hub.drops => stream.write_all(&bytes[..bytes.len() * 2 / 5]),
        true if name.ends_with("safetensors") && hub.corrupts => stream.write_all(&vec![7; bytes.len() - from]),
        true => stream.write_all(&bytes[from..]),
    }
}

fn serve(hub: Hub) -> (Desk, Arc<Mutex<Hub>>) {
    let (listener, hub) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(hub)));
    let desk = Desk::new()
        .set("HF_HUB_OFFLINE", "0")
        .set("NO_PROXY", "127.0.0.1")
        .set("HF_ENDPOINT", format!("http://{}", listener.local_addr().unwrap()));
    let (files, state) = (model_files(Generated::gpt2), hub.clone());
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(answer(stream, &files, &state))));
    (desk, hub)
}

const COMPOSE: &str = "compose --method wope --model test/tiny --topic sea --lines 1 --seed 1";

fn downloads(hub: &Mutex<Hub>) -> Vec<String> {
    hub.lock()
        .unwrap()
        .requests
        .iter()
        .filter(|request| request.starts_with("GET") && request.contains("safetensors"))
        .cloned()
        .collect()
}

#[test]
fn a_broken_download_is_never_loaded_and_two_runs_at_once_finish_it_once() {
    let (desk, hub) = serve(Hub { drops: true, ..Hub::default() });
    desk.run(COMPOSE).fails(1, "did not arrive whole");
    *hub.lock().unwrap() = Hub::default();
    let poems =
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| desk.json(COMPOSE))).map(|run| run.join().unwrap()));
    assert!(
        poems[0] == poems[1] && downloads(&hub).len() == 1 && !downloads(&hub)[0].ends_with("from 0"),
        "{:?}",
        downloads(&hub)
    );
}

#[test]
fn a_download_that_fails_its_checksum_is_refused_and_needs_no_cleaning() {
    let (desk, hub) = serve(Hub { corrupts: true, ..Hub::default() });
    desk.run(COMPOSE).fails(1, "checksum");
    hub.lock().unwrap().corrupts = false;
    assert_eq!(desk.run(COMPOSE).code(), 0);
}

#[test]
fn a_full_cache_makes_no_request_and_a_damaged_conversion_is_made_again() {
    let (desk, hub) = serve(Hub::default());
    let poem = desk.json(COMPOSE);
    hub.lock().unwrap().requests.clear();
    let converted =
        std::fs::read_dir(desk.path(".home/cache/models/test--tiny")).unwrap().flatten().map(|entry| entry.path());
    converted.for_each(|path| std::fs::write(path, "damaged").unwrap());
    let outdated = ".home/cache/models/test--tiny/of-an-earlier-version.weights";
    assert!(desk.write(outdated, "old").json(COMPOSE) == poem && hub.lock().unwrap().requests.is_empty());
    assert!(!desk.path(outdated).exists());
    assert!(
        desk.run("models").stdout().contains("test/tiny")
            && !desk.run("models remove test/tiny").stdout().contains("test/tiny")
    );
}

#[test]
fn offline_with_no_model_says_how_to_use_a_folder() {
    Desk::new().run("compose --topic sea").fails(1, "into a folder");
}

#[test]
fn a_cache_that_cannot_be_written_is_a_clear_error() {
    let desk = Desk::new();
    desk.write(".home", "a file, so no folder can be made in it")
        .run("compose --method wope --model TINY")
        .fails(1, ".home");
}
