//! An editor's judgement of a line, estimated from what the tuned model makes of it while writing it.

use std::sync::LazyLock;

use neural::generated::Dtype;
use neural::learned::{Dense, Layout, ridge};
use neural::{Context, Feed, LanguageModel, Scores, vector};
use serde::Deserialize;
use task::{Result, Watcher};

use crate::Composer;
use crate::draft::Draft;

/// Linear weights for the gist of a line's words, and for the gist of its end.
pub(crate) struct Critic(Vec<f32>);

/// Rival lines, each rated from 1 to 9 for its sense and as poetry.
#[derive(Deserialize)]
pub struct RatedLines {
    /// The heading and the poem up to where they begin.
    after: String,
    lines: Vec<(String, f32, f32)>,
}

const FORMAT: &str = "versewave.critic/1";
/// The values that SmolLM2-360M keeps of a token, without those of its first eight layers, which only spell.
const WIDTH: usize = 24 * 320;
/// The points of a rating that a line's mean log-probability explains. The critic learns what is left.
const POINTS_PER_NAT: f32 = 0.8;

fn layout() -> Layout {
    let mut layout = Layout::default();
    Dense::new(&mut layout, "critic", 2 * WIDTH, 1);
    layout
}

/// Of the line that is a context's last `len` tokens. One that has not `ended` has only the first half.
fn features(model: &dyn LanguageModel, context: &Context, len: usize, ended: bool) -> Vec<f32> {
    let (end, words) = (context.tokens().len(), context.tokens().len() - usize::from(ended));
    let gists = [end - len..words, words..end].into_iter().take(1 + usize::from(ended));
    let upper = |mut gist: Vec<f32>| gist.split_off(gist.len().saturating_sub(WIDTH));
    gists.map(|tokens| upper(model.gist(context, tokens))).collect::<Vec<_>>().concat()
}

impl Critic {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Critic> = LazyLock::new(|| {
            let mut weights = Vec::new();
            let loaded = layout().load(&mut weights, "", include_bytes!("../data/critic.safetensors"));
            loaded.map(|()| Critic(weights)).expect("the embedded critic is whole")
        });
        &SHIPPED
    }

    /// The rating of the draft's line, give or take the same for all its rivals.
    pub fn judge(&self, model: &dyn LanguageModel, draft: &Draft) -> f32 {
        let len = draft.likelihoods.len();
        let features = features(model, &draft.context, len, draft.line.ended);
        vector::dot(&features, &self.0[..features.len()])
            + POINTS_PER_NAT * draft.likelihoods.iter().sum::<f32>() / len.max(1) as f32
    }
}

impl Composer {
    /// The critic's file, for the default model with its adapter.
    pub fn fit_critic(&self, groups: &[RatedLines], watcher: &dyn Watcher) -> Result<Vec<u8>> {
        /// What rivals have in common also holds their rater's severity, so most of it is taken out.
        const CENTRING: f32 = 0.6;
        const SHRINK: f32 = 1.5;
        /// The share of the second rating. With a half, poems lose more in coherence than they gain as poetry.
        const POETRY: f32 = 0.25;
        let line_tokens = |text: &str| [self.vocabulary.encode_within(text), vec![self.vocabulary.newline()]].concat();
        // Each row is the features, and then what the critic should say.
        let mut rows = Vec::new();
        for (index, group) in
            groups.iter().enumerate().filter(|(_, group)| !group.after.is_empty() && !group.lines.is_empty())
        {
            let (mut context, mut after) =
                (Context::default(), group.after.split('\n').flat_map(line_tokens).collect::<Vec<_>>());
            after.pop();
            let first = self.model.advance(&mut [Feed { context: &mut context, tokens: &after }], Scores::Last);
            let mut lines: Vec<_> = group.lines.iter().map(|(text, ..)| (context.clone(), line_tokens(text))).collect();
            let feeds = lines.iter_mut().map(|(context, tokens)| Feed { context, tokens });
            let scores = self.model.advance(&mut feeds.collect::<Vec<_>>(), Scores::Each);
            let (mut scores, start) = (scores.chunks(first.len()), rows.len());
            for ((context, tokens), (_, sense, poetry)) in lines.iter().zip(&group.lines) {
                let own: Vec<_> = [&first[..]].into_iter().chain(scores.by_ref().take(tokens.len())).collect();
                let likelihood: f32 = own.iter().zip(tokens).map(|(scores, &token)| scores[token as usize]).sum();
                rows.extend(features(self.model(), context, tokens.len(), true));
                rows.push(sense + POETRY * (poetry - sense) - POINTS_PER_NAT * likelihood / tokens.len() as f32);
            }
            let common = vector::mean_row(&rows[start..], 2 * WIDTH + 1);
            rows[start..].chunks_mut(common.len()).for_each(|row| vector::add_scaled(row, -CENTRING, &common));
            watcher.step("reading the rated lines", index + 1, groups.len())?;
        }
        Ok(layout().save(&ridge(rows, 2 * WIDTH, SHRINK), "", Dtype::F16, FORMAT))
    }
}
