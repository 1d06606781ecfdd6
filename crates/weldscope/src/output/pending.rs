//! Outputs appear whole or not at all: each is written under a hidden name, then renamed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use weldscope_classify::Model;

use super::folder_lock::FolderLock;
use super::staging::{Staging, sweep};
use crate::error::{About, Error, Result};

/// Writes a model file.
pub fn save_model(model: &Model, path: impl AsRef<Path>) -> Result<()> {
    PendingFile::new(path.as_ref(), &[])?.finish_with(&model.to_bytes()?)
}

/// Fails now, before any long work, if a file could not be written or is one of the inputs.
pub fn check_file(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    // Closing a pipe would end it for its reader.
    if is_device(path) { Ok(()) } else { PendingFile::new(path, inputs).map(drop) }
}

/// Like [`check_file`], for a folder.
pub fn check_folder(path: &Path) -> Result<()> {
    PendingFolder::new(path, &[]).map(drop)
}

/// Whether it is a device or a pipe, which must not be replaced.
pub(crate) fn is_device(path: &Path) -> bool {
    path.exists() && !path.is_file() && !path.is_dir()
}

pub(super) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) fn is_among(path: &Path, inputs: &[PathBuf]) -> bool {
    // Opening a pipe would wait for ever.
    let can_open = |path: &Path| path.is_file() || path.is_dir();
    can_open(path)
        && inputs.iter().any(|input| can_open(input) && same_file::is_same_file(input, path).unwrap_or(false))
}

pub(crate) fn ensure_not_an_input(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    if output.is_file() && is_among(output, inputs) {
        Err(Error::invalid("this is also an input, and would be overwritten"))
    } else if is_among(parent(output), inputs) {
        Err(Error::invalid("this would go among the frames of an input folder"))
    } else {
        Ok(())
    }
}

/// Renames each file from the first path to the second. If one cannot be, as when Windows has it open, all go back.
pub(super) fn rename_all(renames: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    for (done, (from, to)) in renames.iter().enumerate() {
        if let Err(error) = fs::rename(from, to) {
            for (from, to) in renames[..done].iter().rev() {
                _ = fs::rename(to, from);
            }
            return Err(error);
        }
    }
    Ok(())
}

/// A file that is being written.
pub(crate) struct PendingFile {
    path: PathBuf,
    file: File,
    /// A device or a pipe has none, and is written directly.
    staging: Option<Staging>,
}

impl PendingFile {
    const STAGED_NAME: &str = "file";

    /// Fails if the file cannot be written, or is one of the inputs.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Self::create(path, inputs).about(path.display())
    }

    fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        ensure_not_an_input(path, inputs)?;
        if path.exists() && !path.is_file() {
            return Ok(Self { path: path.into(), file: File::create(path)?, staging: None });
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        sweep(parent(&path));
        let staging = Staging::new(parent(&path))?;
        Ok(Self { path, file: staging.create(Self::STAGED_NAME)?, staging: Some(staging) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).about(self.path.display())
    }

    pub fn finish(self) -> Result<()> {
        let Self { path, file, staging } = self;
        drop(file);
        staging.map_or(Ok(()), |staging| staging.publish(Self::STAGED_NAME, &path)).about(path.display())
    }

    pub fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.finish()
    }
}

/// Files that belong together, and so enter their folder only when all are written.
pub(crate) struct PendingFolder<'a> {
    path: PathBuf,
    files: Vec<(String, File)>,
    staging: Staging,
    inputs: &'a [PathBuf],
}

impl<'a> PendingFolder<'a> {
    pub fn new(path: &Path, inputs: &'a [PathBuf]) -> Result<Self> {
        sweep(parent(path));
        // Inside a folder that exists, since that may be a mount or the only place that can be written.
        Self::staged_in(if path.is_dir() { path } else { parent(path) }, path, inputs)
    }

    /// With its files hidden in `home` meanwhile, which must be on the same disk, and which the caller sweeps.
    pub(super) fn staged_in(home: &Path, path: &Path, inputs: &'a [PathBuf]) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::invalid("this is a file, not a folder")).about(path.display());
        }
        sweep(path);
        Ok(Self { path: path.into(), files: Vec::new(), staging: Staging::new(home).about(path.display())?, inputs })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn staged_path(&self, name: &str) -> PathBuf {
        self.staging.path_of(name)
    }

    /// Adds to the end of one of the files.
    pub fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let written = self.file(name).and_then(|file| Ok(file.write_all(bytes)?));
        written.about(self.path.join(name).display())
    }

    fn file(&mut self, name: &str) -> Result<&mut File> {
        let index = self.files.iter().position(|(known, _)| known == name).unwrap_or(self.files.len());
        if index == self.files.len() {
            let target = self.path.join(name);
            ensure_not_an_input(&target, self.inputs)?;
            if target.is_dir() {
                return Err(Error::invalid("this is a folder, not a file"));
            }
            self.files.push((name.into(), self.staging.create(name)?));
        }
        Ok(&mut self.files[index].1)
    }

    /// Other files in the folder stay.
    #[cfg(feature = "train")]
    pub fn finish(mut self) -> Result<()> {
        let lock = fs::create_dir_all(&self.path).and_then(|()| FolderLock::take(&self.path));
        self.move_in(&lock.about(self.path.display())?)
    }

    /// All the files that are replaced leave before any enters, so that not even a kill leaves some of each.
    pub(super) fn move_in(&mut self, _: &FolderLock) -> Result<()> {
        let names: Vec<String> = self.files.drain(..).map(|(name, _)| name).collect();
        let replaced = names.iter().filter(|name| self.path.join(name).exists());
        let mut renames =
            Vec::from_iter(replaced.map(|name| (self.path.join(name), self.staged_path(&format!("{name}.old")))));
        let (is_new, new_folder) = (!self.path.exists(), self.staged_path("folder"));
        let home = if is_new { &new_folder } else { &self.path };
        renames.extend(names.iter().map(|name| (self.staged_path(name), home.join(name))));
        if is_new {
            renames.push((new_folder.clone(), self.path.clone()));
        }
        fs::create_dir_all(home).and_then(|()| rename_all(&renames)).about(self.path.display())
    }
}
