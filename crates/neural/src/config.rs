use serde::de::DeserializeOwned;
use serde_json::Value;
use task::{Error, Result};

/// A model's `config.json`.
#[derive(Clone, Debug)]
pub struct Config(Value);

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self> {
        serde_json::from_slice(json).map(Self).map_err(unreadable)
    }

    /// The `model_type`, provided that it is one of `supported`.
    pub(crate) fn architecture(&self, supported: &[&str]) -> Result<&str> {
        let name = self.0["model_type"].as_str().unwrap_or("unnamed");
        if supported.contains(&name) {
            return Ok(name);
        }
        Err(Error::unsupported(
            format!("the architecture '{name}' is not supported here"),
            format!("choose a model whose config.json has the model_type {}", supported.join(" or ")),
        ))
    }

    /// Refuses a setting that would change the computation in a way that the engine does not follow.
    pub(crate) fn expect(&self, key: &str, supported: &[Value]) -> Result<()> {
        let value = &self.0[key];
        if value.is_null() || supported.contains(value) {
            return Ok(());
        }
        Err(Error::unsupported(format!("the model's setting {key} = {value} is not supported"), "choose another model"))
    }

    pub(crate) fn field(&self, key: &str) -> &Value {
        &self.0[key]
    }

    pub(crate) fn shape<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.0).map_err(unreadable)
    }
}

/// The width of one attention head.
pub(crate) fn head_width(width: usize, heads: usize) -> Result<usize> {
    if width == 0 || heads == 0 || !width.is_multiple_of(heads) {
        return Err(unreadable(format!("{width} cannot be divided among {heads} heads")));
    }
    Ok(width / heads)
}

pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("config.json cannot be read: {cause}"), "use the file that was published with the weights")
}
