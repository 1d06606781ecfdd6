//! What a card learns about its inputs from the training welds.

use super::{Sample, Weld};
use crate::{Feature, Scaling};

/// The share of its span by which a range is widened on each side, since new sound welds stray a little beyond it.
const RANGE_MARGIN: f64 = 0.25;
/// A feature that never varies must not divide by zero.
const SMALLEST_DIVISOR: f32 = 1e-3;

/// The span of the training windows' means, with a margin.
pub(super) fn widened_range(samples: &[Sample<'_>], feature: Feature) -> [f64; 2] {
    let means = samples.iter().map(|sample| feature.mean(sample.frames));
    let (lo, hi) = means.fold((f64::MAX, f64::MIN), |(lo, hi), mean| (lo.min(mean), hi.max(mean)));
    let margin = (hi - lo) * RANGE_MARGIN;
    [lo - margin, hi + margin]
}

/// Fitted to every frame with a zone.
pub(super) fn log_scaling(welds: &[&Weld], features: &[Feature]) -> Scaling {
    let (mut mean, mut deviation, mut step) = (Vec::new(), Vec::new(), Vec::new());
    for feature in features {
        let frames = welds.iter().flat_map(|weld| &weld.frames).filter(|frame| frame.has_zone());
        let logs: Vec<f32> = frames.filter_map(|frame| feature.log(frame)).collect();
        let centre = mean_or_zero(logs.iter().copied());
        mean.push(centre);
        deviation.push(mean_or_zero(logs.iter().map(|log| (log - centre).powi(2))).sqrt().max(SMALLEST_DIVISOR));
        step.push(mean_or_zero(logs.windows(2).map(|pair| (pair[1] - pair[0]).abs())).max(SMALLEST_DIVISOR));
    }
    Scaling::Log { mean, deviation, step }
}

fn mean_or_zero(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (sum / f64::from(count.max(1))) as f32
}
