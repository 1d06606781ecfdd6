//! The features that a model takes, and what they say about a window.

use serde::{Deserialize, Serialize};
use weldscope_detect::Features;

/// A mean needs something to measure in one frame of this many, so that it does not rest on a stray spatter.
const MEASURED_IN_ONE_OF: usize = 8;
/// A window of welding may lack a zone in one frame of this many. More would let the dark tail of a weld count as one.
const ZONELESS_IN_ONE_OF: usize = 10;

/// One of the paper's four features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    /// [`Features::spatter_area`].
    SpatterArea,
    /// [`Features::spatter_count`].
    SpatterCount,
    /// [`Features::spatter_level`].
    SpatterLevel,
    /// [`Features::zone_level`].
    ZoneLevel,
}

impl Feature {
    /// All four, in the order of their columns.
    pub const ALL: [Self; 4] = [Self::SpatterArea, Self::SpatterCount, Self::SpatterLevel, Self::ZoneLevel];

    /// Its column's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::SpatterArea => "spatter_area",
            Self::SpatterCount => "spatter_count",
            Self::SpatterLevel => "spatter_level",
            Self::ZoneLevel => "zone_level",
        }
    }

    /// Its place in [`Features::NAMES`].
    fn column(self) -> usize {
        self as usize
    }

    /// Its value in a frame.
    pub fn of(self, frame: &Features) -> f64 {
        match self {
            Self::SpatterArea => frame.spatter_area,
            Self::SpatterCount => frame.spatter_count,
            Self::SpatterLevel => frame.spatter_level,
            Self::ZoneLevel => frame.zone_level,
        }
    }

    /// Its mean over a window.
    pub fn mean(self, window: &[Features]) -> f64 {
        window.iter().map(|frame| self.of(frame)).sum::<f64>() / window.len() as f64
    }

    /// Its mean over the frames that had something to measure, if an eighth of a window did.
    pub fn measured_mean(self, window: &[Features]) -> Option<f64> {
        mean_of_measured(window, |frame| frame.is_measured(self.column()).then(|| self.of(frame)))
    }

    /// A logarithm that also takes 0 and negative levels. Except in a count, 0 means that there was nothing to measure.
    pub(crate) fn log(self, frame: &Features) -> Option<f32> {
        let value = self.of(frame) as f32;
        if value == 0.0 && self != Self::SpatterCount {
            return None;
        }
        Some((1.0 + value.abs()).ln().copysign(value))
    }
}

pub(crate) fn mean_of_measured(window: &[Features], value: impl Fn(&Features) -> Option<f64>) -> Option<f64> {
    let (sum, count) = window.iter().filter_map(value).fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count * MEASURED_IN_ONE_OF >= window.len()).then(|| sum / count as f64)
}

/// Whether a window has a zone in at least 90% of its frames.
pub fn is_welding(window: &[Features]) -> bool {
    let zoneless = window.iter().filter(|frame| !frame.has_zone()).count();
    zoneless * ZONELESS_IN_ONE_OF <= window.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_feature_has_the_name_and_value_of_its_column() {
        let frame = Features::from([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        for feature in Feature::ALL {
            assert_eq!(feature.name(), Features::NAMES[feature.column()]);
            assert_eq!(feature.of(&frame), frame.to_array()[feature.column()]);
        }
    }
}
