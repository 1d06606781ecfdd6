//! Shows a training run's progress, and keeps its finished folds so that it can resume.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use weldscope::classify::train::Observer;

use crate::inputs::about;
use crate::outputs::PendingFile;
use crate::terminal::{self, Progress};

pub struct Checkpoints {
    folder: Option<PathBuf>,
    /// The files to delete when the run ends, unless the user chose the folder.
    temporary: Option<Mutex<BTreeSet<PathBuf>>>,
    progress: Progress,
    epochs: usize,
    done: AtomicUsize,
}

impl Checkpoints {
    pub fn new(chosen: Option<&Path>, epochs: usize) -> Result<Self> {
        chosen.map(|folder| about(folder, || Ok(fs::create_dir_all(folder)?))).transpose()?;
        Ok(Self {
            folder: chosen.map(Into::into).or_else(|| Some(dirs::cache_dir()?.join("weldscope"))),
            temporary: chosen.is_none().then(Mutex::default),
            progress: Progress::new("training"),
            epochs,
            done: AtomicUsize::new(0),
        })
    }

    fn path(&self, key: u64) -> Option<PathBuf> {
        let path = self.folder.as_ref()?.join(format!("{key:016x}.safetensors"));
        if let Some(Ok(mut paths)) = self.temporary.as_ref().map(Mutex::lock) {
            paths.insert(path.clone());
        }
        Some(path)
    }

    /// The run is over, so there is nothing to resume.
    pub fn finish(self) {
        let paths = self.temporary.and_then(|paths| paths.into_inner().ok()).unwrap_or_default();
        // A file that stays only takes space.
        paths.into_iter().for_each(|path| drop(fs::remove_file(path)));
    }
}

impl Observer for Checkpoints {
    fn advance(&self, epochs: usize) {
        self.progress.set((self.done.fetch_add(epochs, Ordering::Relaxed) + epochs) as f64 / self.epochs as f64);
    }

    fn recall(&self, key: u64) -> Option<Vec<u8>> {
        fs::read(self.path(key)?).ok()
    }

    fn keep(&self, key: u64, model: &[u8]) {
        if let Some(Err(error)) = self.path(key).map(|path| PendingFile::new(&path, &[])?.finish_with(model)) {
            terminal::message(&format!("warning: this fold cannot be resumed: {error:#}"));
        }
    }
}
