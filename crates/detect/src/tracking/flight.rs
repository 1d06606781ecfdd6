//! How a spatter is expected to move.

use super::layer::Spot;
use super::scatter::spread;
use super::track::Track;

/// The most sightings that a flight's line is fitted to. Older ones fade, since paths bend.
const MEMORY: u32 = 5;
/// A new flight's doubt. A true flight's settles near 1, so a new one gives way to it.
const FIRST_DOUBT: f32 = 2.0;
/// The share of the doubt that each sighting replaces.
const DOUBT_RENEWAL: f32 = 0.3;
/// What each frame unseen adds to a sighting's misfit.
const DOUBT_PER_MISSED_FRAME: f32 = 2.0;

/// A track that has not ended.
#[derive(Debug)]
pub(super) struct Flight {
    pub track: Track,
    /// Smoothed, at its last sighting.
    place: [f32; 2],
    velocity: [f32; 2],
    /// How badly its last sightings fitted. A false flight's is high.
    pub doubt: f32,
}

impl Flight {
    /// With no sightings yet.
    pub fn new(particle: u64, first_frame: usize) -> Self {
        Self { track: Track::new(particle, first_frame), place: [0.0; 2], velocity: [0.0; 2], doubt: FIRST_DOUBT }
    }

    pub fn expected_at(&self, frame: usize) -> [f32; 2] {
        let elapsed = (frame - self.track.last_frame) as f32;
        [0, 1].map(|axis| self.place[axis] + elapsed * self.velocity[axis])
    }

    /// The frames between its last sighting and a later frame.
    pub fn missed_before(&self, frame: usize) -> usize {
        frame - self.track.last_frame - 1
    }

    pub fn spread_at(&self, frame: usize) -> f32 {
        let speed = self.velocity[0].abs() + self.velocity[1].abs();
        spread(self.track.sightings, self.missed_before(frame), speed)
    }

    /// Takes in how a coming sighting fits: its squared miss over the mean that was expected.
    pub fn update_doubt(&mut self, frame: usize, misfit: f32) {
        let of_sighting = misfit + DOUBT_PER_MISSED_FRAME * self.missed_before(frame) as f32;
        self.doubt += DOUBT_RENEWAL * (of_sighting - self.doubt);
    }

    /// Takes a spot as its next sighting.
    pub fn push(&mut self, frame: usize, spot: &mut Spot) {
        let n = (self.track.sightings.min(MEMORY - 1) + 1) as f32;
        let elapsed = (frame - self.track.last_frame) as f32;
        // The gains with which an alpha-beta filter gives the least-squares line through `n` points.
        let place_gain = (4.0 * n - 2.0) / (n * n + n);
        let velocity_gain = if n > 1.0 { 6.0 / (n * n + n) / elapsed } else { 0.0 };
        for (axis, expected) in self.expected_at(frame).into_iter().enumerate() {
            let miss = spot.at[axis] - expected;
            self.place[axis] = expected + place_gain * miss;
            self.velocity[axis] += velocity_gain * miss;
        }
        self.track.push(frame, spot);
        spot.particle = Some(self.track.particle);
    }
}
