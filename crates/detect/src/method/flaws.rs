//! What is known of one camera's flaws.

use serde::{Deserialize, Serialize};
use weldscope_frames::{Encoding, Size};

use super::Rect;
use super::saved_sensor::SavedSensor;

/// One camera's stuck pixels and fixed pattern, and the parts of its picture that are covered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedSensor", into = "SavedSensor")]
pub struct Sensor {
    pub(crate) size: Size,
    /// As indexes into a frame.
    pub(crate) stuck: Vec<usize>,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) covered: Vec<Rect>,
}

/// Each pixel's offset from the background, in whole steps, so that it compresses.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    /// In the file's units.
    pub(super) step: f64,
    pub(super) steps: Vec<i16>,
    checksum: u32,
}

impl Pattern {
    pub fn new(step: f64, steps: Vec<i16>) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&step.to_le_bytes());
        hasher.update(&planes(&steps));
        Self { step, steps, checksum: hasher.finalize() }
    }
}

impl Sensor {
    /// The size of its frames.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What tells its fixed pattern and its covered boxes from any others, if it has either.
    pub fn pattern_checksum(&self) -> Option<u32> {
        let of_pattern = self.pattern.as_ref().map(|pattern| pattern.checksum);
        if self.covered.is_empty() {
            return of_pattern;
        }
        let mut hasher = crc32fast::Hasher::new_with_initial(of_pattern.unwrap_or(0));
        let numbers = self.covered.iter().flat_map(|rect| [rect.x, rect.y, rect.w, rect.h]);
        numbers.for_each(|number| hasher.update(&number.to_le_bytes()));
        Some(hasher.finalize())
    }

    /// The boxes that are painted black, since they hold burnt-in text or a bright fixture.
    pub fn covered(&self) -> &[Rect] {
        &self.covered
    }

    /// Each pixel's offset, in the counts of some frames.
    pub fn offsets(&self, encoding: Encoding) -> Option<Vec<i16>> {
        let Pattern { step, steps, .. } = self.pattern.as_ref()?;
        let counts = (step / encoding.scale) as f32;
        Some(steps.iter().map(|&steps| nearest(f32::from(steps) * counts)).collect())
    }
}

/// Rounds to the nearest whole number. On older processors, `round` would call the C library for each pixel.
pub(crate) fn nearest(value: f32) -> i16 {
    (value + 0.5f32.copysign(value)) as i16
}

/// What is added to each step as it is saved, so that the high bytes are nearly all zeros.
pub(super) const SAVED_BIAS: i16 = 128;

/// All low bytes, then all high ones, of each number plus [`SAVED_BIAS`].
pub(super) fn planes(steps: &[i16]) -> Vec<u8> {
    [0, 1]
        .into_iter()
        .flat_map(|byte| steps.iter().map(move |n| n.wrapping_add(SAVED_BIAS).to_le_bytes()[byte]))
        .collect()
}
