//! Sixteen products of 14-bit activations in one instruction.

#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::rounding::{Rounded, Span};
use super::x86::{Prefetch, Sums, Tile};
use super::{COLUMNS, PANEL};

/// Two sums a row, two of weights and the activations fill the sixteen registers.
pub(super) const TILES: [Tile<i16>; 5] = [tile::<1>, tile::<2>, tile::<3>, tile::<4>, tile::<5>];

#[target_feature(enable = "avx2")]
#[inline(never)]
fn tile<const ROWS: usize>(panels: &[u8], x: &[i16], spans: &[Span], ahead: &mut Prefetch, sums: &mut Sums) {
    let depth = panels.len() / COLUMNS;
    assert!(x.len() == ROWS * depth && depth.is_multiple_of(4));
    let (mut next, step, count) = (ahead.next, ahead.step, depth.div_ceil(i16::SPAN));
    for (half, panel) in panels.chunks_exact(PANEL * depth).enumerate() {
        for span in 0..count {
            let mut exact = [[_mm256_setzero_si256(); 2]; ROWS];
            let (mut input, end) = (span * i16::SPAN, depth.min((span + 1) * i16::SPAN));
            while input < end {
                _mm_prefetch::<_MM_HINT_T0>(next);
                next = next.wrapping_add(step);
                for is_odd in [false, true] {
                    // SAFETY: `input + 4 <= depth`, and the lengths were asserted above.
                    unsafe {
                        let weights = panel.as_ptr().add(input * PANEL).cast::<__m256i>();
                        let [low, high] = [weights, weights.add(1)].map(|place| {
                            let bytes = _mm256_loadu_si256(place);
                            if is_odd {
                                _mm256_srli_epi16::<8>(bytes)
                            } else {
                                _mm256_and_si256(bytes, _mm256_set1_epi16(0xFF))
                            }
                        });
                        for (row, exact) in exact.iter_mut().enumerate() {
                            let place = x.as_ptr().add(row * depth + input + 2 * usize::from(is_odd));
                            let both = _mm256_set1_epi32(place.cast::<i32>().read_unaligned());
                            exact[0] = add(exact[0], _mm256_madd_epi16(low, both));
                            exact[1] = add(exact[1], _mm256_madd_epi16(high, both));
                        }
                    }
                }
                input += 4;
            }
            for (row, exact) in exact.into_iter().enumerate() {
                let (exact, Span { scale, start }): ([i32; PANEL], _) =
                    (bytemuck::cast(exact), spans[row * count + span]);
                for (sum, part) in sums[row][half * PANEL..].iter_mut().zip(exact) {
                    *sum += part.wrapping_add(start) as f32 * scale;
                }
            }
        }
    }
    ahead.next = next;
}

/// An addition that the compiler cannot regroup: regrouped, the sums no longer fit in the registers.
#[target_feature(enable = "avx2")]
#[inline]
fn add(mut sum: __m256i, part: __m256i) -> __m256i {
    // SAFETY: one AVX2 instruction on registers alone.
    unsafe {
        std::arch::asm!("vpaddd {0}, {0}, {1}", inout(ymm_reg) sum, in(ymm_reg) part, options(nomem, nostack, preserves_flags));
    }
    sum
}
