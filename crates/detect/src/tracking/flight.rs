//! How a spatter is expected to move.

use std::collections::VecDeque;

use super::evidence;
use super::layer::{Layer, Spot};
use super::scatter::{Scatter, spread};
use super::track::Track;
use crate::distance::{distance, squared_distance};

/// The most sightings that a flight's line is fitted to. Older ones fade, since paths bend.
const MEMORY: u32 = 5;
/// A new flight's doubt. A true flight's settles near 1, so a new one gives way to it.
const FIRST_DOUBT: f32 = 2.0;
/// The share of the doubt that each sighting replaces.
const DOUBT_RENEWAL: f32 = 0.3;
/// What each frame unseen adds to a sighting's misfit.
const DOUBT_PER_MISSED_FRAME: f32 = 2.0;

/// The share of the acceleration that each sighting replaces.
const ACCELERATION_RENEWAL: f32 = 0.12;
/// A drop that turns up again has the velocity that was foreseen, to within this many pixels a frame and this share of
/// its speed and of the change that was foreseen.
const VELOCITY_SLACK: f32 = 0.5;
const VELOCITY_SHARE: f32 = 0.25;
/// It has the place that both velocities give, to within this many pixels and this share of the way.
const PLACE_SLACK: f32 = 3.0;
const PLACE_SHARE: f32 = 0.1;
/// A spot that has not got this many pixels from where it was first seen does not fly.
const LEAST_WAY: f32 = 2.0;

/// What may be a track, and has not ended.
#[derive(Debug)]
pub(super) struct Flight {
    pub track: Track,
    /// Smoothed, at its last sighting.
    place: [f32; 2],
    velocity: [f32; 2],
    acceleration: [f32; 2],
    /// How badly its last sightings fitted. A false flight's is high.
    pub doubt: f32,
    /// At its last sighting.
    pub width: f32,
    evidence: f32,
    /// Whether it has shown that it flies, and is no chance.
    pub is_track: bool,
    /// Whether it has yet to be compared with the tracks that were lost.
    pub is_new: bool,
}

impl Flight {
    /// With no sightings yet.
    pub fn new(particle: u64, first_frame: usize) -> Self {
        let (track, [place, velocity, acceleration]) = (Track::new(particle, first_frame), [[0.0; 2]; 3]);
        Self {
            track,
            place,
            velocity,
            acceleration,
            doubt: FIRST_DOUBT,
            width: 0.0,
            evidence: 0.0,
            is_track: false,
            is_new: true,
        }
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
        spread(self.track.sightings, self.missed_before(frame), speed, self.width)
    }

    /// How badly a later flight fits as this one's rest, after it was hidden or out of the picture. Up to 1, it does.
    pub fn misfit_as_start_of(&self, later: &Self) -> f32 {
        if later.track.first_frame <= self.track.last_frame || evidence::is_other_width(self.width, later.width) {
            return f32::MAX;
        }
        let frames = (later.track.last_frame - self.track.last_frame) as f32;
        let length = |vector: [f32; 2]| distance(vector, [0.0; 2]);
        let speed = length(self.velocity).midpoint(length(later.velocity));
        let velocity = [0, 1].map(|axis| self.velocity[axis] + frames * self.acceleration[axis]);
        // A line through the last sightings gives the velocity of the middle one.
        let now = |flight: &Self, axis: usize| {
            flight.velocity[axis] + (flight.track.sightings.min(MEMORY) - 1) as f32 / 2.0 * self.acceleration[axis]
        };
        let place = [0, 1].map(|axis| self.place[axis] + frames * now(self, axis).midpoint(now(later, axis)));
        let velocity_slack = VELOCITY_SLACK + VELOCITY_SHARE * (speed + frames * length(self.acceleration));
        let of_velocity = distance(velocity, later.velocity) / velocity_slack;
        of_velocity.max(distance(place, later.place) / (PLACE_SLACK + PLACE_SHARE * frames * speed))
    }

    /// Goes on as a later flight, whose sightings are all in the layers still. The newest layer is of `frame`.
    pub fn resume_as(&mut self, later: &Self, frame: usize, layers: &mut VecDeque<Layer>) {
        for seen_in in later.track.first_frame..=later.track.last_frame {
            let spots = &mut layers[frame - seen_in].spots;
            if let Some(spot) = spots.iter_mut().find(|spot| spot.particle == Some(later.track.particle)) {
                spot.particle = Some(self.track.particle);
                self.track.push(seen_in, spot, later.velocity);
            }
        }
        (self.place, self.velocity, self.width) = (later.place, later.velocity, later.width);
    }

    /// Takes in how a coming sighting fits: its squared miss over the mean that was expected.
    pub fn update_doubt(&mut self, frame: usize, misfit: f32) {
        let of_sighting = misfit + DOUBT_PER_MISSED_FRAME * self.missed_before(frame) as f32;
        self.doubt += DOUBT_RENEWAL * (of_sighting - self.doubt);
    }

    /// Takes a spot of one of the layers, by its age and its index, as its next sighting.
    pub fn take(&mut self, frame: usize, layers: &mut VecDeque<Layer>, [age, index]: [usize; 2], scatter: Scatter) {
        layers[age].spots[index].particle = Some(self.track.particle);
        let spot = &layers[age].spots[index];
        if !self.is_track && self.track.sightings > 0 {
            self.weigh(frame, spot, evidence::density(layers, spot.at, self.track.particle), scatter);
        }
        self.push(frame, spot);
    }

    fn weigh(&mut self, frame: usize, spot: &Spot, density: f32, scatter: Scatter) {
        let squared_miss = squared_distance(self.expected_at(frame), spot.at);
        self.evidence += match self.track.sightings {
            1 => evidence::of_first_step(squared_miss, density),
            _ => evidence::of_step(squared_miss, scatter.get() * self.spread_at(frame), density),
        };
        self.evidence -= evidence::against(self.missed_before(frame), self.width, spot);
        let has_flown = squared_distance(self.track.start(), spot.at) >= LEAST_WAY * LEAST_WAY;
        self.is_track = self.track.sightings >= 2 && self.evidence >= evidence::CONVINCING && has_flown;
    }

    fn push(&mut self, frame: usize, spot: &Spot) {
        let n = (self.track.sightings.min(MEMORY - 1) + 1) as f32;
        let elapsed = (frame - self.track.last_frame) as f32;
        // The gains with which an alpha-beta filter gives the least-squares line through `n` points.
        let place_gain = (4.0 * n - 2.0) / (n * n + n);
        let velocity_gain = if n > 1.0 { 6.0 / (n * n + n) / elapsed } else { 0.0 };
        for (axis, expected) in self.expected_at(frame).into_iter().enumerate() {
            let miss = spot.at[axis] - expected;
            self.place[axis] = expected + place_gain * miss;
            self.velocity[axis] += velocity_gain * miss;
            if self.track.sightings >= MEMORY {
                self.acceleration[axis] +=
                    ACCELERATION_RENEWAL * (velocity_gain * miss / elapsed - self.acceleration[axis]);
            }
        }
        self.track.push(frame, spot, self.velocity);
        self.width = spot.blob.shape.width;
    }
}
