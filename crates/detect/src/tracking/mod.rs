//! Links spatters from frame to frame, as a stream.
//!
//! A spatter flies nearly straight and often further in a frame than the distance to its neighbours, so the nearest
//! spot is a poor guess. A track is born only of three spots in a line, evenly spaced in time. From then on it takes
//! the spot nearest to where its velocity leads.

mod track;

use std::collections::VecDeque;

use weldscope_frames::{Encoding, Size};

pub use self::track::Track;
use crate::Blob;

/// A track may go unseen for this many frames in a row.
const MAX_GAP: usize = 2;
/// The frames between three spots that can start a track.
const BIRTH_STEPS: [(usize, usize); 3] = [(1, 1), (1, 2), (2, 1)];
/// A frame's links are final once it is this old.
const DELAY: usize = 3;
/// The fastest spatter crosses the frame's diagonal in this many frames.
const FASTEST_CROSSING: f32 = 6.0;
/// In a crowd, the reach shrinks to hold about this many spots, so that the work stays linear.
const MOST_WITHIN_REACH: f32 = 16.0;

/// One sighting of a spatter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Its frame.
    pub frame: usize,
    /// The same for all sightings of one spatter. A spot that joined no track has a number of its own.
    pub particle: u64,
    /// Its box.
    pub blob: Blob,
}

#[derive(Clone, Copy, Debug)]
struct Spot {
    at: [f32; 2],
    /// How far its middle may be off.
    slack: f32,
    peak: f32,
    blob: Blob,
    particle: Option<u64>,
}

/// One frame's spots.
#[derive(Debug, Default)]
struct Layer {
    spots: Vec<Spot>,
    /// The place and the index of those that had no track when last looked at, sorted by `y`.
    free: Vec<([f32; 2], usize)>,
}

impl Layer {
    /// The free spots within a radius, with their squared distances.
    fn near(&self, [x, y]: [f32; 2], radius: f32) -> impl Iterator<Item = (usize, f32)> {
        let band = &self.free[self.free.partition_point(|(at, _)| at[1] < y - radius)..];
        let band = band.iter().take_while(move |(at, _)| at[1] <= y + radius);
        band.map(move |(at, index)| (*index, (at[0] - x).powi(2) + (at[1] - y).powi(2)))
            .filter(move |(_, squared)| *squared <= radius * radius)
    }

    fn drop_taken(&mut self) {
        self.free.retain(|&(_, index)| self.spots[index].particle.is_none());
    }
}

#[derive(Debug)]
struct Flight {
    track: Track,
    /// Smoothed, at its last sighting.
    place: [f32; 2],
    velocity: [f32; 2],
    slack: f32,
}

impl Flight {
    fn expected(&self, frame: usize) -> [f32; 2] {
        let elapsed = (frame - self.track.last_frame) as f32;
        [0, 1].map(|axis| self.place[axis] + elapsed * self.velocity[axis])
    }

    /// A least-squares line through the first few sightings, and a fading memory after them, since paths bend.
    fn push(&mut self, frame: usize, spot: &mut Spot) {
        let (n, elapsed) = (self.track.sightings.min(4) as f32 + 1.0, (frame - self.track.last_frame) as f32);
        let (pull, turn) = ((4.0 * n - 2.0) / (n * n + n), if n > 1.0 { 6.0 / (n * n + n) / elapsed } else { 0.0 });
        for (axis, expected) in self.expected(frame).into_iter().enumerate() {
            self.place[axis] = expected + pull * (spot.at[axis] - expected);
            self.velocity[axis] += turn * (spot.at[axis] - expected);
        }
        self.track.push(frame, spot);
        (self.slack, spot.particle) = (spot.slack, Some(self.track.particle));
    }
}

/// How far from a straight, even flight a spatter may be found.
fn tolerance(slack: f32, speed: f32) -> f32 {
    slack + 0.08 * speed
}

/// Links the spatters of each frame to those before, in memory that does not grow with the recording.
///
/// ```
/// use weldscope_detect::{Blob, Rect, Tracker};
/// use weldscope_frames::{Encoding, Size};
///
/// let (mut tracker, mut links, mut tracks) = (Tracker::new(Size::PUBLISHED), Vec::new(), Vec::new());
/// for frame in 0..10 {
///     let blob = Blob { rect: Rect { x: 20 + 7 * frame, y: 50, w: 2, h: 2 }, sum: 0, peak: 900 - 10 * frame };
///     tracker.push(&[blob], Encoding::UNSIGNED, &mut links, &mut tracks);
/// }
/// tracker.finish(&mut links, &mut tracks);
/// assert_eq!((links.len(), tracks[0].speed(), tracks[0].cooling()), (10, 7.0, 10.0));
/// ```
#[derive(Debug)]
pub struct Tracker {
    size: Size,
    /// The number of the next frame.
    frame: usize,
    particles: u64,
    /// The newest first.
    layers: VecDeque<Layer>,
    flights: Vec<Flight>,
    /// Possible links, as a cost and what they would join.
    offers: Vec<(f32, [usize; 4])>,
}

impl Tracker {
    /// Starts at frame 0.
    pub fn new(size: Size) -> Self {
        Self { size, frame: 0, particles: 0, layers: VecDeque::new(), flights: Vec::new(), offers: Vec::new() }
    }

