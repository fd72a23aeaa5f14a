//! The manual's commands, run in a copy of `docs/examples`.

use std::path::Path;

use crate::support::Desk;

/// Runs each `versewave` line of the `sh` blocks that `wanted` accepts.
fn run_commands(desk: &Desk, wanted: impl Fn(&str) -> bool) -> usize {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    for example in std::fs::read_dir(docs.join("examples")).unwrap().flatten() {
        desk.write(&example.file_name().to_string_lossy(), std::fs::read(example.path()).unwrap());
    }
    let mut pages: Vec<_> = std::fs::read_dir(&docs)
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .chain([docs.join("../README.md")])
        .collect();
    pages.sort();
    let text: String = pages.iter().map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let blocks = text.split("```sh\n").skip(1).filter_map(|block| block.split("```").next());
    let commands: Vec<_> = blocks
        .flat_map(str::lines)
        .filter_map(|line| line.strip_prefix("versewave "))
        .filter(|command| wanted(command))
        .collect();
    for command in &commands {
        let run = desk.run(command);
        assert_eq!(run.code(), 0, "{command}: {}", run.stderr());
    }
    commands.len()
}

fn needs_a_model(command: &str) -> bool {
    ["compose", "topic", "suggest", "metaphors"].iter().any(|name| command.starts_with(name))
        || command.contains("reading.wav")
}

#[test]
fn the_commands_that_need_no_model_work() {
    assert!(run_commands(&Desk::new(), |command| !needs_a_model(command)) >= 8);
}

#[test]
#[ignore = "needs the models and espeak-ng"]
fn the_commands_that_need_a_model_work() {
    let desk = Desk::with_real_models();
    let poem = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/examples/poem.txt");
    assert!(
        std::process::Command::new("espeak-ng")
            .arg("-f")
            .arg(poem)
            .arg("-w")
            .arg(desk.path("reading.wav"))
            .status()
            .unwrap()
            .success()
    );
    assert!(run_commands(&desk, needs_a_model) >= 8);
}

#[test]
fn every_command_has_help_with_examples() {
    let desk = Desk::new();
    let help = desk.run("--help").stdout();
    let commands: Vec<_> = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() > 10 && desk.run("completions bash").stdout().contains("--topic"));
    commands.iter().filter(|command| **command != "help").for_each(|command| {
        assert!(desk.run(&format!("{command} --help")).stdout().contains("Examples:"), "{command}")
    });
}
