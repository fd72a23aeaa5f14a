//! The network in running order, forwards and backwards.

use neural::learned::{BiGru, Dense, Embedding, Layout, Pool, Pooled, Trace, cross_entropy};

use super::sample::{CHARACTERS, EVIDENCE_WIDTH, SOUND_WIDTH};
use super::{Attention, Input, Sample};

const UNITS: usize = 20;
pub(super) const STATE: usize = 2 * UNITS;
const CHARACTER_WIDTH: usize = 16;
/// Text, speech, pause and evidence side by side. What a poem or a network lacks stays zero.
pub(super) const LINE_WIDTH: usize = 3 * STATE + EVIDENCE_WIDTH;

/// Two bidirectional layers with inner attention: sequences to one vector each.
pub(super) struct Encoder {
    recurrent: BiGru<UNITS>,
    pool: Pool,
}

pub(super) struct Encoded {
    x: Vec<f32>,
    pub trace: Trace,
    pub pooled: Pooled,
}

impl Encoder {
    fn new(layout: &mut Layout, name: &str, inputs: usize) -> Self {
        Self {
            recurrent: BiGru::new(layout, &format!("{name}.gru"), inputs),
            pool: Pool::new(layout, &format!("{name}.attention"), STATE, UNITS),
        }
    }

    pub fn forward(&self, weights: &[f32], x: Vec<f32>, lengths: &[usize]) -> Encoded {
        let trace = self.recurrent.forward(weights, &x, lengths);
        Encoded { pooled: self.pool.forward(weights, &trace.output, lengths), trace, x }
    }

    /// `d_states` is any gradient that reaches the states past the attention.
    pub fn backward(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        encoded: &Encoded,
        lengths: &[usize],
        dy: &[f32],
        d_states: &[f32],
    ) -> Vec<f32> {
        let mut d = self.pool.backward(weights, gradient, &encoded.trace.output, lengths, &encoded.pooled, dy);
        neural::vector::add(&mut d, d_states);
        self.recurrent.backward(weights, gradient, &encoded.x, lengths, &encoded.trace, &d)
    }
}

pub(super) struct Model {
    pub layout: Layout,
    inputs: Vec<Input>,
    labels: usize,
    pub characters: Embedding,
    /// Of text, speech and pause.
    pub encoders: [Encoder; 3],
    line_decision: Dense,
    poem: Encoder,
    decision: Dense,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// Each line is asked for the poem's label.
    Lines,
    Poem,
}

impl Model {
    pub fn new(labels: usize, inputs: &[Input]) -> Self {
        let mut layout = Layout::default();
        let characters = Embedding::new(&mut layout, "text.characters", CHARACTERS, CHARACTER_WIDTH, 0.8);
        let encoders = [("text", CHARACTER_WIDTH), ("speech", SOUND_WIDTH), ("pause", SOUND_WIDTH)]
            .map(|(name, width)| Encoder::new(&mut layout, name, width));
        let line_decision = Dense::new(&mut layout, "line_decision", LINE_WIDTH, labels);
        let poem = Encoder::new(&mut layout, "poem", LINE_WIDTH);
        let decision = Dense::new(&mut layout, "decision", STATE, labels);
        Self { layout, inputs: inputs.to_vec(), labels, characters, encoders, line_decision, poem, decision }
    }

    /// `[lines, LINE_WIDTH]`, and each encoder's pass.
    fn lines(&self, weights: &[f32], sample: &Sample) -> (Vec<f32>, [Option<Encoded>; 3]) {
        let encoded = [Input::Text, Input::Speech, Input::Pause].map(|input| {
            let (kind, is_used) = (input as usize, self.inputs.contains(&input) && sample.has_any(&[input]));
            let x = || {
                if input == Input::Text {
                    self.characters.forward(weights, &sample.characters)
                } else {
                    sample.sounds[kind - 1].clone()
                }
            };
            is_used.then(|| self.encoders[kind].forward(weights, x(), &sample.lengths[kind]))
        });
        let mut lines = vec![0.0; sample.lines() * LINE_WIDTH];
        for (index, line) in lines.chunks_mut(LINE_WIDTH).enumerate() {
            for (part, encoded) in line.chunks_mut(STATE).zip(&encoded) {
                encoded
                    .iter()
                    .for_each(|encoded| part.copy_from_slice(&encoded.pooled.output[index * STATE..][..STATE]));
            }
            if self.inputs.contains(&Input::Evidence) {
                line[3 * STATE..].copy_from_slice(&sample.evidence[index * EVIDENCE_WIDTH..][..EVIDENCE_WIDTH]);
            }
        }
        (lines, encoded)
    }

