//! Reads a picked file at any position, which a worker may do without waiting on a promise.

use std::io;
use std::sync::{Mutex, PoisonError};

use js_sys::Uint8Array;
use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync};
use weldscope::frames::{ReadAt, Source};

/// Each read goes to another process, so the small ones of a header are served from a block of this size.
const BLOCK: usize = 32 << 10;

pub fn source(blob: &Blob) -> Source {
    Source::new(BlobReader { blob: blob.clone(), block: Mutex::default() }, blob.size() as u64)
}

pub fn unreadable(_: JsValue) -> io::Error {
    io::Error::other("the browser could not read the file. It may have changed or moved since it was picked")
}

struct BlobReader {
    blob: Blob,
    /// Its position and its bytes.
    block: Mutex<(u64, Vec<u8>)>,
}

impl BlobReader {
    fn slice(&self, start: u64, length: usize) -> io::Result<Uint8Array> {
        let slice = self.blob.slice_with_f64_and_f64(start as f64, start as f64 + length as f64);
        slice
            .and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice))
            .map(|read| Uint8Array::new(&read))
            .map_err(unreadable)
    }
}

impl ReadAt for BlobReader {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        if bytes.len() >= BLOCK {
            let read = self.slice(position, bytes.len())?;
            read.copy_to(&mut bytes[..read.length() as usize]);
            return Ok(read.length() as usize);
        }
        let mut block = self.block.lock().unwrap_or_else(PoisonError::into_inner);
        if !(block.0..block.0 + block.1.len() as u64).contains(&position) {
            *block = (position, self.slice(position, BLOCK)?.to_vec());
        }
        block.1.read_at(position - block.0, bytes)
    }
}
