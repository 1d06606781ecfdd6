use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use weldscope_detect::{Features, Track, median};

/// The units that tracks are given in: millimetres and seconds where scale and rate are known, else pixels and frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackUnits {
    /// What a pixel spans on the workpiece.
    pub mm_per_pixel: Option<f64>,
    /// Frames a second.
    pub fps: Option<f64>,
}

/// One track, in some [`TrackUnits`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackMeasures {
    /// From its first sighting to its last.
    pub lifetime: f64,
    /// The mean along its path.
    pub speed: f64,
    /// In degrees: 0 is to the right, and 90 up.
    pub direction: f64,
    /// Its highest, in the file's units.
    pub peak: f64,
    /// The fall of its peak in a unit of time.
    pub cooling: f64,
}

impl TrackUnits {
    /// `mm` or `px`.
    pub fn length(&self) -> &'static str {
        if self.mm_per_pixel.is_some() { "mm" } else { "px" }
    }

    /// `s` or `frame`.
    pub fn time(&self) -> &'static str {
        if self.fps.is_some() { "s" } else { "frame" }
    }

    fn per_pixel(&self) -> f64 {
        self.mm_per_pixel.unwrap_or(1.0)
    }

    fn per_frame(&self) -> f64 {
        self.fps.map_or(1.0, f64::recip)
    }

    /// A track in these units.
    pub fn measures(&self, track: &Track) -> TrackMeasures {
        TrackMeasures {
            lifetime: track.lifetime() * self.per_frame(),
            speed: track.speed() * self.per_pixel() / self.per_frame(),
            direction: track.direction(),
            peak: track.peak.into(),
            cooling: track.cooling() / self.per_frame(),
        }
    }
}

impl Serialize for TrackUnits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut units = serializer.serialize_struct("TrackUnits", 4)?;
        units.serialize_field("length", self.length())?;
        units.serialize_field("time", self.time())?;
        units.serialize_field("per_pixel", &self.per_pixel())?;
        units.serialize_field("per_frame", &self.per_frame())?;
        units.end()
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
        let median_of = |measure: fn(&TrackMeasures) -> f64| median(measures.iter().map(measure));
        let welding = features.iter().filter(|frame| frame.has_zone()).count() as f64 * units.per_frame();
        let ejected = tracks.iter().filter(|track| features.get(track.first_frame).is_some_and(Features::has_zone));
        Self {
            count: tracks.len(),
            units,
            ejection_rate: (welding > 0.0).then(|| ejected.count() as f64 / welding),
            median_lifetime: median_of(|track| track.lifetime),
            median_speed: median_of(|track| track.speed),
            median_peak: median_of(|track| track.peak),
            median_cooling: median_of(|track| track.cooling),
        }
    }
}
