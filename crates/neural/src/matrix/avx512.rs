#![allow(unsafe_code, reason = "vector instructions")]

use std::arch::x86_64::*;

use super::x86::{Prefetch, Sums, Tile};
use super::{DEPTH_STEP, LONGEST_SUM, PANEL};

pub(super) const TILES: [Tile; 10] =
    [tile::<1>, tile::<2>, tile::<3>, tile::<4>, tile::<5>, tile::<6>, tile::<7>, tile::<8>, tile::<9>, tile::<10>];

/// Adds the products of one panel and `[ROWS, depth]` activations to `sums`.
#[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
fn tile<const ROWS: usize>(panel: &[i8], x: &[i16], ahead: &mut Prefetch, sums: &mut Sums) {
    let depth = panel.len() / PANEL;
    assert!(x.len() == ROWS * depth && depth.is_multiple_of(DEPTH_STEP));
    let (mut next, step) = (ahead.next, ahead.step);
    for start in (0..depth).step_by(LONGEST_SUM) {
        // Two sums a row, so that no product waits for the one before it.
        let mut exact = [[_mm512_setzero_si512(); 2]; ROWS];
        let (mut input, end) = (start, depth.min(start + LONGEST_SUM));
        while input < end {
            _mm_prefetch::<_MM_HINT_T0>(next);
            next = next.wrapping_add(step);
            for (half, pair) in [input, input + 2].into_iter().enumerate() {
                // SAFETY: `pair + 2 <= depth`, and the lengths were asserted above.
                unsafe {
                    let weights = _mm512_cvtepi8_epi16(_mm256_loadu_si256(panel.as_ptr().add(pair * PANEL).cast()));
                    for (row, exact) in exact.iter_mut().enumerate() {
                        let both = _mm512_set1_epi32(x.as_ptr().add(row * depth + pair).cast::<i32>().read_unaligned());
                        // Written out, since the compiler would split it into a product and a sum.
                        std::arch::asm!("vpdpwssd {0}, {1}, {2}", inout(zmm_reg) exact[half], in(zmm_reg) weights, in(zmm_reg) both, options(pure, nomem, nostack, preserves_flags));
                    }
                }
            }
            input += DEPTH_STEP;
        }
        for (sums, [first, second]) in sums.iter_mut().zip(exact) {
            let exact: [i32; PANEL] = bytemuck::cast(_mm512_add_epi32(first, second));
            sums.iter_mut().zip(exact).for_each(|(sum, part)| *sum += part as f32);
        }
    }
    ahead.next = next;
}
