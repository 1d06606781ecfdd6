//! What is bright in every frame, and does not change: a nozzle, a clamp, a glint.

use weldscope_frames::{Encoding, Frame, Frames};

use crate::method::flood::{Flood, Run, box_of};
use crate::method::{Rect, Region};
use crate::quantile::quantile;
use crate::sensor::background::level;

/// The light of a fixture varies by less than this share. A pool flickers by more.
const MOST_FLICKER: f64 = 0.04;
/// Flicker is the spread between this share of the frames and its opposite, since drops pass in a few.
const ODD_FRAMES: f64 = 0.2;
/// A pool flickers most at its rim, so the light is summed this many pixels past that.
const PAST_RIM: u16 = 3;
/// Anything smaller is a hot pixel.
const LEAST_PIXELS: usize = 4;

/// A patch that is bright in every frame.
pub(super) struct Lasting {
    pub rect: Rect,
    pub runs: Vec<Run>,
    /// Its greatest count, where each pixel is at its coldest.
    pub peak: f64,
    /// Whether it is a fixture by its steadiness. One frame cannot show that.
    pub is_steady: bool,
}

/// The patches that reach a count in all samples. `floor` has each pixel's least.
pub(super) fn lasting(samples: Frames<'_>, floor: &[u16], from: u16, region: &Region) -> Vec<Lasting> {
    let (size, levels) = (samples.size(), Vec::from_iter(samples.iter().map(level)));
    let is_steady = |rect: Rect| {
        let around = Region::of(rect.grown(PAST_RIM, size));
        let light = |(frame, level): (Frame<'_>, &f64)| {
            let of_row =
                |y: usize| around.columns.clone().map(|x| u64::from(frame.count(y * size.width() + x))).sum::<u64>();
            around.rows.clone().map(of_row).sum::<u64>() as f64 - level * around.pixels() as f64
        };
        let lights = Vec::from_iter(samples.iter().zip(&levels).map(light));
        let [low, high] = [ODD_FRAMES, 1.0 - ODD_FRAMES].map(|share| quantile(lights.clone(), share));
        samples.len() > 1 && high - low < MOST_FLICKER * high
    };
    let (mut found, mut scratch) = (Vec::new(), Vec::new());
    let picture = Frame { words: floor, size, encoding: Encoding::UNSIGNED };
    Flood::new(picture, from, region.clone(), &mut scratch).for_each(|runs| {
        let counts = runs.iter().flat_map(|run| &floor[run.indexes(size.width())]);
        if let Some(rect) = box_of(runs).filter(|_| counts.clone().count() >= LEAST_PIXELS) {
            let peak = counts.copied().fold(0, u16::max).into();
            found.push(Lasting { rect, runs: runs.into(), peak, is_steady: is_steady(rect) });
        }
    });
    found
}
