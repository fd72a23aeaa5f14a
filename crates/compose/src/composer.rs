use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use neural::{Context, Feed, LanguageModel, Scores, Token};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use task::{Error, Result, Unwatched, Watcher};

use crate::draft::Draft;
use crate::line::Line;
use crate::sample::Breadth;
use crate::search::Search;
use crate::{
    ComposedLine, Composition, Method, Plan, Schooling, Topic, TopicRecipe, Vocabulary, WordSpace, beam, constraints,
    prompt, sample,
};

/// A language model that is ready to write. It remembers what it last read, so a second poem starts sooner.
pub struct Composer {
    pub(crate) model: Box<dyn LanguageModel>,
    pub(crate) vocabulary: Vocabulary,
    schooling: Schooling,
    own_words: OnceLock<Result<WordSpace>>,
    /// The examples and what followed them.
    memory: Mutex<(&'static str, Context)>,
}

/// Follows a poem as it is written.
pub trait Listener: Watcher {
    /// The poem's topics, before its first line.
    fn topics(&self, _topics: &[TopicRecipe]) {}

    /// A line that will not change any more. Lines arrive whole and in order.
    fn line(&self, _line: &ComposedLine) {}
}

impl Listener for Unwatched {}

/// Rival poems may differ in this many last lines. Earlier ones are settled, and can be shown.
const OPEN_LINES: usize = 2;
/// Room that is left in the model's window for the lines being written.
const ROOM_TO_WRITE: usize = 320;

impl Composer {
    pub fn new(model: Box<dyn LanguageModel>, vocabulary: Vocabulary, schooling: Schooling) -> Self {
        Self { model, vocabulary, schooling, own_words: OnceLock::new(), memory: Mutex::default() }
    }

    pub fn model(&self) -> &dyn LanguageModel {
        self.model.as_ref()
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The words that are single tokens, in the space of the model's own embeddings.
    pub fn own_words(&self) -> Result<&WordSpace> {
        self.own_words
            .get_or_init(|| WordSpace::of_model(self.model(), &self.vocabulary))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// A topic as the paper finds it.
    pub fn topic(&self, recipe: &TopicRecipe) -> Result<Topic> {
        Topic::by_model(recipe, self.model(), &self.vocabulary, self.own_words()?)
    }

    /// Writes the poem. `space` gives the verse method a sense of which words are concrete and which belong together.
    pub fn compose(
        &self,
        plan: &Plan,
        topics: &[Topic],
        space: Option<&WordSpace>,
        listener: &dyn Listener,
    ) -> Result<Composition> {
        let search = self.search(plan, topics, space, listener);
        let starts_stanza = stanza_starts(plan);
        let mut lines: Vec<ComposedLine> = Vec::new();
        let mut settle = |past: &[Arc<Line>]| {
            for (index, line) in past.iter().enumerate().skip(lines.len()) {
                let line = ComposedLine::new(line, topics, space, starts_stanza[index]);
                listener.line(&line);
                lines.push(line);
            }
        };
        let mut past = Arc::new(plan.given.iter().cloned().map(Arc::new).collect::<Vec<_>>());
        settle(&past);
        let mut random = ChaCha8Rng::seed_from_u64(plan.recipe.seed.unwrap_or_default());
        // A continued poem's waves carry on from where its words have brought them.
        let mut step = plan.given.iter().map(|line| line.words.len()).sum();
        while past.len() < plan.end() {
            // The window stays put for this many lines.
            let end = plan.end().min((past.len() / 4 + 2) * 4);
            let start = Draft { step, ..self.start(plan, topics, past)? };
            let best = match plan.recipe.method {
                Method::Wope => beam::write(&search, start, end, &mut settle)?,
                Method::Verse => write_verse(&search, start, end, &mut random, &mut settle)?,
            };
            (past, step) = (best.past, best.step);
            settle(&past);
        }
        let mut warnings = Vec::new();
        if prompt::window(&past[..plan.given.len()]).len() < plan.given.len() {
            warnings.push(
                "the poem is long, so the model reads a sliding window of its last lines; every line is kept"
                    .to_owned(),
            );
        }
        Ok(Composition::new(lines, warnings))
    }

    pub(crate) fn search<'a>(
        &'a self,
        plan: &'a Plan,
        topics: &'a [Topic],
        space: Option<&'a WordSpace>,
        watcher: &'a dyn Watcher,
    ) -> Search<'a> {
        let setting = constraints::Setting {
            plan,
            topics,
            space,
            model: self.model(),
            vocabulary: &self.vocabulary,
            schooling: self.schooling,
        };
        Search::new(self.model(), &self.vocabulary, plan, constraints::all(setting), watcher)
    }

