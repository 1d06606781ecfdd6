//! The one read of every pixel: it fills the zone mask, and keeps the extremes that rule spatter out nearly everywhere.
//!
//! **The screen is safe.** Each lobe of the filter sums to one, so a response is a weighted mean of some greys less a
//! weighted mean of others. It cannot exceed the largest grey under the filter less the smallest. To pass a threshold
//! `t`, two whole greys must differ by `floor(t) + 1` or more; grey rounds down and clamps, so their counts must differ
//! by more than `floor(t) * span / 255`. A column of a strip is skipped only if, looking up or looking down, no two
//! counts under the filter differ by that much. Where the filter leaves the frame, that direction rules nothing out.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use weldscope_frames::Frame;

use super::bitmap::Bitmap;
use super::lanes::{MAX_LANES, STRIP, Suspects, bits_within, load, low_bits};
use crate::method::{Filter, Plan, Region};

/// For each strip of rows, the greatest and the least count of each column.
pub(super) struct Screen {
    /// One vector's columns after another. Within those, one strip after another: its highs, then its lows.
    extremes: Vec<u16>,
    strips: usize,
    whole_strips: usize,
    reach: usize,
    /// Counts that differ by no more than this make no spatter. Under a fixed pattern, counts tell nothing.
    quiet_difference: Option<u16>,
    zone_from: Option<u16>,
    zone_region: Region,
}

impl Screen {
    pub fn new(plan: &Plan) -> Self {
        let (stride, height) = (plan.size.width().next_multiple_of(MAX_LANES), plan.size.height());
        let quiet_difference = plan.response_threshold() / Filter::SCALE * plan.range.span() / 255;
        Self {
            extremes: vec![0; 2 * stride * height.div_ceil(STRIP)],
            strips: height.div_ceil(STRIP),
            whole_strips: height / STRIP,
            reach: plan.filter.reach(),
            quiet_difference: plan.offsets.is_none().then_some(quiet_difference as u16),
            zone_from: plan.least_zone_count(),
            zone_region: plan.region.clone(),
        }
    }

    /// The tiles of some strips that may hold spatter, in the lanes `inside` of the vector at `x`.
    #[inline(always)]
    pub fn suspects<S: Simd>(&self, simd: S, x: usize, strips: Range<usize>, inside: u64) -> Suspects {
        let (lanes, reached) = (S::u16s::LEN, self.reach.div_ceil(STRIP));
        // Bit `i` says that counts differ enough over the `reached + 1` strips that end with the `i`th.
        let mut busy = Suspects::default();
        let Some(quiet) = self.quiet_difference else {
            busy.mark(low_bits(strips.len()), inside, lanes);
            return busy;
        };
        let column = &self.extremes[2 * x * self.strips..][..2 * lanes * self.strips];
        let lasts = strips.start.max(reached)..self.whole_strips.min(strips.end + reached);
        for last in lasts.clone() {
            let (mut high, mut low) = (S::u16s::splat(simd, 0), S::u16s::splat(simd, u16::MAX));
            for ends in column[2 * lanes * (last - reached)..2 * lanes * (last + 1)].chunks_exact(2 * lanes) {
                high = high.max(S::u16s::from_slice(simd, &ends[..lanes]));
                low = low.min(S::u16s::from_slice(simd, &ends[lanes..]));
            }
            busy.mark(1 << (last - strips.start), (high - low).simd_gt(quiet).to_bitmask() & inside, lanes);
        }
        // Strips that leave the frame rule nothing out.
        busy.mark(!bits_within(&lasts, strips.start), inside, lanes);
        let up_and_down = |busy: u64| busy & (busy >> reached) & low_bits(strips.len());
        Suspects { left: up_and_down(busy.left), right: up_and_down(busy.right) }
    }
}

/// Takes in a frame, and fills the zone mask, which must be empty.
#[simd]
pub(super) fn read<S: Simd>(simd: S, screen: &mut Screen, frame: Frame<'_>, zone: &mut Bitmap) {
    let (width, height, lanes) = (frame.size.width(), frame.size.height(), S::u16s::LEN);
    let (words, flip, Region { columns, rows }) = (frame.words, frame.encoding.flip, &screen.zone_region);
    for (strip, top) in (0..height).step_by(STRIP).enumerate() {
        let (mut done, mut highest) = (0, S::u16s::splat(simd, 0));
        let place = |x: usize| 2 * (x * screen.strips + strip * lanes);
        let mut keep = |x: usize, (high, low): (S::u16s, S::u16s)| {
            let (highs, lows) = screen.extremes[place(x)..][..2 * lanes].split_at_mut(lanes);
            high.store_slice(highs);
            low.store_slice(lows);
            highest = highest.max(high);
        };
        if let Some(strip) = words.get(top * width..(top + STRIP) * width) {
            // Equal lengths let the compiler drop the bounds checks from the loop that sees every pixel.
            done = width / lanes * lanes;
            let rows: [&[u16]; STRIP] = std::array::from_fn(|row| &strip[row * width..][..done]);
            for x in (0..done / lanes).map(|vector| vector * lanes) {
                keep(x, extremes::<S>(|row| S::u16s::from_slice(simd, &rows[row][x..x + lanes]) ^ flip));
            }
        }
        for x in (done..width).step_by(lanes) {
            let found = extremes::<S>(|row| load(simd, words, (top + row).min(height - 1) * width + x) ^ flip);
            keep(x, found);
        }

        let Some(from) = screen.zone_from else { continue };
        if !highest.simd_ge(from).any_true() {
            continue;
        }
        for x in (0..width).step_by(lanes) {
            if S::u16s::from_slice(simd, &screen.extremes[place(x)..][..lanes]).simd_ge(from).any_true() {
                for y in top.max(rows.start)..rows.end.min(top + STRIP) {
                    let bright = (load(simd, words, y * width + x) ^ flip).simd_ge(from).to_bitmask();
                    zone.set(x, y, bright & bits_within(columns, x));
                }
            }
        }
    }
}

/// The greatest and the least of a strip's rows.
#[inline(always)]
fn extremes<S: Simd>(row: impl Fn(usize) -> S::u16s) -> (S::u16s, S::u16s) {
    let (mut high, mut low) = (row(0), row(0));
    for index in 1..STRIP {
        (high, low) = (high.max(row(index)), low.min(row(index)));
    }
    (high, low)
}
