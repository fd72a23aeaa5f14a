use std::str::FromStr;

use serde::{Deserialize, Serialize};
use task::{Error, Result};

/// The language of a poem.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Language {
    German,
    English,
    /// A language whose grammar Versewave does not know, by its ISO 639 code.
    Other(String),
    /// Sound poetry, or too few words to tell.
    Undetermined,
}

impl Language {
    pub fn code(&self) -> &str {
        match self {
            Self::German => "de",
            Self::English => "en",
            Self::Other(code) => code,
            Self::Undetermined => "undetermined",
        }
    }
}

/// Takes a language tag such as `de-AT`, or the name of German or English.
impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        Ok(match lower.split(['-', '_']).next().unwrap_or_default() {
            "de" | "deu" | "ger" | "german" | "deutsch" => Self::German,
            "en" | "eng" | "english" | "englisch" => Self::English,
            "und" | "zxx" | "undetermined" => Self::Undetermined,
            code if (2..=3).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                Self::Other(code.to_owned())
            }
            _ => return Err(Error::settings(format!("'{text}' is not a language code"), "write de or en")),
        })
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.code().to_owned()
    }
}
