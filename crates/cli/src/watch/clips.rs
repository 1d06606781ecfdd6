//! Keeps the last frames, and saves those round each alarm on a thread of its own.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::JoinHandle;

use anyhow::Result;
use jiff::Timestamp;
use weldscope::frames::{Sample, Size, npy_header};

use super::lines::{self, Line};
use crate::outputs::PendingFile;

const USUAL_FRAMES: usize = 200;
const USUAL_BYTES: usize = 128 << 20;
/// Clips that may wait for the disk. More are reported as lost, since waiting would lose live frames.
const QUEUE: usize = 2;

struct Clip {
    path: PathBuf,
    first_frame: usize,
    frames: Vec<Arc<[u16]>>,
}

impl Clip {
    fn save(&self, size: Size) -> Result<()> {
        let mut file = PendingFile::new(&self.path, &[])?;
        file.write(&npy_header(self.frames.len(), size, Sample::U16))?;
        self.frames.iter().try_for_each(|words| file.write(bytemuck::cast_slice(words)))?;
        file.finish()
    }

    fn report(&self, error: Option<String>) -> Result<()> {
        let file = self.path.display().to_string();
        lines::write(&Line::Saved { file, first_frame: self.first_frame, frames: self.frames.len(), error })
    }
}

pub struct Clips {
    folder: PathBuf,
    size: Size,
    each_side: usize,
    taken: usize,
    recent: VecDeque<Arc<[u16]>>,
    /// With the frame that it ends before.
    open: Option<(Clip, usize)>,
    to_writer: SyncSender<Clip>,
    writer: JoinHandle<()>,
}

impl Clips {
    /// Fails now if the folder cannot be written.
    pub fn new(folder: &Path, size: Size, each_side: Option<u16>) -> Result<Self> {
        PendingFile::new(&folder.join("alarm.npy"), &[])?;
        let usual = (USUAL_BYTES / (4 * size.pixels())).clamp(1, USUAL_FRAMES);
        let (to_writer, clips) = mpsc::sync_channel::<Clip>(QUEUE);
        let writer = std::thread::spawn(move || {
            // If standard output has closed, the other threads find that out too.
            clips.iter().for_each(|clip| _ = clip.report(clip.save(size).err().map(|error| format!("{error:#}"))));
        });
        let (folder, each_side) = (folder.into(), each_side.map_or(usual, usize::from));
        Ok(Self { folder, size, each_side, taken: 0, recent: VecDeque::new(), open: None, to_writer, writer })
    }

    /// Takes whole frames. An alarm during a clip has no clip of its own.
    pub fn push(&mut self, words: &[u16], is_alarm: bool) -> Result<()> {
        if is_alarm && self.open.is_none() && self.taken + words.len() > 0 {
            let (first_frame, time) = (self.taken - self.recent.len(), Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ"));
            let path = self.folder.join(format!("alarm-{time}-frame{first_frame}.npy"));
            let end = self.taken + words.len() / self.size.pixels() + self.each_side;
            self.open = Some((Clip { path, first_frame, frames: self.recent.iter().cloned().collect() }, end));
        }
        for frame in words.chunks(self.size.pixels()) {
            let frame: Arc<[u16]> = frame.iter().map(|word| word.to_le()).collect();
            self.recent.push_back(frame.clone());
            self.recent.drain(..self.recent.len().saturating_sub(self.each_side));
            self.taken += 1;
            if let Some((clip, end)) = &mut self.open {
                clip.frames.push(frame);
                if self.taken == *end {
                    self.save_now()?;
                }
            }
        }
        Ok(())
    }

    /// Saves the open clip without waiting for more frames.
    pub fn save_now(&mut self) -> Result<()> {
        match self.open.take().map(|(clip, _)| self.to_writer.try_send(clip)) {
            Some(Err(TrySendError::Full(clip) | TrySendError::Disconnected(clip))) => {
                clip.report(Some("not saved, since the disk is still busy with earlier alarms".into()))
            }
            _ => Ok(()),
        }
    }

    /// Waits until all is written.
    pub fn finish(mut self) -> Result<()> {
        _ = self.open.take().map(|(clip, _)| self.to_writer.send(clip));
        drop(self.to_writer);
        self.writer.join().map_err(|_| anyhow::anyhow!("the frames round an alarm could not be saved"))
    }
}
