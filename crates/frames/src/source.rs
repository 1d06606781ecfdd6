use std::fmt;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;

use positioned_io::{ReadAt, SizeCursor};

use crate::{Error, Result};

/// The most that is read at once for one compressed frame, or one file of text: 16 bytes a pixel of the largest frame.
pub(crate) const MAX_WHOLE_BYTES: u64 = 512 << 20;

/// Bytes that any thread can read at any position: a file, or anything like one.
#[derive(Clone)]
pub struct Source {
    reader: Arc<dyn ReadAt + Send + Sync>,
    pub(crate) start: u64,
    size: u64,
    /// Whether going back is slow, so that threads should not take turns.
    pub(crate) is_sequential: bool,
}

/// A quicker way to read a [`Source`] from front to back, for a browser.
pub trait Stream: Send {
    /// Exactly the bytes of `range`, or an error.
    fn read(&mut self, range: Range<u64>) -> Pin<Box<dyn Future<Output = io::Result<&[u8]>> + '_>>;
}

impl Source {
    /// A reader that holds `size` bytes.
    pub fn new(reader: impl ReadAt + Send + Sync + 'static, size: u64) -> Self {
        Self { reader: Arc::new(reader), start: 0, size, is_sequential: false }
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// A part, cut to what there is.
    pub(crate) fn part(&self, start: u64, length: u64) -> Self {
        let start = start.min(self.size);
        Self { start: self.start + start, size: length.min(self.size - start), ..self.clone() }
    }

    /// All that follows a position.
    pub(crate) fn rest_from(&self, start: u64) -> Self {
        self.part(start, self.size)
    }

    /// Marks it as slow to go back in.
    pub(crate) fn sequential(self) -> Self {
        Self { is_sequential: true, ..self }
    }

    pub(crate) fn shares_reader_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.reader, &other.reader)
    }

    pub(crate) fn fill(&self, start: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.read_exact_at(start, bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::new(error.kind(), "the file shrank while it was being read"),
            _ => error,
        })
    }

    /// Up to `length` bytes from a position: fewer if the source ends first.
    pub fn bytes(&self, start: u64, length: u64) -> Result<Vec<u8>> {
        let length = self.part(start, length).size;
        if length > MAX_WHOLE_BYTES {
            return Err(Error::Unsupported(format!(
                "it has a picture or a text of {length} bytes, over the limit of {} MiB",
                MAX_WHOLE_BYTES >> 20
            )));
        }
        let mut bytes = vec![0; length as usize];
        self.fill(start, &mut bytes)?;
        Ok(bytes)
    }

    /// All the bytes, if they are within the limit for one picture.
    pub fn whole(&self) -> Result<Vec<u8>> {
        self.bytes(0, self.size)
    }

    pub(crate) fn cursor(&self) -> impl Read + Seek + Send + use<> {
        SizeCursor::new(self.clone())
    }
}

impl From<Vec<u8>> for Source {
    fn from(bytes: Vec<u8>) -> Self {
        let size = bytes.len() as u64;
        Self::new(bytes, size)
    }
}

impl ReadAt for Source {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        match self.size.saturating_sub(position).min(bytes.len() as u64) {
            0 => Ok(0),
            length => self.reader.read_at(self.start + position, &mut bytes[..length as usize]),
        }
    }
}

impl positioned_io::Size for Source {
    fn size(&self) -> io::Result<Option<u64>> {
        Ok(Some(self.size))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source of {} bytes", self.size)
    }
}
