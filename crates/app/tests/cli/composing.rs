use crate::support::{Desk, lines};

const TINY: &str = "--model TINY --effort 1";

#[test]
fn a_result_replays_by_its_seed_and_as_a_recipe() {
    let desk = Desk::with_tiny_models();
    let poem = desk.json(&format!("compose --topic grief --topic ocean:8:2 {TINY}"));
    assert_eq!(lines(&poem).len(), 4);
    assert_eq!(desk.json(&format!("compose --topic grief --topic ocean:8:2 {TINY} --seed {}", poem["seed"])), poem);
    assert_eq!(desk.write("poem.json", poem.to_string()).json("compose --recipe poem.json"), poem);
    assert_eq!(desk.run("compose --recipe poem.json").stdout().trim_end(), poem["text"]);
}

#[test]
fn briefs_saved_in_any_ordinary_way_give_the_same_poems() {
    let desk = Desk::with_tiny_models();
    let poems = |file: &[u8]| {
        desk.write("briefs", file).run(&format!("compose --briefs briefs {TINY} --lines 1 --seed 3 --json")).stdout()
    };
    let clean = poems("opening\ttopic1\talpha1\tbeta1\nThe café\tsea\t7.5\t3\nAnd then\tsnow\t5\t2\n".as_bytes());
    assert!(clean.lines().count() == 2 && clean.contains("The café"));
    assert_eq!(
        poems(
            "\u{FEFF}My briefs;;;\r\nOpening;Topic1;ALPHA1;Beta1\r\nThe café ;sea;7,5;3\r\n;;;\r\nAnd then;snow;5;2"
                .as_bytes()
        ),
        clean
    );
    desk.write("briefs", "opening,topic1,alpha1\nA,sea,loud\n").run("compose --briefs briefs").fails(2, "line 2");
}

#[test]
fn a_topics_words_can_be_edited_or_brought() {
    let desk = Desk::with_tiny_models();
    assert_eq!(desk.json("topic sea")["words"].as_array().unwrap().len(), 100);
    assert_eq!(
        desk.write("mine.txt", "Kelp\r\nbrine\r\nnavy").json("topic sea --words mine.txt --add foam --remove navy")["words"],
        serde_json::json!(["foam", "kelp", "brine"])
    );
    assert!(desk.json("topic Waldeinsamkeit")["warnings"][0].as_str().unwrap().contains("was taken for"));
}

#[test]
fn contradictions_are_refused_before_any_model_is_looked_for() {
    let desk = Desk::new();
    desk.run("compose --require snow --ban snow").fails(2, "--ban forbids it");
    desk.run("compose --form haiku --lines 5").fails(2, "--form haiku has 3 lines");
    desk.run("compose --topic sea:7:0").fails(2, "beta");
}

#[test]
fn rating_sheets_are_blind_and_their_summary_finds_each_set_again() {
    let desk = Desk::new();
    desk.write("ours.jsonl", "{\"text\": \"=good\"}\n{\"text\": \"=good too\"}")
        .write("theirs.jsonl", "{\"lines\": [\"poor\"]}");
    assert_eq!(desk.run("evaluate sheet ours.jsonl theirs.jsonl -o study").code(), 0);
    let sheet = desk.read("study/sheet.csv");
    assert!(!sheet.contains("ours") && sheet.contains("'=good"));
    desk.write(
        "filled.csv",
        sheet.replace("good,,", "good,4,").replace("too,,", "too,5,").replace("poor,,", "poor,1,"),
    );
    let means: Vec<_> = desk
        .run("evaluate ratings filled.csv --key study/key.csv --json")
        .results()
        .iter()
        .map(|rating| rating["mean"].as_f64().unwrap())
        .collect();
    assert_eq!(means, [4.5, 1.0]);
}
