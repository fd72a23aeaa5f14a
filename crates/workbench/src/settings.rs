use std::path::PathBuf;

use neural::Kernel;

/// Where Versewave keeps things, and whether it may fetch models.
#[derive(Clone)]
pub struct Settings {
    /// What can be made again: converted models and cached results.
    pub cache: PathBuf,
    /// What cannot: the notebook.
    pub data: PathBuf,
    /// The Hugging Face cache, which other programs share.
    pub hub_cache: PathBuf,
    pub endpoint: String,
    pub token: Option<String>,
    pub offline: bool,
    pub kernel: Kernel,
    /// The hub id or folder of the model that finds a topic's words.
    pub embedder: String,
    /// The hub id or folder of the wav2vec2 model that aligns recordings.
    pub aligner: String,
}

impl Settings {
    /// The platform's usual folders, unless the environment names others.
    pub fn from_environment() -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let path = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let usual = |folder: Option<PathBuf>| folder.unwrap_or_default().join("versewave");
        let home = path("VERSEWAVE_HOME");
        // As `huggingface_hub` has it, on every platform.
        let hub_home = path("HF_HOME").unwrap_or_else(|| {
            path("XDG_CACHE_HOME")
                .unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".cache"))
                .join("huggingface")
        });
        Self {
            cache: home.as_ref().map_or_else(|| usual(dirs::cache_dir()), |home| home.join("cache")),
            data: home.unwrap_or_else(|| usual(dirs::data_dir())),
            hub_cache: path("HF_HUB_CACHE").unwrap_or_else(|| hub_home.join("hub")),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: variable("HF_TOKEN"),
            offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&value.to_uppercase().as_str())),
            kernel: match variable("VERSEWAVE_KERNEL").as_deref() {
                Some("portable") => Kernel::Portable,
                Some("avx2") => Kernel::Avx2,
                _ => Kernel::best(),
            },
            aligner: variable("VERSEWAVE_ALIGNER").unwrap_or_else(|| crate::models::ALIGNER.to_owned()),
            embedder: variable("VERSEWAVE_EMBEDDER").unwrap_or_else(|| crate::models::EMBEDDER.to_owned()),
        }
    }
}
