use weldscope_frames::Encoding;

use super::{Blob, Detection, Pool};

/// Whether a frame shows its own moment of the weld.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Condition {
    /// It does.
    #[default]
    Sound,
    /// It is the frame before it, sent again.
    Repeated,
    /// Part of it is no picture, as after a lost network packet. Nothing is measured in it.
    Damaged,
    /// It is damaged, and the literal method has taken the recording's range from it all the same.
    DamagedInRange,
}

impl Condition {
    /// Whether part of the frame is no picture.
    pub fn is_damaged(self) -> bool {
        matches!(self, Self::Damaged | Self::DamagedInRange)
    }
}

/// One frame's features. A mean over no spatters, and a value of no zone, is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features {
    /// The mean area of the spatters' boxes, in pixels.
    pub spatter_area: f64,
    /// The number of spatters.
    pub spatter_count: f64,
    /// The mean of the spatters' levels.
    pub spatter_level: f64,
    /// The zone's level.
    pub zone_level: f64,
    /// The mean of the spatters' peaks.
    pub spatter_peak: f64,
    /// The zone's peak.
    pub zone_peak: f64,
    /// The melt pool, if there is one that could be measured.
    pub pool: Option<Pool>,
    /// [`Detection::surroundings`].
    pub surroundings: Option<f32>,
    /// Whether they can be trusted.
    pub condition: Condition,
}

impl Features {
    /// The column names. The first four are the paper's.
    pub const NAMES: [&str; 6] =
        ["spatter_area", "spatter_count", "spatter_level", "zone_level", "spatter_peak", "zone_peak"];

    /// Sums up one frame's boxes.
    pub fn new(detection: &Detection, encoding: Encoding) -> Self {
        let spatters = &detection.spatters;
        let mean = |value: &dyn Fn(&Blob) -> f64| pairwise_sum(spatters, value) / spatters.len().max(1) as f64;
        Self {
            spatter_area: mean(&|blob| blob.rect.area().into()),
            spatter_count: spatters.len() as f64,
            spatter_level: mean(&|blob| blob.level(encoding)),
            zone_level: match (detection.core_level, detection.zone) {
                (Some(level), _) => level,
                (None, Some(zone)) => zone.level(encoding),
                (None, None) => 0.0,
            },
            pool: detection.pool,
            surroundings: detection.surroundings,
            spatter_peak: mean(&|blob| blob.peak_value(encoding)),
            zone_peak: detection.zone.map_or(0.0, |zone| zone.peak_value(encoding)),
            condition: Condition::Sound,
        }
    }

    /// The values, in the order of [`Self::NAMES`].
    pub fn to_array(self) -> [f64; 6] {
        [self.spatter_area, self.spatter_count, self.spatter_level, self.zone_level, self.spatter_peak, self.zone_peak]
    }

    /// The pool's measures, in the order of [`Pool::NAMES`]. They are 0 without a zone, and NaN where there is one
    /// and they could not be measured.
    pub fn pool_columns(&self) -> [f32; Pool::NAMES.len()] {
        self.pool.map_or([if self.has_zone() { f32::NAN } else { 0.0 }; _], Pool::to_array)
    }

    /// Whether a column, by its place in [`Self::NAMES`], had anything to measure in this frame.
    pub fn is_measured(&self, column: usize) -> bool {
        match Self::NAMES[column] {
            "spatter_count" => true,
            "zone_level" | "zone_peak" => self.has_zone(),
            _ => self.spatter_count > 0.0,
        }
    }

    /// Whether the frame has a welding zone.
    pub fn has_zone(&self) -> bool {
        // In signed or floating values, a zone's level can be 0 by chance.
        self.zone_level != 0.0 || self.zone_peak.abs() > 0.0
    }
}

impl From<[f64; 6]> for Features {
    fn from([spatter_area, spatter_count, spatter_level, zone_level, spatter_peak, zone_peak]: [f64; 6]) -> Self {
        Self {
            spatter_area,
            spatter_count,
            spatter_level,
            zone_level,
            spatter_peak,
            zone_peak,
            pool: None,
            surroundings: None,
            condition: Condition::Sound,
        }
    }
}

/// Adds in NumPy's order, so that a mean equals NumPy's to the last digit.
fn pairwise_sum(blobs: &[Blob], value: &dyn Fn(&Blob) -> f64) -> f64 {
    if blobs.len() > 128 {
        let (first, second) = blobs.split_at(blobs.len() / 16 * 8);
        return pairwise_sum(first, value) + pairwise_sum(second, value);
    }
    let (groups, rest) = blobs.as_chunks::<8>();
    let [a, b, c, d, e, f, g, h] =
        std::array::from_fn(|lane| groups.iter().fold(0.0, |sum, group| sum + value(&group[lane])));
    rest.iter().fold(((a + b) + (c + d)) + ((e + f) + (g + h)), |sum, blob| sum + value(blob))
}
