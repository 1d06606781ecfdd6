use std::ops::Range;

use crate::{Encoding, Size};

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

    /// Whether all pixels are alike, as in a frame that a camera failed to fill.
    pub fn is_blank(&self) -> bool {
        self.words.iter().all(|&word| word == self.words[0])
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
        // No gap need follow the last frame.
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
