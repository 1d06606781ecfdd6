//! How much likelier it is that some spots are one drop than that they line up by chance.
//!
//! Evidence is the logarithm of that ratio. Of the spots that start no true flight, at most one in `e` to the power of
//! some evidence gathers that much.

use std::collections::VecDeque;
use std::f32::consts::PI;

use super::layer::{Layer, Spot};

/// A flight is a track from this much on, which chance gives one spot in 3,000.
pub(super) const CONVINCING: f32 = 8.0;
/// The density of spots is taken within this many pixels, over this many frames.
const NEIGHBOURHOOD: f32 = 32.0;
const FRAMES: usize = 4;
/// Speeds are taken to be spread evenly over this many powers of `e`, from a pixel a frame on.
const SPEED_SPAN: f32 = 4.0;
/// What each frame unseen takes off.
const OF_MISSED_FRAME: f32 = 1.0;
/// A drop's width changes by up to this factor from one sighting to the next, and anything more counts against it.
const USUAL_GROWTH: f32 = 1.35;
const PER_GROWTH: f32 = 5.0;

/// The spots to a square pixel near a place, but for those of one particle. It counts one more, and so is never 0.
pub(super) fn density(layers: &VecDeque<Layer>, at: [f32; 2], particle: u64) -> f32 {
    let recent = layers.iter().take(FRAMES);
    let others: usize = recent.clone().map(|layer| layer.others_near(at, NEIGHBOURHOOD, particle)).sum();
    (others + 1) as f32 / (recent.len() as f32 * PI * NEIGHBOURHOOD * NEIGHBOURHOOD)
}

/// Of a second sighting, which may lie anywhere.
pub(super) fn of_first_step(squared_step: f32, density: f32) -> f32 {
    -(2.0 * PI * squared_step.max(1.0) * SPEED_SPAN * density).ln()
}

/// Of a later one, given its squared miss and the mean that was expected.
pub(super) fn of_step(squared_miss: f32, usual_miss: f32, density: f32) -> f32 {
    -squared_miss / usual_miss - (PI * usual_miss * density).ln()
}

/// Whether two widths differ by more than one drop's usually do.
pub(super) fn is_other_width(one: f32, other: f32) -> bool {
    one.max(other) > USUAL_GROWTH * one.min(other)
}

/// What counts against any step: the frames unseen, and a change of width.
pub(super) fn against(missed: usize, width: f32, spot: &Spot) -> f32 {
    let growth = width.max(spot.blob.shape.width) / width.min(spot.blob.shape.width);
    let of_growth = if growth > USUAL_GROWTH { PER_GROWTH * (growth / USUAL_GROWTH).ln() } else { 0.0 };
    OF_MISSED_FRAME * missed as f32 + of_growth
}
