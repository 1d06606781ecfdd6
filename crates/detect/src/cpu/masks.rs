//! Both masks of a frame, in one read of its pixels.
//!
//! **The screen is safe.** Each lobe of the filter sums to one, so a response is a weighted mean of some greys less a
//! weighted mean of others. It cannot exceed the largest grey under the filter less the smallest. To pass a threshold
//! `t`, two whole greys must differ by `floor(t) + 1` or more; grey rounds down and clamps, so their counts must differ
//! by more than `floor(t) * span / 255`. A column of a strip is skipped only if, looking up or looking down, no count
//! under a positive tap exceeds any count under the filter by that much. Where the filter leaves the frame, that
//! direction rules nothing out.
//!
//! **The filter is exact in `f32`.** Every product and partial sum is a whole number below 2^24. The division that
//! gives grey is correctly rounded, and a quotient below 256 that is not whole lies at least 1/65535 from the next
//! whole number, which is more than half a unit in the last place.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::bitmap::{Bitmap, set_bits};
use crate::{Filter, Plan};

/// The rows of a strip.
const STRIP: usize = 8;
/// The most 16-bit lanes in a vector.
const MAX_LANES: usize = 32;
/// Room for the greys of a tile's row with the filter's reach on both sides, in whole vectors.
const ROW_GREYS: usize = 7 * MAX_LANES / 2;

/// A worker's masks, with the constants and the scratch space that fill them.
pub(super) struct Masks {
    pub spatter: Bitmap,
    pub zone: Bitmap,
    kernel: Kernel,
    /// For each strip, the greatest and the least count of each column.
    highs: Vec<u16>,
    lows: Vec<u16>,
}

struct Kernel {
    width: usize,
    height: usize,
    flip: u16,
    weights: Vec<f32>,
    margin: usize,
    lo: f32,
    span: f32,
    threshold: f32,
    /// Counts that differ by no more than this make no spatter.
    quiet_difference: u16,
    /// The least count of the zone mask, if any count reaches it.
    zone_from: Option<u16>,
}

impl Masks {
    pub fn new(plan: &Plan) -> Self {
        let (size, range) = (plan.size, plan.range);
        let columns = size.width().next_multiple_of(MAX_LANES) * size.height().div_ceil(STRIP);
        let last_dark = range.last_count_of(plan.setup.zone_threshold);
        let kernel = Kernel {
            width: size.width(),
            height: size.height(),
            flip: plan.encoding.flip,
            weights: plan.filter.weights().iter().map(|&weight| weight as f32).collect(),
            margin: plan.filter.margin(),
            lo: range.lo() as f32,
            span: range.span() as f32,
            threshold: plan.response_threshold() as f32,
            quiet_difference: (plan.response_threshold() / Filter::SCALE * range.span() / 255) as u16,
            zone_from: u16::try_from(last_dark.saturating_add(1).max(0)).ok(),
        };
        Self {
            spatter: Bitmap::new(size),
            zone: Bitmap::new(size),
            kernel,
            highs: vec![0; columns],
            lows: vec![0; columns],
        }
    }
}

/// The lowest `count` bits.
#[inline(always)]
fn low_bits(count: usize) -> u64 {
    (1 << count.min(MAX_LANES)) - 1
}

/// Fills both masks, which must be empty.
#[simd]
pub(super) fn fill<S: Simd>(simd: S, masks: &mut Masks, words: &[u16]) {
    let Masks { spatter, zone, kernel, highs, lows } = masks;
    let (width, height) = (kernel.width, kernel.height);
    let (lanes, tile) = (S::u16s::LEN, S::f32s::LEN);
    let (stride, strips) = (width.next_multiple_of(MAX_LANES), height.div_ceil(STRIP));
    let reach = kernel.weights.len() - 1;
    let strips_reached = reach.div_ceil(STRIP);
    let mut greys = Greys { column: [S::f32s::splat(simd, 0.0); STRIP + 2 * Filter::MAX_TAPS], row: [0.0; ROW_GREYS] };

    for next in 0..strips + strips_reached {
        if next < strips {
            kernel.summarise(simd, words, next * STRIP, &mut highs[next * stride..], &mut lows[next * stride..]);
        }
        // The strip whose neighbours are now all summarised, while its pixels are still in the cache.
        let Some(strip) = next.checked_sub(strips_reached) else { continue };
        let (top, bottom) = (strip * STRIP, (strip * STRIP + STRIP).min(height));
        let sides = [(top >= reach).then(|| strip - strips_reached), (bottom + reach <= height).then_some(strip + 1)];
        for x in (0..width).step_by(lanes) {
            let column =
                |summary: &[u16], strip: usize| S::u16s::from_slice(simd, &summary[strip * stride + x..][..lanes]);
            let (high, low) = (column(highs, strip), column(lows, strip));
            let in_frame = low_bits(width - x);

            if let Some(from) = kernel.zone_from
                && high.simd_ge(from).any_true()
            {
                for y in top..bottom {
                    zone.set(x, y, kernel.counts(simd, words, y * width + x).simd_ge(from).to_bitmask() & in_frame);
                }
            }

            let mut bound = S::u16s::splat(simd, u16::MAX);
            for first in sides.into_iter().flatten() {
                let (mut high, mut low) = (high, low);
                for other in first..first + strips_reached {
                    (high, low) = (high.max(column(highs, other)), low.min(column(lows, other)));
                }
                bound = bound.min(high - low);
            }
            let suspects = bound.simd_gt(kernel.quiet_difference).to_bitmask() & in_frame;
            let suspects = if sides == [None, None] { in_frame } else { suspects };
            for half in [0, tile] {
                if (suspects >> half) & low_bits(tile) != 0 {
                    kernel.filter_tile(simd, words, (x + half, top), &mut greys, spatter);
                }
            }
        }
    }
}

