//! The exact filter, on one tile at a time. A tile is a strip high and one `f32` vector wide.
//!
//! **The filter is exact in `f32`.** Every product and partial sum is a whole number below 2^24. The division that
//! gives grey is correctly rounded, and a quotient below 256 that is not whole lies at least 1/65535 from the next
//! whole number, which is more than half a unit in the last place. Spans of up to 14 bits need no division: with half
//! of `1 / span` added, the quotient lies over 2^-15 from any whole number, and three roundings move it by less.

use fearless_simd::prelude::*;

use super::bitmap::{Bitmap, set_bits};
use super::lanes::{MAX_LANES, STRIP, bits_within, low_bits, part};
use crate::method::{Filter, Plan, Region};

/// The strips that are filtered together, one column of tiles after another, so that neighbours share their greys.
pub(super) const BAND: usize = 16;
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
    pub region: Region,
    lo: f32,
    span: f32,
    shortcut: Option<Shortcut>,
    threshold: f32,
    /// Within this of the zone's centre, the mask can be left empty: what that cuts off a component is either too
    /// large for a spatter, or has its centre inside the exclusion circle.
    pub unseen_radius: usize,
}

impl<'a> Kernel<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let span = plan.range.span();
        // From the largest spatter's centre to past its corner, with 3/2 for the square root of 2.
        let to_corner = 3 * (plan.setup.spatter_max_side / 2 + 2) / 2;
        Self {
            width: plan.size.width(),
            height: plan.size.height(),
            flip: plan.encoding.flip,
            offsets: plan.offsets.as_deref(),
            weights: plan.filter.weights().iter().map(|&weight| weight as f32).collect(),
            region: plan.spatter_region(),
            lo: plan.range.lo() as f32,
            span: span as f32,
            shortcut: Shortcut::new(span),
            threshold: plan.response_threshold() as f32,
            unseen_radius: plan.setup.exclusion_radius.saturating_sub(to_corner) as usize,
        }
    }
}

/// Gives grey by a multiplication and an addition, in place of dividing.
#[derive(Clone, Copy)]
struct Shortcut {
    gain: f32,
    half_step: f32,
}

impl Shortcut {
    /// There is one for the spans at which it is exact.
    fn new(span: i32) -> Option<Self> {
        (1..1 << 14).contains(&span).then(|| Self { gain: 255.0 / span as f32, half_step: 0.5 / span as f32 })
    }
}

/// Where a tile lies.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub x: usize,
    /// The first strip of its band.
    pub band: usize,
    /// Its own strip, counted from that.
    pub strip: usize,
}

impl Tile {
    #[inline(always)]
    pub fn top(self) -> usize {
        (self.band + self.strip) * STRIP
    }
}

/// The greys that the tiles of one column of a band share.
pub(super) struct Greys<S: Simd> {
    /// One column of tiles, from [`REACHED`] strips above a band.
    column: [S::f32s; (BAND + 2 * REACHED) * STRIP],
    /// A bit for each strip of it that has been filled.
    converted: u64,
    row: [f32; ROW_GREYS],
}

impl<S: Simd> Greys<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { column: [S::f32s::splat(simd, 0.0); (BAND + 2 * REACHED) * STRIP], converted: 0, row: [0.0; ROW_GREYS] }
    }

    /// Forgets the last column, for another.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.converted = 0;
    }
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
                Some(Shortcut { gain, half_step }) => above_lo.mul_add(gain, half_step).floor(),
                None => (above_lo * 255.0 / self.span.max(1.0)).floor(),
            };
        }
    }

    /// Fills those strips of the column that are `wanted` and still lacking.
    #[inline(always)]
    fn convert<S: Simd>(&self, simd: S, words: &[u16], Tile { x, band, .. }: Tile, wanted: u64, greys: &mut Greys<S>) {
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
    pub fn filter_tile<S: Simd>(
        &self,
        simd: S,
        words: &[u16],
        tile: Tile,
        mut passing: [u64; STRIP],
        greys: &mut Greys<S>,
        mask: &mut Bitmap,
    ) {
        let (reach, zero) = (self.weights.len() - 1, S::f32s::splat(simd, 0.0));
        let (own, reached) = (tile.strip + REACHED, reach.div_ceil(STRIP));
        self.convert(simd, words, tile, low_bits(reached + 1) << own, greys);
        let down = self.responses::<S>(zero, greys.column[own * STRIP..].windows(STRIP));
        if !down.into_iter().fold(zero, |most, row| most.max(row)).simd_gt(self.threshold).any_true() {
            return;
        }
        self.convert(simd, words, tile, low_bits(reached) << (own - reached), greys);
        let up = self.responses::<S>(zero, greys.column[..(own + 1) * STRIP].windows(STRIP).rev());

        let mut rows = 0;
        for row in 0..STRIP {
            passing[row] &= down[row].min(up[row]).simd_gt(self.threshold).to_bitmask();
            rows |= u64::from(passing[row] != 0) << row;
        }
        let (x, top) = (tile.x, tile.top());
        for row in set_bits(rows & bits_within(&self.region.rows, top)) {
            mask.set(x, top + row, passing[row] & self.passes_sideways(simd, words, [x, top + row], &mut greys.row));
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
    fn passes_sideways<S: Simd>(&self, simd: S, words: &[u16], [x, y]: [usize; 2], row: &mut [f32; ROW_GREYS]) -> u64 {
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
    use super::Shortcut;

    #[test]
    fn the_shortcut_is_exact_on_both_sides_of_every_step() {
        for (span, Shortcut { gain, half_step }) in (0..=65535).filter_map(|span| Some((span, Shortcut::new(span)?))) {
            for count in (1..=255).map(|grey| (grey * span + 254) / 255).flat_map(|first| [first - 1, first]) {
                let greys = [(count as f32).mul_add(gain, half_step), count as f32 * gain + half_step];
                assert_eq!(greys.map(|grey| grey as i32), [count * 255 / span; 2]);
            }
        }
    }
}
