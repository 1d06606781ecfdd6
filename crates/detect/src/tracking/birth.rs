//! Finds three free spots in a line, from which a flight could start.

use std::collections::VecDeque;
use std::f32::consts::PI;

use weldscope_frames::Size;

use super::evidence;
use super::layer::{FreeSpot, Layer, Nearby};
use super::scatter::{SEARCH_LIMIT, Scatter, spread};
use crate::distance::distance;

/// At most one frame may be missing among the three spots, or else every other one.
const SPACINGS: [Spacing; 4] = [
    Spacing { to_middle: 1, to_last: 1, to_fourth: 1 },
    Spacing { to_middle: 1, to_last: 2, to_fourth: 1 },
    Spacing { to_middle: 2, to_last: 1, to_fourth: 1 },
    Spacing { to_middle: 2, to_last: 2, to_fourth: 2 },
];
/// The newest frames that a birth can have a spot in.
pub(super) const BIRTH_FRAMES: usize = 7;
/// The fastest spatter crosses the frame's diagonal in this many frames.
const FASTEST_CROSSING: f32 = 6.0;
/// In a crowd, the reach shrinks to hold about this many spots, so that the work stays linear.
const MOST_WITHIN_REACH: f32 = 10.0;
/// With more free spots than this within reach, three line up by chance, so a track needs a fourth to be born.
const CROWD: usize = 6;
/// A birth's spots must fit more closely than a flight's.
const BIRTH_SEARCH_LIMIT: f32 = 0.35 * SEARCH_LIMIT;

/// The cost of having no fourth spot: more than that of the worst fitting one.
const COST_OF_NO_FOURTH: f32 = 0.6 * SEARCH_LIMIT;
/// The cost of a speed that covers the whole reach in a frame. Slower flights cost less, in proportion.
const COST_OF_FULL_SPEED: f32 = 2.0;
/// The cost of a missing frame.
const COST_OF_GAP: f32 = 1.5;
/// The cost of a step at right angles to the way out from the source, before [`MOST_SIDEWAYS_COST`] caps it.
const COST_OF_RIGHT_ANGLE: f32 = 12.0;
/// Some spatter does fly sideways or back, and must still get a track.
const MOST_SIDEWAYS_COST: f32 = 9.0;
/// In a crowd, a birth with a missing frame must lead nearly straight out: its sideways cost is at most this.
const STRAIGHT_OUT: f32 = 1.5;
/// Pixels that are added to a step, since a very short one has no direction to speak of.
const STEP_SLACK: f32 = 0.3;

/// The frames from the first spot to the middle one, from that to the last, and on to a fourth.
#[derive(Clone, Copy)]
struct Spacing {
    to_middle: usize,
    to_last: usize,
    to_fourth: usize,
}

impl Spacing {
    fn frames(self) -> usize {
        self.to_middle + self.to_last
    }

    fn has_gap(self) -> bool {
        self.to_middle > 1 || self.to_last > 1
    }
}

/// A spot, by its layer's age and its place in that layer.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpotId {
    pub age: usize,
    pub index: usize,
}

/// Three spots that could start a flight, the oldest first.
#[derive(Debug)]
pub(super) struct Birth {
    pub cost: f32,
    pub spots: [SpotId; 3],
}

/// Where births are looked for.
pub(super) struct BirthSearch<'a> {
    pub size: Size,
    /// By their age.
    pub layers: &'a VecDeque<Layer>,
    /// Whether the newest frame is the last of all. Births then end in it. Otherwise it can give them a fourth spot.
    pub is_final: bool,
    pub scatter: Scatter,
    /// Where spatter comes from, if that is known.
    pub source: Option<[f32; 2]>,
}

