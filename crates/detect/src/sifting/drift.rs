//! The velocity of the workpiece, under a camera that moves with the head.
//!
//! Slow drops each go their own way, and whatever lies on the workpiece goes the same way.

use std::collections::VecDeque;

use super::trail::Trail;
use crate::distance::distance;

/// A trail tells its velocity once, at this many sightings.
const SIGHTINGS: usize = 8;
/// The velocities that are remembered.
const KEPT: usize = 16;
/// It takes this many that are alike, and this part of all, to make a drift. It holds while two are.
const LEAST_ALIKE: usize = 3;
const ONE_ALIKE_IN: usize = 4;
/// Velocities are alike within this share of their speed, and the error of their trail's ends.
const TOLERANCE: f32 = 0.1;
/// That error, in pixels.
const PLACE_ERROR: f32 = 0.8;
/// To make a drift, they must agree within this share of that. The slow drops of one jet are less alike.
const AGREEMENT: f32 = 0.4;

#[derive(Clone, Debug, Default)]
pub(super) struct Drift {
    recent: VecDeque<[f32; 2]>,
    velocity: Option<[f32; 2]>,
}

/// Up to 1, a velocity over some frames may be a drift's.
fn misfit(drift: [f32; 2], velocity: [f32; 2], frames: f32) -> f32 {
    distance(drift, velocity) / (TOLERANCE * distance(drift, [0.0; 2]) + PLACE_ERROR / frames)
}

impl Drift {
    /// Whether a trail moves with the workpiece.
    pub fn carries(&self, trail: &Trail) -> bool {
        self.velocity
            .zip(trail.velocity())
            .is_some_and(|(drift, (velocity, frames))| misfit(drift, velocity, frames) <= 1.0)
    }

    /// Takes in a steady trail.
    pub fn learn(&mut self, trail: &Trail) {
        let Some((velocity, _)) = trail.velocity().filter(|_| trail.sightings() == SIGHTINGS) else { return };
        self.recent.truncate(KEPT - 1);
        self.recent.push_front(velocity);
        let alike = |drift: [f32; 2]| {
            self.recent.iter().filter(|&&other| misfit(drift, other, SIGHTINGS as f32) <= AGREEMENT).count()
        };
        let commonest = self.recent.iter().copied().max_by_key(|&drift| alike(drift));
        let agreed =
            commonest.filter(|&drift| alike(drift) >= LEAST_ALIKE.max(self.recent.len().div_ceil(ONE_ALIKE_IN)));
        self.velocity = agreed.or(self.velocity.filter(|&drift| alike(drift) > 1));
    }
}
