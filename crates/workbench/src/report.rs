use std::collections::BTreeMap;

use serde::Serialize;

/// A result with what a reader needs in order to trust and repeat it.
#[derive(Clone, Debug, Serialize)]
pub struct Report<T> {
    /// The kind of result and the version of its fields, as in `versewave.compose/1`.
    pub schema: String,
    #[serde(flatten)]
    pub result: T,
    pub warnings: Vec<String>,
    pub provenance: Provenance,
}

/// How a result came about. It holds no time, so the same request gives the same bytes.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    pub version: &'static str,
    /// The revision of each model, by its name.
    pub models: BTreeMap<String, String>,
    /// The settings after all defaults and draws.
    pub settings: serde_json::Value,
}

impl<T> Report<T> {
    pub(crate) fn new(kind: &str, result: T) -> Self {
        let provenance =
            Provenance { version: env!("CARGO_PKG_VERSION"), models: BTreeMap::new(), settings: serde_json::json!({}) };
        Self { schema: format!("versewave.{kind}/1"), result, warnings: Vec::new(), provenance }
    }

    pub(crate) fn warning(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    pub(crate) fn by(mut self, models: impl IntoIterator<Item = (String, String)>) -> Self {
        self.provenance.models.extend(models);
        self
    }

    pub(crate) fn under(mut self, settings: impl Serialize) -> Self {
        self.provenance.settings = serde_json::to_value(settings).unwrap_or_default();
        self
    }
}
