//! From a window of features to what the nets and the forest take.

use serde::{Deserialize, Serialize};
use weldscope_detect::Features;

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
        Features::NAMES[self as usize]
    }

    /// Its value in a frame.
    pub fn of(self, frame: &Features) -> f64 {
        frame.to_array()[self as usize]
    }

    /// Its mean over a window.
    pub fn mean(self, window: &[Features]) -> f64 {
        window.iter().map(|frame| self.of(frame)).sum::<f64>() / window.len() as f64
    }

    /// Its mean over the frames that had something to measure, if an eighth of a window did.
    pub fn measured_mean(self, window: &[Features]) -> Option<f64> {
        let frames = window.iter().filter(|frame| frame.is_measured(self as usize));
        let count = frames.clone().count();
        (8 * count >= window.len()).then(|| frames.map(|frame| self.of(frame)).sum::<f64>() / count as f64)
    }

    /// A logarithm that also takes 0 and negative levels. Except in a count, 0 means that there was nothing to measure.
    pub(crate) fn log(self, frame: &Features) -> Option<f32> {
        let value = self.of(frame) as f32;
        (value != 0.0 || self == Self::SpatterCount).then(|| (1.0 + value.abs()).ln().copysign(value))
    }
}

/// Whether a window has a zone in at least 90% of its frames.
pub fn is_welding(window: &[Features]) -> bool {
    10 * window.iter().filter(|frame| !frame.has_zone()).count() <= window.len()
}

/// How features become a net's channels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Scaling {
    /// As they are, like the paper's.
    Raw,
    /// Two channels a feature: its standardised logarithm, and the size of that one's step from the frame before.
    Log {
        /// The mean of each logarithm.
        mean: Vec<f32>,
        /// Its deviation.
        deviation: Vec<f32>,
        /// The mean size of its steps.
        step: Vec<f32>,
    },
}

impl Scaling {
    /// Keeps one wild frame from swamping a window.
    const LIMIT: f32 = 5.0;

    pub(crate) fn channels(&self, features: usize) -> usize {
        if *self == Self::Raw { features } else { 2 * features }
    }

    pub(crate) fn fits(&self, features: usize) -> bool {
        let Self::Log { mean, deviation, step } = self else { return true };
        [mean, deviation, step].iter().all(|values| values.len() == features)
            && deviation.iter().chain(step).all(|&divisor| divisor > 0.0)
    }

    /// Appends a window as frames by channels.
    pub(crate) fn extend(&self, channels: &mut Vec<f32>, features: &[Feature], window: &[Features]) {
        let Self::Log { mean, deviation, step } = self else {
            return channels.extend(window.iter().flat_map(|frame| features.iter().map(|f| f.of(frame) as f32)));
        };
        let mut before = [None; Feature::ALL.len()];
        for frame in window {
            for (index, feature) in features.iter().enumerate() {
                let log = feature.log(frame);
                let level = log.map_or(0.0, |log| (log - mean[index]) / deviation[index]);
                let change =
                    log.zip(before[index]).map_or(0.0, |(now, before): (f32, f32)| (now - before).abs() / step[index]);
                channels.extend([level, change.sqrt() - 1.0].map(|value| value.clamp(-Self::LIMIT, Self::LIMIT)));
                before[index] = log;
            }
        }
    }
}

/// The number of statistics of each feature.
pub(crate) const STATISTICS: usize = 6;

/// Of each feature's logarithm: the mean, the deviation, the mean step, and the 10th, 50th and 90th percentiles.
pub(crate) fn statistics(features: &[Feature], window: &[Features]) -> Vec<f32> {
    let of_feature = |feature: &Feature| {
        let mut logs: Vec<f32> = window.iter().filter_map(|frame| feature.log(frame)).collect();
        if logs.is_empty() {
            return [0.0; STATISTICS];
        }
        let count = logs.len() as f32;
        let mean = logs.iter().sum::<f32>() / count;
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f32>() / count;
        let step = logs.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f32>() / count;
        logs.sort_unstable_by(f32::total_cmp);
        let [low, middle, high] = [1, 5, 9].map(|tenths| logs[logs.len() * tenths / 10]);
        [mean, variance.sqrt(), step, low, middle, high]
    };
    features.iter().flat_map(of_feature).collect()
}
