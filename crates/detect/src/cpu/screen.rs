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
use super::lanes::{MAX_LANES, STRIP, bits_within, load};
use crate::{Filter, Plan};

/// For each strip of rows, the greatest and the least count of each column.
pub(super) struct Screen {
    highs: Vec<u16>,
    lows: Vec<u16>,
    stride: usize,
    height: usize,
    reach: usize,
    /// Counts that differ by no more than this make no spatter. Under a fixed pattern, counts tell nothing.
    quiet_difference: Option<u16>,
    zone_from: Option<u16>,
    zone_region: [Range<usize>; 2],
}

impl Screen {
    pub fn new(plan: &Plan) -> Self {
        let (stride, height) = (plan.size.width().next_multiple_of(MAX_LANES), plan.size.height());
        let quiet_difference = plan.response_threshold() / Filter::SCALE * plan.range.span() / 255;
        Self {
            highs: vec![0; stride * height.div_ceil(STRIP)],
            lows: vec![0; stride * height.div_ceil(STRIP)],
            stride,
            height,
            reach: plan.filter.reach(),
            quiet_difference: plan.offsets.is_none().then_some(quiet_difference as u16),
            zone_from: plan.range.first_count_above(plan.setup.zone_threshold),
            zone_region: plan.region.clone(),
        }
    }

    /// The columns of a strip, from `x` on for one vector, that may hold spatter.
    #[inline(always)]
    pub fn suspects<S: Simd>(&self, simd: S, x: usize, strip: usize) -> u64 {
        let (top, reached) = (strip * STRIP, self.reach.div_ceil(STRIP));
        let sides = [
            (top >= self.reach).then(|| strip - reached),
            (top + STRIP + self.reach <= self.height).then_some(strip + 1),
        ];
        let Some(quiet) = self.quiet_difference.filter(|_| sides != [None, None]) else { return u64::MAX };
        let column = |summary: &[u16], strip: usize| {
            S::u16s::from_slice(simd, &summary[strip * self.stride + x..][..S::u16s::LEN])
        };
        let (high, low) = (column(&self.highs, strip), column(&self.lows, strip));
        let mut bound = S::u16s::splat(simd, u16::MAX);
        for first in sides.into_iter().flatten() {
            let (mut high, mut low) = (high, low);
            for other in first..first + reached {
                (high, low) = (high.max(column(&self.highs, other)), low.min(column(&self.lows, other)));
            }
            bound = bound.min(high - low);
        }
        bound.simd_gt(quiet).to_bitmask()
    }
}

/// Takes in a frame, and fills the zone mask, which must be empty.
#[simd]
pub(super) fn read<S: Simd>(simd: S, screen: &mut Screen, frame: Frame<'_>, zone: &mut Bitmap) {
    let (width, height, lanes) = (frame.size.width(), frame.size.height(), S::u16s::LEN);
    let (words, flip, [columns, rows]) = (frame.words, frame.encoding.flip, &screen.zone_region);
    let summaries = screen.highs.chunks_mut(screen.stride).zip(screen.lows.chunks_mut(screen.stride));
    for (top, (highs, lows)) in (0..height).step_by(STRIP).zip(summaries) {
        let (mut done, mut highest) = (0, S::u16s::splat(simd, 0));
        let mut keep = |(high, low): (S::u16s, S::u16s), highs: &mut [u16], lows: &mut [u16]| {
            high.store_slice(highs);
            low.store_slice(lows);
            highest = highest.max(high);
        };
        if let Some(strip) = words.get(top * width..(top + STRIP) * width) {
            // Equal lengths let the compiler drop the bounds checks from the loop that sees every pixel.
            done = width / lanes * lanes;
            let rows: [&[u16]; STRIP] = std::array::from_fn(|row| &strip[row * width..][..done]);
            let vectors = highs[..done].chunks_exact_mut(lanes).zip(lows[..done].chunks_exact_mut(lanes));
            for (x, (highs, lows)) in (0..done).step_by(lanes).zip(vectors) {
                keep(extremes::<S>(|row| S::u16s::from_slice(simd, &rows[row][x..x + lanes]) ^ flip), highs, lows);
            }
        }
        for x in (done..width).step_by(lanes) {
            let found = extremes::<S>(|row| load(simd, words, (top + row).min(height - 1) * width + x) ^ flip);
            keep(found, &mut highs[x..x + lanes], &mut lows[x..x + lanes]);
        }

        let Some(from) = screen.zone_from.filter(|&from| highest.simd_ge(from).any_true()) else { continue };
        for x in (0..width).step_by(lanes) {
            if S::u16s::from_slice(simd, &highs[x..x + lanes]).simd_ge(from).any_true() {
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