    /// The probability of each label, and where the network looked.
    pub fn consider(&self, weights: &[f32], sample: &Sample) -> (Vec<f32>, Vec<Attention>) {
        let (lines, encoded) = self.lines(weights, sample);
        let poem = self.poem.forward(weights, lines, &[sample.lines()]).pooled;
        let mut scores = self.decision.forward(weights, &poem.output);
        neural::vector::softmax(&mut scores);
        let mut rests =
            encoded.each_ref().map(|encoded| encoded.as_ref().map_or(&[][..], |encoded| &encoded.pooled.attention));
        let attention = poem.attention.iter().enumerate().map(|(index, &line)| {
            let [characters, speech, pause] = std::array::from_fn(|kind| {
                rests[kind].split_off(..sample.lengths[kind][index]).unwrap_or_default().to_vec()
            });
            Attention { line, characters, speech, pause }
        });
        (scores, attention.collect())
    }

    /// Adds one poem's gradient, and returns its loss. `kept` scales each value of the lines' vectors, for dropout.
    pub fn learn(
        &self,
        weights: &[f32],
        gradient: &mut [f32],
        (sample, label): (&Sample, usize),
        stage: Stage,
        kept: &[f32],
    ) -> f32 {
        let (mut lines, encoded) = self.lines(weights, sample);
        lines.iter_mut().zip(kept).for_each(|(value, kept)| *value *= kept);
        let decide = |layer: &Dense, gradient: &mut [f32], x: &[f32]| {
            let (mut scores, mut dx) = (layer.forward(weights, x), vec![0.0; x.len()]);
            let share = self.labels as f32 / scores.len() as f32;
            let loss: f32 =
                scores.chunks_mut(self.labels).map(|row| cross_entropy(row, |class| class == label, share)).sum();
            layer.backward(weights, gradient, x, &scores, &mut dx);
            (loss, dx)
        };
        let (loss, mut d_lines) = if stage == Stage::Lines {
            decide(&self.line_decision, gradient, &lines)
        } else {
            let poem = self.poem.forward(weights, lines, &[sample.lines()]);
            let (loss, d_poem) = decide(&self.decision, gradient, &poem.pooled.output);
            (loss, self.poem.backward(weights, gradient, &poem, &[sample.lines()], &d_poem, &[]))
        };
        d_lines.iter_mut().zip(kept).for_each(|(d, kept)| *d *= kept);
        for (kind, encoded) in encoded.iter().enumerate().filter_map(|(kind, encoded)| Some((kind, encoded.as_ref()?)))
        {
            let dy: Vec<_> =
                d_lines.chunks(LINE_WIDTH).flat_map(|line| &line[kind * STATE..][..STATE]).copied().collect();
            let dx = self.encoders[kind].backward(weights, gradient, encoded, &sample.lengths[kind], &dy, &[]);
            if kind == Input::Text as usize {
                self.characters.backward(gradient, &sample.characters, &dx);
            }
        }
        loss
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn gradients_match_finite_differences_in_both_stages() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        let mut draw = |len: usize| (0..len).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>();
        let sample = Sample {
            characters: [104, 105, 10, 32, 111, 10, 120].map(|symbol| [symbol]).into(),
            sounds: [draw(5 * SOUND_WIDTH), draw(3 * SOUND_WIDTH)],
            lengths: [vec![3, 3, 1], vec![3, 0, 2], vec![1, 2, 0]],
            evidence: draw(3 * EVIDENCE_WIDTH),
        };
        let model = Model::new(4, &[Input::Text, Input::Speech, Input::Pause, Input::Evidence]);
        let weights: Vec<_> = model.layout.random(1).iter().map(|weight| 2.0 * weight).collect();
        for stage in [Stage::Lines, Stage::Poem] {
            let loss = |weights: &[f32], gradient: &mut [f32]| model.learn(weights, gradient, (&sample, 2), stage, &[]);
            let mut gradient = vec![0.0; weights.len()];
            loss(&weights, &mut gradient);
            // The steepest weight of each stretch, so that every layer is tried.
            let steepest = gradient.chunks(200).enumerate().map(|(part, own)| {
                part * 200
                    + neural::vector::best(&own.iter().map(|slope| slope.abs()).collect::<Vec<_>>(), 1)[0] as usize
            });
            for place in steepest {
                let [below, above] = [-0.02, 0.02].map(|step| {
                    let mut moved = weights.clone();
                    moved[place] += step;
                    loss(&moved, &mut vec![0.0; weights.len()])
                });
                let slope = (above - below) / 0.04;
                assert!(
                    (slope - gradient[place]).abs() < 5e-5 + 0.02 * slope.abs(),
                    "weight {place}: {slope} against {}",
                    gradient[place]
                );
            }
        }
    }
}
