//! Tells a drop from a part of something larger, which may close and move as a drop does.

use crate::method::peaks::RING;
use crate::method::{Corrected, Rect, Shape};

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

/// Whether a round patch is a knot in the plume: what lies round it is both bright and uneven. A drop is far brighter
/// than a plume behind it, and one in front of an arc's glare has even surroundings.
///
/// The patch's `base` and `peak` are in counts above the range's foot, and `threshold` is in counts.
pub(super) fn is_puff(view: Corrected<'_>, rect: Rect, [base, peak]: [f32; 2], threshold: f32) -> bool {
    // Most drops fly in the dark.
    if base < LEAST_OF_PUFF * peak {
        return false;
    }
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

/// A ridge is looked for at this many places past a patch's end, over twice its length or more.
const PLACES: u16 = 12;
/// It stands above both its sides by this share of the patch's height.
const RIDGE_SHARE: f32 = 0.25;

/// Whether a long patch is the brightest part of a ridge along its axis, such as a seam that glows on. A streak ends at
/// both ends. `height` is in counts.
pub(super) fn is_on_ridge(view: Corrected<'_>, shape: &Shape, height: f32) -> bool {
    let [dx, dy] = shape.axis;
    let (step, aside) = ((2.0 * shape.length / f32::from(PLACES)).max(2.0), shape.width + PAST_BOX);
    let runs_on = |way: f32| {
        let across = |place: u16| {
            let along = way * (shape.length / 2.0 + PAST_BOX + step * f32::from(place));
            let pixel = |aside: f32| {
                let [x, y] = [along * dx - aside * dy, along * dy + aside * dx];
                view.mean([shape.centre[0] + x, shape.centre[1] + y].map(|place| (place + 0.5) as i32), 1)
            };
            let middle = pixel(0.0)?;
            Some([middle - pixel(-aside)?, middle - pixel(aside)?])
        };
        let (mut places, mut sums) = (0, [0.0; 2]);
        for [left, right] in (0..PLACES).map_while(across) {
            (places, sums) = (places + 1, [sums[0] + left, sums[1] + right]);
        }
        2 * places >= PLACES && sums[0].min(sums[1]) > RIDGE_SHARE * height * f32::from(places)
    };
    runs_on(-1.0) || runs_on(1.0)
}
