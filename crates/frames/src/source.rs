use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use positioned_io::ReadAt;

/// Lends out ranges of a recording's bytes, one at a time.
#[expect(async_fn_in_trait, reason = "a browser's futures are not Send, so no bound could be named")]
pub trait Source {
    /// The length in bytes.
    fn size(&self) -> u64;

    /// Exactly the bytes of `range`, or an error.
    async fn read(&mut self, range: Range<u64>) -> io::Result<&[u8]>;

    /// The same bytes for many threads at once, if reading them blocks and does not wait on a browser.
    fn shared(&self) -> Option<&(dyn ReadAt + Sync)> {
        None
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    async fn read(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        self.get(range.start as usize..range.end as usize).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

/// A file, or anything else that can be read at any position.
#[derive(Debug)]
pub struct Positioned<R> {
    reader: R,
    size: u64,
    buffer: Buffer,
}

impl<R> Positioned<R> {
    /// A reader that holds `size` bytes.
    pub fn new(reader: R, size: u64) -> Self {
        Self { reader, size, buffer: Buffer::default() }
    }
}

impl<R: ReadAt + Sync> Source for Positioned<R> {
    fn size(&self) -> u64 {
        self.size
    }

    async fn read(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        self.buffer.fill(&self.reader, range)
    }

    fn shared(&self) -> Option<&(dyn ReadAt + Sync)> {
        Some(&self.reader)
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

    pub(crate) fn fill(&mut self, reader: &dyn ReadAt, range: Range<u64>) -> io::Result<&[u8]> {
        let bytes = self.bytes((range.end - range.start) as usize);
        reader.read_exact_at(range.start, bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::new(error.kind(), "the file shrank while it was being read"),
            _ => error,
        })?;
        Ok(bytes)
    }
}
