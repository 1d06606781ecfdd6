use weldscope_detect::{Sighting, Track, Tracker};
use weldscope_frames::{Encoding, Size};

use super::Batch;

/// Spatters as they were seen, frame by frame, each with the number of its track.
#[derive(Clone, Debug)]
pub struct Sightings {
    /// In the order of their frames.
    pub list: Vec<Sighting>,
    /// What their counts mean.
    pub encoding: Encoding,
}

impl Default for Sightings {
    fn default() -> Self {
        Self { list: Vec::new(), encoding: Encoding::UNSIGNED }
    }
}

impl Sightings {
    /// Adds later ones of the same recording.
    pub fn append(&mut self, mut later: Self) {
        self.list.append(&mut later.list);
        self.encoding = later.encoding;
    }
}

/// Links the spatters of a recording's batches into tracks.
#[derive(Debug)]
pub struct Tracking {
    tracker: Tracker,
    tracks: Vec<Track>,
    encoding: Encoding,
}

impl Tracking {
    /// Starts at frame 0.
    pub fn new(size: Size) -> Self {
        Self { tracker: Tracker::new(size), tracks: Vec::new(), encoding: Encoding::UNSIGNED }
    }

    /// Takes the next batch, and gives the sightings that are final. Those of its last few frames come with the next.
    pub fn push(&mut self, batch: &Batch) -> Sightings {
        let mut list = Vec::with_capacity(batch.detections.iter().map(|found| found.spatters.len()).sum());
        for detection in &batch.detections {
            self.encoding = batch.encoding;
            self.tracker.push(detection, batch.encoding, &mut list, &mut self.tracks);
        }
        Sightings { list, encoding: self.encoding }
    }

    /// The last sightings, and every track in the order of its number.
    pub fn finish(mut self) -> (Sightings, Vec<Track>) {
        let mut list = Vec::new();
        self.tracker.finish(&mut list, &mut self.tracks);
        self.tracks.sort_unstable_by_key(|track| track.particle);
        (Sightings { list, encoding: self.encoding }, self.tracks)
    }
}
