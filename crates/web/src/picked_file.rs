//! Bytes from a file that the user picked, or from a simulation.

use std::io;
use std::ops::Range;

use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamReadResult};
use weldscope::SimulatedFile;
use weldscope::frames::{Buffer, Positioned, Source};

/// A stream that is this near behind the next read goes on, and is not opened again.
const SKIPPED_AT_MOST: u64 = 1 << 16;
const TRANSFER_BYTES: u32 = 1 << 20;

pub enum Bytes {
    Picked(PickedFile),
    Simulated(Positioned<SimulatedFile>),
}

impl Source for Bytes {
    fn size(&self) -> u64 {
        match self {
            Self::Picked(file) => file.blob.size() as u64,
            Self::Simulated(file) => file.size(),
        }
    }

    async fn read(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        match self {
            Self::Picked(file) => file.read(range).await,
            Self::Simulated(file) => file.read(range).await,
        }
    }
}

pub struct PickedFile {
    blob: Blob,
    buffer: Buffer,
    /// Where the last read ended.
    position: u64,
    stream: Option<Stream>,
}

/// The rest of the file. The browser reads ahead in it while frames are worked on.
struct Stream {
    reader: ReadableStreamByobReader,
    /// Goes to the browser and back with each read, so that nothing is allocated.
    transfer: ArrayBuffer,
}

fn unreadable(_: JsValue) -> io::Error {
    io::Error::other("the browser could not read the file. It may have changed or moved since it was picked")
}

impl PickedFile {
    pub fn new(blob: &Blob) -> Self {
        Self { blob: blob.clone(), buffer: Buffer::default(), position: u64::MAX, stream: None }
    }

    pub async fn read(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        let gap = range.start.checked_sub(self.position).filter(|&gap| gap <= SKIPPED_AT_MOST);
        let mut stream = self.stream.take().filter(|_| gap.is_some());
        if let Some((stream, gap)) = stream.as_mut().zip(gap) {
            stream.fill(self.buffer.bytes(gap as usize)).await.map_err(unreadable)?;
        } else if gap.is_some() {
            // Some browsers have no such readers, and then every read is a slice.
            stream = Stream::new(&self.blob, range.start).ok();
        }
        let bytes = self.buffer.bytes((range.end - range.start) as usize);
        match &mut stream {
            Some(stream) => stream.fill(bytes).await,
            None => fill_from_slice(&self.blob, range.start, bytes).await,
        }
        .map_err(unreadable)?;
        (self.stream, self.position) = (stream, range.end);
        Ok(bytes)
    }
}

async fn fill_from_slice(blob: &Blob, start: u64, bytes: &mut [u8]) -> Result<(), JsValue> {
    let slice = blob.slice_with_f64_and_f64(start as f64, start as f64 + bytes.len() as f64)?;
    let read = Uint8Array::new(&JsFuture::from(slice.array_buffer()).await?);
    (read.length() as usize == bytes.len()).then(|| read.copy_to(bytes)).ok_or(JsValue::NULL)
}

impl Stream {
    fn new(blob: &Blob, start: u64) -> Result<Self, JsValue> {
        let reader = ReadableStreamByobReader::new(&blob.slice_with_f64(start as f64)?.stream())?;
        Ok(Self { reader, transfer: ArrayBuffer::new(TRANSFER_BYTES) })
    }

    async fn fill(&mut self, mut bytes: &mut [u8]) -> Result<(), JsValue> {
        while !bytes.is_empty() {
            let view =
                Uint8Array::new_with_byte_offset_and_length(&self.transfer, 0, TRANSFER_BYTES.min(bytes.len() as u32));
            let result: ReadableStreamReadResult =
                JsFuture::from(self.reader.read_with_array_buffer_view(&view)).await?.unchecked_into();
            if result.get_done() == Some(true) {
                return Err(JsValue::NULL);
            }
            let read: Uint8Array = result.get_value().unchecked_into();
            let (filled, rest) = bytes.split_at_mut(read.length() as usize);
            read.copy_to(filled);
            (self.transfer, bytes) = (read.buffer(), rest);
        }
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let cancelled = JsFuture::from(self.reader.cancel());
        // A stream that has failed rejects this too, and its reader has reported that already.
        wasm_bindgen_futures::spawn_local(async { drop(cancelled.await) });
    }
}