impl BirthSearch<'_> {
    /// Adds every possible birth. They may share spots.
    pub fn propose(&self, births: &mut Vec<Birth>) {
        let mut middles = Vec::new();
        for spacing in SPACINGS {
            let age = self.age_of_last(spacing);
            if self.layers.get(age + spacing.frames()).is_none_or(|first| first.free.is_empty()) {
                continue;
            }
            let middle_layer = &self.layers[age + spacing.to_last];
            let reach = self.reach(spacing, middle_layer);
            for &last in &self.layers[age].free {
                middles.clear();
                middles.extend(middle_layer.near(last.at, reach));
                let is_crowded = middles.len() > CROWD;
                for &middle in &middles {
                    births.extend(self.complete(spacing, middle, last, reach, is_crowded));
                }
            }
        }
    }

    fn age_of_last(&self, spacing: Spacing) -> usize {
        if self.is_final { 0 } else { spacing.to_fourth }
    }

    /// How far from the last spot the middle one may lie.
    fn reach(&self, spacing: Spacing, middle_layer: &Layer) -> f32 {
        let (width, height) = (self.size.width() as f32, self.size.height() as f32);
        let in_crowd = (MOST_WITHIN_REACH * width * height / PI / middle_layer.free.len() as f32).sqrt();
        in_crowd.min(spacing.to_last as f32 * width.hypot(height) / FASTEST_CROSSING)
    }

    /// Looks along the line through two spots for a first one, and for a fourth.
    fn complete(
        &self,
        spacing: Spacing,
        middle: Nearby,
        last: FreeSpot,
        reach: f32,
        is_crowded: bool,
    ) -> Option<Birth> {
        let age = self.age_of_last(spacing);
        let (first_age, middle_age) = (age + spacing.frames(), age + spacing.to_last);
        let (from, to) = (self.layers[middle_age].spots[middle.index].at, last.at);
        let sideways = self.source.map_or(0.0, |source| sideways_cost(source, from, to));
        if is_crowded && spacing.has_gap() && sideways > STRAIGHT_OUT {
            return None;
        }

        let width = self.layers[middle_age].spots[middle.index].blob.shape.width;
        let step_frames = spacing.to_last as f32;
        let speed = middle.squared_distance.sqrt() / step_frames;
        let after_last = |frames: f32| [0, 1].map(|axis| to[axis] + frames * (to[axis] - from[axis]) / step_frames);
        // The two spots are a flight of two sightings, run backwards.
        let usual_miss = self.scatter.get() * spread(2, spacing.to_middle - 1, speed, width);
        let search_radius = (BIRTH_SEARCH_LIMIT * usual_miss).sqrt();
        let first = self.layers[first_age].nearest(after_last(-(spacing.frames() as f32)), search_radius)?;
        let fourth = if self.is_final { None } else { self.layers[0].nearest(after_last(age as f32), search_radius) };
        if is_crowded && fourth.is_none() {
            return None;
        }

        let misfit = |spot: Nearby| spot.squared_distance / usual_miss;
        let of_fit = misfit(first) + fourth.map_or(COST_OF_NO_FOURTH, misfit);
        let of_gap = if spacing.has_gap() { COST_OF_GAP } else { 0.0 };
        let of_motion = COST_OF_FULL_SPEED * speed / reach + of_gap + sideways;
        let spots = [
            SpotId { age: first_age, index: first.index },
            SpotId { age: middle_age, index: middle.index },
            SpotId { age, index: last.index },
        ];
        let of_widths =
            [spots[0], spots[2]].map(|spot| evidence::against(0, width, &self.layers[spot.age].spots[spot.index]));
        Some(Birth { cost: of_fit + of_motion + of_widths[0] + of_widths[1], spots })
    }
}

/// Most spatter flies straight away from its source, and that costs nothing.
fn sideways_cost(source: [f32; 2], from: [f32; 2], to: [f32; 2]) -> f32 {
    let outwards = distance(source, to) - distance(source, from);
    let outward_share = (outwards + STEP_SLACK) / (distance(from, to) + STEP_SLACK);
    (COST_OF_RIGHT_ANGLE * (1.0 - outward_share)).min(MOST_SIDEWAYS_COST)
}