    /// The draft in which the model has read the prompt and `past`, and is about to write the next line.
    pub(crate) fn start(&self, plan: &Plan, topics: &[Topic], past: Arc<Vec<Arc<Line>>>) -> Result<Draft> {
        /// More of a poem than this slows every step, and a small model makes no use of it.
        const MOST_TOKENS: usize = 500;
        let line = plan.start_of(past.len());
        let seen = prompt::window(&past).iter().map(|line| line.text.trim());
        let (examples, title, text) = match plan.recipe.method {
            Method::Verse => (
                prompt::examples(plan, self.schooling),
                prompt::title(plan, topics, self.schooling),
                seen.chain([line.text.as_str()]).collect::<Vec<_>>().join("\n"),
            ),
            Method::Wope => {
                ("", String::new(), seen.chain([line.text.as_str()]).collect::<Vec<_>>().join(" ").trim().to_owned())
            }
        };
        let head = self.vocabulary.encode(examples);
        let mut tail = self.vocabulary.encode_within(&title);
        let room = self
            .model
            .window()
            .checked_sub(head.len() + tail.len() + ROOM_TO_WRITE)
            .filter(|&room| room > 0)
            .ok_or_else(|| {
                Error::unsupported(
                    format!("the model reads only {} tokens at a time", self.model.window()),
                    "choose one that reads 1,024 or more",
                )
            })?;
        let text = self.vocabulary.encode_within(&text);
        tail.extend(&text[text.len().saturating_sub(room.min(MOST_TOKENS))..]);
        if tail.is_empty() {
            tail.push(self.vocabulary.newline());
        }
        let (context, scores) = self.read(examples, &head, &tail);
        Ok(Draft { context, scores: scores.into(), past, line, likelihoods: Vec::new(), step: 0, merit: 0.0 })
    }

    /// Only the examples are packed in what is remembered, so the scores are the same to the bit whatever was remembered.
    fn read(&self, examples: &'static str, head: &[Token], tail: &[Token]) -> (Context, Vec<f32>) {
        let (known, mut context) = self.memory.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if known != examples || context.tokens().is_empty() {
            context = Context::default();
            self.model.read(&mut context, head);
        }
        let shared =
            context.tokens()[head.len()..].iter().zip(&tail[..tail.len() - 1]).take_while(|(a, b)| a == b).count();
        context.truncate(head.len() + shared);
        let scores = self.model.advance(&mut [Feed { context: &mut context, tokens: &tail[shared..] }], Scores::Last);
        *self.memory.lock().unwrap_or_else(PoisonError::into_inner) = (examples, context.clone());
        self.model.share(&mut context);
        (context, scores)
    }
}

fn write_verse(
    search: &Search<'_>,
    start: Draft,
    end: usize,
    random: &mut ChaCha8Rng,
    settle: &mut dyn FnMut(&[Arc<Line>]),
) -> Result<Draft> {
    /// Times that the search goes back over its open lines when one cannot be finished.
    const RETRIES: usize = 3;
    let breadth = Breadth::of_effort(search.plan.effort);
    let first = start.past.len();
    let (mut history, mut settled, mut retries) = (vec![vec![start]], first, 0);
    while first + history.len() <= end {
        let breadth = breadth.for_line(first + history.len() - 1, search.plan);
        let mut poems = match sample::lines(search, &history[history.len() - 1], breadth, random, &|_| {}) {
            Ok(poems) => poems,
            Err(error) if error.kind == task::ErrorKind::Cancelled || retries == RETRIES => return Err(error),
            Err(_) => {
                history.truncate(settled - first + 1);
                retries += 1;
                continue;
            }
        };
        poems.iter_mut().for_each(|poem| poem.turn(Line::default()));
        let best = poems[0].past.clone();
        settled = settled.max(best.len().saturating_sub(OPEN_LINES));
        poems.truncate(breadth.poems);
        history.push(poems);
        for poems in &mut history {
            poems.retain(|poem| {
                poem.past.len() >= settled && (settled == 0 || Arc::ptr_eq(&poem.past[settled - 1], &best[settled - 1]))
            });
        }
        settle(&best[..settled]);
    }
    Ok(history.swap_remove(end - first).swap_remove(0))
}

/// For each line, whether a gap stands before it.
fn stanza_starts(plan: &Plan) -> Vec<bool> {
    let mut starts = vec![false];
    for line in &plan.recipe.poem {
        let (first, last) = (starts.len() == 1, starts.len() - 1);
        if line.trim().is_empty() { starts[last] = !first } else { starts.push(false) }
    }
    if let Some(before) = plan.given.len().checked_sub(1) {
        starts[before + 1] |= plan.slots[before].ends_stanza;
    }
    starts.extend(plan.slots[plan.given.len()..].iter().map(|slot| slot.ends_stanza));
    starts
}
