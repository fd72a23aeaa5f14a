//! The studio's server. `crates/app/browser` tests its pages.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{BROKEN, Desk, PLAIN, TINY};

struct Studio {
    child: Child,
    host: String,
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Studio {
    fn start(desk: &Desk) -> Self {
        let mut child = desk
            .command("studio --port 0 --no-open --model TINY")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, host: address.trim_start_matches("http://").trim_end_matches('/').to_owned() }
    }

    fn send(&self, route: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let request = format!(
            "POST /api/{route} HTTP/1.0\r\n{headers}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        // A refusal may come, and the connection close, before all is sent.
        stream.write_all(request.as_bytes()).ok();
        stream.read_to_string(&mut answer).ok();
        answer
    }

    fn ask(&self, route: &str, body: &Value) -> Value {
        serde_json::from_str(
            self.send(route, &format!("Host: {}", self.host), &body.to_string()).lines().last().unwrap(),
        )
        .unwrap()
    }
}

#[test]
fn the_studio_the_command_line_and_the_library_give_the_same_reports() {
    let desk = Desk::with_tiny_models();
    let studio = Studio::start(desk.write("a.txt", BROKEN).write("b.txt", PLAIN));
    let [a, b] = [("a.txt", BROKEN), ("b.txt", PLAIN)].map(|(name, text)| json!({"name": name, "text": text}));
    assert_eq!(studio.ask("analyze", &a)["result"]["report"], desk.json("analyze a.txt"));
    assert_eq!(
        studio.ask("compare", &json!({"source": a, "translations": [[b, null]]}))["result"]["reports"][0],
        desk.json("compare a.txt b.txt")
    );
    let settings = workbench::Settings {
        cache: TINY.join("home/cache"),
        embedder: TINY.join("bert").display().to_string(),
        ..workbench::Settings::from_environment()
    };
    let library = workbench::Workbench::new(settings);
    for alpha in [0, 8] {
        let poem = desk.json(&format!("compose --topic sea:{alpha}:2 --seed 4 --effort 1 --model TINY"));
        assert_eq!(
            studio.ask(
                "compose",
                &json!({"recipe": {"topics": [{"name": "sea", "alpha": alpha, "beta": 2}], "seed": 4, "effort": 1}})
            )["result"],
            poem
        );
        let recipe = serde_json::from_value(poem["provenance"]["settings"].clone()).unwrap();
        assert_eq!(library.compose(recipe, &workbench::Unwatched).unwrap().result.poem.text, poem["text"]);
    }
}

#[test]
fn other_sites_paths_and_huge_bodies_are_refused() {
    let studio = Studio::start(&Desk::new());
    let own = format!("Host: {}", studio.host);
    for headers in [
        "Host: poems.example".to_owned(),
        format!("{own}\r\nOrigin: https://poems.example"),
        format!("{own}\r\nOrigin: null"),
    ] {
        assert!(studio.send("analyze", &headers, "{}").starts_with("HTTP/1.0 403"));
    }
    assert!(
        studio.ask("compose", &json!({"recipe": {"model": "."}}))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("may not name a model")
    );
    assert!(!studio.send("analyze", &own, &json!({"text": "a".repeat(33 << 20)}).to_string()).contains("result"));
    assert_eq!(studio.ask("analyze", &json!({"text": "a".repeat(5 << 20)}))["error"]["kind"], "too-large");
}

#[test]
fn what_was_saved_survives_a_kill_and_two_tabs_keep_both_their_versions() {
    let desk = Desk::new();
    let save = |studio: &Studio, page: Value| {
        studio.ask("notebook", &json!({"save": {"page": page, "keep": true}}))["result"][0].clone()
    };
    let first = save(&Studio::start(&desk), json!({"kind": "write", "content": "one"}));
    let studio = Studio::start(&desk);
    let [left, right] = ["left", "right"]
        .map(|content| save(&studio, json!({"kind": "write", "id": first["id"], "revision": 1, "content": content})));
    assert!(left["id"] == first["id"] && right["id"] != first["id"]);
    let contents = |ask: Value| {
        studio.ask("notebook", &ask)["result"]
            .as_array()
            .unwrap()
            .iter()
            .map(|page| page["content"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (contents(json!({"versions": first["id"]})), contents(json!({"open": right["id"]}))),
        (vec![json!("left"), json!("one")], vec![json!("right")])
    );
}
