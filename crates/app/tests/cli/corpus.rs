use serde_json::json;

use crate::support::{BROKEN, Desk, PLAIN};

fn twenty(desk: &Desk) {
    let row = |number: usize| {
        desk.write(
            &format!("poems/{number}.txt"),
            format!("{}=And that was day {number}.", if number.is_multiple_of(2) { BROKEN } else { PLAIN }),
        );
        format!(
            "{number},poems/{number}.txt,{}\n",
            if number % 2 == 1 { (number - 1).to_string() } else { String::new() }
        )
    };
    desk.write("all.csv", format!("id,text,translation_of\n{}", (0..20).map(row).collect::<String>()));
}

#[test]
fn merged_shards_equal_one_run_and_answer_venutis_question() {
    let desk = Desk::new();
    twenty(&desk);
    let whole = desk.json("analyze --corpus all.csv --out whole");
    assert_eq!((&whole["poems"], &whole["translations"]["verdict"]), (&json!(20), &json!("more-fluent")));
    for (shard, merged) in [(3, 1), (1, 2), (2, 3)] {
        assert_eq!(
            desk.json(&format!("analyze --corpus all.csv --out parts --shard {shard}/3"))["shards_merged"],
            merged
        );
    }
    for table in ["poems.csv", "lines.csv", "translations.csv", "translations.svg"] {
        assert_eq!(desk.read(&format!("parts/{table}")), desk.read(&format!("whole/{table}")));
    }
    assert!(desk.read("whole/lines.csv").contains(",'=And that was day 0.,,"));
}

#[test]
fn only_a_changed_poem_is_redone_and_clearing_spares_the_results_folder() {
    let desk = Desk::new();
    twenty(&desk);
    let counts = || desk.json("analyze --corpus all.csv --out out")["analysed"].clone();
    assert_eq!(counts(), 20);
    desk.write("poems/3.txt", PLAIN).write("out/notes.txt", "mine");
    assert_eq!(counts(), 1);
    assert_eq!(desk.run("models clear-results").code(), 0);
    assert_eq!((counts(), desk.read("out/notes.txt")), (json!(20), "mine".to_owned()));
}

#[test]
fn a_table_that_was_edited_is_kept_and_an_untouched_one_is_replaced() {
    let desk = Desk::new();
    twenty(&desk);
    desk.json("analyze --corpus all.csv --out out");
    let run = desk.write("out/poems.csv", "my notes").run("analyze --corpus all.csv --out out");
    assert!(run.stderr().contains("poems.csv.1.bak") && !desk.path("out/lines.csv.1.bak").exists());
    assert_eq!(desk.read("out/poems.csv.1.bak"), "my notes");
    desk.run("analyze poems/1.txt --out out").fails(2, "--out");
}

#[test]
fn a_manifest_saved_by_a_spreadsheet_gives_the_same_tables() {
    let desk = Desk::new();
    desk.write("Mühle.txt", BROKEN)
        .write("clean.csv", "text,language\nMühle.txt,en\n")
        .json("analyze --corpus clean.csv --out clean");
    let saved = "\u{FEFF}Korpus 2024;\r\nText;LANGUAGE\r\n;\r\nMühle.txt ;EN\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    desk.write("saved.csv", saved).json("analyze --corpus saved.csv --out saved");
    assert_eq!(desk.read("saved/poems.csv"), desk.read("clean/poems.csv"));
}

#[test]
fn a_bad_item_is_listed_and_a_declared_language_wins() {
    let desk = Desk::new();
    desk.write("a.txt", "Der Hof ist leer.\nThe yard is empty and the gate is shut.")
        .write("b.txt", "olo bulu\nrakka tu");
    desk.write("all.csv", "text,language\na.txt,de\ngone.txt,\nb.txt,\n")
        .run("analyze --corpus all.csv --out out")
        .fails(1, "line 3");
    let poems = desk.read("out/poems.csv");
    assert!(
        poems.contains(",de,")
            && poems.contains(",undetermined,")
            && desk.read("out/failures.csv").contains("gone.txt")
    );
}

