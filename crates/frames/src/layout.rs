use std::ops::Range;

use crate::{Encoding, Error, Frames, Result, Size};

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A NumPy array.
    Npy,
    /// A Cedip or FLIR Altair film.
    Ptw,
}

impl Format {
    /// The usual file extension.
    pub fn name(self) -> &'static str {
        match self {
            Self::Npy => "npy",
            Self::Ptw => "ptw",
        }
    }

    pub(crate) fn damaged(self, cause: impl ToString) -> Error {
        Error::Damaged { format: self.name(), cause: cause.to_string() }
    }
}

/// How one pixel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// 1 or 2.
    pub bytes: usize,
    /// Whether it is two's complement.
    pub signed: bool,
    /// Whether the high byte comes first.
    pub big_endian: bool,
}

impl Sample {
    /// A little-endian unsigned 16-bit pixel.
    pub const U16: Self = Self { bytes: 2, signed: false, big_endian: false };

    /// The meaning of the words that this sample decodes to.
    pub fn encoding(self) -> Encoding {
        if self.signed { Encoding::SIGNED } else { Encoding::UNSIGNED }
    }

    pub(crate) fn is_native_word(self) -> bool {
        self.bytes == 2 && self.big_endian == cfg!(target_endian = "big")
    }

    pub(crate) fn decode(self, stored: &[u8], words: &mut Vec<u16>) {
        let pairs = stored.as_chunks().0.iter().copied();
        match self {
            Self { bytes: 1, signed: true, .. } => words.extend(stored.iter().map(|&byte| byte as i8 as u16)),
            Self { bytes: 1, .. } => words.extend(stored.iter().copied().map(u16::from)),
            Self { big_endian: true, .. } => words.extend(pairs.map(u16::from_be_bytes)),
            _ => words.extend(pairs.map(u16::from_le_bytes)),
        }
    }
}

/// What a recording holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Info {
    /// The file's format.
    pub format: Format,
    /// The size of each frame.
    pub size: Size,
    /// How a pixel is stored.
    pub sample: Sample,
    /// The number of whole frames in the file, at least 1.
    pub frames: usize,
    /// How many more frames the header promises. Above 0, the file was cut off.
    pub missing_frames: u64,
    /// Stored frames a second, where the file tells.
    pub fps: Option<f64>,
}

/// Where the frames of an uncompressed file lie.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub info: Info,
    first_pixel: u64,
    /// The bytes between one frame's pixels and the next one's.
    gap: u64,
}

/// What a header says, before it is held against the file's length.
pub(crate) struct Claim {
    pub format: Format,
    pub size: Size,
    pub sample: Sample,
    pub frames: u64,
    pub first_pixel: u64,
    pub gap: u64,
}

impl Claim {
    pub fn into_layout(self, file_size: u64) -> Result<Layout> {
        let stride = (self.size.pixels() * self.sample.bytes) as u64 + self.gap;
        let frames = (file_size + self.gap).saturating_sub(self.first_pixel) / stride;
        // Reading on would trust a wrong header, and stopping would hide part of the weld.
        if frames > self.frames {
            let cause = format!("its header lists {} frames, but it is long enough for {frames}", self.frames);
            return Err(self.format.damaged(cause));
        }
        if frames == 0 {
            return Err(Error::NoFrames);
        }
        let Self { format, size, sample, first_pixel, gap, .. } = self;
        let info =
            Info { format, size, sample, frames: frames as usize, missing_frames: self.frames - frames, fps: None };
        Ok(Layout { info, first_pixel, gap })
    }
}

impl Layout {
    pub fn frame_bytes(&self) -> usize {
        self.info.size.pixels() * self.info.sample.bytes
    }

    pub fn stride(&self) -> usize {
        self.frame_bytes() + self.gap as usize
    }

    /// Aligned 16-bit pixels are lent as they lie, and others go through `decoded`.
    pub fn decode<'a>(&self, stored: &'a [u8], decoded: &'a mut Vec<u16>) -> Frames<'a> {
        let (Info { size, sample, .. }, stride) = (&self.info, self.stride());
        if sample.is_native_word()
            && stride.is_multiple_of(2)
            && let Ok(words) = bytemuck::try_cast_slice(stored)
        {
            return Frames::spaced(words, stride / 2, *size, sample.encoding());
        }
        decoded.clear();
        stored.chunks(stride).for_each(|frame| sample.decode(&frame[..self.frame_bytes()], decoded));
        Frames::new(decoded, *size, sample.encoding())
    }

    /// The bytes from the first pixel of some frames to their last.
    pub fn bytes_of(&self, frames: Range<usize>) -> Result<Range<u64>> {
        if frames.is_empty() || frames.end > self.info.frames {
            return Err(Error::NoSuchFrame(frames.start.max(frames.end.saturating_sub(1))));
        }
        let start_of = |frame: usize| self.first_pixel + frame as u64 * self.stride() as u64;
        Ok(start_of(frames.start)..start_of(frames.end) - self.gap)
    }
}
