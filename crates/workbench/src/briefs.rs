//! Where recipes come from when the poet does not type one: a table of briefs, or chance.

use std::path::Path;

use compose::{Method, Plan, Recipe, TopicRecipe, Wave};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use task::{Error, Result};
use verse::grammar::BreakKind;

use crate::files;
use crate::table::{Row, Table};

/// One recipe for each row: `base` with that row's opening and topics. All are checked before any is returned.
pub fn read_briefs(path: &Path, base: &Recipe) -> Result<Vec<Recipe>> {
    let table = Table::read(path, "topic1").or_else(|error| Table::read(path, "opening").map_err(|_| error))?;
    let recipe = |row: &Row| {
        let mut recipe = base.clone();
        recipe.opening = table.cell(row, "opening").map(str::to_owned).or(recipe.opening);
        for number in table.columns().iter().filter_map(|column| column.strip_prefix("topic")) {
            let [name, alpha, beta] =
                ["topic", "alpha", "beta"].map(|column| table.cell(row, &format!("{column}{number}")));
            if let Some(name) = name {
                recipe.topics.push(TopicRecipe::new(name, Wave::parse(alpha, beta)?));
            }
        }
        Plan::new(recipe.clone()).map(|_| recipe)
    };
    table
        .rows
        .iter()
        .map(|row| recipe(row).map_err(|error| error.at(format!("{}, line {}", path.display(), row.line))))
        .collect()
}

/// Reads the `recipe` of an exported file, or the settings in a result of `compose --json`.
pub fn read_recipe(path: &Path) -> Result<Recipe> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::malformed(
            format!("this is not a recipe: {cause}"),
            "export one from the studio, or save the output of compose --json",
        )
        .at(path.display())
    };
    let mut json: serde_json::Value = serde_json::from_str(&files::read_text(path)?).map_err(|cause| refuse(&cause))?;
    let recipe = match json["schema"].as_str() {
        Some("versewave.recipe/1") => json["recipe"].take(),
        Some("versewave.compose/1") => json["provenance"]["settings"].take(),
        Some(other) => return Err(refuse(&format!("its schema is '{other}', which this version does not know"))),
        None => return Err(refuse(&"it names no schema")),
    };
    serde_json::from_value(recipe).map_err(|cause| refuse(&cause))
}

/// The recipe in the shape of `poem`: its lines' lengths, its stanzas, its rhyme scheme and its breaks. What the recipe
/// already sets stays.
pub fn shaped_like(mut recipe: Recipe, poem: &verse::Poem) -> Recipe {
    /// A line of marks alone, or a whole paragraph, is no length to write to.
    const SYLLABLES: (usize, usize) = (2, 30);
    let analysis = prosody::Analysis::new(poem);
    let scheme = analysis
        .rhyme_scheme
        .clone()
        .filter(|scheme| 2 * scheme.matches('-').count() <= scheme.len() && scheme.len() <= 52);
    let rhymes = |index: usize| scheme.as_ref().is_some_and(|scheme| scheme.as_bytes()[index] != b'-');
    if recipe.syllables.is_empty() {
        recipe.syllables = analysis
            .lines
            .iter()
            .map(|line| line.syllable_count(&analysis.language).clamp(SYLLABLES.0, SYLLABLES.1))
            .collect();
    }
    if recipe.breaks.is_empty() {
        // A rhyme on an article cannot be asked for, so such a line runs on weakly.
        let kind = |(index, line): (usize, &prosody::LineAnalysis)| {
            line.break_kind.unwrap_or(BreakKind::None).min(if rhymes(index) {
                BreakKind::Weak
            } else {
                BreakKind::Strong
            })
        };
        recipe.breaks = analysis.lines.iter().enumerate().map(kind).collect();
    }
    if recipe.stanzas.is_empty() {
        recipe.stanzas = poem.stanzas().map(<[_]>::len).collect();
    }
    Recipe { lines: recipe.lines.or(Some(poem.lines.len())), rhyme: recipe.rhyme.or(scheme), ..recipe }
}

/// Beginnings of poems to draw from.
pub struct Openings(Vec<String>);

impl Default for Openings {
    fn default() -> Self {
        Self(include_str!("../data/openings.txt").lines().map(str::to_owned).collect())
    }
}

impl Openings {
    /// The first words of the lines in a file laid out as the Gutenberg Poetry Corpus is.
    pub fn read(path: &Path) -> Result<Self> {
        const WORDS: usize = 3;
        #[derive(serde::Deserialize)]
        struct Record {
            s: String,
        }
        let mut openings = Vec::new();
        for record in files::records::<Record>(path)? {
            let line = record?.s;
            let words: Vec<_> = line.split_whitespace().take(WORDS).collect();
            if words.len() == WORDS && line.starts_with(char::is_uppercase) {
                openings.push(words.join(" "));
            }
        }
        if openings.is_empty() {
            return Err(Error::malformed(
                "no line in it can open a poem",
                r#"give one {"s": "A line of verse"} to a line"#,
            )
            .at(path.display()));
        }
        Ok(Self(openings))
    }

    /// Gives the recipe a seed and, drawn by that seed, an opening if it has none.
    pub fn open(&self, recipe: &mut Recipe) {
        let is_blank = recipe.topics.is_empty() && recipe.opening.is_none() && recipe.poem.is_empty();
        let mut random = ChaCha8Rng::seed_from_u64(seed(recipe));
        if is_blank {
            let topics: Vec<Vec<_>> =
                include_str!("../data/topics.txt").lines().map(|row| row.split(", ").collect()).collect();
            for names in &topics {
                let wave =
                    Wave::new(random.random_range(5u8..=9).into(), random.random_range(2..=6)).unwrap_or_default();
                recipe.topics.extend(names.choose(&mut random).map(|name| TopicRecipe::new(name, wave)));
            }
        }
        // An opening must not contradict the other settings, as one with a banned word would.
        let fits =
            |opening: &&String| Plan::new(Recipe { opening: Some((*opening).clone()), ..recipe.clone() }).is_ok();
        if recipe.opening.is_none() {
            recipe.opening = (0..50).filter_map(|_| self.0.choose(&mut random)).find(fits).cloned();
        }
    }
}

/// The recipe's seed, which is drawn now if it has none.
pub(crate) fn seed(recipe: &mut Recipe) -> u64 {
    *recipe.seed.get_or_insert_with(|| rand::random_range(0..1_000_000))
}

/// Fills in what chance decides. The paper's method always continues some text.
pub(crate) fn complete(mut recipe: Recipe) -> Recipe {
    seed(&mut recipe);
    if recipe.poem.is_empty() && (recipe.topics.is_empty() || recipe.method == Method::Wope) {
        Openings::default().open(&mut recipe);
    }
    recipe
}