/// The greys round one tile, which is a strip high and one `f32` vector wide.
struct Greys<S: Simd> {
    column: [S::f32s; STRIP + 2 * Filter::MAX_TAPS],
    row: [f32; ROW_GREYS],
}

impl Kernel {
    /// A vector of counts. Lanes past the row's end hold other pixels, and callers mask them off.
    #[inline(always)]
    fn counts<S: Simd>(&self, simd: S, words: &[u16], index: usize) -> S::u16s {
        let loaded = match words.get(index..index + S::u16s::LEN) {
            Some(whole) => S::u16s::from_slice(simd, whole),
            None => S::u16s::from_slice(simd, &padded(&words[index..])[..S::u16s::LEN]),
        };
        loaded ^ self.flip
    }

    #[inline(always)]
    fn greys<S: Simd>(&self, simd: S, words: &[u16], index: usize) -> S::f32s {
        let counts: S::f32s = self.counts(simd, words, index).widen().0.cast_signed().to_float();
        let scaled = (counts - self.lo).max(0.0).min(self.span) * 255.0 / self.span.max(1.0);
        scaled.floor()
    }

    #[inline(always)]
    fn summarise<S: Simd>(&self, simd: S, words: &[u16], top: usize, highs: &mut [u16], lows: &mut [u16]) {
        let lanes = S::u16s::LEN;
        let mut done = 0;
        if let Some(strip) = words.get(top * self.width..(top + STRIP) * self.width) {
            // Equal lengths let the compiler drop the bounds checks from the loop that sees every pixel.
            done = self.width / lanes * lanes;
            let rows: [&[u16]; STRIP] = std::array::from_fn(|row| &strip[row * self.width..][..done]);
            let summaries = highs[..done].chunks_exact_mut(lanes).zip(lows[..done].chunks_exact_mut(lanes));
            for (x, (highs, lows)) in (0..done).step_by(lanes).zip(summaries) {
                let (high, low) = extremes::<S>(|row| S::u16s::from_slice(simd, &rows[row][x..x + lanes]) ^ self.flip);
                high.store_slice(highs);
                low.store_slice(lows);
            }
        }
        for x in (done..self.width).step_by(lanes) {
            let (high, low) =
                extremes::<S>(|row| self.counts(simd, words, (top + row).min(self.height - 1) * self.width + x));
            high.store_slice(&mut highs[x..x + lanes]);
            low.store_slice(&mut lows[x..x + lanes]);
        }
    }

    /// The exact mask of one tile. Rows that fail looking up or down are never filtered sideways.
    #[inline(always)]
    fn filter_tile<S: Simd>(
        &self,
        simd: S,
        words: &[u16],
        (x, top): (usize, usize),
        greys: &mut Greys<S>,
        mask: &mut Bitmap,
    ) {
        let (reach, zero) = (self.weights.len() - 1, S::f32s::splat(simd, 0.0));
        let column = &mut greys.column[..STRIP + 2 * reach];
        for (row, grey) in column.iter_mut().enumerate() {
            let y = (top + row).wrapping_sub(reach);
            *grey = if y < self.height { self.greys(simd, words, y * self.width + x) } else { zero };
        }
        let (mut down, mut up) = ([zero; STRIP], [zero; STRIP]);
        for (tap, &weight) in self.weights.iter().enumerate() {
            let (below, above) = (&column[reach + tap..][..STRIP], &column[reach - tap..][..STRIP]);
            for row in 0..STRIP {
                down[row] = below[row].mul_add(weight, down[row]);
                up[row] = above[row].mul_add(weight, up[row]);
            }
        }

        let inside = low_bits(self.width.saturating_sub(self.margin + x)) & !low_bits(self.margin.saturating_sub(x));
        let (mut passing, mut rows) = ([0; STRIP], 0);
        for row in 0..STRIP {
            passing[row] = down[row].min(up[row]).simd_gt(self.threshold).to_bitmask() & inside;
            rows |= u64::from(passing[row] != 0) << row;
        }
        for row in set_bits(rows) {
            let y = top + row;
            if y >= self.margin && y + self.margin < self.height {
                mask.set(x, y, passing[row] & self.passes_sideways(simd, words, (x, y), &mut greys.row));
            }
        }
    }

    #[inline(always)]
    fn passes_sideways<S: Simd>(
        &self,
        simd: S,
        words: &[u16],
        (x, y): (usize, usize),
        row: &mut [f32; ROW_GREYS],
    ) -> u64 {
        let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
        let centre = (self.weights.len() - 1).next_multiple_of(lanes);
        for offset in (0..=2 * centre).step_by(lanes) {
            let from = (x + offset).wrapping_sub(centre);
            let mut greys = zero;
            if from < self.width {
                let in_frame = S::mask32s::from_bitmask(simd, low_bits(self.width - from));
                greys = in_frame.select(self.greys(simd, words, y * self.width + from), zero);
            }
            greys.store_slice(&mut row[offset..offset + lanes]);
        }
        let (mut east, mut west) = (zero, zero);
        for (tap, &weight) in self.weights.iter().enumerate() {
            east = S::f32s::from_slice(simd, &row[centre + tap..][..lanes]).mul_add(weight, east);
            west = S::f32s::from_slice(simd, &row[centre - tap..][..lanes]).mul_add(weight, west);
        }
        east.min(west).simd_gt(self.threshold).to_bitmask()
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

#[cold]
fn padded(last_words: &[u16]) -> [u16; MAX_LANES] {
    std::array::from_fn(|lane| last_words.get(lane).copied().unwrap_or(0))
}
