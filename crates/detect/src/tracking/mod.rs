//! Links spatters from frame to frame, as a stream.
//!
//! A spatter flies nearly straight and often further in a frame than the distance to its neighbours, so the nearest
//! spot is a poor guess. A track is born only of three spots in a line, evenly spaced in time, or in a crowd of four.
//! From then on it takes
//! the spot nearest to where its velocity leads.

mod flight;
mod layer;
mod track;

use std::collections::VecDeque;
use std::f32::consts::{LN_2, PI};

use weldscope_frames::{Encoding, Size};

use self::flight::{Flight, sideways, spread};
use self::layer::{Layer, Spot, squared_distance};
pub use self::track::Track;
use crate::method::{Blob, Detection};

/// A track may go unseen for this many frames in a row.
const MAX_GAP: usize = 3;
/// The frames between three spots that can start a track.
const BIRTH_STEPS: [(usize, usize); 3] = [(1, 1), (1, 2), (2, 1)];
/// A frame's sightings are final once it is this old.
const DELAY: usize = 4;
/// The fastest spatter crosses the frame's diagonal in this many frames.
const FASTEST_CROSSING: f32 = 6.0;
/// In a crowd, the reach shrinks to hold about this many spots, so that the work stays linear.
const MOST_WITHIN_REACH: f32 = 10.0;

/// With more free spots than this within reach, a track needs a fourth to be born.
const CROWD: usize = 6;
/// The scatter is learnt, between these, since it follows the spots' size and noise.
const FIRST_SCATTER: f32 = 1.0;
const SCATTERS: [f32; 2] = [0.25, 9.0];
/// A spot may be this many times the mean squared distance from where it was expected.
const SEARCH_LIMIT: f32 = 10.0;

/// One sighting of a spatter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Its frame.
    pub frame: usize,
    /// The same for all sightings of one spatter. A spot that joined no track has a number of its own.
    pub particle: u64,
    /// Its box.
    pub blob: Blob,
}

/// Links the spatters of each frame to those before, in memory that does not grow with the recording.
///
/// ```
/// use weldscope_detect::{Blob, Detection, Rect, Tracker};
/// use weldscope_frames::{Encoding, Size};
///
/// let (mut tracker, mut links, mut tracks) = (Tracker::new(Size::PUBLISHED), Vec::new(), Vec::new());
/// for frame in 0..10 {
///     let blob = Blob { rect: Rect { x: 20 + 7 * frame, y: 50, w: 2, h: 2 }, sum: 0, peak: 900 - 10 * frame };
///     let found = Detection { zone: None, spatters: vec![blob] };
///     tracker.push(&found, Encoding::UNSIGNED, &mut links, &mut tracks);
/// }
/// tracker.finish(&mut links, &mut tracks);
/// assert_eq!((links.len(), tracks[0].speed(), tracks[0].cooling()), (10, 7.0, 10.0));
/// ```
#[derive(Debug)]
pub struct Tracker {
    size: Size,
    /// The number of frames taken.
    frames: usize,
    particles: u64,
    /// The newest first.
    layers: VecDeque<Layer>,
    flights: Vec<Flight>,
    /// The mean squared distance of old flights from where they were expected, in units of [`spread`].
    scatter: f32,
    /// Where the zone was last seen.
    source: Option<[f32; 2]>,
    /// Possible matches, as a cost and what they would join.
    offers: Vec<(f32, [usize; 4])>,
}

impl Tracker {
    /// Starts at frame 0.
    pub fn new(size: Size) -> Self {
        Self {
            size,
            frames: 0,
            particles: 0,
            layers: VecDeque::new(),
            flights: Vec::new(),
            scatter: FIRST_SCATTER,
            source: None,
            offers: Vec::new(),
        }
    }

    /// Takes the next frame's spatters. It adds the sightings of an earlier frame, in the order of that frame's spatters,
    /// and the tracks that have ended.
    pub fn push(
        &mut self,
        found: &Detection,
        encoding: Encoding,
        sightings: &mut Vec<Sighting>,
        ended: &mut Vec<Track>,
    ) {
        let mut layer = if self.layers.len() > DELAY { self.settle_oldest(sightings) } else { Layer::default() };
        layer.spots.extend(found.spatters.iter().map(|&blob| Spot {
            at: blob.rect.middle(),

            peak: blob.peak_value(encoding) as f32,
            blob,
            particle: None,
        }));
        layer.free.extend(layer.spots.iter().enumerate().map(|(index, spot)| (spot.at, index)));
        layer.free.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
        self.layers.push_front(layer);

        self.frames += 1;
        self.continue_flights(0);
        self.source = found.zone.map(|zone| zone.rect.middle()).or(self.source);
        let (older, frame) = (self.flights.len(), self.frames - 1);
        self.start_flights(1);
        self.continue_flights(older);
        let lost = self.flights.extract_if(.., |flight| frame - flight.track.last_frame > MAX_GAP);
        ended.extend(lost.map(|flight| flight.track));
    }

    /// Adds all that is still held.
    pub fn finish(&mut self, sightings: &mut Vec<Sighting>, ended: &mut Vec<Track>) {
        self.start_flights(0);
        while !self.layers.is_empty() {
            self.settle_oldest(sightings);
        }
        ended.extend(self.flights.drain(..).map(|flight| flight.track));
    }

    /// Gives the layer back empty, to be used again.
    fn settle_oldest(&mut self, sightings: &mut Vec<Sighting>) -> Layer {
        let frame = self.frames - self.layers.len();
        let mut layer = self.layers.pop_back().unwrap_or_default();
        for spot in layer.spots.drain(..) {
            sightings.push(Sighting {
                frame,
                particle: spot.particle.unwrap_or_else(|| self.new_particle()),
                blob: spot.blob,
            });
        }
        layer.free.clear();
        layer
    }

