//! Where an open file's frames lie, and how their stored pixels are got at.

use std::ops::Range;

use crate::supply::map_indexes;
use crate::{Buffer, Encoding, Error, Frames, Info, Result, Source};

/// A header that promises this much more than its file holds is wrong, and not cut off.
const MAX_MISSING_BYTES: u64 = 1_000_000_000_000;
/// Frames further apart than this are read one by one, so that a batch is not mostly gaps.
const MAX_GAP: u64 = 64 << 10;
/// How many frames are looked at for colour, since the first may be black.
const COLOUR_SAMPLES: usize = 8;

/// One frame's pixels, row after row, in the form of [`Info::sample`].
pub(crate) type Decoded = crate::Greyed;

impl Decoded {
    pub(crate) fn plain(bytes: Vec<u8>) -> Self {
        Self { bytes, false_colour: false }
    }
}

pub(crate) enum Storage {
    /// Plain pixels, with `gap` other bytes between frames. The source starts at the first pixel.
    Even { source: Source, gap: usize },
    /// Anything else. If `is_sequential`, going back is slow.
    Coded { decode: Box<dyn Fn(usize) -> Result<Decoded> + Send + Sync>, is_sequential: bool },
}

pub(crate) struct Layout {
    pub info: Info,
    pub storage: Storage,
}

/// Some frames' stored pixels, evenly spaced.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub info: &'a Info,
}

impl Layout {
    /// Evenly spaced frames from `first_pixel` on, of which the header claims some number.
    pub fn even(mut info: Info, source: &Source, first_pixel: u64, gap: u64, claimed: u64) -> Result<Self> {
        let source = source.rest_from(first_pixel);
        let stride = info.frame_bytes() as u64 + gap;
        let frames = ((source.size() + gap) / stride).min(claimed);
        if (claimed - frames).saturating_mul(stride) >= MAX_MISSING_BYTES {
            return Err(info.format.damaged(format!(
                "its header claims {claimed} frames of {}, over a terabyte more than it holds",
                info.size
            )));
        }
        if frames == 0 {
            return Err(Error::NoFrames);
        }
        info.frames = frames.try_into().unwrap_or(usize::MAX);
        info.missing_frames = info.missing_frames.saturating_add(claimed - frames);
        Ok(Self { info, storage: Storage::Even { source, gap: gap as usize } })
    }

    /// Like [`Self::even`], for a format with nothing after its last frame.
    pub fn even_to_the_end(info: Info, source: &Source, first_pixel: u64, gap: u64, claimed: u64) -> Result<Self> {
        let room = (source.size() + gap).saturating_sub(first_pixel) / (info.frame_bytes() as u64 + gap);
        // Reading on would trust a wrong header, and stopping would hide part of the weld.
        if room > claimed {
            return Err(info
                .format
                .damaged(format!("its header lists {claimed} frames, but it is long enough for {room}")));
        }
        Self::even(info, source, first_pixel, gap, claimed)
    }

    /// Plain frames that start at these positions, each of which lies whole within the source.
    pub fn listed(info: Info, source: &Source, starts: Vec<u64>) -> Result<Self> {
        let (length, frames) = (info.frame_bytes() as u64, starts.len());
        if let Some(gap) = even_gap(&starts, length)
            && gap < MAX_GAP
        {
            return Self::even(info, source, starts[0], gap, frames as u64);
        }
        let source = source.clone();
        Ok(Self::coded(Info { frames, ..info }, move |frame| source.bytes(starts[frame], length).map(Decoded::plain)))
    }

    pub fn coded(info: Info, decode: impl Fn(usize) -> Result<Decoded> + Send + Sync + 'static) -> Self {
        Self { info, storage: Storage::Coded { decode: Box::new(decode), is_sequential: false } }
    }

    /// One frame that is decoded already.
    pub fn single(info: Info, frame: Decoded) -> Result<Self> {
        Self::even(Info { false_colour: frame.false_colour, ..info }, &frame.bytes.into(), 0, 0, 1)
    }

    /// The same frames, each made into one of `info` by `convert`.
    pub fn converted(self, info: Info, convert: impl Fn(Vec<u8>) -> Decoded + Send + Sync + 'static) -> Self {
        Self::coded(info, move |frame| Ok(convert(self.read(frame..frame + 1, &mut Buffer::default())?.bytes.to_vec())))
    }

