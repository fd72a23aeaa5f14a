#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::x86::{Prefetch, Sums, Tile};
use super::{DEPTH_STEP, LONGEST_SUM, PANEL};

pub(super) const TILES: [Tile; 10] =
    [tile::<1>, tile::<2>, tile::<3>, tile::<4>, tile::<5>, tile::<6>, tile::<7>, tile::<8>, tile::<9>, tile::<10>];

/// Adds the products of one panel and `[ROWS, depth]` activations to `sums`.
#[target_feature(enable = "avx512f,avx512vl,avx512vnni")]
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
                    let halves = [weights, weights.add(1)].map(|half| _mm256_cvtepi8_epi16(_mm_loadu_si128(half)));
                    for (row, exact) in exact.iter_mut().enumerate() {
                        let both = _mm256_set1_epi32(x.as_ptr().add(row * depth + pair).cast::<i32>().read_unaligned());
                        for (exact, weights) in exact.iter_mut().zip(halves) {
                            // Written out, since the compiler would split it into a product and a sum.
                            std::arch::asm!("vpdpwssd {0}, {1}, {2}", inout(ymm_reg) *exact, in(ymm_reg) weights, in(ymm_reg) both, options(pure, nomem, nostack, preserves_flags));
                        }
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
