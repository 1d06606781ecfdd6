use serde::Serialize;
use weldscope_detect::{Features, Sighting, Track, Tracker};
use weldscope_frames::{Encoding, Size};

use crate::{Batch, output};

/// Links the spatters of a recording's batches, and gives the rows of `spatters.csv` as they become final.
#[derive(Debug)]
pub struct Tracking {
    tracker: Tracker,
    links: Vec<Sighting>,
    tracks: Vec<Track>,
    encoding: Encoding,
}

impl Tracking {
    /// Starts at frame 0.
    pub fn new(size: Size) -> Self {
        Self { tracker: Tracker::new(size), links: Vec::new(), tracks: Vec::new(), encoding: Encoding::UNSIGNED }
    }

    /// Takes the next batch, and gives rows of `spatters.csv`. Its last few frames' rows come with the next.
    pub fn push(&mut self, batch: &Batch) -> Vec<u8> {
        self.link(batch);
        output::spatters_rows(&self.links, self.encoding)
    }

    /// Like [`Self::push`], but gives the links themselves.
    pub fn link(&mut self, batch: &Batch) -> &[Sighting] {
        self.links.clear();
        for detection in &batch.detections {
            self.encoding = batch.encoding;
            self.tracker.push(detection, batch.encoding, &mut self.links, &mut self.tracks);
        }
        &self.links
    }

    /// The last rows, and every track in the order of its number.
    pub fn finish(mut self) -> (Vec<u8>, Vec<Track>) {
        self.links.clear();
        self.tracker.finish(&mut self.links, &mut self.tracks);
        self.tracks.sort_unstable_by_key(|track| track.particle);
        (output::spatters_rows(&self.links, self.encoding), self.tracks)
    }
}

/// The units that tracks are given in: millimetres and seconds where scale and rate are known, else pixels and frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TrackUnits {
    /// `mm` or `px`.
    pub length: &'static str,
    /// `s` or `frame`.
    pub time: &'static str,
    /// The length of a pixel.
    pub per_pixel: f64,
    /// The time of a frame.
    pub per_frame: f64,
}

impl TrackUnits {
    /// The best units that a scale and a rate allow.
    pub fn new(mm_per_pixel: Option<f64>, fps: Option<f64>) -> Self {
        let (length, per_pixel) = mm_per_pixel.map_or(("px", 1.0), |mm| ("mm", mm));
        let (time, per_frame) = fps.map_or(("frame", 1.0), |fps| ("s", fps.recip()));
        Self { length, time, per_pixel, per_frame }
    }

    /// A track's lifetime, speed, direction in degrees, peak and cooling rate.
    pub fn measures(&self, track: &Track) -> [f64; 5] {
        let speed = track.speed() * self.per_pixel / self.per_frame;
        [
            track.lifetime() * self.per_frame,
            speed,
            track.direction(),
            track.peak.into(),
            track.cooling() / self.per_frame,
        ]
    }
}

/// A recording's tracks, summed up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrackSummary {
    /// The number of tracks.
    pub count: usize,
    /// The units of all that follows.
    pub units: TrackUnits,
    /// New tracks in each unit of time with the laser on, if it ever was.
    pub ejection_rate: Option<f64>,
    /// The median time from first to last sighting.
    pub median_lifetime: Option<f64>,
    /// The median speed in the picture's plane.
    pub median_speed: Option<f64>,
    /// The median of the tracks' highest peaks.
    pub median_peak: Option<f64>,
    /// The median fall of the peak in a unit of time.
    pub median_cooling: Option<f64>,
}

impl TrackSummary {
    pub(crate) fn new(tracks: &[Track], features: &[Features], units: TrackUnits) -> Self {
        let measures: Vec<_> = tracks.iter().map(|track| units.measures(track)).collect();
        let median = |column: usize| weldscope_detect::median(measures.iter().map(|measures| measures[column]));
        let welding = features.iter().filter(|frame| frame.has_zone()).count() as f64 * units.per_frame;
        let ejected = tracks.iter().filter(|track| features.get(track.first_frame).is_some_and(Features::has_zone));
        Self {
            count: tracks.len(),
            units,
            ejection_rate: (welding > 0.0).then(|| ejected.count() as f64 / welding),
            median_lifetime: median(0),
            median_speed: median(1),
            median_peak: median(3),
            median_cooling: median(4),
        }
    }
}
