use std::io::{Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use weldscope_frames::{Encoding, Size};

/// One camera's stuck pixels and fixed pattern.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedSensor", into = "SavedSensor")]
pub struct Sensor {
    pub(crate) size: Size,
    /// As indexes into a frame.
    pub(crate) stuck: Vec<usize>,
    pub(crate) pattern: Option<Pattern>,
}

/// Each pixel's offset from the background, in whole steps, so that it compresses.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    /// In the file's units.
    step: f64,
    steps: Vec<i16>,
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

    /// What tells its fixed pattern from any other, if it has one.
    pub fn pattern_checksum(&self) -> Option<u32> {
        Some(self.pattern.as_ref()?.checksum)
    }

    /// Each pixel's offset, in the counts of some frames.
    pub fn offsets(&self, encoding: Encoding) -> Option<Vec<i16>> {
        let Pattern { step, steps, .. } = self.pattern.as_ref()?;
        let counts = (step / encoding.scale) as f32;
        Some(steps.iter().map(|&steps| nearest(f32::from(steps) * counts)).collect())
    }
}

/// Unlike `round`, this needs no call into the C library on a processor of any age.
pub(crate) fn nearest(value: f32) -> i16 {
    (value + 0.5f32.copysign(value)) as i16
}

/// A [`Sensor`] as it stands in a setup file and in a model.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedSensor {
    pub size: Size,
    #[serde(default)]
    pub stuck_pixels: Vec<[u16; 2]>,
    pub pattern_step: Option<f64>,
    /// Base64 of zlib of [`planes`].
    pub pattern: Option<String>,
}

/// All low bytes, then all high ones, of each number plus 128: the second plane is then nearly all zeros.
fn planes(steps: &[i16]) -> Vec<u8> {
    [0, 1].into_iter().flat_map(|byte| steps.iter().map(move |n| n.wrapping_add(128).to_le_bytes()[byte])).collect()
}

fn unpacked(text: &str, pixels: usize) -> Option<Vec<i16>> {
    let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()?;
    let mut bytes = Vec::new();
    ZlibDecoder::new(&packed[..]).take(2 * pixels as u64 + 1).read_to_end(&mut bytes).ok()?;
    let (low, high) = bytes.split_at_checked(pixels).filter(|(_, high)| high.len() == pixels)?;
    Some(low.iter().zip(high).map(|(&low, &high)| i16::from_le_bytes([low, high]).wrapping_sub(128)).collect())
}

impl From<Sensor> for SavedSensor {
    fn from(Sensor { size, stuck, pattern }: Sensor) -> Self {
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
            pattern_step: pattern.as_ref().map(|pattern| pattern.step),
            pattern: pattern.as_ref().map(pack),
        }
    }
}

impl TryFrom<SavedSensor> for Sensor {
    type Error = String;

    fn try_from(SavedSensor { size, stuck_pixels, pattern_step, pattern }: SavedSensor) -> Result<Self, String> {
        let index = |[x, y]: [u16; 2]| match usize::from(x) < size.width() && usize::from(y) < size.height() {
            true => Ok(usize::from(y) * size.width() + usize::from(x)),
            false => Err(format!("the stuck pixel [{x}, {y}] is not within {size} frames")),
        };
        let unpack = |text: String| {
            let step = pattern_step.filter(|&step| step > 0.0 && step.is_finite());
            let step = step.ok_or("a pattern needs a pattern_step above 0")?;
            let steps =
                unpacked(&text, size.pixels()).ok_or(format!("the pattern is damaged, or not of {size} pixels"))?;
            Ok::<_, String>(Pattern::new(step, steps))
        };
        let stuck = stuck_pixels.into_iter().map(index).collect::<Result<_, _>>()?;
        Ok(Self { size, stuck, pattern: pattern.map(unpack).transpose()? })
    }
}
