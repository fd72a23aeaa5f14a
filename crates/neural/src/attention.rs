//! Scaled dot-product attention: over a cache for decoders, within each sequence for encoders.

use std::ops::Range;
use std::sync::Arc;

use multiversion::multiversion;
use rayon::prelude::*;
use rten_gemm::GemmInputB;

use crate::vector::{add_scaled_inline, dot_inline, multiply, softmax, view};
use crate::{Feed, Token};

#[derive(Clone, Copy)]
pub(crate) struct Heads {
    pub queries: usize,
    /// Fewer than `queries` where several query heads share a key head.
    pub keys: usize,
    pub width: usize,
}

/// One pass of a decoder over new tokens, each a row. It gathers their cache entries layer by layer.
pub(crate) struct Pass<'a> {
    feeds: &'a [Feed<'a>],
    heads: Heads,
    /// For each row: its feed, and its place among that feed's tokens.
    rows: Vec<(usize, usize)>,
    /// Runs of rows that share a packed prefix.
    groups: Vec<Range<usize>>,
    entries: Vec<Vec<f32>>,
    layer: usize,
}

/// Enough rows to fill a matrix product, few enough that the jobs divide evenly among the cores.
const ROWS_PER_GROUP: usize = 8;

impl<'a> Pass<'a> {
    pub fn new(feeds: &'a [Feed<'a>], heads: Heads, layers: usize) -> Self {
        let rows =
            feeds.iter().enumerate().flat_map(|(index, feed)| (0..feed.tokens.len()).map(move |place| (index, place)));
        let rows: Vec<_> = rows.collect();
        let prefix = |row: usize| &feeds[rows[row].0].context.prefix;
        let mut groups: Vec<Range<usize>> = Vec::new();
        for row in 0..rows.len() {
            match groups.last_mut() {
                Some(group) if group.len() < ROWS_PER_GROUP && Arc::ptr_eq(prefix(group.start), prefix(row)) => {
                    group.end += 1
                }
                _ => groups.push(row..row + 1),
            }
        }
        let entries = rows.iter().map(|_| Vec::with_capacity(layers * heads.keys * 2 * heads.width)).collect();
        Self { feeds, heads, rows, groups, entries, layer: 0 }
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        self.rows.iter().map(|&(feed, place)| self.feeds[feed].tokens[place])
    }

    pub fn positions(&self) -> impl Iterator<Item = u32> {
        self.rows.iter().map(|&(feed, place)| (self.feeds[feed].context.tokens().len() + place) as u32)
    }

    pub fn into_entries(self) -> Vec<Vec<f32>> {
        self.entries
    }

    /// The next layer's attention: `[rows, queries + keys + keys, width]` to `[rows, queries, width]`.
    pub fn attend(&mut self, qkv: &[f32]) -> Vec<f32> {
        let Heads { queries, keys, width } = self.heads;
        for (entry, row) in self.entries.iter_mut().zip(qkv.chunks((queries + 2 * keys) * width)) {
            for head in 0..keys {
                entry.extend_from_slice(&row[(queries + head) * width..][..width]);
                entry.extend_from_slice(&row[(queries + keys + head) * width..][..width]);
            }
        }
        let jobs = (0..self.groups.len() * keys).into_par_iter().with_max_len(1);
        let parts: Vec<_> =
            jobs.map(|job| self.attend_head(qkv, self.groups[job / keys].clone(), job % keys)).collect();
        let shared = queries / keys * width;
        let mut out = Vec::with_capacity(self.rows.len() * queries * width);
        for (group, parts) in self.groups.iter().zip(parts.chunks(keys)) {
            for row in 0..group.len() {
                parts.iter().for_each(|part| out.extend_from_slice(&part[row * shared..][..shared]));
            }
        }
        self.layer += 1;
        out
    }

    /// `[rows, queries of this key head, width]`
    fn attend_head(&self, qkv: &[f32], rows: Range<usize>, head: usize) -> Vec<f32> {
        let Heads { queries, keys, width } = self.heads;
        let sharing = queries / keys;
        let scale = (width as f32).sqrt().recip();
        let mut q = Vec::with_capacity(rows.len() * sharing * width);
        for row in rows.clone() {
            let start = (row * (queries + 2 * keys) + head * sharing) * width;
            q.extend(qkv[start..][..sharing * width].iter().map(|q| q * scale));
        }
        let (count, slot) = (rows.len() * sharing, self.layer * keys + head);
        let prefix = &self.feeds[self.rows[rows.start].0].context.prefix;
        let mut scores = vec![0.0; count * prefix.len];
        if let Some([keys, _]) = prefix.heads.get(slot) {
            multiply(&mut scores, view(&q, [count, width], width), GemmInputB::Packed(keys), 0.0);
        }
        let mut out = vec![0.0; count * width];
        let loose = |row: usize| {
            let (feed, place) = self.rows[row];
            let cached = self.feeds[feed].context.entries[prefix.len..].iter().map(|entry| entry.as_ref());
            cached.chain(&self.entries[row - place..=row]).map(move |entry| &entry[slot * 2 * width..][..2 * width])
        };
        let (mut pairs, mut weights) = (Vec::new(), Vec::new());
        for (index, row) in rows.clone().enumerate() {
            // Each token's entry lies far from the last, where the processor would not look ahead.
            (row + usize::from(index > 0)..rows.end.min(row + 2))
                .flat_map(loose)
                .flat_map(|entry| entry.chunks(16))
                .for_each(|line| crate::vector::prefetch(line.as_ptr()));
            pairs.clear();
            pairs.extend(loose(row).map(|entry| entry.split_at(width)));
            for query in index * sharing..(index + 1) * sharing {
                let scores = &mut scores[query * prefix.len..][..prefix.len];
                attend_loose(
                    &q[query * width..][..width],
                    &pairs,
                    scores,
                    &mut weights,
                    &mut out[query * width..][..width],
                );
            }
        }
        if let Some([_, values]) = prefix.heads.get(slot) {
            multiply(&mut out, view(&scores, [count, prefix.len], prefix.len), GemmInputB::Packed(values), 1.0);
        }
        out
    }
}