    fn new_particle(&mut self) -> u64 {
        self.particles += 1;
        self.particles - 1
    }

    fn cheapest_first(&mut self) -> Vec<(f32, [usize; 4])> {
        self.offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        std::mem::take(&mut self.offers)
    }

    /// Gives the newest frame's spots to the flights from `first` on.
    fn continue_flights(&mut self, first: usize) {
        let (frame, now) = (self.frames - 1, &self.layers[0]);
        let spread_of = |flight: &Flight| {
            let speed = flight.velocity[0].abs() + flight.velocity[1].abs();
            spread(flight.track.sightings, frame - flight.track.last_frame - 1, speed)
        };
        for (index, flight) in self.flights.iter().enumerate().skip(first) {
            let (expected, missed) = (self.scatter * spread_of(flight), (frame - flight.track.last_frame - 1) as f32);
            // Less the logarithm of the match's likelihood.
            let odds = expected.ln() + 0.7 * missed + flight.doubt;
            let cost = |squared: f32| squared / expected + odds;
            let near = now.near(flight.expected(frame), (SEARCH_LIMIT * expected).sqrt());
            self.offers.extend(near.map(|(spot, squared)| (cost(squared), [index, spot, 0, 0])));
        }
        let mut offers = self.cheapest_first();
        for (_, [flight, spot, ..]) in offers.drain(..) {
            let (flight, spot) = (&mut self.flights[flight], &mut self.layers[0].spots[spot]);
            if flight.track.last_frame < frame && spot.particle.is_none() {
                let miss = squared_distance(flight.expected(frame), spot.at) / spread_of(flight);
                flight.doubt +=
                    0.3 * (miss / self.scatter + 2.0 * (frame - flight.track.last_frame - 1) as f32 - flight.doubt);
                if flight.track.sightings >= 10 {
                    // This follows the median, which wrong matches cannot drag up as they would a mean.
                    let step = if miss > LN_2 * self.scatter { 1.01 } else { 0.99 };
                    self.scatter = (self.scatter * step).clamp(SCATTERS[0], SCATTERS[1]);
                }
                flight.push(frame, spot);
            }
        }
        self.offers = offers;
        self.layers[0].drop_taken();
    }

    /// Joins three free spots, the last of which is `age` frames old. At an age of 1, the newest frame can bear them out.
    fn start_flights(&mut self, age: usize) {
        let (width, height) = (self.size.width() as f32, self.size.height() as f32);
        let mut nearby = Vec::new();
        for (kind, (first_step, second_step)) in BIRTH_STEPS.into_iter().enumerate() {
            let first = self.layers.get(age + first_step + second_step);
            let Some(first) = first.filter(|first| !first.free.is_empty()) else { continue };
            let (second, third) = (&self.layers[age + second_step], &self.layers[age]);
            let in_crowd = (MOST_WITHIN_REACH * width * height / PI / second.free.len() as f32).sqrt();
            let reach = in_crowd.min(second_step as f32 * width.hypot(height) / FASTEST_CROSSING);
            for &(end, last) in &third.free {
                nearby.clear();
                nearby.extend(second.near(end, reach));
                // In a crowd, spots line up by chance, the more so with gaps between them.
                let is_crowded = nearby.len() > CROWD;
                for &(middle, squared) in &nearby {
                    let (at, speed) = (second.spots[middle].at, squared.sqrt() / second_step as f32);
                    let sideways = sideways(self.source, at, end);
                    if is_crowded && kind > 0 && sideways > 1.5 {
                        continue;
                    }
                    let after = |frames: f32| {
                        [0, 1].map(|axis| end[axis] + frames * (end[axis] - at[axis]) / second_step as f32)
                    };
                    let expected = self.scatter * spread(2, first_step - 1, speed);
                    let radius = (0.35 * SEARCH_LIMIT * expected).sqrt();
                    let nearest = |layer: &Layer, frames: f32| {
                        layer.near(after(frames), radius).min_by(|a, b| a.1.total_cmp(&b.1))
                    };
                    let Some((earliest, off)) = nearest(first, -((first_step + second_step) as f32)) else { continue };
                    let next = nearest(&self.layers[0], 1.0).filter(|_| age > 0);
                    if is_crowded && next.is_none() {
                        continue;
                    }
                    let fit = off / expected + next.map_or(0.6 * SEARCH_LIMIT, |(_, off)| off / expected);
                    let odds = 2.0 * speed / reach + 1.5 * f32::from(kind > 0) + sideways;
                    self.offers.push((fit + odds, [kind, earliest, middle, last]));
                }
            }
        }
        let mut offers = self.cheapest_first();
        for (_, [kind, earliest, middle, last]) in offers.drain(..) {
            let (first_step, second_step) = BIRTH_STEPS[kind];
            let spots = [(age + first_step + second_step, earliest), (age + second_step, middle), (age, last)];
            if spots.iter().all(|&(age, index)| self.layers[age].spots[index].particle.is_none()) {
                let track = Track::new(self.new_particle(), self.frames - 1 - spots[0].0);
                let mut flight = Flight { track, place: [0.0; 2], velocity: [0.0; 2], doubt: 2.0 };
                for (age, index) in spots {
                    flight.push(self.frames - 1 - age, &mut self.layers[age].spots[index]);
                }
                self.flights.push(flight);
            }
        }
        self.offers = offers;
        self.layers.iter_mut().for_each(Layer::drop_taken);
    }
}
