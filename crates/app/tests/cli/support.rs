use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use neural::generated::{Dtype, Generated};
use serde_json::Value;

pub const BROKEN: &str =
    "We sat down on the cold\nsteps and we waited for the\ntide to come back with our\nlittle boat in its arms.\n";
pub const PLAIN: &str = "We sat down on the cold steps.\nWe waited for the tide.\nIt came back with our little boat.\n";

/// The files of a tiny model with random weights.
pub fn model_files(make: fn(usize) -> Generated) -> Vec<(&'static str, Vec<u8>)> {
    let common = verse::sound::Lexicon::english()
        .entries()
        .iter()
        .filter(|entry| entry.common && entry.count > 900 && !entry.word.contains('\''));
    let tokenizer = compose::Vocabulary::generated(&common.map(|entry| entry.word).collect::<Vec<_>>());
    let model = make(serde_json::from_str::<Value>(&tokenizer).unwrap()["model"]["vocab"].as_object().unwrap().len());
    vec![
        ("config.json", model.config.to_string().into()),
        ("tokenizer.json", tokenizer.into()),
        ("model.safetensors", model.shards(Dtype::F32, 1).remove(0)),
    ]
}

/// A folder with the models `llama` and `bert`, and a home in which they are converted once for all tests.
pub static TINY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tiny");
    std::fs::remove_dir_all(&folder).ok();
    for (name, make) in [("llama", Generated::llama as fn(usize) -> Generated), ("bert", Generated::bert)] {
        std::fs::create_dir_all(folder.join(name)).unwrap();
        model_files(make)
            .into_iter()
            .for_each(|(file, bytes)| std::fs::write(folder.join(name).join(file), bytes).unwrap());
    }
    folder
});

/// An empty working folder, with its own home and no network.
pub struct Desk {
    folder: tempfile::TempDir,
    variables: Vec<(&'static str, PathBuf)>,
}

pub struct Run(pub Output);

impl Desk {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let variables = vec![
            ("VERSEWAVE_HOME", folder.path().join(".home")),
            ("HF_HUB_CACHE", folder.path().join(".hub")),
            ("HF_HUB_OFFLINE", "1".into()),
        ];
        Self { folder, variables }
    }

    pub fn with_tiny_models() -> Self {
        Self::new().set("VERSEWAVE_HOME", TINY.join("home")).set("VERSEWAVE_EMBEDDER", TINY.join("bert"))
    }

    /// Takes the default models from the hub's usual cache, and converts them once for all tests.
    pub fn with_real_models() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            variables: vec![("VERSEWAVE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("real"))],
        }
    }

    pub fn set(mut self, name: &'static str, value: impl Into<PathBuf>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split as a shell would. `TINY` in it stands for the tiny language model.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_versewave"));
        let arguments = shlex::split(line)
            .unwrap()
            .into_iter()
            .map(|word| if word == "TINY" { TINY.join("llama") } else { word.into() });
        command.args(arguments).current_dir(self.folder.path()).envs(self.variables.clone());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run(self.command(line).output().unwrap())
    }

    /// The first result of a command that must succeed.
    pub fn json(&self, line: &str) -> Value {
        let run = self.run(&format!("{line} --json"));
        assert_eq!(run.code(), 0, "{line}: {}", run.stderr());
        run.results().remove(0)
    }
}

impl Run {
    pub fn code(&self) -> i32 {
        self.0.status.code().unwrap()
    }

    pub fn stdout(&self) -> String {
        String::from_utf8(self.0.stdout.clone()).unwrap()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8(self.0.stderr.clone()).unwrap()
    }

    pub fn results(&self) -> Vec<Value> {
        self.stdout().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn fails(&self, code: i32, saying: &str) {
        assert!(self.code() == code && self.stderr().contains(saying), "exit {}: {}", self.code(), self.stderr());
    }
}

pub fn lines(report: &Value) -> &[Value] {
    report["lines"].as_array().unwrap()
}
