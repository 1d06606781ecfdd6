//! The [`RiseTest`] at every pixel, a row at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use weldscope_frames::{Buffer, Frame};

use super::lanes::{MAX_LANES, STRIP, Suspects, part};
use crate::method::{Plan, RiseTest};

/// Which pixels pass, with the rows that lead there.
pub(super) struct RiseMask {
    test: RiseTest,
    /// A row's length in whole vectors.
    stride: usize,
    /// The terms of the last two rows. Then the sums of the last three rows' terms, with a vector's room on both sides.
    /// Then a ring of rows of sums of nine.
    numbers: Buffer,
    /// One vector's columns after another, and within those a word for each row.
    passing: Vec<u32>,
    rows: usize,
}

impl RiseMask {
    pub fn new(plan: &Plan, lanes: usize) -> Option<Self> {
        let (test, stride) = (RiseTest::new(plan)?, plan.size.width().next_multiple_of(lanes));
        let rows = plan.size.height().next_multiple_of(STRIP);
        Some(Self { numbers: Buffer::default(), passing: vec![0; stride / lanes * rows], test, stride, rows })
    }

    /// The lanes that pass in each row of a strip, for the vector of `lanes` at `x`.
    #[inline(always)]
    pub fn strip(&self, x: usize, lanes: usize, strip: usize) -> &[u32] {
        &self.passing[x / lanes * self.rows + strip * STRIP..][..STRIP]
    }

    /// The tiles of some strips in which a pixel passes, in the lanes `inside` of the vector at `x`.
    #[inline(always)]
    pub fn suspects(&self, x: usize, lanes: usize, strips: Range<usize>, inside: u64) -> Suspects {
        let mut suspects = Suspects::default();
        for (bit, strip) in strips.enumerate() {
            let passing = self.strip(x, lanes, strip).iter().fold(0, |any, row| any | row);
            suspects.mark(1 << bit, u64::from(passing) & inside, lanes);
        }
        suspects
    }
}

/// Takes in a frame.
#[simd]
pub(super) fn read<S: Simd>(simd: S, mask: &mut RiseMask, frame: Frame<'_>, offsets: Option<&[i16]>) {
    let RiseMask { test, stride, numbers, passing, rows } = mask;
    let (test, flip) = (*test, frame.encoding.flip);
    let (width, height, stride, lanes) = (frame.size.width(), frame.size.height(), *stride, S::i16s::LEN);
    let [low, high] = [test.low, test.high].map(|end| end.clamp(0, 65535) as u16);
    // Sums are only compared, so their middle may be moved to 0.
    let (middle, most_offset) = ((((test.high - test.low) / 2) >> test.shift) as i16, test.most_offset as i16);
    let ring_rows = (2 * test.rows_apart + 1).next_power_of_two();
    let ring_mask = ring_rows - 1;
    let numbers: &mut [i16] = bytemuck::cast_slice_mut(numbers.bytes(2 * ((3 + ring_rows) * stride + 2 * MAX_LANES)));
    let (terms, rest) = numbers.split_at_mut(2 * stride);
    let (columns, sums) = rest.split_at_mut(stride + 2 * MAX_LANES);
    let load = |numbers: &[i16]| S::i16s::from_slice(simd, &numbers[..lanes]);

    // Each step works on rows that an earlier one stored, so that no load waits for a store.
    for step in 0..height + test.rows_apart + 2 {
        // Three column sums side by side make the sums of nine, two rows back.
        if (3..=height).contains(&step) {
            let (before, after) = (&columns[MAX_LANES - 1..], &columns[MAX_LANES + 1..]);
            let beside =
                before.chunks_exact(lanes).zip(columns[MAX_LANES..].chunks_exact(lanes)).zip(after.chunks_exact(lanes));
            for (sum, ((left, own), right)) in
                sums[((step - 2) & ring_mask) * stride..][..stride].chunks_exact_mut(lanes).zip(beside)
            {
                (load(left) + load(own) + load(right)).store_slice(sum);
            }
        }
        // This row's terms and those of the two before make the column sums.
        if step < height {
            let span = step * width..step * width + stride;
            let (words, offsets) = (part(frame.words, span.clone()), offsets.map(|offsets| part(offsets, span)));
            let (first, second) = terms.split_at_mut(stride);
            let (older, newer) = if step % 2 == 0 { (first, second) } else { (second, first) };
            let kept = older
                .chunks_exact_mut(lanes)
                .zip(newer.chunks_exact(lanes))
                .zip(columns[MAX_LANES..].chunks_exact_mut(lanes));
            for (vector, (words, ((older, newer), column))) in words.chunks_exact(lanes).zip(kept).enumerate() {
                let counts = (S::u16s::from_slice(simd, words) ^ flip).max(low).min(high);
                let mut term = ((counts - test.low as u16) >> test.shift).cast_signed() - middle;
                if let Some(offsets) = &offsets {
                    term -= load(&offsets[vector * lanes..]).max(-most_offset).min(most_offset) >> test.shift;
                }
                (load(older) + load(newer) + term).store_slice(column);
                term.store_slice(older);
            }
        }
        // A row is tested once the sums below it are there.
        if height >= 3
            && let Some(y) = step.checked_sub(test.rows_apart + 2)
        {
            let row = |y: usize| sums[(y.clamp(1, height - 2) & ring_mask) * stride..][..stride].chunks_exact(lanes);
            let others = row(y.saturating_sub(test.rows_apart)).zip(row(y + test.rows_apart));
            for (passing, (own, (above, below))) in passing[y..].chunks_mut(*rows).zip(row(y).zip(others)) {
                passing[0] =
                    (load(own) - test.least_rise as i16).simd_gt(load(above).max(load(below))).to_bitmask() as u32;
            }
        }
    }
}
