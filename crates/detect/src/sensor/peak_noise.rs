//! The noise that matters where peaks are confirmed.

use std::f64::consts::SQRT_2;

use weldscope_frames::Frames;

use super::probes::{FEW_PROBES, PROBES, probes};
use crate::method::{Corrected, Region, Setup};
use crate::quantile::{WITHIN_ONE_DEVIATION, median_or_zero, quantile};

/// The side of the squares whose means are compared: the smallest that confirms a peak.
const SIDE: i32 = 3;
/// The darkest share of the probes, which is taken to be free of spatter.
const DARK_SHARE: f64 = 0.4;
/// A sensor counts as clipped if fewer probes than this lie above its least count.
const UNCLIPPED_PROBES: usize = PROBES * 3 / 4;
/// The [`DARK_SHARE`] of a normal distribution's upper half lies within this many deviations of the mean.
const DARK_OF_UPPER_HALF: f64 = 0.5244;
/// The same for a far tail, from where it is cut.
const DARK_OF_FAR_TAIL: f64 = 0.3;
/// Clipped noise deviates by under this many times the median difference from a lit pixel to its neighbour.
const MOST_OVER_ROUGHNESS: f64 = 2.0;
/// Even a silent sensor flickers by a step, so the noise is at least this many steps.
const LEAST_STEPS: f64 = 0.5;

/// The deviation, in counts, that independent pixels would need to make means of nine differ as they do here, along the
/// quieter axis. So it also covers noise that neighbours share, as in a compressed or enlarged picture.
pub(super) fn peak_noise(samples: Frames<'_>, offsets: Option<&[i16]>, setup: &Setup, step: u16) -> f64 {
    let region = &setup.region_in(samples.size()).unwrap_or(Region::whole(samples.size()));
    let zero = samples.get(0).count(0).into();
    let (mut across, mut down) = (Vec::new(), Vec::new());
    for (frame, [x, y]) in probes(samples, region) {
        let mean = |dx, dy| Corrected { frame, offsets, zero }.mean([x as i32 + dx, y as i32 + dy], SIDE);
        let here = mean(0, 0).unwrap_or(0.0);
        let pair = |there: f32| Pair { sum: (here + there).into(), difference: (here - there).abs().into() };
        across.extend(mean(SIDE, 0).map(pair));
        down.extend(mean(0, SIDE).map(pair));
    }
    let of_pairs = deviation_of_pairs(&across).min(deviation_of_pairs(&down));
    of_pairs
        .max(deviation_of_clipped_tail(samples, region, step, setup.drop_thresholds.is_some()))
        .max(LEAST_STEPS * f64::from(step))
}

/// Of the means of two neighbouring squares.
struct Pair {
    sum: f64,
    difference: f64,
}

/// Only the darker pairs count. That skews nothing, since under noise a pair's sum tells nothing of its difference.
fn deviation_of_pairs(pairs: &[Pair]) -> f64 {
    let dark = quantile(pairs.iter().map(|pair| pair.sum).collect(), DARK_SHARE);
    let differences = pairs.iter().filter(|pair| pair.sum <= dark).map(|pair| pair.difference);
    quantile(differences.collect(), WITHIN_ONE_DEVIATION) * f64::from(SIDE) / SQRT_2
}

/// Where dark pixels are clipped, only the noise's upper tail is left to see. Where they are not, this is 0.
fn deviation_of_clipped_tail(samples: Frames<'_>, region: &Region, step: u16, may_be_drops: bool) -> f64 {
    struct Probe {
        count: u16,
        neighbour: u16,
    }
    let mut tail = Vec::from_iter(probes(samples, region).map(|(frame, [x, y])| {
        let index = y * frame.size.width() + x;
        Probe { count: frame.count(index), neighbour: frame.count(index.saturating_sub(1)) }
    }));
    let floor = tail.iter().map(|probe| probe.count).min().unwrap_or(0);
    tail.retain(|probe| probe.count > floor);

    // A far tail is a few pixels, which are told from spots by having dark neighbours.
    let is_far_tail = 2 * tail.iter().filter(|probe| probe.neighbour == floor).count() > tail.len();
    let is_clipped = tail.len() < UNCLIPPED_PROBES && (is_far_tail || tail.len() >= FEW_PROBES);
    if !is_clipped {
        return 0.0;
    }
    let dark = quantile(tail.iter().map(|probe| f64::from(probe.count - floor)).collect(), DARK_SHARE);
    if is_far_tail {
        return dark / DARK_OF_FAR_TAIL;
    }
    // Noise is rough, and what is lit may instead be wide drops, which are smooth but for their rounding.
    let roughness =
        median_or_zero(tail.iter().map(|probe| probe.count.abs_diff(probe.neighbour).saturating_sub(step).into()));
    (dark / DARK_OF_UPPER_HALF).min(if may_be_drops { MOST_OVER_ROUGHNESS * roughness } else { f64::MAX })
}
