//! One module a format, each recognised by its content.

mod bmp;
mod fff;
mod jpeg;
mod jpeg_ls;
pub(crate) mod npy;
mod npz;
mod png;
mod ptw;
pub(crate) mod series;
mod text;
mod tiff;
mod unread;

use crate::layout::Layout;
use crate::{Error, Result, Source};

/// Holds every signature, of which HDF5's at 512 is the furthest in, and enough bytes to tell text from pixels.
const HEAD_BYTES: u64 = 1024;
/// Deflate cannot expand by more.
const MAX_DEFLATE_RATIO: u64 = 1032;
/// Some Windows programs end a text with it.
const CTRL_Z: u8 = 0x1a;

type Reader = fn(&Source) -> Result<Layout>;

const READERS: [(&[u8], Reader); 10] = [
    (npy::MAGIC, npy::open),
    (npz::MAGIC, npz::open),
    (ptw::MAGIC, ptw::open),
    (fff::MAGIC, fff::open),
    (jpeg::MAGIC, jpeg::open),
    (png::MAGIC, png::open),
    // TIFF and BigTIFF, each in either byte order.
    (b"II*\0", tiff::open),
    (b"MM\0*", tiff::open),
    (b"II+\0", tiff::open),
    (b"MM\0+", tiff::open),
];

pub(crate) fn open(source: &Source) -> Result<Layout> {
    let head = source.bytes(0, HEAD_BYTES)?;
    if head.is_empty() {
        return Err(Error::Empty);
    }
    if let Some((_, open)) = READERS.iter().find(|(magic, _)| head.starts_with(magic)) {
        return open(source);
    }
    if bmp::starts(&head) {
        return bmp::open(source);
    }
    if let Some(refusal) = unread::recognise(&head) {
        return Err(refusal);
    }
    let is_text = head.iter().all(|&byte| !byte.is_ascii_control() || byte.is_ascii_whitespace() || byte == CTRL_Z);
    if is_text { text::open(source) } else { Err(Error::UnknownFormat) }
}
