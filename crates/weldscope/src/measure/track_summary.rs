use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use weldscope_detect::{Condition, Features, Track, median};

/// A camera that can follow its spatter has over this share of the sightings in tracks. It is mostly over nine in ten.
const LEAST_LINKED: f64 = 0.15;
/// Fewer frames than this leave little room for a track.
const FEW_FRAMES: usize = 8;
/// Fewer sightings than this, in all or in a frame, may be the odd speck of noise.
const FEW_SIGHTINGS: f64 = 30.0;
const FEW_SIGHTINGS_A_FRAME: f64 = 0.5;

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
    /// Across its motion blur.
    pub diameter: f64,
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

    pub(crate) fn per_pixel(&self) -> f64 {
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
            diameter: track.diameter() * self.per_pixel(),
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
    /// The number of drops that were followed.
    pub count: usize,
    /// Whether the camera is too slow for paths. There are then no tracks, and no figures of them.
    pub too_slow: bool,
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
    /// The median diameter.
    pub median_diameter: Option<f64>,
}

impl TrackSummary {
    /// Whether so few sightings join up that those that do are only the slowest drops, and say nothing of the rest.
    pub(crate) fn is_too_slow(tracks: &[Track], features: &[Features]) -> bool {
        let new_frames = features.iter().filter(|frame| frame.condition == Condition::Sound);
        let sightings: f64 = new_frames.clone().map(|frame| frame.spatter_count).sum();
        let linked: f64 = tracks.iter().map(|track| f64::from(track.sightings)).sum();
        let frames = new_frames.count();
        frames >= FEW_FRAMES
            && sightings >= FEW_SIGHTINGS.max(FEW_SIGHTINGS_A_FRAME * frames as f64)
            && linked < LEAST_LINKED * sightings
    }

    pub(crate) fn new(tracks: &[Track], features: &[Features], units: TrackUnits, too_slow: bool) -> Self {
        let measures: Vec<_> = tracks.iter().map(|track| units.measures(track)).collect();
        let median_of = |measure: fn(&TrackMeasures) -> f64| median(measures.iter().map(measure));
        let welding = features.iter().filter(|frame| frame.has_zone()).count() as f64 * units.per_frame();
        let ejected = tracks.iter().filter(|track| features.get(track.first_frame).is_some_and(Features::has_zone));
        Self {
            count: tracks.len(),
            too_slow,
            units,
            ejection_rate: (welding > 0.0 && !too_slow).then(|| ejected.count() as f64 / welding),
            median_lifetime: median_of(|track| track.lifetime),
            median_speed: median_of(|track| track.speed),
            median_peak: median_of(|track| track.peak),
            median_cooling: median_of(|track| track.cooling),
            median_diameter: median_of(|track| track.diameter),
        }
    }
}
