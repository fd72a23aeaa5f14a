use rand::SeedableRng;
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::support::{Desk, lines};

/// Sixty short poems, half in words and half in clusters. `label` sees each one's number.
fn corpus(desk: &Desk, mut label: impl FnMut(usize) -> &'static str) {
    let words = [
        ["The tide is out.", "We wait here.", "A gull calls.", "It is late."],
        ["krk tss", "t t t", "brrm pf", "zzt k"],
    ];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let row = |number: usize| {
        desk.write(
            &format!("{number}.txt"),
            (0..4).map(|_| *words[number % 2].choose(&mut random).unwrap()).collect::<Vec<_>>().join("\n"),
        );
        format!("{number}.txt,poet {},{}\n", number / 10, label(number))
    };
    desk.write("all.csv", format!("text,author,style\n{}", (0..60).map(row).collect::<String>()));
}

#[test]
fn a_network_learns_is_the_same_for_a_seed_and_shows_its_attention() {
    let desk = Desk::new();
    corpus(&desk, |number| [["Cadence", "1"], ["9", "lettristic decomposition"]][number % 2][number / 2 % 2]);
    let report = desk.json("train all.csv -o a.safetensors --folds 3 --epochs 4");
    assert!(
        report["weighted_f"].as_f64() > Some(0.95)
            && report["by_poet"]["weighted_f"].as_f64() > Some(0.95)
            && report["majority_baseline"].as_f64() < Some(0.34)
    );
    assert_eq!(
        desk.command("train all.csv -o b.safetensors --folds 0 --epochs 4")
            .env("RAYON_NUM_THREADS", "1")
            .output()
            .unwrap()
            .status
            .code(),
        Some(0)
    );
    assert!(std::fs::read(desk.path("a.safetensors")).unwrap() == std::fs::read(desk.path("b.safetensors")).unwrap());
    let analysis = desk.json("analyze 1.txt --network a.safetensors --html a.html");
    assert_eq!(analysis["styles"], json!(["lettristic-decomposition"]));
    assert_eq!(
        analysis["network"]["attention"][0]["characters"].as_array().unwrap().len(),
        lines(&analysis)[0]["text"].as_str().unwrap().len()
    );
    assert_eq!(desk.json("compare 1.txt 0.txt --network a.safetensors")["verdict"], "more-fluent");
}

#[test]
fn shuffled_labels_score_at_chance() {
    let (desk, mut random) = (Desk::new(), rand_chacha::ChaCha8Rng::seed_from_u64(2));
    corpus(&desk, |_| ["red", "green", "blue"].choose(&mut random).unwrap());
    assert!(desk.json("train all.csv -o a.safetensors --folds 3 --epochs 4")["weighted_f"].as_f64() < Some(0.5));
}

#[test]
fn every_bad_row_is_listed_at_once() {
    let desk = Desk::new();
    corpus(&desk, |number| if number == 7 { "cadense" } else { ["cadence", "ellipsis"][number % 2] });
    std::fs::remove_file(desk.path("3.txt")).unwrap();
    let run = desk.write("5.txt", "").run("train all.csv -o a.safetensors");
    ["3 rows", "line 5", "line 7", "'cadense'"].iter().for_each(|part| run.fails(1, part));
    desk.run("analyze 0.txt --network 0.txt").fails(1, "not a whole network");
}
