//! Gives a frame's spots to the flights that expect them.

use super::flight::Flight;
use super::layer::{Layer, squared_distance};
use super::scatter::{SEARCH_LIMIT, Scatter};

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

    /// Gives each flight at most one of the free spots of a frame that is later than all its sightings.
    pub fn follow(&mut self, flights: &mut [Flight], frame: usize, layer: &mut Layer) {
        for (index, flight) in flights.iter().enumerate() {
            let usual_miss = self.scatter.get() * flight.spread_at(frame);
            let search_radius = (SEARCH_LIMIT * usual_miss).sqrt();
            let of_flight = usual_miss.ln() + COST_PER_MISSED_FRAME * flight.missed_before(frame) as f32 + flight.doubt;
            self.matches.extend(layer.near(flight.expected_at(frame), search_radius).map(|near| Match {
                cost: near.squared_distance / usual_miss + of_flight,
                flight: index,
                spot: near.index,
            }));
        }
        self.matches.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for Match { flight, spot, .. } in self.matches.drain(..) {
            let (flight, spot) = (&mut flights[flight], &mut layer.spots[spot]);
            if flight.track.last_frame < frame && spot.particle.is_none() {
                let miss = squared_distance(flight.expected_at(frame), spot.at) / flight.spread_at(frame);
                flight.update_doubt(frame, miss / self.scatter.get());
                if flight.track.sightings >= TRUSTED_SIGHTINGS {
                    self.scatter.learn(miss);
                }
                flight.push(frame, spot);
            }
        }
        layer.drop_taken();
    }
}
