//! Gives a frame's spots to the flights that expect them.

use std::collections::VecDeque;

use super::evidence;
use super::flight::Flight;
use super::layer::Layer;
use super::scatter::{SEARCH_LIMIT, Scatter};
use crate::distance::squared_distance;

/// A flight that was just seen is preferred to one that was not, by this much a frame.
const COST_PER_MISSED_FRAME: f32 = 0.7;
/// Only a flight with this many sightings is trusted to tell the scatter.
const TRUSTED_SIGHTINGS: u32 = 10;

/// A spot that a flight could take.
#[derive(Debug)]
struct Match {
    cost: f32,
    flight: usize,
    spot: usize,
}

/// Continues flights, and learns their scatter as it does.
#[derive(Debug, Default)]
pub(super) struct Follower {
    scatter: Scatter,
    /// Empty between frames, and kept for its memory.
    matches: Vec<Match>,
}

impl Follower {
    pub fn scatter(&self) -> Scatter {
        self.scatter
    }

    /// Gives each flight at most one of the free spots of the newest layer, which is later than all its sightings.
    pub fn follow(&mut self, flights: &mut [Flight], frame: usize, layers: &mut VecDeque<Layer>) {
        let layer = &layers[0];
        for (index, flight) in flights.iter().enumerate() {
            let usual_miss = self.scatter.get() * flight.spread_at(frame);
            let search_radius = (SEARCH_LIMIT * usual_miss).sqrt();
            let of_flight = usual_miss.ln() + COST_PER_MISSED_FRAME * flight.missed_before(frame) as f32 + flight.doubt;
            self.matches.extend(layer.near(flight.expected_at(frame), search_radius).map(|near| Match {
                cost: near.squared_distance / usual_miss
                    + of_flight
                    + evidence::against(0, flight.width, &layer.spots[near.index]),
                flight: index,
                spot: near.index,
            }));
        }
        self.matches.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for Match { flight, spot: index, .. } in self.matches.drain(..) {
            let (flight, spot) = (&mut flights[flight], &layers[0].spots[index]);
            if flight.track.last_frame < frame && spot.particle.is_none() {
                let miss = squared_distance(flight.expected_at(frame), spot.at) / flight.spread_at(frame);
                flight.update_doubt(frame, miss / self.scatter.get());
                if flight.track.sightings >= TRUSTED_SIGHTINGS {
                    self.scatter.learn(miss);
                }
                flight.take(frame, layers, [0, index], self.scatter);
            }
        }
        layers[0].drop_taken();
    }
}
