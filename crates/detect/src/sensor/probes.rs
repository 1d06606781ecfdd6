//! The pixels on which noise is measured.

use std::ops::Range;

use weldscope_frames::{Frame, Frames};

use crate::method::Region;

/// How many there are, over all samples.
pub(super) const PROBES: usize = 8192;
/// Fewer probes than this, a hundredth, may be flukes.
pub(super) const FEW_PROBES: usize = PROBES / 100;
/// The steps of the R2 sequence. Being irrational, they cover a region evenly, and cannot fall in step with stripes.
const STEP_ACROSS: f64 = 0.754_877_666;
const STEP_DOWN: f64 = 0.569_840_291;

/// Each probe's frame and `[x, y]`.
pub(super) fn probes<'a>(samples: Frames<'a>, region: &Region) -> impl Iterator<Item = (Frame<'a>, [usize; 2])> {
    (0..PROBES).map(move |probe| {
        let place =
            |step: f64, span: &Range<usize>| span.start + ((probe as f64 * step).fract() * span.len() as f64) as usize;
        let frame = samples.get(probe * samples.len() / PROBES);
        (frame, [place(STEP_ACROSS, &region.columns), place(STEP_DOWN, &region.rows)])
    })
}
