//! The spatters' width, and the sigma that suits it.

use weldscope_frames::Frames;

use crate::method::{Blob, Corrected, Detection, Plan};
use crate::quantile::{median, median_or_zero};

/// The spatters of a frame that are measured, which bounds the work in a crowd.
const MOST_SPATTERS: usize = 64;
/// How many pixels from a spatter's centre its profile is followed. The last third of the way is its surroundings.
const FARTHEST: i32 = 24;
/// Sigma is this, and [`SIGMA_PER_WIDTH`] of the width. That is a little wide for the smallest spatter, since larger
/// ones always come too.
const BASE_SIGMA: f64 = 1.8;
const SIGMA_PER_WIDTH: f64 = 0.27;
const LEAST_SIGMA: f64 = 2.0;
/// The most that a setup allows.
const MOST_SIGMA: f64 = 8.0;

/// The median width at half height.
pub(super) fn usual_width(plan: &Plan, samples: Frames<'_>, trial: &[Detection]) -> Option<f64> {
    median(samples.iter().zip(trial).flat_map(|(frame, found)| {
        let view = Corrected::new(plan, frame);
        found.spatters.iter().take(MOST_SPATTERS).filter_map(move |blob| width(view, blob))
    }))
}

/// The mean of its widths across and down.
fn width(view: Corrected<'_>, blob: &Blob) -> Option<f64> {
    let centre = blob.rect.centre().map(i32::from);
    let directions = [[1, 0], [-1, 0], [0, 1], [0, -1]];
    let both_widths: Option<f64> = directions.into_iter().map(|direction| half_width(view, centre, direction)).sum();
    Some(both_widths? / 2.0)
}

/// How far along a direction the value falls half way from the centre's to that of the surroundings.
fn half_width(view: Corrected<'_>, [x, y]: [i32; 2], [dx, dy]: [i32; 2]) -> Option<f64> {
    let walk = (0..=FARTHEST).map_while(|step| view.mean([x + step * dx, y + step * dy], 1));
    let walk: Vec<f64> = walk.map(f64::from).collect();
    let surroundings = median_or_zero(walk[walk.len() * 2 / 3..].iter().copied());
    let half = walk.first()?.midpoint(surroundings);
    let step = walk.windows(2).position(|pair| pair[0] > half && pair[1] <= half)?;
    Some(step as f64 + (walk[step] - half) / (walk[step] - walk[step + 1]))
}

/// To one decimal.
pub(super) fn sigma_for(width: f64) -> f64 {
    ((BASE_SIGMA + SIGMA_PER_WIDTH * width).clamp(LEAST_SIGMA, MOST_SIGMA) * 10.0).round() / 10.0
}
