use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A frame's size in pixels, within the limits. It is written as `320x256`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Size {
    width: usize,
    height: usize,
}

impl Size {
    /// The frames of the paper's camera.
    pub const PUBLISHED: Self = Self { width: 320, height: 256 };
    /// The most pixels along one side.
    pub const MAX_SIDE: u64 = 16_384;
    /// The most pixels in a frame.
    pub const MAX_PIXELS: u64 = 1 << 25;

    /// Checks a claimed size against the limits, before anything is allocated for it.
    pub fn new(width: u64, height: u64) -> Result<Self> {
        let sides_fit = width > 0 && height > 0 && width <= Self::MAX_SIDE && height <= Self::MAX_SIDE;
        if !sides_fit || width * height > Self::MAX_PIXELS {
            return Err(Error::FrameSize { width, height });
        }
        Ok(Self { width: width as usize, height: height as usize })
    }

    /// The number of columns.
    pub const fn width(self) -> usize {
        self.width
    }

    /// The number of rows.
    pub const fn height(self) -> usize {
        self.height
    }

    /// The number of pixels.
    pub const fn pixels(self) -> usize {
        self.width * self.height
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = text.split_once(['x', 'X']).and_then(|(w, h)| w.parse().ok().zip(h.parse().ok()));
        let (width, height) =
            sides.ok_or_else(|| Error::Unsupported(format!("{text:?} is not a frame size such as 320x256")))?;
        Self::new(width, height)
    }
}

impl TryFrom<String> for Size {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        size.to_string()
    }
}

/// How a 16-bit *word* in memory becomes a *count*, which detection works on, and a count a *value* in the file's units.
///
/// Signed words stay as they are stored, so that they need no decoding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    /// `count = word ^ flip`: 0x8000 for signed words, otherwise 0.
    pub flip: u16,
    /// The value of count 0.
    pub offset: f64,
    /// The value of one count.
    pub scale: f64,
}

impl Encoding {
    /// Words, counts and values are all the same.
    pub const UNSIGNED: Self = Self { flip: 0, offset: 0.0, scale: 1.0 };
    /// Words are two's complement.
    pub const SIGNED: Self = Self { flip: 0x8000, offset: -32768.0, scale: 1.0 };

    /// The value of a count.
    pub fn value(self, count: f64) -> f64 {
        self.offset + self.scale * count
    }

    /// The count of a value.
    pub fn count(self, value: f64) -> f64 {
        (value - self.offset) / self.scale
    }

    /// The mean value of `n` pixels whose counts add up to `sum`. Whole-number data is rounded only by the division.
    pub fn mean(self, sum: u64, n: u64) -> f64 {
        (self.offset * n as f64 + self.scale * sum as f64) / n as f64
    }
}

/// One borrowed frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// The pixels, row after row.
    pub words: &'a [u16],
    /// The frame's size.
    pub size: Size,
    /// What the words mean.
    pub encoding: Encoding,
}

impl Frame<'_> {
    /// The count of the pixel at an index into [`Self::words`].
    #[inline]
    pub fn count(&self, index: usize) -> u16 {
        self.words[index] ^ self.encoding.flip
    }
}

/// A batch of borrowed frames, evenly spaced in memory.
#[derive(Clone, Copy, Debug)]
pub struct Frames<'a> {
    words: &'a [u16],
    stride: usize,
    size: Size,
    encoding: Encoding,
}

impl<'a> Frames<'a> {
    /// The whole frames that lie end to end in `words`.
    pub fn new(words: &'a [u16], size: Size, encoding: Encoding) -> Self {
        Self::spaced(words, size.pixels(), size, encoding)
    }

    pub(crate) fn spaced(words: &'a [u16], stride: usize, size: Size, encoding: Encoding) -> Self {
        Self { words, stride, size, encoding }
    }

    /// The number of frames.
    pub fn len(&self) -> usize {
        (self.words.len() + self.stride - self.size.pixels()) / self.stride
    }

    /// Whether there are no frames.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The size of each frame.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What the words mean.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The frame at `index`, which must be below [`Self::len`].
    pub fn get(&self, index: usize) -> Frame<'a> {
        let words = &self.words[index * self.stride..][..self.size.pixels()];
        Frame { words, size: self.size, encoding: self.encoding }
    }

    /// Some of the frames. The range must not be empty, nor reach past [`Self::len`].
    pub fn slice(&self, range: Range<usize>) -> Self {
        let end = (range.end - 1) * self.stride + self.size.pixels();
        Self { words: &self.words[range.start * self.stride..end], ..*self }
    }

    /// Each frame in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Frame<'a>> + use<'a> {
        let frames = *self;
        (0..self.len()).map(move |index| frames.get(index))
    }
}

impl<'a> From<Frame<'a>> for Frames<'a> {
    fn from(frame: Frame<'a>) -> Self {
        Self::new(frame.words, frame.size, frame.encoding)
    }
}