    /// Looks for colour in frames spread over the recording.
    pub fn checked_for_colour(mut self) -> Result<Self> {
        if let Storage::Coded { decode, .. } = &self.storage {
            let step = self.info.frames.div_ceil(COLOUR_SAMPLES);
            let samples = self.info.frames.div_ceil(step);
            let is_coloured = |sample: usize| decode(sample * step).map(|frame| frame.false_colour);
            for found in map_indexes(samples, || (), |(), sample| is_coloured(sample)) {
                self.info.false_colour |= found?;
            }
        }
        Ok(self)
    }

    pub fn is_sequential(&self) -> bool {
        match &self.storage {
            Storage::Even { source, .. } => source.is_sequential,
            Storage::Coded { is_sequential, .. } => *is_sequential,
        }
    }

    /// The bytes from one frame to the next, once they are read.
    pub fn stride(&self) -> usize {
        match self.storage {
            Storage::Even { gap, .. } => self.info.frame_bytes() + gap,
            Storage::Coded { .. } => self.info.frame_bytes(),
        }
    }

    /// From the first pixel of some frames to their last, counted from the recording's first pixel.
    pub fn bytes_of(&self, frames: &Range<usize>) -> Result<Range<u64>> {
        if frames.is_empty() || frames.end > self.info.frames {
            return Err(Error::NoSuchFrame(frames.start.max(frames.end.saturating_sub(1))));
        }
        let start_of = |frame: usize| frame as u64 * self.stride() as u64;
        Ok(start_of(frames.start)..start_of(frames.end - 1) + self.info.frame_bytes() as u64)
    }

    pub fn stored<'a>(&'a self, bytes: &'a [u8]) -> Stored<'a> {
        Stored { bytes, stride: self.stride(), info: &self.info }
    }

    pub fn read<'a>(&'a self, frames: Range<usize>, buffer: &'a mut Buffer) -> Result<Stored<'a>> {
        let range = self.bytes_of(&frames)?;
        let bytes = buffer.bytes((range.end - range.start) as usize);
        match &self.storage {
            Storage::Even { source, .. } => source.fill(range.start, bytes)?,
            Storage::Coded { decode, is_sequential } => {
                let decode = |index: usize| decode(frames.start + index);
                let decoded = if *is_sequential {
                    (0..frames.len()).map(decode).collect()
                } else {
                    map_indexes(frames.len(), || (), |(), index| decode(index))
                };
                for (target, decoded) in bytes.chunks_mut(self.stride()).zip(decoded) {
                    let decoded = decoded?.bytes;
                    if decoded.len() != target.len() {
                        return Err(self.info.format.damaged("its frames differ in size"));
                    }
                    target.copy_from_slice(&decoded);
                }
            }
        }
        Ok(self.stored(bytes))
    }
}

/// The bytes between frames of a length, if they follow each other in order and evenly.
fn even_gap(starts: &[u64], length: u64) -> Option<u64> {
    let mut gaps = starts.windows(2).map(|pair| pair[1].checked_sub(pair[0] + length));
    let first = gaps.next().unwrap_or(Some(0))?;
    gaps.all(|gap| gap == Some(first)).then_some(first)
}

impl<'a> Stored<'a> {
    pub fn each(self) -> impl Iterator<Item = &'a [u8]> {
        self.bytes.chunks(self.stride).map(|frame| &frame[..self.info.frame_bytes()])
    }

    /// Aligned 16-bit pixels are lent as they lie, and others go through `words`.
    pub fn frames(self, encoding: Encoding, words: &'a mut Vec<u16>) -> Frames<'a> {
        let Info { size, sample, .. } = *self.info;
        if sample.is_native_word()
            && self.stride.is_multiple_of(2)
            && let Ok(words) = bytemuck::try_cast_slice(self.bytes)
        {
            return Frames::spaced(words, self.stride / 2, size, encoding);
        }
        words.clear();
        self.each().for_each(|frame| sample.decode(frame, encoding, words));
        Frames::new(words, size, encoding)
    }
}
