//! What is known of each measure before any weld is seen: how briefly it can be judged, and what good welds may do.

use weldscope_classify::{Band, Cue, Measure};

use super::lesson::mean;

/// The briefest means that are judged.
pub(super) const BRIEFEST: usize = 4;
/// A few drops set the spatter's size and heat, and a few pixels the seam's, so no briefer means are judged.
const STEADY_FRAMES: usize = 64;
/// A drop or a puff of the plume stays on the pool for less than this.
const TOUCH_FRAMES: usize = 32;
/// A brief change must be this many times as large as a lasting one to be gross.
const BRIEF_GROSS_FACTOR: f32 = 2.5;
/// Without a pool's width to go by, its place may always be this many pixels off.
const LEAST_PIXELS: f32 = 1.5;

/// The least change that fails a long weld, scaled: a process that never varies must still be allowed a little.
/// `typical` is the measure's own, and `pool_width` is in pixels.
pub(super) fn least_change(measure: Measure, typical: f32, pool_width: Option<f32>) -> f32 {
    match measure {
        Measure::ZoneLevel => 0.04 * typical.abs(),
        Measure::ZonePeak => 0.06 * typical.abs(),
        Measure::SpatterLevel | Measure::SpatterPeak => 0.25 * typical.abs(),
        Measure::PoolWidth | Measure::PoolLength => 0.1,
        Measure::PoolArea | Measure::PoolEmission | Measure::Glow => 0.12,
        Measure::PoolX | Measure::PoolY => pool_width.map_or(LEAST_PIXELS, |width| (0.2 * width).max(LEAST_PIXELS)),
        Measure::PoolHollow | Measure::PoolSwing => 0.03,
        Measure::SeamEvenness => 0.35,
        Measure::SeamCooling => 0.03,
        Measure::SpatterCount => 0.4,
        Measure::SpatterArea => 0.8,
        Measure::SpatterSurge => 2.0,
    }
    .max(f32::MIN_POSITIVE)
}

/// The change, beyond the `furthest` that a taught weld went, that is gross however few or mixed the taught welds are.
/// Without that, they would hide any fault. `lasts` if the means are long ones.
pub(super) fn gross_change(band: &Band, furthest: f32, lasts: bool, is_high: bool) -> Option<f32> {
    let factor = if lasts { 1.0 } else { BRIEF_GROSS_FACTOR };
    let change = match band.measure {
        Measure::ZoneLevel => 0.25 * band.typical.abs(),
        Measure::PoolWidth | Measure::PoolLength => 0.4,
        Measure::PoolArea | Measure::PoolEmission | Measure::Glow => 0.7,
        // A keyhole that was open in every taught weld has closed. For a moment, any does.
        Measure::PoolHollow if lasts && !is_high => {
            let widening = mean(band.course.points().map(|point| point.widening))?;
            0.6 * (band.typical / widening - furthest)
        }
        _ => return None,
    };
    (change > 0.0).then_some(factor * change)
}

/// The factor on the least change for a mean of so many frames.
pub(super) fn for_brevity(measure: Measure, frames: usize, is_high: bool) -> f32 {
    let brevity = BRIEFEST as f32 / frames as f32;
    // A drop beside the pool encloses a dip, as deep as a hole, for a few frames.
    if measure == Measure::PoolHollow && is_high {
        1.0 + 24.0 * f64::from(brevity).powf(0.7) as f32
    } else {
        1.0 + 2.0 * brevity.sqrt()
    }
}

/// Whether means of so many frames are judged, below the course or above it. `is_longest` if there are no longer ones.
pub(super) fn is_watched(measure: Measure, cue: Cue, frames: usize, is_longest: bool, is_high: bool) -> bool {
    match measure {
        Measure::SpatterSurge => is_high && frames == BRIEFEST,
        Measure::PoolSwing => is_high && frames > STEADY_FRAMES,
        Measure::SpatterArea | Measure::SpatterLevel | Measure::SpatterPeak => frames > STEADY_FRAMES,
        Measure::SeamEvenness | Measure::SeamCooling => frames >= STEADY_FRAMES,
        // The plume bends the outline for a moment, and the area shows a true change as soon.
        Measure::PoolWidth | Measure::PoolLength => frames > BRIEFEST,
        // Where the pool itself shows the laser, the glow is faint and noisy.
        Measure::Glow => frames > BRIEFEST || cue == Cue::Glow,
        // Drops come by chance, so a moment without any means nothing.
        Measure::SpatterCount => is_high || frames >= STEADY_FRAMES || is_longest,
        _ => true,
    }
}

/// Whether a drop or the plume that touches the pool moves such means that way, now and then by far.
pub(super) fn is_moved_by_drops(measure: Measure, frames: usize, is_high: bool) -> bool {
    match measure {
        Measure::SpatterArea | Measure::SpatterLevel | Measure::SpatterPeak => true,
        Measure::SpatterCount | Measure::SpatterSurge => false,
        Measure::Glow => is_high,
        Measure::PoolX | Measure::PoolY | Measure::PoolWidth | Measure::PoolLength => frames < TOUCH_FRAMES,
        _ => is_high && frames < TOUCH_FRAMES,
    }
}

/// Where only the glow shows the laser, a part's earlier welds glow on, and the zone is now one of them and now several.
pub(super) fn is_erratic(cue: Cue, welds_in_part: usize) -> bool {
    cue == Cue::Glow && welds_in_part > 1
}
