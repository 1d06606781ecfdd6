//! The level of the picture round the weld. The laser's light falls there, and is gone the moment that it stops. So
//! this shows the laser through a saturated pool, and beside a seam that still glows.

use super::{Corrected, Plan, Region};

/// The pixels that are looked at. Each has a row and a column of its own, as far as there are so many, which evens out a
/// sensor's stripes and a plate's rolling marks.
const PIXELS: usize = 512;
/// The step from one's column to the next's. It is near the golden section of them, which spreads them evenly.
const STEP: usize = 317;

/// The mean of the middle half of those pixels, which leaves out the pool, the seam and the drops.
pub(super) fn level(plan: &Plan, view: Corrected<'_>) -> f32 {
    let Region { columns, rows } = &plan.region;
    let mut counts: [i32; PIXELS] = std::array::from_fn(|index| {
        let across = index * STEP % PIXELS;
        view.count([columns.start + across * columns.len() / PIXELS, rows.start + index * rows.len() / PIXELS])
    });
    let (_, _, upper) = counts.select_nth_unstable(PIXELS / 4 - 1);
    let (middle, _, _) = upper.select_nth_unstable(PIXELS / 2);
    view.frame.encoding.value(f64::from(middle.iter().sum::<i32>()) / middle.len() as f64) as f32
}
