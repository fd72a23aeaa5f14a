use rayon::prelude::*;

use crate::vector;

/// Adam (Kingma and Ba 2015), with decoupled weight decay and a cap on the gradient's length.
pub struct Adam {
    /// The running mean and mean square of each weight's gradient.
    moments: Vec<[f32; 2]>,
    steps: i32,
    decay: f32,
}

impl Adam {
    pub fn new(len: usize, decay: f32) -> Self {
        Self { moments: vec![[0.0; 2]; len], steps: 0, decay }
    }

    pub fn step(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32) {
        const MEMORY: [f32; 2] = [0.9, 0.99];
        /// Keeps the moments of a weight that is seldom used from becoming denormal, which is slow.
        const FLOOR: f32 = 1e-20;
        self.steps += 1;
        let scale = vector::dot(gradient, gradient).sqrt().max(1.0).recip();
        let [first, second] = MEMORY.map(|memory| (1.0 - memory.powi(self.steps)).recip());
        for ((weight, [mean, square]), gradient) in weights.iter_mut().zip(&mut self.moments).zip(gradient) {
            let gradient = scale * gradient;
            *mean = MEMORY[0] * *mean + (1.0 - MEMORY[0]) * gradient + FLOOR;
            *square = MEMORY[1] * *square + (1.0 - MEMORY[1]) * gradient * gradient + FLOOR;
            *weight -= rate * (first * *mean / ((second * *square).sqrt() + 1e-8) + self.decay * *weight);
        }
    }
}

/// The loss and the gradient that `learn` adds up over `batch`. The sums do not depend on the number of cores.
pub fn gradient<T: Sync>(len: usize, batch: &[T], learn: impl Fn(&T, &mut [f32]) -> f32 + Sync) -> (f32, Vec<f32>) {
    const SHARDS: usize = 4;
    let shard = |items: &[T]| {
        let mut gradient = vec![0.0; len];
        (items.iter().map(|item| learn(item, &mut gradient)).sum(), gradient)
    };
    let shards: Vec<(f32, _)> = batch.par_chunks(batch.len().div_ceil(SHARDS).max(1)).map(shard).collect();
    let add = |(loss, mut sum): (f32, Vec<f32>), (more, part): (f32, Vec<f32>)| {
        vector::add(&mut sum, &part);
        (loss + more, sum)
    };
    shards.into_iter().reduce(add).unwrap_or_default()
}

/// Turns `scores` into the gradient of the loss, which it returns: `weight` times the surprise that the class is one
/// of those that are `right`. Several are where a label is known only in part.
pub fn cross_entropy(scores: &mut [f32], right: impl Fn(usize) -> bool, weight: f32) -> f32 {
    vector::softmax(scores);
    scores.iter_mut().for_each(|share| *share += 1e-12);
    let mass: f32 = scores.iter().enumerate().filter(|&(class, _)| right(class)).map(|(_, share)| share).sum();
    for (class, share) in scores.iter_mut().enumerate() {
        *share = weight * (*share - if right(class) { *share / mass } else { 0.0 });
    }
    -weight * mass.ln()
}
