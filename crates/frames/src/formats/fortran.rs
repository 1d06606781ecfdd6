//! Arrays in Fortran order hold each pixel's whole history together, so frames are gathered a block at a time.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::layout::{Decoded, Layout, Storage};
use crate::{Info, Result, Source};

const BLOCK_BYTES: usize = 64 << 20;
/// Histories up to this long are read whole, many at once. Of longer ones, only the block's part is read.
const SHORT_HISTORY: usize = 8 << 10;
/// Pixels of a row that are copied together, to fill whole cache lines.
const STRIP: usize = 32;

pub(super) fn layout(info: Info, pixels: Source) -> Layout {
    let (shape, block) = (info.clone(), Mutex::new((0..0, Vec::new())));
    let decode = move |frame: usize| {
        let (length, mut block) = (shape.frame_bytes(), block.lock().unwrap_or_else(PoisonError::into_inner));
        let (frames, bytes) = &mut *block;
        if !frames.contains(&frame) {
            let at_once = (BLOCK_BYTES / length).max(1);
            let wanted = frame / at_once * at_once..shape.frames.min((frame / at_once + 1) * at_once);
            *frames = 0..0;
            bytes.resize(wanted.len() * length, 0);
            let gather = [gather::<1>, gather::<2>, gather::<4>, gather::<8>][shape.sample.bytes().ilog2() as usize];
            gather(&shape, &pixels, &wanted, bytes)?;
            *frames = wanted;
        }
        Ok(Decoded::plain(bytes[(frame - frames.start) * length..][..length].to_vec()))
    };
    Layout { info, storage: Storage::Coded { decode: Box::new(decode), in_order: true } }
}

fn gather<const BYTES: usize>(info: &Info, pixels: &Source, frames: &Range<usize>, block: &mut [u8]) -> Result<()> {
    let (width, height, block) = (info.size.width(), info.size.height(), block.as_chunks_mut::<BYTES>().0);
    let is_short = info.frames * BYTES <= SHORT_HISTORY;
    let kept = if is_short { 0..info.frames } else { frames.clone() };
    let columns_at_once = (BLOCK_BYTES / 4 / (height * kept.len() * BYTES)).clamp(1, STRIP);
    let mut strip = Vec::new();
    for left in (0..width).step_by(columns_at_once) {
        let columns = columns_at_once.min(width - left);
        strip.resize(columns * height * kept.len() * BYTES, 0);
        let piece = if is_short { strip.len() } else { kept.len() * BYTES };
        for (pixel, bytes) in (left * height..).zip(strip.chunks_mut(piece)) {
            pixels.fill((pixel as u64 * info.frames as u64 + kept.start as u64) * BYTES as u64, bytes)?;
        }
        let strip = strip.as_chunks::<BYTES>().0;
        for y in 0..height {
            for (index, frame) in frames.clone().enumerate() {
                let row = &mut block[(index * height + y) * width + left..][..columns];
                let histories = strip[y * kept.len() + frame - kept.start..].iter().step_by(height * kept.len());
                row.iter_mut().zip(histories).for_each(|(pixel, value)| *pixel = *value);
            }
        }
    }
    Ok(())
}
