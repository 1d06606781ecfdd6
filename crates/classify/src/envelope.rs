//! A taught model's knowledge: the window means that good welds stay between.

use std::fmt;

use serde::{Deserialize, Serialize};
use weldscope_detect::Features;

use crate::Feature;

/// The limits of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// The feature.
    pub feature: Feature,
    /// The median of the teaching windows.
    pub typical: f64,
    /// A window outside these is flagged.
    pub range: [f64; 2],
    /// A window outside these is far outside, and not just marginal.
    pub far: [f64; 2],
}

/// What good welds look like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    /// One for each feature that the teaching welds showed.
    pub limits: Vec<Limit>,
    /// How many teaching welds failed against the others.
    pub left_out_failures: usize,
}

/// A window mean outside an envelope. It reads as `zone 31% hotter than taught`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Departure {
    /// The feature.
    pub feature: Feature,
    /// Its mean over the window.
    pub mean: f64,
    /// What was typical in teaching.
    pub typical: f64,
    /// Whether it is far outside.
    pub far: bool,
}

impl Envelope {
    /// Each feature in which a window lies outside.
    pub fn departures(&self, window: &[Features]) -> Vec<Departure> {
        let departure = |limit: &Limit| {
            let mean = limit.feature.measured_mean(window)?;
            let is_outside = |[lo, hi]: [f64; 2]| !(lo..=hi).contains(&mean);
            let Limit { feature, typical, range, far } = *limit;
            is_outside(range).then_some(Departure { feature, mean, typical, far: is_outside(far) })
        };
        self.limits.iter().filter_map(departure).collect()
    }
}

impl Departure {
    /// Whether it lies above the envelope, and not below.
    pub fn is_high(&self) -> bool {
        self.mean > self.typical
    }

    /// Its feature and direction, such as `zone_level_high`.
    pub fn name(&self) -> String {
        format!("{}_{}", self.feature.name(), if self.is_high() { "high" } else { "low" })
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, if_low, if_high) = match self.feature {
            Feature::SpatterArea => ("spatter", "smaller", "larger"),
            Feature::SpatterCount => ("spatter count", "lower", "higher"),
            Feature::SpatterLevel => ("spatter", "cooler", "hotter"),
            Feature::ZoneLevel => ("zone", "cooler", "hotter"),
        };
        let word = if self.is_high() { if_high } else { if_low };
        let Self { mean, typical, .. } = *self;
        if typical > 0.0 {
            write!(f, "{subject} {:.0}% {word} than taught", 100.0 * (mean / typical - 1.0).abs())
        } else {
            write!(f, "{subject} {word} than taught, at {mean:.1} against {typical:.1}")
        }
    }
}
