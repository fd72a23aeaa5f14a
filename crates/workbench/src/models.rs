//! Models that are fetched, converted and loaded once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use compose::{Composer, Embedder, Method, Schooling, Vocabulary, WordSpace};
use neural::{Bert, Checkpoint, Config, Decoder, LanguageModel, Network, Weights};
use prosody::Aligner;
use task::{Error, Result, Watcher};

use crate::Settings;
use crate::files;
use crate::hub::Repository;
use crate::storage::stored;

pub(crate) const VERSE_MODEL: &str = "HuggingFaceTB/SmolLM2-360M";
pub(crate) const WOPE_MODEL: &str = "openai-community/gpt2";
pub(crate) const EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub(crate) const ALIGNER: &str = "facebook/wav2vec2-base-960h";

/// The entry to the library. It keeps the models that it has loaded, and can be shared between threads.
pub struct Workbench {
    pub(crate) settings: Settings,
    composers: Shelf<Composer>,
    embedders: Shelf<Embedder>,
    spaces: Shelf<WordSpace>,
    aligners: Shelf<Aligner>,
    pub(crate) last_heard: crate::analyzing::LastHeard,
}

pub(crate) struct Loaded<T> {
    pub model: T,
    /// Name and revision.
    pub source: (String, String),
    /// Where its converted weights are. What is derived from them lies beside.
    converted: PathBuf,
}

type Shelf<T> = Mutex<BTreeMap<String, Arc<Loaded<T>>>>;

fn take<T>(shelf: &Shelf<T>, name: &str, load: impl FnOnce() -> Result<Loaded<T>>) -> Result<Arc<Loaded<T>>> {
    let shelved = || shelf.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(loaded) = shelved().get(name) {
        return Ok(loaded.clone());
    }
    let loaded = Arc::new(load()?);
    Ok(shelved().entry(name.to_owned()).or_insert(loaded).clone())
}

impl Default for Workbench {
    fn default() -> Self {
        Self::new(Settings::from_environment())
    }
}

impl Workbench {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            composers: Shelf::default(),
            embedders: Shelf::default(),
            spaces: Shelf::default(),
            aligners: Shelf::default(),
            last_heard: Mutex::default(),
        }
    }

    pub(crate) fn aligner(&self, name: &str, watcher: &dyn Watcher) -> Result<Arc<Loaded<Aligner>>> {
        take(&self.aligners, name, || self.load(name, "vocab.json", None, watcher, Aligner::new))
    }

    /// For the verse method, the default model takes the project's adapter.
    pub(crate) fn composer(&self, name: &str, method: Method, watcher: &dyn Watcher) -> Result<Arc<Loaded<Composer>>> {
        let adapter = (name == VERSE_MODEL && method == Method::Verse).then_some(compose::ADAPTER);
        take(&self.composers, &format!("{name} {}", adapter.is_some()), || {
            self.load(name, "tokenizer.json", adapter, watcher, |decoder: Decoder, tokenizer| {
                let vocabulary = Vocabulary::parse(tokenizer, decoder.vocabulary_len())?;
                Ok(Composer::new(
                    Box::new(decoder),
                    vocabulary,
                    if adapter.is_some() { Schooling::Tuned } else { Schooling::Examples },
                ))
            })
        })
    }

    pub(crate) fn embedder(&self, name: &str, watcher: &dyn Watcher) -> Result<Arc<Loaded<Embedder>>> {
        take(&self.embedders, name, || {
            self.load(name, "tokenizer.json", None, watcher, |bert: Bert, tokenizer| Embedder::new(bert, tokenizer))
        })
    }

    /// The dictionary as an embedder sees it.
    pub(crate) fn space(&self, name: &str, watcher: &dyn Watcher) -> Result<Arc<Loaded<WordSpace>>> {
        take(&self.spaces, name, || {
            let embedder = self.embedder(name, watcher)?;
            let dictionary = files::digest([WordSpace::dictionary().join(" ").as_bytes()]);
            let path = embedder.converted.with_extension(format!("{dictionary}.words"));
            let open = |path: &Path| {
                let stored = files::map(path)?;
                let (checksum, bytes) = stored.split_at(stored.len().min(dictionary.len()));
                let bytes = if checksum == files::digest([bytes]).as_bytes() { bytes } else { &[] };
                WordSpace::from_bytes(bytes, &embedder.model, self.settings.kernel)
            };
            let model = stored(
                &path,
                |file| file.ends_with(".words"),
                open,
                |out| {
                    let bytes = WordSpace::embed_dictionary(&embedder.model, watcher)?;
                    Ok(out.write_all(&[files::digest([&bytes[..]]).as_bytes(), &bytes].concat())?)
                },
            )?;
            Ok(Loaded { model, source: embedder.source.clone(), converted: path })
        })
    }

    /// Loads a network, and has `finish` join it to its vocabulary.
    fn load<N: Network, T>(
        &self,
        name: &str,
        vocabulary: &str,
        adapter: Option<&[u8]>,
        watcher: &dyn Watcher,
        finish: impl FnOnce(N, &[u8]) -> Result<T>,
    ) -> Result<Loaded<T>> {
        let in_model = |error: Error| if error.place.is_none() { error.at(name) } else { error };
        let repository = Repository::open(name, &self.settings, watcher)?;
        let json = repository.read("config.json")?;
        let config = Config::parse(&json).map_err(in_model)?;
        N::check(&config).map_err(in_model)?;
        let vocabulary = repository.read(vocabulary)?;
        let key = files::digest([
            repository.identity()?.as_bytes(),
            &json,
            adapter.unwrap_or_default(),
            &neural::FORMAT_VERSION.to_le_bytes(),
        ]);
        let [variant, other] = if adapter.is_some() { ["tuned", "plain"] } else { ["plain", "tuned"] };
        let converted = self.converted_folder(name).join(format!("{variant}-{key}.weights"));
        let open = |path: &Path| N::build(&config, &mut Weights::mapped(files::map(path)?, self.settings.kernel)?);
        let network = stored(
            &converted,
            |file| !file.starts_with(other),
            open,
            |out| {
                let shards = repository.weights()?.iter().map(|path| files::map(path)).collect::<Result<Vec<_>>>()?;
                neural::convert::<N>(
                    &config,
                    &Checkpoint::new(shards.iter().map(|shard| &shard[..]).chain(adapter))?,
                    out,
                    watcher,
                )
            },
        );
        let model = finish(network.map_err(in_model)?, &vocabulary).map_err(in_model)?;
        Ok(Loaded { model, source: (repository.name, repository.revision), converted })
    }
}
