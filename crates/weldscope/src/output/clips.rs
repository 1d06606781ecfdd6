use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::JoinHandle;

use jiff::Timestamp;
use weldscope_frames::{Sample, Size, npy_header};

use super::check_file;
use super::pending::PendingFile;
use crate::error::{Error, Result};
use crate::verdict::{AlarmKind, Notice};

/// The frames on each side of an alarm: more than the 160 that a fault takes to be sustained in usual windows.
const USUAL_FRAMES: usize = 200;
/// Fewer are taken if a clip would be larger than this.
const USUAL_BYTES: usize = 128 << 20;
/// Clips that may wait for the disk. More are reported as lost, since waiting would lose live frames.
const QUEUE: usize = 2;

struct Clip {
    path: PathBuf,
    first_frame: usize,
    /// The frame that it ends before, unless it is cut short.
    end_frame: usize,
    frames: Vec<Arc<[u16]>>,
}

impl Clip {
    fn save(&self, size: Size) -> Result<()> {
        let mut file = PendingFile::new(&self.path, &[])?;
        file.write(&npy_header(self.frames.len(), size, Sample::U16))?;
        self.frames.iter().try_for_each(|words| file.write(bytemuck::cast_slice(words)))?;
        file.finish()
    }

    fn notice(&self, error: Option<String>) -> Notice {
        let file = self.path.display().to_string();
        Notice::Saved { file, first_frame: self.first_frame, frames: self.frames.len(), error }
    }
}

/// Keeps a stream's last frames, and saves those round each alarm on a thread of its own.
pub struct Clips {
    folder: PathBuf,
    size: Size,
    each_side: usize,
    taken: usize,
    recent: VecDeque<Arc<[u16]>>,
    open: Option<Clip>,
    to_writer: SyncSender<Clip>,
    writer: JoinHandle<()>,
    tell: Arc<dyn Fn(Notice) + Send + Sync>,
}

impl Clips {
    /// Fails now if the folder cannot be written. `each_side` is the frames before an alarm, and as many after it.
    /// `tell` gets a [`Notice::Saved`] for each clip, on either thread.
    pub fn new(
        folder: &Path,
        size: Size,
        each_side: Option<usize>,
        tell: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Self> {
        check_file(&folder.join("alarm.npy"), &[])?;
        let each_side = each_side.unwrap_or((USUAL_BYTES / (4 * size.pixels())).clamp(1, USUAL_FRAMES));
        let (to_writer, clips) = mpsc::sync_channel::<Clip>(QUEUE);
        let tell = Arc::new(tell);
        let tell_saved = tell.clone();
        let writer = std::thread::spawn(move || {
            for clip in clips {
                tell_saved(clip.notice(clip.save(size).err().map(|error| error.to_string())));
            }
        });
        let recent = VecDeque::new();
        Ok(Self { folder: folder.into(), size, each_side, taken: 0, recent, open: None, to_writer, writer, tell })
    }

    /// Takes any number of whole frames, with the notices that they gave. An alarm during a clip has no clip of its own.
    pub fn push(&mut self, words: &[u16], notices: &[Notice]) {
        let has_alarm = notices.iter().any(|notice| matches!(notice, Notice::Alarm { .. }));
        if has_alarm && self.open.is_none() && self.taken + words.len() > 0 {
            let first_frame = self.taken - self.recent.len();
            let time = Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
            self.open = Some(Clip {
                path: self.folder.join(format!("alarm-{time}-frame{first_frame}.npy")),
                first_frame,
                end_frame: self.taken + words.len() / self.size.pixels() + self.each_side,
                frames: self.recent.iter().cloned().collect(),
            });
        }
        for frame in words.chunks(self.size.pixels()) {
            let frame: Arc<[u16]> = frame.iter().map(|word| word.to_le()).collect();
            self.recent.push_back(frame.clone());
            self.recent.drain(..self.recent.len().saturating_sub(self.each_side));
            self.taken += 1;
            if let Some(clip) = &mut self.open {
                clip.frames.push(frame);
                if self.taken == clip.end_frame {
                    self.save_now();
                }
            }
        }
        // The rest of a clip may never come.
        if notices.iter().any(|notice| matches!(notice, Notice::Alarm { kind: AlarmKind::Stalled, .. })) {
            self.save_now();
        }
    }

    fn save_now(&mut self) {
        if let Some(clip) = self.open.take()
            && let Err(TrySendError::Full(clip) | TrySendError::Disconnected(clip)) = self.to_writer.try_send(clip)
        {
            (self.tell)(clip.notice(Some("not saved, since the disk is still busy with earlier alarms".into())));
        }
    }

    /// Waits until all is written.
    pub fn finish(self) -> Result<()> {
        if let Some(clip) = self.open {
            // A writer that has ended shows below.
            _ = self.to_writer.send(clip);
        }
        drop(self.to_writer);
        self.writer.join().map_err(|_| Error::invalid("the frames round an alarm could not be saved"))
    }
}
