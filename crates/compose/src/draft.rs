use std::sync::Arc;

use neural::{Context, Token};

use crate::line::Line;

/// A poem under way. It holds all the state of a search, and is cheap to clone.
#[derive(Clone)]
pub(crate) struct Draft {
    pub context: Context,
    /// The model's log-probabilities for the next token.
    pub scores: Arc<[f32]>,
    /// The finished lines, the poet's included.
    pub past: Arc<Vec<Arc<Line>>>,
    pub line: Line,
    /// The log-probability that the model gave each token of this line.
    pub likelihoods: Vec<f32>,
    /// Tokens that the model has written: the paper's t.
    pub step: usize,
    /// What the search ranks drafts by.
    pub merit: f32,
}

impl Draft {
    /// Files the current line as finished, and starts `next`.
    pub fn turn(&mut self, next: Line) {
        let line = Line { ended: true, ..std::mem::replace(&mut self.line, next) };
        Arc::make_mut(&mut self.past).push(Arc::new(line));
        self.likelihoods.clear();
    }

    pub fn score(&self, token: Token) -> f32 {
        self.scores[token as usize]
    }
}
