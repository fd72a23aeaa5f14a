//! Composing with the default models.

use serde_json::json;

use crate::support::{Desk, lines};

#[test]
#[ignore = "downloads models"]
fn a_default_quatrain_holds_both_topics_and_ends() {
    let desk = Desk::with_real_models();
    for kernel in ["best", "portable"] {
        let run = crate::support::Run(
            desk.command("compose --topic grief --topic ocean --seed 1 --json")
                .env("VERSEWAVE_KERNEL", kernel)
                .output()
                .unwrap(),
        );
        let poem = run.results().pop().unwrap_or_else(|| panic!("{}", run.stderr()));
        let holds = |topic: &str| {
            lines(&poem).iter().flat_map(|line| line["words"].as_array().unwrap()).any(|word| word["topic"] == topic)
        };
        assert!(
            lines(&poem).len() == 4
                && holds("grief")
                && holds("ocean")
                && poem["text"].as_str().unwrap().ends_with(['.', '?', '!']),
            "{}",
            poem["text"]
        );
    }
}

#[test]
#[ignore = "downloads models"]
fn the_higher_wave_has_more_of_the_poem() {
    let desk = Desk::with_real_models();
    let lead = |topics: &str| {
        let poems = desk.run(&format!("compose {topics} -n 3 --seed 1 --effort 2 --json")).results();
        let words = poems.iter().flat_map(lines).flat_map(|line| line["words"].as_array().unwrap());
        words.map(|word| i32::from(word["topic"] == "sleep") - i32::from(word["topic"] == "farming")).sum::<i32>()
    };
    let (first, second) =
        (lead("--topic sleep:9:2 --topic farming:5:5"), lead("--topic sleep:5:5 --topic farming:9:2"));
    assert!(first > 0 && second < 0, "{first} and {second}");
}

#[test]
#[ignore = "downloads models"]
fn the_papers_method_writes_sixty_words() {
    let poem =
        Desk::with_real_models().json("compose --method wope --topic grief --topic ocean --opening 'The night came'");
    assert_eq!(poem["text"].as_str().unwrap().split_whitespace().count(), 60);
}

#[test]
#[ignore = "downloads models"]
fn any_phrase_is_a_topic_of_whole_words() {
    let reports =
        Desk::with_real_models().run("topic heartbreak 'sea glass' Waldeinsamkeit beekeeping --json").results();
    let is_word = |word: &serde_json::Value| verse::sound::Lexicon::english().entry(word.as_str().unwrap()).is_some();
    assert!(reports.iter().all(|report| report["words"].as_array().unwrap().iter().all(is_word)));
    assert_eq!(
        reports.iter().map(|report| report["warnings"].as_array().unwrap().len()).collect::<Vec<_>>(),
        [0, 0, 1, 0]
    );
    assert!(reports[3]["words"].as_array().unwrap().contains(&json!("hive")));
}

#[test]
#[ignore = "downloads models"]
fn analyze_agrees_with_the_form_and_the_breaks_that_were_asked_for() {
    let desk = Desk::with_real_models();
    let judged = |flags: &str| {
        desk.write(
            "poem.txt",
            desk.json(&format!("compose --topic time --topic river --seed 2 {flags}"))["text"].as_str().unwrap(),
        )
        .json("analyze poem.txt")
    };
    let rhymed = judged("--rhyme abba --meter iambic --last-word 4:sea");
    assert!(rhymed["rhyme_scheme"] == "abba" && lines(&rhymed).iter().all(|line| line["syllables"] == 10));
    for kind in ["none", "weak", "strong"] {
        assert_eq!(lines(&judged(&format!("--breaks {kind}")))[2]["break"], kind);
    }
}

#[test]
#[ignore = "downloads models"]
fn a_poet_is_offered_lines_words_and_metaphors() {
    let desk = Desk::with_real_models();
    desk.write(
        "draft.txt",
        "My mother folded winter with the sheets\nand laid it in the cupboard.\nIt is still there.",
    );
    for (command, count) in [
        ("metaphors grief ocean", 20),
        ("suggest draft.txt --line 2 --topic snow --seed 1", 5),
        ("suggest draft.txt --line 1 --word 3", 5),
    ] {
        assert_eq!(desk.json(command)["suggestions"].as_array().unwrap().len(), count, "{command}");
    }
}
