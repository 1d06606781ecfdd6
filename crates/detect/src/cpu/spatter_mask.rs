//! The exact filter, on the tiles that the screen lets through. A tile is a strip high and one `f32` vector wide.
//!
//! **The filter is exact in `f32`.** Every product and partial sum is a whole number below 2^24. The division that
//! gives grey is correctly rounded, and a quotient below 256 that is not whole lies at least 1/65535 from the next
//! whole number, which is more than half a unit in the last place. Spans of up to 14 bits need no division: with half
//! of `1 / span` added, the quotient lies over 2^-15 from any whole number, and three roundings move it by less.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::bitmap::{Bitmap, set_bits};
use super::lanes::{MAX_LANES, STRIP, bits_within, low_bits, part};
use super::rise_mask::RiseMask;
use super::screen::Screen;
use crate::method::{Filter, Plan, Rect, Region};

/// The strips that are filtered together, one column of tiles after another, so that neighbours share their greys.
const BAND: usize = 16;
/// The strips that the longest filter reaches.
const REACHED: usize = (Filter::MAX_TAPS - 1).div_ceil(STRIP);
/// Room for the greys of a tile's row with the filter's reach on both sides, in whole vectors.
const ROW_GREYS: usize = 7 * MAX_LANES / 2;

/// A plan's constants, as the filter uses them.
pub(super) struct Kernel<'a> {
    width: usize,
    height: usize,
    flip: u16,
    offsets: Option<&'a [i16]>,
    weights: Vec<f32>,
    region: Region,
    lo: f32,
    span: f32,
    /// What to multiply by and add, in place of dividing.
    shortcut: Option<[f32; 2]>,
    threshold: f32,
    /// Within this of the zone's centre, the mask can be left empty: what that cuts off a component is either too
    /// large for a spatter, or has its centre inside the exclusion circle.
    unseen_radius: usize,
}

impl<'a> Kernel<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let (setup, span) = (&plan.setup, plan.range.span());
        Self {
            width: plan.size.width(),
            height: plan.size.height(),
            flip: plan.encoding.flip,
            offsets: plan.offsets.as_deref(),
            weights: plan.filter.weights().iter().map(|&weight| weight as f32).collect(),
            region: plan.spatter_region(),
            lo: plan.range.lo() as f32,
            span: span as f32,
            shortcut: shortcut(span),
            threshold: plan.response_threshold() as f32,
            unseen_radius: setup.exclusion_radius.saturating_sub(3 * (setup.spatter_max_side / 2 + 2) / 2) as usize,
        }
    }
}

fn shortcut(span: i32) -> Option<[f32; 2]> {
    (1..1 << 14).contains(&span).then(|| [255.0 / span as f32, 0.5 / span as f32])
}

/// Fills the spatter mask, which must be empty, for the frame that the screen last read.
#[simd]
pub(super) fn fill<S: Simd>(
    simd: S,
    kernel: &Kernel<'_>,
    (screen, rises): (&Screen, Option<&RiseMask>),
    (words, zone): (&[u16], Option<Rect>),
    mask: &mut Bitmap,
) {
    let (lanes, tile, Region { columns, rows }) = (S::u16s::LEN, S::f32s::LEN, &kernel.region);
    let zero = S::f32s::splat(simd, 0.0);
    let mut greys = Greys::<S> { column: [zero; (BAND + 2 * REACHED) * STRIP], converted: 0, row: [0.0; ROW_GREYS] };
    let is_unseen = |x: usize, top: usize| {
        let farthest = |centre: u16, from: usize, side: usize| {
            usize::from(centre).abs_diff(from).max(usize::from(centre).abs_diff(from + side - 1))
        };
        zone.map(Rect::centre).is_some_and(|[zone_x, zone_y]| {
            farthest(zone_x, x, tile).pow(2) + farthest(zone_y, top, STRIP).pow(2) < kernel.unseen_radius.pow(2)
        })
    };
    let strips = rows.start / STRIP..rows.end.div_ceil(STRIP);
    for band in strips.clone().step_by(BAND) {
        for x in (columns.start / lanes * lanes..columns.end).step_by(lanes) {
            let (of_band, inside) = (band..strips.end.min(band + BAND), bits_within(columns, x));
            let suspects = match rises {
                Some(rises) => rises.suspects(x, lanes, of_band, inside),
                None => screen.suspects(simd, x, of_band, inside),
            };
            for (x, suspects) in [x, x + tile].into_iter().zip(suspects) {
                greys.converted = 0;
                for strip in set_bits(suspects).filter(|strip| !is_unseen(x, (band + strip) * STRIP)) {
                    let rows = rises.map_or(&[u32::MAX; STRIP][..], |rises| rises.strip(x, lanes, band + strip));
                    let allowed =
                        std::array::from_fn(|row| u64::from(rows[row] >> (x % lanes)) & bits_within(columns, x));
                    kernel.filter_tile(simd, words, (x, band, strip), allowed, &mut greys, mask);
                }
            }
        }
    }
}

