//! Frames that can be decoded only in order go into a temporary file, since a job reads them several times, in any order.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use weldscope_frames::{Info, Recording, Source};

use crate::error::Result;

/// The most that one compressed array, and that all kept recordings but the latest, take of the temporary folder.
const MOST_BYTES: u64 = 4 << 30;
/// Each holds a file open.
const MOST_KEPT: usize = 64;
/// Few enough frames at a time to be written while they are still in the processor's cache.
const BATCH_BYTES: usize = 1 << 20;

/// Plain frames in a file without a name.
#[derive(Clone)]
pub(super) struct Unpacked {
    frames: Source,
    info: Info,
}

impl Unpacked {
    /// Of a file that has just been written.
    pub fn new(mut file: File, info: Info) -> Result<Self> {
        let length = file.stream_position()?;
        Ok(Self { frames: Source::new(file, length), info })
    }

    /// There is none if the frames are too many, or the disk is full. They are then decoded anew in each pass.
    pub fn of(recording: &mut Recording) -> Result<Option<Self>> {
        let info = recording.info().clone();
        if info.frames as u64 * (info.size.pixels() * info.sample.bytes()) as u64 > MOST_BYTES {
            return Ok(None);
        }
        let Ok(mut file) = tempfile::tempfile() else { return Ok(None) };
        let mut batch = recording.batch_from(0, BATCH_BYTES);
        while !batch.is_empty() {
            if pollster::block_on(recording.stored(batch.clone()))?.any(|frame| file.write_all(frame).is_err()) {
                return Ok(None);
            }
            batch = recording.batch_from(batch.end, BATCH_BYTES);
        }
        Self::new(file, info).map(Some)
    }

    pub fn recording(&self) -> Result<Recording> {
        Ok(Recording::raw(&self.frames, self.info.clone())?)
    }
}

/// One input's place among the unpacked recordings. All inputs share one list, so that its size has one limit.
pub(super) struct UnpackedOnce {
    owner: u64,
}

fn kept() -> MutexGuard<'static, Vec<(u64, Unpacked)>> {
    static KEPT: Mutex<Vec<(u64, Unpacked)>> = Mutex::new(Vec::new());
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl UnpackedOnce {
    pub fn recall(&self) -> Option<Unpacked> {
        kept().iter().find(|(owner, _)| *owner == self.owner).map(|(_, unpacked)| unpacked.clone())
    }

    /// The latest stays in any case, and the earliest as long as there is room, since they come round again first.
    pub fn keep(&self, unpacked: Unpacked) -> Result<Recording> {
        let mut kept = kept();
        if kept.len() > MOST_KEPT || kept.iter().map(|(_, other)| other.frames.size()).sum::<u64>() > MOST_BYTES {
            kept.pop();
        }
        kept.push((self.owner, unpacked.clone()));
        unpacked.recording()
    }
}

impl Default for UnpackedOnce {
    fn default() -> Self {
        static OWNERS: AtomicU64 = AtomicU64::new(0);
        Self { owner: OWNERS.fetch_add(1, Ordering::Relaxed) }
    }
}

impl Drop for UnpackedOnce {
    fn drop(&mut self) {
        kept().retain(|(owner, _)| *owner != self.owner);
    }
}
