//! What both methods are made of: the choices open to a draft, and one step of the model over many drafts.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use neural::vector::best;
use neural::{Feed, LanguageModel, Scores, Token};
use rustc_hash::FxHashMap;
use task::{Error, Watcher};

use crate::constraints::Constraint;
use crate::draft::Draft;
use crate::line::Line;
use crate::{Plan, Vocabulary};

pub(crate) struct Search<'a> {
    pub model: &'a dyn LanguageModel,
    pub vocabulary: &'a Vocabulary,
    pub plan: &'a Plan,
    pub watcher: &'a dyn Watcher,
    constraints: Vec<Box<dyn Constraint + 'a>>,
    /// How often each constraint has refused a choice, to name the one that cannot be met.
    refusals: Vec<AtomicUsize>,
}

/// A token, or all the tokens of a favoured word, that a draft could take next.
#[derive(Clone)]
pub(crate) struct Choice {
    pub tokens: Arc<[Token]>,
    /// The model's log-probability with the lifts added.
    pub score: f32,
}

/// The first token of a longer word also begins many others, so its score overstates the word's by about this.
const COST_OF_A_PIECE: f32 = 2.0;

impl<'a> Search<'a> {
    pub fn new(
        model: &'a dyn LanguageModel,
        vocabulary: &'a Vocabulary,
        plan: &'a Plan,
        constraints: Vec<Box<dyn Constraint + 'a>>,
        watcher: &'a dyn Watcher,
    ) -> Self {
        let refusals = constraints.iter().map(|_| AtomicUsize::new(0)).collect();
        Self { model, vocabulary, plan, watcher, constraints, refusals }
    }

    /// The model's `count` likeliest tokens and all that is lifted, best first. None is checked yet.
    pub fn choices(&self, draft: &Draft, count: usize) -> Vec<Choice> {
        let mut lifts: FxHashMap<Arc<[Token]>, f32> = FxHashMap::default();
        for constraint in &self.constraints {
            constraint.lift(draft, &mut |tokens, lift| *lifts.entry(tokens.clone()).or_default() += lift);
        }
        for token in best(&draft.scores, count).into_iter().chain([self.vocabulary.newline()]) {
            lifts.entry(Arc::new([token])).or_default();
        }
        let choice = |(tokens, lift): (Arc<[Token]>, f32)| Choice {
            score: draft.score(tokens[0]) - COST_OF_A_PIECE * (tokens.len() - 1) as f32 + lift,
            tokens,
        };
        let mut choices: Vec<_> = lifts.into_iter().map(choice).filter(|choice| choice.score.is_finite()).collect();
        choices.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.tokens.cmp(&b.tokens)));
        choices
    }

    /// The draft's line with `tokens` added, if every constraint allows it.
    pub fn extended(&self, past: &[Arc<Line>], line: &Line, tokens: &[Token]) -> Option<Line> {
        line.with(&self.vocabulary.bytes(tokens)).filter(|line| self.allows(past, line))
    }

    pub fn allows(&self, past: &[Arc<Line>], line: &Line) -> bool {
        let refusing = self.constraints.iter().position(|constraint| !constraint.allows(past, line));
        refusing.map(|index| self.refusals[index].fetch_add(1, Ordering::Relaxed)).is_none()
    }

    /// What the constraints make of the draft's finished line.
    pub fn merit(&self, draft: &Draft) -> f32 {
        self.constraints.iter().map(|constraint| constraint.merit(draft)).sum()
    }

    /// Lets the model read each draft's tokens, all in one pass.
    pub fn advance(&self, moves: Vec<(Draft, Arc<[Token]>)>) -> Vec<Draft> {
        let (mut drafts, tokens): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
        let feeds = drafts.iter_mut().zip(&tokens).map(|(draft, tokens)| Feed { context: &mut draft.context, tokens });
        let scores = self.model.advance(&mut feeds.collect::<Vec<_>>(), Scores::Each);
        let mut rows = scores.chunks(self.model.vocabulary_len());
        for (draft, tokens) in drafts.iter_mut().zip(&tokens) {
            let mut before = &draft.scores[..];
            for (&token, after) in tokens.iter().zip(&mut rows) {
                draft.likelihoods.push(before[token as usize]);
                before = after;
            }
            draft.scores = before.into();
            draft.step += tokens.len();
        }
        drafts
    }

    /// The error for a line that no draft could finish.
    pub fn dead_end(&self, line: usize) -> Error {
        let tallies = self
            .constraints
            .iter()
            .zip(&self.refusals)
            .map(|(constraint, count)| (constraint.setting(), count.load(Ordering::Relaxed)));
        let mut settings: Vec<_> =
            tallies.filter_map(|(setting, count)| Some((setting?, count))).filter(|&(_, count)| count > 0).collect();
        settings.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let names: Vec<_> = settings.into_iter().map(|(setting, _)| setting).collect();
        let cause = if names.is_empty() {
            "reads as English verse".to_owned()
        } else {
            format!("keeps {}", names.join(" and "))
        };
        Error::mismatch(
            format!("the model found no line {} that {cause}", line + 1),
            "try another seed or a higher --effort, or ask for less",
        )
    }
}