struct Greys<S: Simd> {
    /// One column of tiles, from [`REACHED`] strips above a band.
    column: [S::f32s; (BAND + 2 * REACHED) * STRIP],
    /// A bit for each strip of it that has been filled.
    converted: u64,
    row: [f32; ROW_GREYS],
}

impl Kernel<'_> {
    /// Fills in the greys of some rows, from an index on.
    #[inline(always)]
    fn greys<S: Simd>(&self, simd: S, words: &[u16], index: usize, rows: &mut [S::f32s]) {
        let (width, lanes) = (usize::from(self.width as u16), S::f32s::LEN);
        let span = index..index + (rows.len() - 1) * width + lanes;
        let words = part(words, span.clone());
        let offsets = self.offsets.map(|offsets| part(offsets, span));
        for (row, grey) in rows.iter_mut().enumerate() {
            let words = &words[row * width..][..lanes];
            let mut counts = S::i32s::from_fn(simd, |lane| words[lane].into()) ^ i32::from(self.flip);
            if let Some(offsets) = offsets.as_ref().map(|offsets| &offsets[row * width..][..lanes]) {
                counts -= S::i32s::from_fn(simd, |lane| offsets[lane].into());
            }
            let above_lo = (counts.to_float::<S::f32s>() - self.lo).max(0.0).min(self.span);
            *grey = match self.shortcut {
                Some([gain, half_step]) => above_lo.mul_add(gain, half_step).floor(),
                None => (above_lo * 255.0 / self.span.max(1.0)).floor(),
            };
        }
    }

    /// Fills those strips of the column that are `wanted` and still lacking.
    #[inline(always)]
    fn convert<S: Simd>(&self, simd: S, words: &[u16], (x, band): (usize, usize), wanted: u64, greys: &mut Greys<S>) {
        for strip in set_bits(wanted & !greys.converted) {
            let top = (band + strip).wrapping_sub(REACHED).wrapping_mul(STRIP);
            let (rows, in_frame) = (&mut greys.column[strip * STRIP..][..STRIP], self.height.saturating_sub(top));
            if in_frame > 0 {
                self.greys(simd, words, top * self.width + x, rows);
            }
            if in_frame < STRIP {
                rows[in_frame..].fill(S::f32s::splat(simd, 0.0));
            }
        }
        greys.converted |= wanted;
    }

    /// The exact mask of one tile, within the lanes of each row that are `passing` so far.
    /// Only a tile that passes looking down looks up, and only rows that pass both look sideways.
    #[inline(always)]
    fn filter_tile<S: Simd>(
        &self,
        simd: S,
        words: &[u16],
        (x, band, strip): (usize, usize, usize),
        mut passing: [u64; STRIP],
        greys: &mut Greys<S>,
        mask: &mut Bitmap,
    ) {
        let (reach, zero) = (self.weights.len() - 1, S::f32s::splat(simd, 0.0));
        let (own, reached) = (strip + REACHED, reach.div_ceil(STRIP));
        self.convert(simd, words, (x, band), low_bits(reached + 1) << own, greys);
        let down = self.responses::<S>(zero, greys.column[own * STRIP..].windows(STRIP));
        if !down.into_iter().fold(zero, |most, row| most.max(row)).simd_gt(self.threshold).any_true() {
            return;
        }
        self.convert(simd, words, (x, band), low_bits(reached) << (own - reached), greys);
        let up = self.responses::<S>(zero, greys.column[..(own + 1) * STRIP].windows(STRIP).rev());

        let mut rows = 0;
        for row in 0..STRIP {
            passing[row] &= down[row].min(up[row]).simd_gt(self.threshold).to_bitmask();
            rows |= u64::from(passing[row] != 0) << row;
        }
        let top = (band + strip) * STRIP;
        for row in set_bits(rows & bits_within(&self.region.rows, top)) {
            mask.set(x, top + row, passing[row] & self.passes_sideways(simd, words, (x, top + row), &mut greys.row));
        }
    }

    /// Each row's response, given the tile's greys as each tap sees them.
    #[inline(always)]
    fn responses<'g, S: Simd>(&self, zero: S::f32s, taps: impl Iterator<Item = &'g [S::f32s]>) -> [S::f32s; STRIP] {
        let mut sums = [zero; STRIP];
        for (greys, &weight) in taps.zip(&self.weights) {
            for row in 0..STRIP {
                sums[row] = greys[row].mul_add(weight, sums[row]);
            }
        }
        sums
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
                self.greys(simd, words, y * self.width + from, std::slice::from_mut(&mut greys));
                greys = in_frame.select(greys, zero);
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_shortcut_is_exact_on_both_sides_of_every_step() {
        for (span, [gain, half_step]) in (0..=65535).filter_map(|span| Some((span, super::shortcut(span)?))) {
            for count in (1..=255).map(|grey| (grey * span + 254) / 255).flat_map(|first| [first - 1, first]) {
                let greys = [(count as f32).mul_add(gain, half_step), count as f32 * gain + half_step];
                assert_eq!(greys.map(|grey| grey as i32), [count * 255 / span; 2]);
            }
        }
    }
}
