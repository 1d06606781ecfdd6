use weldscope_detect::{Condition, Sighting, Track, Tracker};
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
///
/// A repeated frame is no step in time, so the tracker never sees it. Its spatters are listed with the numbers that they
/// had in the frame that it repeats.
#[derive(Debug)]
pub struct Tracking {
    tracker: Tracker,
    tracks: Vec<Track>,
    encoding: Encoding,
    /// The recording's number for each frame that the tracker has seen.
    originals: Vec<usize>,
    frames: usize,
}

impl Tracking {
    /// Starts at frame 0.
    pub fn new(size: Size) -> Self {
        Self {
            tracker: Tracker::new(size),
            tracks: Vec::new(),
            encoding: Encoding::UNSIGNED,
            originals: Vec::new(),
            frames: 0,
        }
    }

    /// Takes the next batch, and gives the sightings that are final. Those of its last few frames come with the next.
    pub fn push(&mut self, batch: &Batch) -> Sightings {
        let mut list = Vec::with_capacity(batch.detections.iter().map(|found| found.spatters.len()).sum());
        for (detection, features) in batch.detections.iter().zip(&batch.features) {
            self.encoding = batch.encoding;
            if features.condition != Condition::Repeated || self.originals.is_empty() {
                self.originals.push(self.frames);
                self.tracker.push(detection, batch.encoding, &mut list, &mut self.tracks);
            }
            self.frames += 1;
        }
        self.in_recording(list)
    }

    /// The last sightings, and every track in the order of its number.
    pub fn finish(mut self) -> (Sightings, Vec<Track>) {
        let mut list = Vec::new();
        self.tracker.finish(&mut list, &mut self.tracks);
        self.tracks.sort_unstable_by_key(|track| track.particle);
        let sightings = self.in_recording(list);
        let retimed = |track: Track| {
            let (first, last) = (self.originals[track.first_frame], self.originals[track.last_frame]);
            track.retimed(first, last)
        };
        (sightings, self.tracks.into_iter().map(retimed).collect())
    }

    /// The tracker's sightings, in each frame of the recording that shows them.
    fn in_recording(&self, of_tracker: Vec<Sighting>) -> Sightings {
        if self.originals.len() == self.frames {
            return Sightings { list: of_tracker, encoding: self.encoding };
        }
        let mut list = Vec::new();
        for of_frame in of_tracker.chunk_by(|a, b| a.frame == b.frame) {
            let step = of_frame[0].frame;
            for frame in self.originals[step]..self.originals.get(step + 1).copied().unwrap_or(self.frames) {
                list.extend(of_frame.iter().map(|&sighting| Sighting { frame, ..sighting }));
            }
        }
        Sightings { list, encoding: self.encoding }
    }
}
