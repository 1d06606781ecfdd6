use std::fmt;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use positioned_io::{ReadAt, SizeCursor};

use crate::{Error, Result};

/// The most that is read at once for one compressed frame, or one file of text.
pub(crate) const MAX_WHOLE_BYTES: u64 = 512 << 20;

/// Bytes that any thread can read at any position: a file, or anything like one.
#[derive(Clone)]
pub struct Source {
    reader: Arc<dyn ReadAt + Send + Sync>,
    pub(crate) start: u64,
    size: u64,
    /// Whether going back is slow, so that threads should not take turns.
    pub(crate) in_order: bool,
}

/// A quicker way to read a [`Source`] from front to back, for a browser.
pub trait Stream: Send {
    /// Exactly the bytes of `range`, or an error.
    fn read(&mut self, range: Range<u64>) -> Pin<Box<dyn Future<Output = io::Result<&[u8]>> + '_>>;
}

impl Source {
    /// A reader that holds `size` bytes.
    pub fn new(reader: impl ReadAt + Send + Sync + 'static, size: u64) -> Self {
        Self { reader: Arc::new(reader), start: 0, size, in_order: false }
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
                "it has a picture or a text of {length} bytes, over the limit of 512 MiB"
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

/// The fields of a header. One that lies past its end reads as 0.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn little(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: false }
    }

    pub fn number(self, offset: usize, length: usize) -> u64 {
        let bytes = self.bytes.get(offset..offset + length).unwrap_or_default().iter();
        let shift_in = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.big_endian { bytes.fold(0, shift_in) } else { bytes.rev().fold(0, shift_in) }
    }

    pub fn float(self, offset: usize) -> f64 {
        f32::from_bits(self.number(offset, 4) as u32).into()
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; 8]);

/// Reusable bytes that start on a cache line, so that no vector load is split.
#[derive(Debug, Default)]
pub struct Buffer(Vec<CacheLine>);

impl Buffer {
    /// The first `length` bytes, with whatever they last held.
    pub fn bytes(&mut self, length: usize) -> &mut [u8] {
        let lines = length.div_ceil(size_of::<CacheLine>());
        if lines > self.0.len() {
            self.0.resize(lines, CacheLine::zeroed());
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..length]
    }
}
