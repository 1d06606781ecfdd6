//! Reads a picked file from front to back, which is quicker than slice by slice.

use std::io;
use std::ops::Range;
use std::pin::Pin;

use js_sys::{ArrayBuffer, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamReadResult};
use weldscope::frames::{Buffer, Stream};

use crate::blob_reader::unreadable;

/// A stream that is this near behind the next read goes on, and is not opened again.
const SKIPPED_AT_MOST: u64 = 1 << 16;
/// A file up to this size is read once and kept, since copying it is quicker than asking the browser again.
const KEPT_AT_MOST: f64 = (256 << 20) as f64;
const TRANSFER_BYTES: u32 = 1 << 20;

pub struct BlobStream {
    blob: Blob,
    buffer: Buffer,
    /// The start of a short file, as far as it has been streamed.
    kept: Vec<u8>,
    /// Where the last read ended.
    position: u64,
    stream: Option<Reader>,
}

/// The rest of the file. The browser reads ahead in it while frames are worked on.
struct Reader {
    reader: ByobReader,
    /// What was read and is not yet used. Its buffer goes to the browser and back, so that nothing is allocated.
    held: Uint8Array,
    unread: f64,
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = ReadableStreamByobReader)]
    type ByobReader;

    /// web-sys lacks the option `min`, which saves a promise for every 64 kB. A browser without it gives less.
    #[wasm_bindgen(method, js_name = read)]
    fn read_at_least(this: &ByobReader, view: &Uint8Array, options: &Object) -> Promise;
}

impl BlobStream {
    pub fn new(blob: &Blob) -> Self {
        Self { blob: blob.clone(), buffer: Buffer::default(), kept: Vec::new(), position: u64::MAX, stream: None }
    }

    async fn fill(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        if self.blob.size() <= KEPT_AT_MOST && range.start <= self.kept.len() as u64 + SKIPPED_AT_MOST {
            let (known, end) = (self.kept.len() as u64, range.end);
            if end > known {
                self.kept.reserve_exact(self.blob.size() as usize - self.kept.len());
                self.fetch(known..end).await?;
                self.kept.extend_from_slice(self.buffer.bytes((end - known) as usize));
            }
            return Ok(&self.kept[range.start as usize..end as usize]);
        }
        self.fetch(range).await
    }

    async fn fetch(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        let gap = range.start.checked_sub(self.position).filter(|&gap| gap <= SKIPPED_AT_MOST);
        let mut stream = self.stream.take().filter(|_| gap.is_some());
        if let Some((stream, gap)) = stream.as_mut().zip(gap) {
            stream.fill(self.buffer.bytes(gap as usize)).await.map_err(unreadable)?;
        } else if gap.is_some() {
            // Some browsers have no such readers, and then every read is a slice.
            stream = Reader::new(&self.blob, range.start).ok();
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

impl Stream for BlobStream {
    fn read(&mut self, range: Range<u64>) -> Pin<Box<dyn Future<Output = io::Result<&[u8]>> + '_>> {
        Box::pin(self.fill(range))
    }
}

async fn fill_from_slice(blob: &Blob, start: u64, bytes: &mut [u8]) -> Result<(), JsValue> {
    let slice = blob.slice_with_f64_and_f64(start as f64, start as f64 + bytes.len() as f64)?;
    let read = Uint8Array::new(&JsFuture::from(slice.array_buffer()).await?);
    (read.length() as usize == bytes.len()).then(|| read.copy_to(bytes)).ok_or(JsValue::NULL)
}

impl Reader {
    fn new(blob: &Blob, start: u64) -> Result<Self, JsValue> {
        let reader = ReadableStreamByobReader::new(&blob.slice_with_f64(start as f64)?.stream())?;
        let held = Uint8Array::new_with_byte_offset_and_length(&ArrayBuffer::new(TRANSFER_BYTES), 0, 0);
        Ok(Self { reader: reader.unchecked_into(), held, unread: blob.size() - start as f64 })
    }

    async fn fill(&mut self, mut bytes: &mut [u8]) -> Result<(), JsValue> {
        while !bytes.is_empty() {
            if self.held.length() == 0 {
                let options = Object::new();
                Reflect::set(&options, &"min".into(), &self.unread.clamp(1.0, TRANSFER_BYTES.into()).into())?;
                let read = self.reader.read_at_least(&Uint8Array::new(&self.held.buffer()), &options);
                let value = JsFuture::from(read).await?.unchecked_into::<ReadableStreamReadResult>().get_value();
                self.held = value.dyn_into().ok().filter(|read: &Uint8Array| read.length() > 0).ok_or(JsValue::NULL)?;
                self.unread -= f64::from(self.held.length());
            }
            let (length, taken) = (self.held.length(), self.held.length().min(bytes.len() as u32));
            let (filled, rest) = bytes.split_at_mut(taken as usize);
            self.held.subarray(0, taken).copy_to(filled);
            (self.held, bytes) = (self.held.subarray(taken, length), rest);
        }
        Ok(())
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let cancelled = JsFuture::from(self.reader.cancel());
        // A stream that has failed rejects this too, and its reader has reported that already.
        wasm_bindgen_futures::spawn_local(async { drop(cancelled.await) });
    }
}