/// Attends to (key, value) pairs one by one. `others` are the scores of further keys, and become their weights.
#[multiversion(targets("x86_64+avx2"))]
fn attend_loose(
    query: &[f32],
    pairs: &[(&[f32], &[f32])],
    others: &mut [f32],
    weights: &mut Vec<f32>,
    out: &mut [f32],
) {
    weights.clear();
    weights.extend_from_slice(others);
    for (key, _) in pairs {
        weights.push(dot_inline(query, key));
    }
    softmax(weights);
    others.copy_from_slice(&weights[..others.len()]);
    let weighted = || pairs.iter().map(|(_, value)| *value).zip(&weights[others.len()..]);
    let (blocks, rest) = out.as_chunks_mut::<32>();
    // A block's sums stay in registers.
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut sums = *block;
        for (value, weight) in weighted() {
            let value = &value.as_chunks::<32>().0[index];
            sums = std::array::from_fn(|lane| sums[lane] + weight * value[lane]);
        }
        *block = sums;
    }
    for (value, &weight) in weighted().take(if rest.is_empty() { 0 } else { usize::MAX }) {
        add_scaled_inline(rest, weight, &value[32 * blocks.len()..]);
    }
}

/// `[rows, 3, width]` to `[rows, width]`, where a row attends to all rows of its own sequence.
pub(crate) fn within(qkv: &[f32], lengths: &[usize], width: usize, heads: usize) -> Vec<f32> {
    let mut out = vec![0.0; qkv.len() / 3];
    let (mut inputs, mut outputs) = (qkv, out.as_mut_slice());
    let split = |&len: &usize| inputs.split_off(..3 * len * width).zip(outputs.split_off_mut(..len * width));
    let sequences: Vec<_> = lengths.iter().filter_map(split).collect();
    sequences.into_par_iter().for_each(|(qkv, out)| within_sequence(qkv, out, width, width / heads));
    out
}

fn within_sequence(qkv: &[f32], out: &mut [f32], width: usize, head_width: usize) {
    /// Below this, setting up a matrix product takes longer than the sums themselves.
    const SHORT: usize = 16;
    let len = out.len() / width;
    let scale = (head_width as f32).sqrt().recip();
    let part = |row: usize, kind: usize, head: usize| &qkv[(3 * row + kind) * width + head * head_width..];
    if len < SHORT {
        let (mut pairs, mut query, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for head in 0..width / head_width {
            pairs.clear();
            pairs.extend((0..len).map(|row| (&part(row, 1, head)[..head_width], &part(row, 2, head)[..head_width])));
            for (row, out) in out.chunks_mut(width).enumerate() {
                query.clear();
                query.extend(part(row, 0, head)[..head_width].iter().map(|q| q * scale));
                attend_loose(&query, &pairs, &mut [], &mut weights, &mut out[head * head_width..][..head_width]);
            }
        }
        return;
    }
    let attend_head = |head| {
        let [_, keys, values] = [0, 1, 2].map(|kind| view(part(0, kind, head), [len, head_width], 3 * width));
        let q: Vec<f32> = (0..len).flat_map(|row| &part(row, 0, head)[..head_width]).map(|q| q * scale).collect();
        let (mut scores, mut mixed) = (vec![0.0; len * len], vec![0.0; len * head_width]);
        multiply(&mut scores, view(&q, [len, head_width], head_width), GemmInputB::Unpacked(keys.transposed()), 0.0);
        scores.chunks_mut(len).for_each(softmax);
        multiply(&mut mixed, view(&scores, [len, len], len), GemmInputB::Unpacked(values), 0.0);
        mixed
    };
    let heads: Vec<_> = (0..width / head_width).into_par_iter().map(attend_head).collect();
    for (index, out) in out.chunks_mut(head_width).enumerate() {
        out.copy_from_slice(&heads[index % heads.len()][index / heads.len() * head_width..][..head_width]);
    }
}
