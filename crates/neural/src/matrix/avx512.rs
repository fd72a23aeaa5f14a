//! Sixty-four products of 8-bit activations in one instruction (VNNI).

#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::rounding::{Rounded, Span, TINY};
use super::x86::{Prefetch, Sums, Tile};
use super::{COLUMNS, DEPTH_STEP, PANEL, ZERO};

/// Eight bits are enough only in short spans, where one huge value leaves the others their precision.
impl Rounded for i8 {
    const LARGEST: f32 = 127.0;
    const SPAN: usize = DEPTH_STEP;

    fn round(x: &[f32], factors: &[f32], values: &mut [Self], spans: &mut [Span]) {
        assert!(is_x86_feature_detected!("avx512f") && x.len() == factors.len());
        // SAFETY: both were just asserted.
        unsafe { round(x, factors, values, spans) }
    }
}

/// `x` and `factors` must be equally long.
#[target_feature(enable = "avx512f")]
unsafe fn round(x: &[f32], factors: &[f32], values: &mut [i8], spans: &mut [Span]) {
    let scaled = |at: usize| {
        let within = ((1u32 << x.len().saturating_sub(at).min(16)) - 1) as u16;
        // SAFETY: the mask leaves out all that lies past the end.
        let load = |from: &[f32]| unsafe { _mm512_maskz_loadu_ps(within, from.as_ptr().wrapping_add(at)) };
        _mm512_mul_ps(load(x), load(factors))
    };
    // Two short loops, since in one each span would wait for its own maximum.
    for (index, span) in spans.iter_mut().enumerate() {
        let (low, high) = (scaled(index * i8::SPAN), scaled(index * i8::SPAN + 16));
        let peak = _mm512_reduce_max_ps(_mm512_max_ps(_mm512_abs_ps(low), _mm512_abs_ps(high)));
        span.scale = (peak + TINY) * i8::LARGEST.recip();
    }
    for (index, (span, values)) in spans.iter_mut().zip(values.as_chunks_mut::<{ i8::SPAN }>().0).enumerate() {
        let inverse = _mm512_set1_ps(span.scale.recip());
        let rounded = |at: usize| _mm512_cvtps_epi32(_mm512_mul_ps(scaled(index * i8::SPAN + at), inverse));
        let (low, high) = (rounded(0), rounded(16));
        *values = bytemuck::cast([_mm512_cvtepi32_epi8(low), _mm512_cvtepi32_epi8(high)]);
        span.start = _mm512_reduce_add_epi32(_mm512_add_epi32(low, high)).wrapping_mul(-i32::from(ZERO));
    }
}

/// Each row takes four of the 32 registers: a span's sums and the totals, for two panels.
pub(super) const TILES: [Tile<i8>; 6] = [tile::<1>, tile::<2>, tile::<3>, tile::<4>, tile::<5>, tile::<6>];

#[target_feature(enable = "avx512f,avx512vnni")]
fn tile<const ROWS: usize>(panels: &[u8], x: &[i8], spans: &[Span], ahead: &mut Prefetch, sums: &mut Sums) {
    let depth = panels.len() / COLUMNS;
    let (mut next, step, count) = (ahead.next, ahead.step, depth / i8::SPAN);
    assert!(x.len() == ROWS * depth && spans.len() == ROWS * count);
    let mut totals = [[_mm512_setzero_ps(); 2]; ROWS];
    for span in 0..count {
        // SAFETY: `span < count` and `input + 4 <= depth`, and the lengths were asserted above.
        unsafe {
            let own = |row: usize| spans.get_unchecked(row * count + span);
            let mut exact = [[_mm512_setzero_si512(); 2]; ROWS];
            for (row, exact) in exact.iter_mut().enumerate() {
                *exact = [_mm512_set1_epi32(own(row).start); 2];
            }
            for quad in 0..i8::SPAN / 4 {
                let input = span * i8::SPAN + 4 * quad;
                let mut weights = [_mm512_setzero_si512(); 2];
                for (half, weights) in weights.iter_mut().enumerate() {
                    *weights = _mm512_loadu_si512(panels.as_ptr().add((half * depth + input) * PANEL).cast());
                    _mm_prefetch::<_MM_HINT_T0>(next);
                    next = next.wrapping_add(step);
                }
                for (row, exact) in exact.iter_mut().enumerate() {
                    let four = _mm512_set1_epi32(x.as_ptr().add(row * depth + input).cast::<i32>().read_unaligned());
                    for (exact, weights) in exact.iter_mut().zip(weights) {
                        *exact = _mm512_dpbusd_epi32(*exact, weights, four);
                    }
                }
            }
            for (row, (totals, exact)) in totals.iter_mut().zip(exact).enumerate() {
                for (total, exact) in totals.iter_mut().zip(exact) {
                    *total = _mm512_fmadd_ps(_mm512_cvtepi32_ps(exact), _mm512_set1_ps(own(row).scale), *total);
                }
            }
        }
    }
    for (sums, totals) in sums.iter_mut().zip(totals) {
        // SAFETY: both are 32 floats.
        *sums = unsafe { std::mem::transmute::<[__m512; 2], [f32; COLUMNS]>(totals) };
    }
    ahead.next = next;
}
