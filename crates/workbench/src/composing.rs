//! Requests to write.

use std::sync::Arc;

use compose::{ComposedLine, Composer, Composition, Listener, Method, Plan, Recipe, Topic, TopicRecipe, WordSpace};
use serde::Serialize;
use task::{Error, Result, Watcher};

use crate::models::{Loaded, VERSE_MODEL, WOPE_MODEL};
use crate::{Report, Workbench, briefs};

/// A poem, and the seed that writes it again.
#[derive(Clone, Debug, Serialize)]
pub struct Composed {
    #[serde(flatten)]
    pub poem: Composition,
    pub seed: u64,
    /// The topics in their order, also when they were drawn.
    pub topics: Vec<TopicRecipe>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TopicWords {
    pub topic: String,
    /// Nearest first.
    pub words: Vec<String>,
}

/// Lines or words to choose from, best first.
#[derive(Clone, Debug, Serialize)]
pub struct Suggestions<T> {
    pub suggestions: Vec<T>,
    pub seed: u64,
}

const MOST_SUGGESTIONS: usize = 50;

/// A checked recipe with its models and topics at hand.
pub(crate) struct Desk {
    pub plan: Plan,
    pub topics: Vec<Topic>,
    pub composer: Arc<Loaded<Composer>>,
    space: Option<Arc<Loaded<WordSpace>>>,
}

impl Desk {
    pub fn space(&self) -> Option<&WordSpace> {
        self.space.as_ref().map(|space| &space.model)
    }

    pub fn seed(&self) -> u64 {
        self.plan.recipe().seed.unwrap_or_default()
    }

    pub fn report<T>(&self, kind: &str, result: T) -> Report<T> {
        let models =
            [self.composer.source.clone()].into_iter().chain(self.space.iter().map(|space| space.source.clone()));
        Report::new(kind, result)
            .by(models)
            .under(self.plan.recipe())
            .warning(self.topics.iter().filter_map(|topic| topic.warning.clone()))
    }

    /// Reports `found` where `count` were asked for.
    pub fn suggestions<T>(&self, kind: &str, found: Vec<T>, count: usize) -> Report<Suggestions<T>> {
        let shortfall = (found.len() < count)
            .then(|| format!("only {} of the {count} asked for were different enough", found.len()));
        self.report(kind, Suggestions { suggestions: found, seed: self.seed() }).warning(shortfall)
    }
}

fn model_of(recipe: &Recipe) -> &str {
    recipe.model.as_deref().unwrap_or(if recipe.method == Method::Wope { WOPE_MODEL } else { VERSE_MODEL })
}

impl Workbench {
    pub(crate) fn desk(&self, plan: Plan, watcher: &dyn Watcher) -> Result<Desk> {
        let recipe = plan.recipe();
        let composer = self.composer(model_of(recipe), recipe.method, watcher)?;
        let space =
            (recipe.method == Method::Verse).then(|| self.space(&self.settings.embedder, watcher)).transpose()?;
        let topics =
            recipe.topics.iter().map(|topic| Ok(self.find_topic(topic, recipe, watcher)?.0)).collect::<Result<_>>()?;
        Ok(Desk { plan, topics, composer, space })
    }

    /// A topic, and the model that found its words.
    fn find_topic(
        &self,
        topic: &TopicRecipe,
        recipe: &Recipe,
        watcher: &dyn Watcher,
    ) -> Result<(Topic, Option<(String, String)>)> {
        if !topic.words.is_empty() {
            return Ok((Topic::listed(topic, recipe.method)?, None));
        }
        if recipe.method == Method::Wope {
            let composer = self.composer(model_of(recipe), recipe.method, watcher)?;
            return Ok((composer.model.topic(topic)?, Some(composer.source.clone())));
        }
        let (embedder, space) =
            (self.embedder(&self.settings.embedder, watcher)?, self.space(&self.settings.embedder, watcher)?);
        Ok((Topic::by_meaning(topic, &embedder.model, &space.model)?, Some(space.source.clone())))
    }

    /// Writes a poem. What the recipe leaves open is drawn by its seed.
    pub fn compose(&self, recipe: Recipe, listener: &dyn Listener) -> Result<Report<Composed>> {
        let desk = self.desk(Plan::new(briefs::complete(recipe))?, listener)?;
        listener.topics(&desk.plan.recipe().topics);
        let poem = desk.composer.model.compose(&desk.plan, &desk.topics, desk.space(), listener)?;
        let warnings = poem.warnings.clone();
        Ok(desk
            .report("compose", Composed { poem, seed: desk.seed(), topics: desk.plan.recipe().topics.clone() })
            .warning(warnings))
    }