    /// Takes the next frame's spatters. It adds the links of an earlier frame, in the order of that frame's spatters,
    /// and the tracks that have ended.
    pub fn push(&mut self, spatters: &[Blob], encoding: Encoding, links: &mut Vec<Link>, ended: &mut Vec<Track>) {
        let mut layer = if self.layers.len() > DELAY { self.settle_oldest(links) } else { Layer::default() };
        layer.spots.extend(spatters.iter().map(|&blob| Spot {
            at: blob.rect.middle(),
            slack: 2.0 + 0.25 * f32::from(blob.rect.w.max(blob.rect.h)),
            peak: blob.peak_value(encoding) as f32,
            blob,
            particle: None,
        }));
        layer.free.extend(layer.spots.iter().enumerate().map(|(index, spot)| (spot.at, index)));
        layer.free.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
        self.layers.push_front(layer);

        self.continue_flights();
        self.start_flights();
        let frame = self.frame;
        let lost = self.flights.extract_if(.., |flight| frame - flight.track.last_frame > MAX_GAP);
        ended.extend(lost.map(|flight| flight.track));
        self.frame += 1;
    }

    /// Adds all that is still held.
    pub fn finish(&mut self, links: &mut Vec<Link>, ended: &mut Vec<Track>) {
        while !self.layers.is_empty() {
            self.settle_oldest(links);
        }
        ended.extend(self.flights.drain(..).map(|flight| flight.track));
    }

    /// Gives the layer back empty, to be used again.
    fn settle_oldest(&mut self, links: &mut Vec<Link>) -> Layer {
        let frame = self.frame - self.layers.len();
        let mut layer = self.layers.pop_back().unwrap_or_default();
        for spot in layer.spots.drain(..) {
            links.push(Link { frame, particle: spot.particle.unwrap_or_else(|| self.new_particle()), blob: spot.blob });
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

    fn continue_flights(&mut self) {
        let (frame, now) = (self.frame, &self.layers[0]);
        for (index, flight) in self.flights.iter().enumerate() {
            let missed = (frame - flight.track.last_frame - 1) as f32;
            let speed = flight.velocity[0].abs() + flight.velocity[1].abs();
            let radius = tolerance(flight.slack, speed) * (1.0 + 0.3 * missed);
            let cost = |squared: f32| squared / (radius * radius) + 0.3 * missed;
            let near = now.near(flight.expected(frame), radius);
            self.offers.extend(near.map(|(spot, squared)| (cost(squared), [index, spot, 0, 0])));
        }
        let mut offers = self.cheapest_first();
        for (_, [flight, spot, ..]) in offers.drain(..) {
            let (flight, spot) = (&mut self.flights[flight], &mut self.layers[0].spots[spot]);
            if flight.track.last_frame < frame && spot.particle.is_none() {
                flight.push(frame, spot);
            }
        }
        self.offers = offers;
        self.layers[0].drop_taken();
    }

    fn start_flights(&mut self) {
        let (width, height) = (self.size.width() as f32, self.size.height() as f32);
        for (kind, (first_step, second_step)) in BIRTH_STEPS.into_iter().enumerate() {
            let Some(first) = self.layers.get(first_step + second_step).filter(|first| !first.free.is_empty()) else {
                continue;
            };
            let (second, third) = (&self.layers[second_step], &self.layers[0]);
            let in_crowd =
                (MOST_WITHIN_REACH * width * height / std::f32::consts::PI / second.free.len() as f32).sqrt();
            let reach = in_crowd.min(second_step as f32 * width.hypot(height) / FASTEST_CROSSING);
            for &(end, last) in &third.free {
                for (middle, squared) in second.near(end, reach) {
                    let (at, back) = (second.spots[middle].at, first_step as f32 / second_step as f32);
                    let start = [0, 1].map(|axis| at[axis] - back * (end[axis] - at[axis]));
                    let speed = squared.sqrt() / second_step as f32;
                    let radius = tolerance(second.spots[middle].slack, speed);
                    // Of equally straight lines, the slower is the likelier.
                    let cost = |off: f32| off / (radius * radius) + speed / reach + 0.5 * f32::from(kind > 0);
                    let near = first.near(start, radius);
                    self.offers.extend(near.map(|(earliest, off)| (cost(off), [kind, earliest, middle, last])));
                }
            }
        }
        let mut offers = self.cheapest_first();
        for (_, [kind, earliest, middle, last]) in offers.drain(..) {
            let (first_step, second_step) = BIRTH_STEPS[kind];
            let spots = [(first_step + second_step, earliest), (second_step, middle), (0, last)];
            if spots.iter().all(|&(age, index)| self.layers[age].spots[index].particle.is_none()) {
                let track = Track::new(self.new_particle(), self.frame - spots[0].0);
                let mut flight = Flight { track, place: [0.0; 2], velocity: [0.0; 2], slack: 0.0 };
                spots
                    .into_iter()
                    .for_each(|(age, index)| flight.push(self.frame - age, &mut self.layers[age].spots[index]));
                self.flights.push(flight);
            }
        }
        self.offers = offers;
        self.layers.iter_mut().for_each(Layer::drop_taken);
    }
}
