//! Keeps slowly decoded frames in a temporary file, since a recording is gone through more than once.

use std::fs::File;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use positioned_io::{RandomAccessFile, ReadAt, WriteAt};
use weldscope::frames::{Decoder, FrameStore, Result};

/// Frames past this are decoded again.
const MOST_BYTES: u64 = 4 << 30;

#[derive(Default)]
pub struct Spill {
    /// With whether each frame is in it. It is made for the first frame that is worth keeping.
    file: OnceLock<Option<(RandomAccessFile, Vec<AtomicBool>)>>,
    /// Where going back is slow, the first frame that has not been decoded.
    next_in_order: AtomicUsize,
}

impl Spill {
    /// A full disk only means that the frame is decoded again.
    fn decode_and_keep(&self, index: usize, decoder: &Decoder<'_>) -> Result<Vec<u8>> {
        let (started, bytes) = (Instant::now(), (decoder.decode)(index)?);
        // Writing a byte and reading it back takes under a nanosecond.
        if decoder.in_order || started.elapsed() > Duration::from_nanos(bytes.len() as u64) {
            let frames = (MOST_BYTES / decoder.frame_bytes as u64).min(decoder.frames as u64);
            let open =
                |file: File| Some((RandomAccessFile::try_new(file).ok()?, (0..frames).map(|_| false.into()).collect()));
            if let Some((file, kept)) = self.file.get_or_init(|| open(tempfile::tempfile().ok()?))
                && let Some(is_kept) = kept.get(index).filter(|_| bytes.len() == decoder.frame_bytes)
            {
                is_kept.store(
                    (&mut &*file).write_all_at(index as u64 * bytes.len() as u64, &bytes).is_ok(),
                    Ordering::Release,
                );
            }
        }
        Ok(bytes)
    }
}

impl FrameStore for Spill {
    fn frame(&self, index: usize, decoder: &Decoder<'_>) -> Result<Vec<u8>> {
        if let Some(Some((file, kept))) = self.file.get()
            && kept.get(index).is_some_and(|is_kept| is_kept.load(Ordering::Acquire))
        {
            let mut bytes = vec![0; decoder.frame_bytes];
            file.read_exact_at(index as u64 * bytes.len() as u64, &mut bytes)?;
            return Ok(bytes);
        }
        if decoder.in_order && index as u64 * decoder.frame_bytes as u64 <= MOST_BYTES {
            for passed in self.next_in_order.fetch_max(index + 1, Ordering::Relaxed)..index {
                self.decode_and_keep(passed, decoder)?;
            }
        }
        self.decode_and_keep(index, decoder)
    }
}
