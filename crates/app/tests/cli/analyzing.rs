use std::process::Stdio;

use serde_json::json;

use crate::support::{BROKEN, Desk, PLAIN, lines};

#[test]
fn a_report_has_the_documented_fields() {
    let report = Desk::new().write("a.txt", format!("Low Water\n\n{BROKEN}")).json("analyze a.txt");
    assert_eq!(
        (&report["schema"], &report["file"], &report["language"]),
        (&json!("versewave.analyze/1"), &json!("a.txt"), &json!("en"))
    );
    assert_eq!(report["styles"], json!(["strong-enjambment", "gestic-rhythm"]));
    assert_eq!(
        lines(&report).iter().map(|line| line["break"].clone()).collect::<Vec<_>>(),
        [json!("strong"), json!("strong"), json!("strong"), json!(null)]
    );
    assert!(lines(&report)[0]["pause"].is_null() && report["warnings"][0].as_str().unwrap().contains("Low Water"));
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let run = Desk::new()
        .write("a.txt", BROKEN)
        .write("empty.txt", "")
        .write("b.txt", PLAIN)
        .run("analyze a.txt empty.txt none.txt b.txt --json");
    run.fails(1, "none.txt");
    assert_eq!(
        run.results().iter().map(|report| report["file"].as_str().unwrap()).collect::<Vec<_>>(),
        ["a.txt", "b.txt"]
    );
}

#[test]
fn an_output_that_is_unwritable_or_an_input_is_refused_before_the_work() {
    let desk = Desk::new();
    let run = desk.write("a.txt", BROKEN).run("analyze a.txt --html nowhere/a.html");
    run.fails(1, "nowhere");
    assert_eq!(run.stdout(), "");
    desk.run("analyze a.txt --tei a.txt").fails(2, "would replace one of the inputs");
    desk.write("b.txt", PLAIN).run("analyze --tei b.txt a.txt").fails(2, "did not write it");
}

#[test]
fn markup_in_a_poem_stays_text_in_every_export() {
    let (desk, line) = (Desk::new(), "she said \"stay\" & <script>left</script> the");
    desk.write("a.txt", format!("{line}\nhouse alone")).json("analyze a.txt --html a.html --tei a.xml");
    assert!(
        desk.read("a.html").contains("&amp; &lt;script&gt;left") && desk.read("a.xml").contains(r#"enjamb="strong""#)
    );
    assert_eq!(lines(&desk.json("analyze a.xml"))[0]["text"], line);
}

#[test]
fn compare_gives_one_verdict_for_each_translation() {
    let desk = Desk::new();
    let results = desk
        .write("a.txt", BROKEN)
        .write("b.txt", PLAIN)
        .run("compare a.txt b.txt a.txt --html c.html --json")
        .results();
    assert_eq!(
        (&results[0]["verdict"], &results[1]["verdict"], &results[1]["shift"]),
        (&json!("more-fluent"), &json!("same"), &json!(0.0))
    );
    assert!(
        desk.read("c.html").contains("from its noun")
            && desk.run("compare a.txt b.txt").stdout().contains("more fluent than its source")
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    let mut child = desk
        .write("a.txt", BROKEN.repeat(2_000))
        .command("analyze a.txt a.txt")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_the_old_file_stays_whole() {
    let desk = Desk::new();
    desk.write("a.txt", BROKEN).write("a.html", "old");
    let script =
        format!("trap '' XFSZ; ulimit -f 1; exec {} analyze a.txt --html a.html", env!("CARGO_BIN_EXE_versewave"));
    crate::support::Run(
        std::process::Command::new("sh").args(["-c", &script]).current_dir(desk.path("")).output().unwrap(),
    )
    .fails(1, "free some disk space");
    assert_eq!((desk.read("a.html").as_str(), std::fs::read_dir(desk.path("")).unwrap().count()), ("old", 2));
}

#[test]
#[cfg(unix)]
fn an_output_that_is_a_link_stays_one_and_a_pipe_is_not_replaced() {
    let desk = Desk::new();
    desk.write("a.txt", BROKEN).write("site/a.html", "old");
    std::os::unix::fs::symlink(desk.path("site/a.html"), desk.path("a.html")).unwrap();
    desk.json("analyze a.txt --html a.html");
    assert!(desk.path("a.html").is_symlink() && desk.read("site/a.html").contains("Versewave"));
    assert!(std::process::Command::new("mkfifo").arg(desk.path("b.html")).status().unwrap().success());
    desk.run("analyze a.txt --html b.html").fails(2, "a device or a pipe");
}
