use std::fmt;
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
    /// The most pixels in a frame, which is just more than 8K video has.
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
