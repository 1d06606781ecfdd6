//! From a window of features to what the nets and the forest take.

use serde::{Deserialize, Serialize};
use weldscope_detect::Features;

use crate::Feature;

/// How features become a net's channels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Scaling {
    /// As they are, like the paper's.
    Raw,
    /// Two channels a feature: its standardised logarithm, and how far that logarithm stepped from the frame before.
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
        match self {
            Self::Raw => features,
            Self::Log { .. } => 2 * features,
        }
    }

    pub(crate) fn fits(&self, features: usize) -> bool {
        let Self::Log { mean, deviation, step } = self else { return true };
        [mean, deviation, step].iter().all(|values| values.len() == features)
            && deviation.iter().chain(step).all(|&divisor| divisor > 0.0)
    }

    /// Appends a window as frames by channels.
    pub(crate) fn extend(&self, channels: &mut Vec<f32>, features: &[Feature], window: &[Features]) {
        let Self::Log { mean, deviation, step } = self else {
            channels.extend(window.iter().flat_map(|frame| features.iter().map(|f| f.of(frame) as f32)));
            return;
        };
        let mut before: [Option<f32>; _] = [None; Feature::ALL.len()];
        for frame in window {
            for (index, feature) in features.iter().enumerate() {
                let log = feature.log(frame);
                let level = log.map_or(0.0, |log| (log - mean[index]) / deviation[index]);
                let change = match (before[index], log) {
                    (Some(before), Some(now)) => (now - before).abs() / step[index],
                    _ => 0.0,
                };
                // A step of the mean size gives 0, as the mean level does.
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
