//! What stays the same in every frame: the sensor's offsets, and the scene's cold parts.

use weldscope_frames::{Frame, Frames};

use crate::method::{Region, nearest};
use crate::quantile::{WITHIN_ONE_DEVIATION, median_or_zero, quantile};

/// A prime, so that skipping this many pixels falls in step with no row.
const SKIP: usize = 61;
/// The share of a frame that is darker than its level.
const DARK_SHARE: f64 = 0.15;
/// Noise spans fewer deviations than this, from its least sample to its greatest.
const NOISE_SPAN: f64 = 6.5;
/// The median difference of two samples of normal noise, in deviations.
const MEDIAN_DIFFERENCE: f64 = 0.954;

/// The count of a frame's dark parts, even if the pool fills most of it.
pub(super) fn level(frame: Frame<'_>) -> f64 {
    level_in(frame, &Region::whole(frame.size))
}

/// The same within a region.
pub(super) fn level_in(frame: Frame<'_>, region @ Region { columns, rows }: &Region) -> f64 {
    // A tiny region has too few pixels to skip any.
    let skip = if region.pixels() > SKIP * SKIP { SKIP } else { 1 };
    let index = |pixel: usize| {
        (rows.start + pixel / columns.len()) * frame.size.width() + columns.start + pixel % columns.len()
    };
    quantile((0..region.pixels()).step_by(skip).map(|pixel| frame.count(index(pixel)).into()).collect(), DARK_SHARE)
}

/// Each pixel's least count.
pub(super) fn coldest(samples: Frames<'_>) -> Vec<u16> {
    let mut coldest = vec![u16::MAX; samples.size().pixels()];
    for frame in samples.iter() {
        coldest.iter_mut().zip(frame.words).for_each(|(least, word)| *least = (*least).min(word ^ frame.encoding.flip));
    }
    coldest
}

/// A frame with its [`level`].
struct Levelled<'a> {
    frame: Frame<'a>,
    level: f32,
}

impl Levelled<'_> {
    /// How far a word of the frame lies above the level.
    fn offset(&self, word: u16) -> f32 {
        f32::from(word ^ self.frame.encoding.flip) - self.level
    }

    /// The median of how far the pixels' offsets differ from another frame's.
    fn change_to(&self, other: &Self) -> f64 {
        let pairs = self.frame.words.iter().zip(other.frame.words).step_by(SKIP);
        median_or_zero(pairs.map(|(&own, &others)| f64::from(self.offset(own) - other.offset(others)).abs()))
    }
}

/// Each pixel's offset from most others while nothing hot is on it, in counts. Whatever passes only adds heat,
/// so that is the mean of the samples near its coldest.
pub(super) fn still_scene(samples: Frames<'_>, jump: u16) -> Option<Vec<i16>> {
    let frames = samples.iter().filter(|frame| !frame.is_blank());
    let frames: Vec<_> = frames.map(|frame| Levelled { frame, level: level(frame) as f32 }).collect();
    if frames.len() < 2 {
        return None;
    }
    // It is 0 where the sensor is very quiet, or clipped.
    let deviation = median_or_zero(frames.windows(2).map(|pair| pair[0].change_to(&pair[1]))) / MEDIAN_DIFFERENCE;
    let near = if deviation > 0.0 { NOISE_SPAN * deviation } else { jump.into() } as f32;

    // Both loops are written without branches, so that they become vector code.
    let pixels = samples.size().pixels();
    let mut coldest = vec![f32::MAX; pixels];
    for sample in &frames {
        for (coldest, &word) in coldest.iter_mut().zip(sample.frame.words) {
            let offset = sample.offset(word);
            *coldest = if offset < *coldest { offset } else { *coldest };
        }
    }
    let (mut sums, mut counts) = (vec![0.0; pixels], vec![0.0; pixels]);
    for sample in &frames {
        for (((sum, count), coldest), &word) in sums.iter_mut().zip(&mut counts).zip(&coldest).zip(sample.frame.words) {
            let offset = sample.offset(word);
            let counted = f32::from(offset <= coldest + near);
            *sum += counted * offset;
            *count += counted;
        }
    }
    let offsets = sums.iter().zip(counts).map(|(sum, count)| sum / count);
    let offsets: Vec<f32> = offsets.collect();
    let middle = median_or_zero(offsets.iter().step_by(SKIP).map(|&offset| offset.into())) as f32;
    Some(offsets.into_iter().map(|offset| nearest(offset - middle)).collect())
}

/// The deviation of most offsets.
pub(super) fn spread(scene: &[i16]) -> f64 {
    quantile(scene.iter().step_by(SKIP).map(|&offset| f64::from(offset).abs()).collect(), WITHIN_ONE_DEVIATION)
}
