//! Arrays in Fortran order hold each pixel's whole history together, so frames are gathered a block at a time.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::layout::{Decoded, Layout, Storage};
use crate::{Info, Result, Source};

/// Each block costs a pass over the file, so it is as large as a browser can spare.
const BLOCK_BYTES: usize = 64 << 20;
/// What is read at once on the way into a block, and so adds to its memory.
const STRIP_BYTES: usize = BLOCK_BYTES / 4;
/// Pixels of a row that are copied together, to fill whole cache lines.
const STRIP_COLUMNS: usize = 32;
/// Histories of up to this many bytes are read whole, many at once, since a read for each would cost more. Of longer
/// ones, only the block's part is read.
const SHORT_HISTORY: usize = 8 << 10;

/// Some consecutive frames, end to end.
#[derive(Default)]
struct Block {
    frames: Range<usize>,
    bytes: Vec<u8>,
}

pub(super) fn layout(info: Info, pixels: Source) -> Layout {
    let (own_info, block) = (info.clone(), Mutex::new(Block::default()));
    let decode = move |frame: usize| {
        let mut block = block.lock().unwrap_or_else(PoisonError::into_inner);
        if !block.frames.contains(&frame) {
            block.load_containing(frame, &own_info, &pixels)?;
        }
        let length = own_info.frame_bytes();
        Ok(Decoded::plain(block.bytes[(frame - block.frames.start) * length..][..length].to_vec()))
    };
    Layout { info, storage: Storage::Coded { decode: Box::new(decode), is_sequential: true } }
}

impl Block {
    fn load_containing(&mut self, frame: usize, info: &Info, pixels: &Source) -> Result<()> {
        let at_once = (BLOCK_BYTES / info.frame_bytes()).max(1);
        let first = frame - frame % at_once;
        let wanted = first..info.frames.min(first + at_once);
        // If reading fails, the bytes belong to no frame.
        self.frames = 0..0;
        self.bytes.resize(wanted.len() * info.frame_bytes(), 0);
        match info.sample.bytes() {
            1 => gather::<1>(info, pixels, &wanted, &mut self.bytes),
            2 => gather::<2>(info, pixels, &wanted, &mut self.bytes),
            4 => gather::<4>(info, pixels, &wanted, &mut self.bytes),
            _ => gather::<8>(info, pixels, &wanted, &mut self.bytes),
        }?;
        self.frames = wanted;
        Ok(())
    }
}

/// Reads the histories of a strip of columns at a time, and deals them out to the block's frames.
fn gather<const BYTES: usize>(info: &Info, pixels: &Source, frames: &Range<usize>, block: &mut [u8]) -> Result<()> {
    let (width, height) = (info.size.width(), info.size.height());
    let block = block.as_chunks_mut::<BYTES>().0;
    let is_short = info.frames <= SHORT_HISTORY / BYTES;
    let read = if is_short { 0..info.frames } else { frames.clone() };
    let columns_at_once = (STRIP_BYTES / (height * read.len() * BYTES)).clamp(1, STRIP_COLUMNS);
    let mut strip = Vec::new();
    for left in (0..width).step_by(columns_at_once) {
        let columns = columns_at_once.min(width - left);
        strip.resize(columns * height * read.len() * BYTES, 0);
        let bytes_a_read = if is_short { strip.len() } else { read.len() * BYTES };
        for (pixel, bytes) in (left * height..).zip(strip.chunks_mut(bytes_a_read)) {
            pixels.fill((pixel as u64 * info.frames as u64 + read.start as u64) * BYTES as u64, bytes)?;
        }
        let strip = strip.as_chunks::<BYTES>().0;
        for y in 0..height {
            for (index, frame) in frames.clone().enumerate() {
                let row = &mut block[(index * height + y) * width + left..][..columns];
                let values = strip[y * read.len() + frame - read.start..].iter().step_by(height * read.len());
                row.iter_mut().zip(values).for_each(|(pixel, value)| *pixel = *value);
            }
        }
    }
    Ok(())
}
