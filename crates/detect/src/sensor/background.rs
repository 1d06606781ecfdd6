//! What stays the same in every frame: the sensor's offsets, and the scene's cold parts.

use weldscope_frames::{Frame, Frames};

use crate::method::nearest;
use crate::quantile::{median_or_zero, quantile};

/// A prime, so that skipping this many pixels falls in step with no row.
const SKIP: usize = 61;
/// Noise spans fewer deviations than this, from its least sample to its greatest.
const NOISE_SPAN: f64 = 6.5;

pub(super) fn level(frame: Frame<'_>) -> f64 {
    median_or_zero((0..frame.words.len()).step_by(SKIP).map(|index| frame.count(index).into()))
}

/// Each pixel's offset from its frame's level while nothing hot is on it, in counts. Whatever passes only adds heat,
/// so that is the mean of the samples near its coldest.
pub(super) fn still_scene(samples: Frames<'_>, jump: u16) -> Option<Vec<i16>> {
    let is_blank = |frame: &Frame<'_>| frame.words.iter().all(|&word| word == frame.words[0]);
    let frames: Vec<_> = samples.iter().filter(|frame| !is_blank(frame)).map(|f| (f, level(f) as f32)).collect();
    if frames.len() < 2 {
        return None;
    }
    let change = |pair: &[(Frame<'_>, f32)]| {
        let offset = |(frame, level): &(Frame<'_>, f32), index| f32::from(frame.count(index)) - level;
        let indexes = (0..samples.size().pixels()).step_by(SKIP);
        median_or_zero(indexes.map(|index| f64::from(offset(&pair[0], index) - offset(&pair[1], index)).abs()))
    };
    // The median difference of two samples is 0.954 deviations. It is 0 where the sensor is very quiet, or clipped.
    let deviation = median_or_zero(frames.windows(2).map(change)) / 0.954;
    let near = if deviation > 0.0 { NOISE_SPAN * deviation } else { jump.into() } as f32;

    let (pixels, flip) = (samples.size().pixels(), samples.encoding().flip);
    let mut coldest = vec![f32::MAX; pixels];
    for (frame, level) in &frames {
        for (coldest, word) in coldest.iter_mut().zip(frame.words) {
            let offset = f32::from(word ^ flip) - level;
            *coldest = if offset < *coldest { offset } else { *coldest };
        }
    }
    let (mut sums, mut counts) = (vec![0.0; pixels], vec![0.0; pixels]);
    for (frame, level) in &frames {
        for (((sum, count), coldest), word) in sums.iter_mut().zip(&mut counts).zip(&coldest).zip(frame.words) {
            let offset = f32::from(word ^ flip) - level;
            let counted = f32::from(offset <= coldest + near);
            (*sum, *count) = (*sum + counted * offset, *count + counted);
        }
    }
    Some(sums.iter().zip(counts).map(|(sum, count)| nearest(sum / count)).collect())
}

/// The deviation of most offsets.
pub(super) fn spread(scene: &[i16]) -> f64 {
    quantile(scene.iter().step_by(SKIP).map(|&offset| f64::from(offset).abs()).collect(), 0.683)
}
