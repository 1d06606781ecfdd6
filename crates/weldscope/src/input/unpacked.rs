//! Frames that can be decoded only in order go into a temporary file, since a job reads them several times, in any order.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use weldscope_frames::{Info, Recording, Source};

use super::files::source_of;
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
    pub fn new(file: File, info: Info) -> Result<Self> {
        Ok(Self { frames: source_of(file)?, info })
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

/// Tells a file from one that has since been saved under its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edition {
    bytes: u64,
    modified: SystemTime,
}

impl Edition {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self { bytes: metadata.len(), modified: metadata.modified()? })
    }
}

struct Kept {
    owner: u64,
    edition: Edition,
    unpacked: Unpacked,
}

fn kept() -> MutexGuard<'static, Vec<Kept>> {
    static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());
    KEPT.lock().unwrap_or_else(PoisonError::into_inner)
}

impl UnpackedOnce {
    /// Forgets what was unpacked from another edition.
    pub fn recall(&self, edition: Edition) -> Option<Unpacked> {
        let mut kept = kept();
        kept.retain(|other| other.owner != self.owner || other.edition == edition);
        kept.iter().find(|other| other.owner == self.owner).map(|own| own.unpacked.clone())
    }

    /// The latest stays in any case, and the earliest as long as there is room, since they come round again first.
    pub fn keep(&self, edition: Edition, unpacked: Unpacked) -> Result<Recording> {
        let mut kept = kept();
        if kept.len() > MOST_KEPT || kept.iter().map(|other| other.unpacked.frames.size()).sum::<u64>() > MOST_BYTES {
            kept.pop();
        }
        kept.push(Kept { owner: self.owner, edition, unpacked: unpacked.clone() });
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
        kept().retain(|other| other.owner != self.owner);
    }
}
