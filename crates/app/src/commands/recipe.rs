//! The flags that make a recipe.

use std::path::{Path, PathBuf};

use clap::Args;
use workbench::{BreakKind, Error, Form, Meter, Method, Paratext, Recipe, Result, Rhyme, TopicRecipe, files};

use super::one_of;

#[derive(Args)]
pub struct RecipeFlags {
    /// A topic, with its wave's height (default 7) and length (default 3); repeat for each
    #[arg(long = "topic", value_name = "WORDS[:ALPHA[:BETA]]")]
    topics: Vec<String>,
    /// The words that begin the first new line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    opening: Option<String>,
    /// Writes the same poem again
    #[arg(long)]
    seed: Option<u64>,
    /// From 1, the quickest, to 5, the most thorough [default: 3]
    #[arg(long, value_name = "1-5")]
    effort: Option<usize>,
    /// Start from a recipe that the studio exported, or from a result of --json
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    topic_flags: TopicFlags,

    /// A word or phrase that may not be written; repeat for each
    #[arg(long, value_name = "WORD", help_heading = "Words")]
    ban: Vec<String>,
    /// A file of banned words, one to a line
    #[arg(long, value_name = "FILE", help_heading = "Words")]
    ban_list: Option<PathBuf>,
    /// A word that the poem must hold; repeat for each
    #[arg(long, value_name = "WORD", help_heading = "Words")]
    require: Vec<String>,
    /// The word on which a line ends, as in 4:home
    #[arg(long, value_name = "LINE:WORD", help_heading = "Words")]
    last_word: Vec<String>,

    /// A named form
    #[arg(long, value_parser = one_of::<Form>(&["haiku", "couplets", "quatrain", "limerick", "sonnet"]), help_heading = "Form")]
    form: Option<Form>,
    /// A rhyme scheme such as abab, with - for a line that need not rhyme
    #[arg(long, value_name = "SCHEME", allow_hyphen_values = true, help_heading = "Form")]
    rhyme: Option<String>,
    /// Allow slant rhymes too
    #[arg(long, help_heading = "Form")]
    slant: bool,
    /// Syllables in each line, as in 5,7,5; one number holds for all
    #[arg(long, value_delimiter = ',', value_name = "COUNTS", help_heading = "Form")]
    syllables: Vec<usize>,
    /// The foot that each line repeats
    #[arg(long, alias = "metre", value_parser = one_of::<Meter>(&["iambic", "trochaic", "anapestic", "dactylic", "amphibrachic"]), help_heading = "Form")]
    meter: Option<Meter>,
    /// Lines in each stanza, as in 4,4,3,3 [default: 4 in a poem of more than 8 lines]
    #[arg(long, value_delimiter = ',', value_name = "COUNTS", help_heading = "Form")]
    stanzas: Vec<usize>,
    /// How lines end: with their clause, between phrases, or inside one; a list gives each line's
    #[arg(long, value_delimiter = ',', value_parser = one_of::<BreakKind>(&["none", "weak", "strong"]), help_heading = "Form")]
    breaks: Vec<BreakKind>,
    /// Borrow this poem's line lengths, stanzas, rhyme scheme and breaks
    #[arg(long, value_name = "POEM", conflicts_with = "form", help_heading = "Form")]
    like: Option<PathBuf>,
}

/// What decides a topic's words.
#[derive(Args)]
pub struct TopicFlags {
    /// verse, or the WOPE paper's method as written [default: verse]
    #[arg(long, value_parser = one_of::<Method>(&["verse", "wope"]))]
    method: Option<Method>,
    /// A GPT-2 or Llama-type model in place of the method's own
    #[arg(long, value_name = "HUB_ID|DIR")]
    model: Option<String>,
    /// Add words to a topic; with one topic, its name can be left out
    #[arg(long, value_name = "TOPIC=WORD,WORD", help_heading = "Words")]
    add: Vec<String>,
    /// Strike words from a topic
    #[arg(long, value_name = "TOPIC=WORD,WORD", help_heading = "Words")]
    remove: Vec<String>,
    /// Your own list for a topic, one word to a line
    #[arg(long, value_name = "TOPIC=FILE", help_heading = "Words")]
    words: Vec<String>,
}

