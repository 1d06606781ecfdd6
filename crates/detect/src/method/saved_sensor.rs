use std::io::{Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use weldscope_frames::Size;

use super::Rect;
use super::flaws::{Pattern, SAVED_BIAS, Sensor, planes};

/// A [`Sensor`] as it stands in a setup file and in a model.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedSensor {
    pub size: Size,
    #[serde(default)]
    pub stuck_pixels: Vec<[u16; 2]>,
    /// Each as `[x, y, width, height]`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covered: Vec<[u16; 4]>,
    pub pattern_step: Option<f64>,
    /// Base64 of zlib of [`planes`].
    pub pattern: Option<String>,
}

fn unpacked(text: &str, pixels: usize) -> Option<Vec<i16>> {
    let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()?;
    let mut bytes = Vec::new();
    ZlibDecoder::new(&packed[..]).take(2 * pixels as u64 + 1).read_to_end(&mut bytes).ok()?;
    if bytes.len() != 2 * pixels {
        return None;
    }
    let (low, high) = bytes.split_at(pixels);
    Some(low.iter().zip(high).map(|(&low, &high)| i16::from_le_bytes([low, high]).wrapping_sub(SAVED_BIAS)).collect())
}

impl From<Sensor> for SavedSensor {
    fn from(Sensor { size, stuck, pattern, covered }: Sensor) -> Self {
        let pack = |pattern: &Pattern| {
            let mut packer = ZlibEncoder::new(Vec::new(), flate2::Compression::new(2));
            let packed = packer.write_all(&planes(&pattern.steps)).and_then(|()| packer.finish());
            BASE64_STANDARD.encode(packed.expect("memory takes any bytes"))
        };
        Self {
            size,
            stuck_pixels: stuck
                .iter()
                .map(|index| [index % size.width(), index / size.width()].map(|at| at as u16))
                .collect(),
            covered: covered.iter().map(|rect| [rect.x, rect.y, rect.w, rect.h]).collect(),
            pattern_step: pattern.as_ref().map(|pattern| pattern.step),
            pattern: pattern.as_ref().map(pack),
        }
    }
}

impl TryFrom<SavedSensor> for Sensor {
    type Error = String;

    fn try_from(
        SavedSensor { size, stuck_pixels, covered, pattern_step, pattern }: SavedSensor,
    ) -> Result<Self, String> {
        let index = |[x, y]: [u16; 2]| {
            if usize::from(x) >= size.width() || usize::from(y) >= size.height() {
                return Err(format!("the stuck pixel [{x}, {y}] is not within {size} frames"));
            }
            Ok(usize::from(y) * size.width() + usize::from(x))
        };
        let unpack = |text: String| {
            let step = pattern_step.filter(|&step| step > 0.0 && step.is_finite());
            let step = step.ok_or("a pattern needs a pattern_step above 0")?;
            let steps =
                unpacked(&text, size.pixels()).ok_or(format!("the pattern is damaged, or not of {size} pixels"))?;
            Ok::<_, String>(Pattern::new(step, steps))
        };
        let stuck = stuck_pixels.into_iter().map(index).collect::<Result<_, _>>()?;
        let as_rect = |[x, y, w, h]: [u16; 4]| {
            if usize::from(x) + usize::from(w) > size.width() || usize::from(y) + usize::from(h) > size.height() {
                return Err(format!("the covered box [{x}, {y}, {w}, {h}] is not within {size} frames"));
            }
            Ok(Rect { x, y, w, h })
        };
        let covered = covered.into_iter().map(as_rect).collect::<Result<_, _>>()?;
        Ok(Self { size, stuck, covered, pattern: pattern.map(unpack).transpose()? })
    }
}
