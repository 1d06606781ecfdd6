//! Many sensors read each column or row with an offset of its own, which drifts, and which a fixed pattern so leaves.

use weldscope_frames::{Frame, Frames, evenly_spaced};

use crate::method::{Corrected, Plan};
use crate::quantile::{WITHIN_ONE_DEVIATION, median_or_zero, quantile};

/// The samples that are looked at, and the pixels of each line.
const SAMPLES: usize = 8;
const PIXELS: usize = 64;
/// A line is compared with the mean of those this far to either side, which takes off the scene's slopes.
const APART: usize = 2;
/// That difference has this many times the variance of one line.
const VARIANCE_OF_DIFFERENCE: f64 = 1.5;

/// The deviation of the lines' offsets under a plan, in counts, in the sample and the direction in which it is greatest.
pub(super) fn deviation(plan: &Plan, samples: Frames<'_>) -> f64 {
    let (width, height) = (samples.size().width(), samples.size().height());
    let of_frame = |frame: Frame<'_>| {
        let view = Corrected::new(plan, frame);
        of_lines([width, height], |x, y| view.count([x, y])).max(of_lines([height, width], |y, x| view.count([x, y])))
    };
    evenly_spaced(samples.len(), SAMPLES).map(|index| of_frame(samples.get(index))).fold(0.0, f64::max)
}

fn of_lines([lines, length]: [usize; 2], count: impl Fn(usize, usize) -> i32) -> f64 {
    let offset = |line: usize| {
        let excess =
            |place: usize| f64::from(2 * count(line, place) - count(line - APART, place) - count(line + APART, place));
        median_or_zero(evenly_spaced(length, PIXELS).map(excess)).abs() / 2.0
    };
    quantile((APART..lines.saturating_sub(APART)).map(offset).collect(), WITHIN_ONE_DEVIATION)
        / VARIANCE_OF_DIFFERENCE.sqrt()
}
