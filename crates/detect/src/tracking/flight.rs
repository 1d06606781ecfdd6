//! How a spatter is expected to move.

use super::Track;
use super::layer::{Spot, squared_distance};

#[derive(Debug)]
pub(super) struct Flight {
    pub track: Track,
    /// Smoothed, at its last sighting.
    pub place: [f32; 2],
    pub velocity: [f32; 2],
    /// How badly its last sightings fitted. A false flight's is high.
    pub doubt: f32,
}

impl Flight {
    pub fn expected(&self, frame: usize) -> [f32; 2] {
        let elapsed = (frame - self.track.last_frame) as f32;
        [0, 1].map(|axis| self.place[axis] + elapsed * self.velocity[axis])
    }

    /// A least-squares line through the first few sightings, and a fading memory after them, since paths bend.
    pub fn push(&mut self, frame: usize, spot: &mut Spot) {
        let (n, elapsed) = (self.track.sightings.min(4) as f32 + 1.0, (frame - self.track.last_frame) as f32);
        let (pull, turn) = ((4.0 * n - 2.0) / (n * n + n), if n > 1.0 { 6.0 / (n * n + n) / elapsed } else { 0.0 });
        for (axis, expected) in self.expected(frame).into_iter().enumerate() {
            self.place[axis] = expected + pull * (spot.at[axis] - expected);
            self.velocity[axis] += turn * (spot.at[axis] - expected);
        }
        self.track.push(frame, spot);
        spot.particle = Some(self.track.particle);
    }
}

/// The cost of a step that does not lead away from the source, as most spatter does.
pub(super) fn sideways(source: Option<[f32; 2]>, from: [f32; 2], to: [f32; 2]) -> f32 {
    let Some(source) = source else { return 0.0 };
    let outwards = squared_distance(source, to).sqrt() - squared_distance(source, from).sqrt();
    (12.0 * (1.0 - (outwards + 0.3) / (squared_distance(from, to).sqrt() + 0.3))).min(9.0)
}

/// How much more the next place of a flight is in doubt than that of a slow, old one that was just seen, squared.
pub(super) fn spread(sightings: u32, missed: usize, speed: f32) -> f32 {
    (1.0 + 3.0 / (sightings * sightings) as f32 * (2 + 2 * missed) as f32)
        * (1.0 + 0.4 * missed as f32)
        * (1.0 + (speed / 20.0).powi(2))
}
