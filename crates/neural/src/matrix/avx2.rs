#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::x86::{Prefetch, Sums, Tile};
use super::{DEPTH_STEP, LONGEST_SUM, PANEL};

/// Two sums a row, two of weights and the activations fill the sixteen registers.
pub(super) const TILES: [Tile; 5] = [tile::<1>, tile::<2>, tile::<3>, tile::<4>, tile::<5>];

/// Adds the products of one panel and `[ROWS, depth]` activations to `sums`.
#[target_feature(enable = "avx2")]
#[inline(never)]
fn tile<const ROWS: usize>(panel: &[i8], x: &[i16], ahead: &mut Prefetch, sums: &mut Sums) {
    let depth = panel.len() / PANEL;
    assert!(x.len() == ROWS * depth && depth.is_multiple_of(DEPTH_STEP));
    let (mut next, step) = (ahead.next, ahead.step);
    for start in (0..depth).step_by(LONGEST_SUM) {
        let mut exact = [[_mm256_setzero_si256(); 2]; ROWS];
        let (mut input, end) = (start, depth.min(start + LONGEST_SUM));
        while input < end {
            _mm_prefetch::<_MM_HINT_T0>(next);
            next = next.wrapping_add(step);
            for pair in [input, input + 2] {
                // SAFETY: `pair + 2 <= depth`, and the lengths were asserted above.
                unsafe {
                    let weights = panel.as_ptr().add(pair * PANEL).cast::<__m128i>();
                    let low = _mm256_cvtepi8_epi16(_mm_loadu_si128(weights));
                    let high = _mm256_cvtepi8_epi16(_mm_loadu_si128(weights.add(1)));
                    for (row, exact) in exact.iter_mut().enumerate() {
                        let both = _mm256_set1_epi32(x.as_ptr().add(row * depth + pair).cast::<i32>().read_unaligned());
                        exact[0] = add(exact[0], _mm256_madd_epi16(low, both));
                        exact[1] = add(exact[1], _mm256_madd_epi16(high, both));
                    }
                }
            }
            input += DEPTH_STEP;
        }
        for (sums, exact) in sums.iter_mut().zip(exact) {
            let exact: [i32; PANEL] = bytemuck::cast(exact);
            sums.iter_mut().zip(exact).for_each(|(sum, part)| *sum += part as f32);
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