impl TopicFlags {
    pub fn apply(&self, recipe: &mut Recipe) -> Result<()> {
        recipe.method = self.method.unwrap_or(recipe.method);
        recipe.model = self.model.clone().or(recipe.model.take());
        let listed = |words: &str| words.split(',').map(str::to_owned).collect::<Vec<_>>();
        for edit in &self.add {
            edited(recipe, "--add", edit).map(|(topic, words)| topic.add.extend(listed(words)))?;
        }
        for edit in &self.remove {
            edited(recipe, "--remove", edit).map(|(topic, words)| topic.remove.extend(listed(words)))?;
        }
        for edit in &self.words {
            let (topic, path) = edited(recipe, "--words", edit)?;
            topic.words = files::read_words(Path::new(path))?;
            if topic.words.is_empty() {
                return Err(Error::malformed("the list has no words", "write one word to a line").at(path));
            }
        }
        Ok(())
    }
}

/// The topic that `TOPIC=VALUE` names, and the value.
fn edited<'a, 'b>(recipe: &'a mut Recipe, flag: &str, edit: &'b str) -> Result<(&'a mut TopicRecipe, &'b str)> {
    let found = match (edit.split_once('='), &mut recipe.topics[..]) {
        (Some((name, value)), topics) => {
            topics.iter_mut().find(|topic| topic.name.eq_ignore_ascii_case(name.trim())).zip(Some(value))
        }
        (None, [only]) => Some((only, edit)),
        (None, _) => None,
    };
    found.ok_or_else(|| {
        Error::settings(format!("{flag} '{edit}' names none of the topics"), format!("write it as {flag} ocean=..."))
    })
}

impl RecipeFlags {
    pub fn recipe(self) -> Result<Recipe> {
        let mut recipe = self.recipe.as_deref().map(workbench::read_recipe).transpose()?.unwrap_or_default();
        recipe.topics.extend(self.topics.iter().map(|topic| topic.parse()).collect::<Result<Vec<_>>>()?);
        self.topic_flags.apply(&mut recipe)?;
        recipe.ban.extend(
            self.ban
                .into_iter()
                .chain(self.ban_list.as_deref().map(files::read_words).transpose()?.unwrap_or_default()),
        );
        recipe.require.extend(self.require);
        for given in &self.last_word {
            let parts =
                given.split_once(':').and_then(|(line, word)| Some((line.trim().parse().ok()?, word.to_owned())));
            let (line, word) = parts
                .ok_or_else(|| Error::settings(format!("--last-word '{given}' names no line"), "write it as 4:home"))?;
            recipe.last_words.insert(line, word);
        }
        let list = |given: Vec<usize>, stored| if given.is_empty() { stored } else { given };
        let recipe = Recipe {
            breaks: if self.breaks.is_empty() { recipe.breaks } else { self.breaks },
            opening: self.opening.or(recipe.opening),
            seed: self.seed.or(recipe.seed),
            effort: self.effort.or(recipe.effort),
            form: self.form.or(recipe.form),
            rhyme: self.rhyme.or(recipe.rhyme),
            rhyme_kind: if self.slant { Rhyme::Slant } else { recipe.rhyme_kind },
            meter: self.meter.or(recipe.meter),
            syllables: list(self.syllables, recipe.syllables),
            stanzas: list(self.stanzas, recipe.stanzas),
            ..recipe
        };
        match self.like {
            Some(path) => Ok(workbench::shaped_like(recipe, &files::read_poem(&path, Paratext::SetAside)?)),
            None => Ok(recipe),
        }
    }
}

/// The lines of a poem to work on, with an empty one between stanzas. Every printed line is kept.
pub fn lines_of(path: &Path) -> Result<Vec<String>> {
    Ok(files::read_poem(path, Paratext::Keep)?.text().lines().map(str::to_owned).collect())
}
