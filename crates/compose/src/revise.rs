//! Help for a poet at work: candidates for one line, and alternatives for one word.

use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use task::{Result, Watcher};

use crate::draft::Draft;
use crate::line::Line;
use crate::sample::{self, Breadth};
use crate::search::Search;
use crate::{ComposedLine, Composer, Plan, Topic, WordSpace};

impl Composer {
    /// Up to `count` different lines for a plan made by [`Plan::for_line`], best first.
    pub fn suggest(
        &self,
        plan: &Plan,
        topics: &[Topic],
        space: Option<&WordSpace>,
        count: usize,
        listener: &dyn crate::Listener,
    ) -> Result<Vec<ComposedLine>> {
        /// How much the likelihood of the next line counts beside the line's own merit.
        const FIT: f32 = 0.35;
        let search = self.search(plan, topics, space, listener);
        let start = self.start(plan, topics, Arc::new(plan.given.iter().cloned().map(Arc::new).collect()))?;
        let lines = count * plan.effort.div_ceil(2);
        let mut random = ChaCha8Rng::seed_from_u64(plan.recipe.seed.unwrap_or_default());
        let mut drafts = sample::lines(
            &search,
            &[start],
            Breadth { lanes: (lines + lines / 4).min(30), lines, poems: 1, prunes: false },
            &mut random,
            &|line| listener.line(&ComposedLine::new(line, topics, space, false)),
        )?;
        if let Some(next) = plan.following.first() {
            let fits = likelihoods(&search, &drafts, next.text.trim());
            drafts.iter_mut().zip(fits).for_each(|(draft, fit)| draft.merit += FIT * fit);
            drafts.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        }
        // Lines that begin as a better one does go to the back.
        let head = |draft: &Draft| draft.line.written().take(3).map(|word| word.folded.clone()).collect::<Vec<_>>();
        let mut order: Vec<_> = (0..drafts.len()).collect();
        order.sort_by_key(|&index| drafts[..index].iter().any(|better| head(better) == head(&drafts[index])));
        Ok(order
            .into_iter()
            .take(count)
            .map(|index| ComposedLine::new(&drafts[index].line, topics, space, false))
            .collect())
    }

    /// Up to `count` words to stand in place of `word`, after the plan's opening and before `rest` of the line.
    pub fn alternatives(
        &self,
        plan: &Plan,
        topics: &[Topic],
        word: &str,
        rest: &str,
        count: usize,
        watcher: &dyn Watcher,
    ) -> Result<Vec<String>> {
        let search = self.search(plan, topics, None, watcher);
        let start = self.start(plan, topics, Arc::new(plan.given.iter().cloned().map(Arc::new).collect()))?;
        let replaced = Line::given(word);
        let candidate = |choice: crate::search::Choice| {
            let line = search.extended(&start.past, &start.line, &choice.tokens).filter(|line| !line.is_mid_word())?;
            let (new, old) = (line.newest()?.0, replaced.words.first()?);
            let same_kind = new.stem.is_some() == old.stem.is_some() && new.folded != old.folded;
            let same_length = !plan.has_form() || new.syllables() == old.syllables();
            let lift = choice.score - start.score(choice.tokens[0]);
            (same_kind && same_length)
                .then(|| (Draft { line: line.clone(), merit: lift.max(0.0) / 2.0, ..start.clone() }, choice.tokens))
        };
        let drafts =
            search.advance(search.choices(&start, 300).into_iter().filter_map(candidate).take(3 * count).collect());
        watcher.check()?;
        let fits = likelihoods(&search, &drafts, &format!("{rest}\n"));
        let mut ranked: Vec<_> = drafts
            .iter()
            .zip(fits)
            .map(|(draft, fit)| (draft.merit + draft.likelihoods.iter().sum::<f32>() + fit, draft))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked
            .into_iter()
            .take(count)
            .map(|(_, draft)| draft.line.text[draft.line.typed..].trim().to_owned())
            .collect())
    }
}

/// The log-probability of the beginning of `text` after each draft.
fn likelihoods(search: &Search<'_>, drafts: &[Draft], text: &str) -> Vec<f32> {
    /// Later tokens depend on the earlier ones far more than on the draft.
    const TELLING: usize = 6;
    let tokens: Arc<[_]> = search.vocabulary.encode_within(text).into_iter().take(TELLING).collect();
    let moves = drafts.iter().map(|draft| (Draft { likelihoods: Vec::new(), ..draft.clone() }, tokens.clone()));
    search.advance(moves.collect()).iter().map(|draft| draft.likelihoods.iter().sum()).collect()
}