#[test]
fn a_folder_is_paired_by_name_and_its_orphans_are_listed() {
    let (desk, sound) = (Desk::new(), workbench::Sound { samples: vec![0.0; 64_000], notices: Vec::new() }.wav());
    let subtitles = "1\n00:00:00,000 --> 00:00:01,000\nlow tide\n\n2\n00:00:02,000 --> 00:00:03,000\none gull\n";
    for (text, audio) in [("poet_a/01", "poet_a/01.mp3"), ("poet_b/01", "poet_b/01.mp3"), ("Mühle", "Mu\u{308}hle.MP3")]
    {
        desk.write(&format!("in/{text}.txt"), "low tide\none gull")
            .write(&format!("in/{text}.srt"), subtitles)
            .write(&format!("in/{audio}"), &sound);
    }
    let report =
        desk.write("in/ufer.txt", PLAIN).write("in/ufer_1.wav", &sound).json("analyze --corpus in --out in/out");
    assert_eq!((&report["poems"], report["warnings"].as_array().unwrap().len()), (&json!(4), 2));
    assert!(["poet_a/01,", "poet_b/01,", "Mühle,"].iter().all(|id| desk.read("in/out/poems.csv").contains(id)));
}

#[test]
fn a_table_that_is_not_versewaves_is_never_replaced() {
    let desk = Desk::new();
    desk.write("a.txt", PLAIN)
        .write("poems.csv", "text\na.txt\n")
        .run("analyze --corpus poems.csv --out .")
        .fails(2, "did not write");
    assert_eq!(desk.read("poems.csv"), "text\na.txt\n");
}

#[test]
fn an_open_quotation_mark_and_a_bad_row_are_named_by_their_lines() {
    let desk = Desk::new();
    desk.write("a.txt", PLAIN).write("all.csv", "text,id\r\na.txt,one\r\na.txt,\"Hope is\r\na.txt,three\r\n");
    desk.run("analyze --corpus all.csv --out out").fails(1, "line 3 opens a quotation mark");
}

#[test]
fn a_shard_of_poems_that_have_changed_since_is_not_merged() {
    let desk = Desk::new();
    twenty(&desk);
    desk.json("analyze --corpus all.csv --out out --shard 2/2");
    assert_eq!(
        desk.write("poems/19.txt", "changed").json("analyze --corpus all.csv --out out --shard 1/2")["shards_merged"],
        1
    );
}

#[test]
fn files_of_several_poems_are_compared_in_their_order() {
    let tei = |text: &str| format!("<div type='poem'><l>{}</l></div>", text.trim().replace('\n', "</l><l>")).repeat(2);
    let desk = Desk::new();
    desk.write("a.xml", tei(BROKEN))
        .write("b.xml", tei(PLAIN))
        .write("all.csv", "text,translation_of\na.xml,\nb.xml,a\n");
    assert_eq!(desk.json("analyze --corpus all.csv --out out")["translations"]["shift"]["cases"], 2);
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_or_a_kill_in_the_middle_of_a_write_leaves_no_part_and_the_run_resumes() {
    use std::io::Read;
    for signal in ["-INT", "-KILL"] {
        let desk = Desk::new();
        twenty(&desk);
        desk.json("analyze --corpus all.csv --out out");
        let listing = || ["out", "out/shards"].map(|folder| std::fs::read_dir(desk.path(folder)).unwrap().count());
        let before = (listing(), desk.read("out/lines.csv"));
        let rows: String = (0..3_000).map(|id| format!("{id},poems/{}.txt\n", id % 20)).collect();
        let mut command =
            desk.write("many.csv", format!("id,text\n{rows}")).command("analyze --corpus many.csv --out out");
        // The tables wait for this lock, so the run cannot end first.
        let lock = std::fs::File::open(desk.path("out/shards/lock")).unwrap();
        lock.lock().unwrap();
        let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
        // Progress is first reported while the shard's file is open.
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        std::process::Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        drop(lock);
        // A shell's background job ignores Ctrl-C, and so do its children.
        let finished = child.wait().unwrap().success();
        assert!(listing() == before.0 && (desk.read("out/lines.csv") == before.1) != finished);
        assert!(signal == "-INT" || !finished);
        assert_eq!(desk.json("analyze --corpus many.csv --out out")["poems"], 3_000);
    }
}
