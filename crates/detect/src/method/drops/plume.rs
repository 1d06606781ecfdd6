//! Tells a drop from a puff of the plume, which may close and move as a drop does.
//!
//! A puff is a knot in a glow: what lies round it is both bright and uneven. A drop is far brighter than a plume behind
//! it, and one in front of an arc's glare has even surroundings.

use crate::method::peaks::RING;
use crate::method::{Corrected, Rect};

/// The ring lies this many pixels outside a box, and this share of its shorter side.
const PAST_BOX: f32 = 2.0;
const PAST_PER_SIDE: f32 = 0.3;
/// The ranks of the ring's dark and bright sides. Beyond them lie a shadow, or another drop.
const DARK_RANK: usize = 4;
const BRIGHT_RANK: usize = 13;
/// A puff's glow, as a share of its peak, times its ring's unevenness, as a share of its height, is over this.
const LEAST_OF_PUFF: f32 = 0.05;
/// Noise alone makes a ring uneven by this share of the spatter threshold.
const NOISE_SHARE: f32 = 0.3;

/// `peak` is in counts above the range's foot, and `threshold` in counts.
pub(super) fn is_puff(view: Corrected<'_>, rect: Rect, peak: f32, threshold: f32) -> bool {
    let (middle, past) = (rect.middle(), PAST_BOX + PAST_PER_SIDE * f32::from(rect.w.min(rect.h)));
    let (reach, size) = ([rect.w, rect.h].map(|side| f32::from(side) / 2.0 + past), view.frame.size);
    let mut ring = RING.map(|hundredths| {
        let place = |axis: usize, side: usize| {
            ((middle[axis] + reach[axis] * hundredths[axis] as f32 / 100.0 + 0.5) as i32).clamp(0, side as i32 - 1)
        };
        view.mean([place(0, size.width()), place(1, size.height())], 3).unwrap_or(0.0)
    });
    ring.sort_unstable_by(f32::total_cmp);
    let (glow, unevenness) = (ring[DARK_RANK], ring[BRIGHT_RANK] - ring[DARK_RANK] - NOISE_SHARE * threshold);
    glow > 0.0 && glow * unevenness > LEAST_OF_PUFF * peak * (peak - glow)
}
