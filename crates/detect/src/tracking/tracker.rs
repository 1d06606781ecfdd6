use std::collections::VecDeque;

use weldscope_frames::{Encoding, Size};

use super::birth::{BIRTH_FRAMES, Birth, BirthSearch};
use super::flight::Flight;
use super::follow::Follower;
use super::layer::Layer;
use super::track::{Sighting, Track};
use crate::method::Detection;

/// A track may go unseen for this many frames in a row.
const MAX_GAP: usize = 3;
/// It may be resumed after this many, as when its drop has passed over the seam.
const MAX_ABSENCE: usize = 48;
/// A frame's sightings are final once it is this old. A flight that is no track by then is given up.
const DELAY: usize = 14;

/// Links the spatters of each frame to those before, in memory that does not grow with the recording.
///
/// ```
/// use weldscope_detect::{Blob, Detection, Rect, Tracker};
/// use weldscope_frames::{Encoding, Size};
///
/// let (mut tracker, mut links, mut tracks) = (Tracker::new(Size::PUBLISHED), Vec::new(), Vec::new());
/// for frame in 0..10 {
///     let blob = Blob::new(Rect { x: 20 + 7 * frame, y: 50, w: 2, h: 2 }, 0, 900 - 10 * frame);
///     let found = Detection { spatters: vec![blob], ..Detection::default() };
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
    /// The number of particles that have been given a number.
    particles: u64,
    /// By their age in frames, so the newest first.
    layers: VecDeque<Layer>,
    flights: Vec<Flight>,
    /// Tracks that have gone unseen, and may yet be resumed.
    lost: Vec<Flight>,
    follower: Follower,
    /// Where the zone was last seen.
    source: Option<[f32; 2]>,
    /// Empty between frames, and kept for its memory.
    births: Vec<Birth>,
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
            lost: Vec::new(),
            follower: Follower::default(),
            source: None,
            births: Vec::new(),
        }
    }

    /// Takes the next frame's spatters. It adds the sightings of an earlier frame, in the order of that frame's
    /// spatters, and the tracks that have ended.
    pub fn push(
        &mut self,
        found: &Detection,
        encoding: Encoding,
        sightings: &mut Vec<Sighting>,
        ended: &mut Vec<Track>,
    ) {
        let mut layer = if self.layers.len() > DELAY { self.settle_oldest(sightings) } else { Layer::default() };
        layer.fill(&found.spatters, encoding);
        self.layers.push_front(layer);
        let frame = self.frames;
        self.frames += 1;
        if let Some(zone) = found.zone {
            self.source = Some(zone.rect.middle());
        }

        self.follower.follow(&mut self.flights, frame, &mut self.layers);
        // New flights end a frame back, so that the newest frame can bear them out.
        let older = self.flights.len();
        self.start_flights(false);
        self.follower.follow(&mut self.flights[older..], frame, &mut self.layers);

        self.resume_lost(frame);
        self.end_flights(|flight| {
            frame - flight.track.last_frame > MAX_GAP || (!flight.is_track && frame - flight.track.first_frame >= DELAY)
        });
        let over = self.lost.extract_if(.., |flight| frame - flight.track.last_frame > MAX_ABSENCE);
        ended.extend(over.map(|flight| flight.track));
    }

    /// A new track may be the rest of a lost one, and one drop must count once.
    fn resume_lost(&mut self, frame: usize) {
        for flight in self.flights.iter_mut().filter(|flight| flight.is_track && flight.is_new) {
            flight.is_new = false;
            let misfits = self.lost.iter().map(|lost| lost.misfit_as_start_of(flight)).enumerate();
            let mut fitting = misfits.filter(|&(_, misfit)| misfit <= 1.0);
            // In a crowd several may fit, and then none is known to be the one.
            if let (Some((index, _)), None) = (fitting.next(), fitting.next()) {
                let mut resumed = self.lost.swap_remove(index);
                resumed.resume_as(flight, frame, &mut self.layers);
                *flight = resumed;
            }
        }
    }

    /// The spots of a flight that is no track are left on their own.
    fn end_flights(&mut self, is_over: impl Fn(&Flight) -> bool) {
        for flight in self.flights.extract_if(.., |flight| is_over(flight)) {
            if flight.is_track {
                self.lost.push(flight);
                continue;
            }
            let track = flight.track;
            let layers = self.layers.range_mut(self.frames - 1 - track.last_frame..self.frames - track.first_frame);
            for spot in layers.flat_map(|layer| &mut layer.spots) {
                spot.particle.take_if(|particle| *particle == track.particle);
            }
        }
    }

    /// Adds all that is still held.
    pub fn finish(&mut self, sightings: &mut Vec<Sighting>, ended: &mut Vec<Track>) {
        self.start_flights(true);
        self.end_flights(|_| true);
        ended.extend(self.lost.drain(..).map(|flight| flight.track));
        while !self.layers.is_empty() {
            self.settle_oldest(sightings);
        }
    }

    /// Gives the layer back empty, to be used again.
    fn settle_oldest(&mut self, sightings: &mut Vec<Sighting>) -> Layer {
        let frame = self.frames - self.layers.len();
        let mut layer = self.layers.pop_back().unwrap_or_default();
        for spot in layer.spots.drain(..) {
            let particle = spot.particle.unwrap_or_else(|| self.new_particle());
            sightings.push(Sighting { frame, particle, blob: spot.blob });
        }
        layer.free.clear();
        layer
    }

    fn new_particle(&mut self) -> u64 {
        self.particles += 1;
        self.particles - 1
    }

    /// Starts flights from three free spots each.
    fn start_flights(&mut self, is_final: bool) {
        let mut births = std::mem::take(&mut self.births);
        let (layers, scatter) = (&self.layers, self.follower.scatter());
        BirthSearch { size: self.size, layers, is_final, scatter, source: self.source }.propose(&mut births);
        births.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for Birth { spots, .. } in births.drain(..) {
            if spots.iter().all(|spot| self.layers[spot.age].spots[spot.index].particle.is_none()) {
                let newest = self.frames - 1;
                let mut flight = Flight::new(self.new_particle(), newest - spots[0].age);
                for spot in spots {
                    flight.take(newest - spot.age, &mut self.layers, [spot.age, spot.index], scatter);
                }
                self.flights.push(flight);
            }
        }
        self.births = births;
        self.layers.iter_mut().take(BIRTH_FRAMES).for_each(Layer::drop_taken);
    }
}
