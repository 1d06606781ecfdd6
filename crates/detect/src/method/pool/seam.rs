//! The glow that the pool leaves behind.

use super::picture::{Picture, moved};
use super::rounded;

/// The most places along the seam that are looked at.
const MOST_PLACES: usize = 16;
/// Fewer than this give no line to speak of.
const LEAST_PLACES: usize = 6;
/// Places are this part of the pool's width apart, so that several fall on each hump.
const STEP_SHARE: f32 = 0.25;
/// The seam ends where it has faded to this share of the outline's brightness.
const FAINTEST_SHARE: f32 = 0.1;

/// From a line that is fitted to the logarithm of its brightness, over up to four widths of the pool.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Seam {
    /// 1 less the deviation from that line. Humps, holes and gaps lower it.
    pub evenness: f32,
    /// The share of its brightness that it loses from one pixel to the next.
    pub cooling: f32,
}

/// Where the pool lies.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub centre: [f32; 2],
    pub axis: [f32; 2],
    /// Along the axis, from the centre.
    pub ends: [f32; 2],
    pub width: f32,
}

impl Seam {
    /// It lies at whichever end of the pool glows on.
    pub(super) fn behind(picture: Picture<'_>, Body { centre, axis, ends, width }: Body) -> Option<Self> {
        let (step, faintest) = ((STEP_SHARE * width).max(1.0), FAINTEST_SHARE * (picture.edge - picture.black));
        let glow = |end: f32, index: usize| {
            let middle = moved(centre, axis, end + step.copysign(end) * (index + 1) as f32);
            // The axis may miss the seam's ridge by a little.
            let beside = [-step, step].map(|aside| picture.nearest(moved(middle, [-axis[1], axis[0]], aside)));
            Some(beside.into_iter().flatten().fold(picture.nearest(middle)?, f32::max) - picture.black)
        };
        let [back, front] = ends.map(|end| glow(end, LEAST_PLACES - 1).unwrap_or(0.0));
        if back.max(front) <= faintest.max(0.0) {
            return None;
        }
        let end = if back > front { ends[0] } else { ends[1] };
        let mut glows = [0.0; MOST_PLACES];
        let seen =
            glows.iter_mut().enumerate().map_while(|(index, kept)| glow(end, index).map(|glow| *kept = glow)).count();
        // A gap in the seam is no end, as long as it glows again further on.
        let places = glows[..seen].iter().rposition(|&glow| glow > faintest)? + 1;
        // In single precision, a browser's logarithm differs from the system's in its last bit.
        let logarithms = glows.map(|glow| f64::from(glow.max(faintest).max(1.0)).ln() as f32);
        let (slope, deviation) = fit_line(logarithms[..places].iter().copied());
        Some(Self { evenness: rounded((1.0 - deviation).max(0.0), 1000.0), cooling: rounded(-slope / step, 100_000.0) })
    }
}

/// The slope of evenly spaced values by least squares, and their deviation from the line.
fn fit_line(values: impl ExactSizeIterator<Item = f32> + Clone) -> (f32, f32) {
    let count = values.len() as f32;
    let mean = values.clone().sum::<f32>() / count;
    let centred = values.enumerate().map(|(index, value)| (index as f32 - (count - 1.0) / 2.0, value - mean));
    let slope = centred.clone().map(|(x, y)| x * y).sum::<f32>() / (count * (count * count - 1.0) / 12.0);
    (slope, (centred.map(|(x, y)| (y - slope * x).powi(2)).sum::<f32>() / count).sqrt())
}
