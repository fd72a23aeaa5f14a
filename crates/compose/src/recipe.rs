use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use task::{Error, Result};
use verse::grammar::BreakKind;
use verse::sound::{Meter, Rhyme};

use crate::Wave;

/// Everything that decides a poem. With its seed, a recipe writes the same poem again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    pub topics: Vec<TopicRecipe>,
    /// The words with which the first new line begins.
    pub opening: Option<String>,
    /// Lines that are already written, with an empty one between stanzas.
    pub poem: Vec<String>,
    /// How many lines to write: four, unless the form says otherwise.
    pub lines: Option<usize>,
    pub seed: Option<u64>,
    pub method: Method,
    /// A hub id or a folder, in place of the method's own model.
    pub model: Option<String>,
    /// From 1, the quickest, to 5. The default is 3.
    pub effort: Option<usize>,
    /// Words and phrases that the model may not write.
    pub ban: Vec<String>,
    /// Words that the poem must hold.
    pub require: Vec<String>,
    /// Last words, by line number from 1.
    pub last_words: BTreeMap<usize, String>,
    pub form: Option<Form>,
    /// A letter for each line, with `-` for one that need not rhyme. It repeats with new rhymes.
    pub rhyme: Option<String>,
    pub rhyme_kind: Rhyme,
    /// A count for each line. The list repeats.
    pub syllables: Vec<usize>,
    pub meter: Option<Meter>,
    /// Lines in each stanza. The list repeats.
    pub stanzas: Vec<usize>,
    /// The kind of each line's break. The list repeats, and a stanza always ends with its sentence.
    pub breaks: Vec<BreakKind>,
}

/// A topic as the poet gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TopicRecipe {
    /// Any word or phrase.
    pub name: String,
    #[serde(flatten)]
    pub wave: Wave,
    /// The poet's own list, in place of the nearest words.
    pub words: Vec<String>,
    pub add: Vec<String>,
    pub remove: Vec<String>,
}

impl TopicRecipe {
    pub fn new(name: &str, wave: Wave) -> Self {
        Self { name: name.trim().to_owned(), wave, ..Self::default() }
    }
}

/// `WORDS[:ALPHA[:BETA]]`
impl FromStr for TopicRecipe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.splitn(3, ':');
        let name = parts.next().unwrap_or_default();
        Ok(Self::new(name, Wave::parse(parts.next(), parts.next())?))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Lines sampled after example poems, and ranked.
    #[default]
    Verse,
    /// The paper's beam search.
    Wope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Haiku,
    Couplets,
    Quatrain,
    Limerick,
    Sonnet,
}

/// What a form lays down.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rules {
    /// The form's length, if it has only one.
    pub lines: Option<usize>,
    pub rhyme: Option<&'static str>,
    pub syllables: &'static [usize],
    pub meter: Option<Meter>,
    pub stanzas: &'static [usize],
}

impl Form {
    pub(crate) fn rules(self) -> Rules {
        let free = Rules::default();
        match self {
            Self::Haiku => Rules { lines: Some(3), syllables: &[5, 7, 5], ..free },
            Self::Couplets => Rules { rhyme: Some("aa"), ..free },
            Self::Quatrain => Rules { lines: Some(4), rhyme: Some("abab"), ..free },
            Self::Limerick => Rules {
                lines: Some(5),
                rhyme: Some("aabba"),
                syllables: &[8, 8, 5, 5, 8],
                meter: Some(Meter::Amphibrachic),
                ..free
            },
            Self::Sonnet => Rules {
                lines: Some(14),
                rhyme: Some("ababcdcdefefgg"),
                syllables: &[10],
                meter: Some(Meter::Iambic),
                stanzas: &[4, 4, 4, 2],
            },
        }
    }
}
