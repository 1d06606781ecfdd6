//! Keeps a training run's finished folds, so that it can resume.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use weldscope_classify::train::Observer;

use super::pending::PendingFile;
use crate::error::{About, Result};
use crate::learn::study::Study;
use crate::progress::Warning;

pub(crate) struct Checkpoints<'a> {
    study: &'a Study,
    folder: Option<PathBuf>,
    used: Mutex<BTreeSet<PathBuf>>,
    epochs: usize,
    epochs_done: AtomicUsize,
}

impl<'a> Checkpoints<'a> {
    /// For a run of so many epochs in all.
    pub fn new(study: &'a Study, epochs: usize) -> Result<Self> {
        if let Some(chosen) = &study.cache {
            fs::create_dir_all(chosen).about(chosen.display())?;
        }
        let folder = study.cache.clone().or_else(|| Some(dirs::cache_dir()?.join("weldscope")));
        Ok(Self { study, folder, used: Mutex::default(), epochs, epochs_done: AtomicUsize::new(0) })
    }

    fn path(&self, key: u64) -> Option<PathBuf> {
        let path = self.folder.as_ref()?.join(format!("{key:016x}.safetensors"));
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        Some(path)
    }

    /// The run is over. Folds in a folder that the user chose stay there.
    pub fn finish(self) -> SpentFolds {
        let used = self.used.into_inner().unwrap_or_else(PoisonError::into_inner);
        SpentFolds(Mutex::new(if self.study.cache.is_some() { BTreeSet::new() } else { used }))
    }
}

impl Observer for Checkpoints<'_> {
    fn advance(&self, epochs: usize) {
        let done = self.epochs_done.fetch_add(epochs, Ordering::Relaxed) + epochs;
        self.study.progress.tell("training", done as f64 / self.epochs as f64);
    }

    fn recall(&self, key: u64) -> Option<Vec<u8>> {
        fs::read(self.path(key)?).ok()
    }

    fn keep(&self, key: u64, model: &[u8]) {
        if let Some(Err(error)) = self.path(key).map(|path| PendingFile::new(&path, &[])?.finish_with(model)) {
            self.study.progress.warn(Warning::FoldNotKept(error));
        }
    }
}

/// The folds of a run that is over. They are deleted along with its result, unless that could not be saved.
#[derive(Debug)]
pub(crate) struct SpentFolds(Mutex<BTreeSet<PathBuf>>);

impl SpentFolds {
    pub fn kept_if_failed(&self, saved: Result<()>) -> Result<()> {
        saved.inspect_err(|_| self.0.lock().unwrap_or_else(PoisonError::into_inner).clear())
    }
}

impl Drop for SpentFolds {
    fn drop(&mut self) {
        for path in self.0.get_mut().unwrap_or_else(PoisonError::into_inner).iter() {
            // A file that stays only takes space.
            _ = fs::remove_file(path);
        }
    }
}
