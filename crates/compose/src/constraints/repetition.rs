//! Nothing twice: no stem that the last lines have, no run of words from the poem, and none from the examples.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::{Constraint, Setting};
use crate::draft::Draft;
use crate::line::{Line, Word};
use crate::{Plan, prompt};

pub(super) struct Repetition<'a> {
    plan: &'a Plan,
    /// The examples' runs of two and more words that are their own, and not just English.
    borrowed: FxHashSet<String>,
    example_stems: FxHashSet<String>,
}

/// A word may return after this many lines.
const STEM_MEMORY: usize = 8;
/// No reader hears an echo from further back, but a whole line is never repeated.
const RUN_MEMORY: usize = 60;

/// The runs that end `words` and are long or specific enough to count as a quotation.
fn telling_runs(words: &[Arc<Word>]) -> impl Iterator<Item = String> {
    (2..=words.len().min(4)).map(|len| &words[words.len() - len..]).filter_map(|run| {
        let content = run.iter().filter(|word| word.stem.is_some()).count();
        (run.len() + content >= 4).then(|| run.iter().map(|word| word.folded.as_str()).collect::<Vec<_>>().join(" "))
    })
}

/// Whether these words end with four or five in a row from the poems that the model was tuned on.
fn quotes_tuning(words: &[Arc<Word>]) -> bool {
    fn runs<'w>(words: &'w [&'w str]) -> impl Iterator<Item = u64> + 'w {
        let telling = |run: &&[&str]| run.len() + run.iter().filter(|word| !verse::is_function_word(word)).count() >= 7;
        [4, 5]
            .into_iter()
            .flat_map(|len| words.windows(len))
            .filter(telling)
            .map(|run| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, run))
    }
    static RUNS: LazyLock<FxHashSet<u64>> = LazyLock::new(|| {
        let text = prompt::TUNING_POEMS.concat().to_lowercase().replace([',', '.', ';', ':', '?'], "");
        text.lines().flat_map(|line| runs(&line.split(' ').collect::<Vec<_>>()).collect::<Vec<_>>()).collect()
    });
    let last: Vec<_> = words[words.len().saturating_sub(5)..].iter().map(|word| word.folded.as_str()).collect();
    runs(&last).any(|run| RUNS.contains(&run))
}

/// "fish" and "fishermen" have different stems, but the ear hears one.
fn akin(a: &str, b: &str) -> bool {
    a == b || a.len().min(b.len()) >= 4 && (a.starts_with(b) || b.starts_with(a))
}

impl<'a> Repetition<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        let examples: Vec<_> = prompt::examples(setting.plan, setting.schooling).lines().map(Line::given).collect();
        let borrowed =
            examples.iter().flat_map(|line| (1..=line.words.len()).flat_map(|end| telling_runs(&line.words[..end])));
        let stems = examples.iter().flat_map(|line| &line.words).filter_map(|word| word.stem.clone());
        Self { plan: setting.plan, borrowed: borrowed.collect(), example_stems: stems.collect() }
    }

    fn is_asked_for(&self, word: &Word) -> bool {
        self.plan
            .recipe
            .require
            .iter()
            .chain(self.plan.recipe.last_words.values())
            .any(|asked| verse::fold(asked) == word.folded)
    }
}

impl Constraint for Repetition<'_> {
    fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        let Some((word, before)) = line.newest() else { return true };
        let recent =
            |count: usize| past.iter().rev().take(count).map(Arc::as_ref).chain(self.plan.following.iter().take(count));
        let same =
            |a: &[Arc<Word>], b: &[Arc<Word>]| a.iter().map(|word| &word.folded).eq(b.iter().map(|word| &word.folded));
        if line.ended {
            return !recent(usize::MAX).any(|other| same(&other.words, &line.words));
        }
        let mut earlier =
            recent(STEM_MEMORY).flat_map(|line| &line.words).chain(before).filter_map(|word| word.stem.as_ref());
        let stem_returns =
            word.stem.as_ref().is_some_and(|stem| earlier.any(|other| akin(stem, other))) && !self.is_asked_for(word);
        let run = &line.words[line.words.len().saturating_sub(3)..];
        let run_returns = run.len() == 3
            && recent(RUN_MEMORY)
                .map(|line| &line.words[..])
                .chain([before])
                .flat_map(|words| words.windows(3))
                .any(|other| same(other, run));
        let stutters = before.last().is_some_and(|previous| previous.folded == word.folded);
        let own = &line.words[line.words.len() - line.written().count()..];
        !stem_returns
            && !run_returns
            && !stutters
            && !quotes_tuning(own)
            && !telling_runs(&line.words).any(|run| self.borrowed.contains(&run))
    }

    fn merit(&self, draft: &Draft) -> f32 {
        let leaked = draft
            .line
            .written()
            .filter_map(|word| word.stem.as_ref())
            .filter(|stem| self.example_stems.contains(*stem))
            .count();
        let first = |line: &Line| line.words.first().map(|word| word.folded.clone());
        let same_start = draft.past.iter().rev().take(3).filter(|line| first(line) == first(&draft.line)).count();
        let last = |line: &Line| line.words.last().map(|word| word.folded.clone());
        let same_end = draft.past.iter().rev().take(3).filter(|line| last(line) == last(&draft.line)).count();
        -0.3 * leaked as f32 - 0.8 * same_start as f32 - f32::from(draft.line.ended) * 1.5 * same_end as f32
    }
}