    /// The words of each of the recipe's topics.
    pub fn topic_words(&self, recipe: &Recipe, watcher: &dyn Watcher) -> Result<Vec<Report<TopicWords>>> {
        Plan::new(recipe.clone())?;
        let report = |asked| {
            let (topic, model) = self.find_topic(asked, recipe, watcher)?;
            Ok(Report::new("topic", TopicWords { topic: topic.name, words: topic.words })
                .warning(topic.warning)
                .by(model)
                .under(asked))
        };
        recipe.topics.iter().map(report).collect()
    }

    pub(crate) fn desk_for_line(
        &self,
        mut recipe: Recipe,
        following: Option<&[String]>,
        count: usize,
        watcher: &dyn Watcher,
    ) -> Result<Desk> {
        if recipe.method == Method::Wope {
            return Err(Error::settings("--method wope writes only whole poems", "use --method verse for suggestions"));
        }
        if !(1..=MOST_SUGGESTIONS).contains(&count) {
            return Err(Error::settings(
                format!("{count} suggestions were asked for"),
                format!("ask for 1 to {MOST_SUGGESTIONS}"),
            ));
        }
        briefs::seed(&mut recipe);
        self.desk(Plan::for_line(recipe, following)?, watcher)
    }

    /// Different lines to stand after the recipe's poem and before `following`. With `None` they end the poem.
    /// The listener hears each line as it is found, before they are ranked.
    pub fn suggest(
        &self,
        recipe: Recipe,
        following: Option<&[String]>,
        count: usize,
        listener: &dyn Listener,
    ) -> Result<Report<Suggestions<ComposedLine>>> {
        let desk = self.desk_for_line(recipe, following, count, listener)?;
        let lines = desk.composer.model.suggest(&desk.plan, &desk.topics, desk.space(), count, listener)?;
        Ok(desk.suggestions("suggest", lines, count))
    }

    /// Fetches and loads the recipe's models now.
    pub fn warm(&self, recipe: Recipe, watcher: &dyn Watcher) -> Result<()> {
        self.desk(Plan::new(recipe)?, watcher).map(drop)
    }

    /// The lines of the recipe's poem, with their topic words and metaphors. It needs no language model.
    pub fn marked(&self, recipe: &Recipe, watcher: &dyn Watcher) -> Result<Vec<ComposedLine>> {
        let topics = recipe
            .topics
            .iter()
            .map(|topic| Ok(self.find_topic(topic, recipe, watcher)?.0))
            .collect::<Result<Vec<_>>>()?;
        let space = self.space(&self.settings.embedder, watcher)?;
        Ok(recipe.poem.iter().map(|line| ComposedLine::of(line, &topics, &space.model)).collect())
    }

    /// Short metaphors that speak of the recipe's first topic in the terms of the others.
    pub fn metaphors(
        &self,
        recipe: Recipe,
        count: usize,
        watcher: &dyn Watcher,
    ) -> Result<Report<Suggestions<String>>> {
        if recipe.topics.len() < 2 {
            return Err(Error::settings("a metaphor needs two topics", "add another"));
        }
        let desk = self.desk_for_line(
            Recipe {
                topics: recipe.topics,
                model: recipe.model,
                method: recipe.method,
                seed: recipe.seed,
                ..Recipe::default()
            },
            Some(&[]),
            count,
            watcher,
        )?;
        let space = desk.space().expect("the verse method has a space");
        Ok(desk.suggestions(
            "metaphors",
            desk.composer.model.metaphors(&desk.plan, &desk.topics, space, count, watcher)?,
            count,
        ))
    }

    /// Other words for the one at `place`, counted from 0, in a `line` that follows the recipe's poem.
    pub fn alternatives(
        &self,
        recipe: Recipe,
        line: &str,
        place: usize,
        count: usize,
        watcher: &dyn Watcher,
    ) -> Result<Report<Suggestions<String>>> {
        let words = verse::words(line);
        let span = words.get(place).cloned().ok_or_else(|| {
            Error::settings(
                format!("word {} was asked for, but the line has {}", place + 1, words.len()),
                "count the words from 1",
            )
        })?;
        let desk = self.desk_for_line(
            Recipe { opening: Some(line[..span.start].to_owned()), ..recipe },
            Some(&[]),
            count,
            watcher,
        )?;
        let found = desk.composer.model.alternatives(
            &desk.plan,
            &desk.topics,
            &line[span.clone()],
            &line[span.end..],
            count,
            watcher,
        )?;
        Ok(desk.suggestions("alternatives", found, count))
    }
}
