//! Outputs appear whole or not at all: each is written under a hidden name, then renamed.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};
use weldscope_classify::Model;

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
fn is_device(path: &Path) -> bool {
    path.exists() && !path.is_file() && !path.is_dir()
}

fn hidden(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".weldscope-").suffix(".part");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    let _ = mode;
    builder
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn ensure_not_an_input(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let is_input = |path: &Path| {
        inputs
            .iter()
            .any(|input| (input.is_file() || input.is_dir()) && same_file::is_same_file(input, path).unwrap_or(false))
    };
    if output.is_file() && is_input(output) {
        Err(Error::invalid("this is also an input, and would be overwritten"))
    } else if parent(output).is_dir() && is_input(parent(output)) {
        Err(Error::invalid("this would go among the frames of an input folder"))
    } else {
        Ok(())
    }
}

enum Destination {
    Hidden(NamedTempFile),
    /// A device or a pipe.
    Direct(File),
}

/// A file that is being written.
pub(crate) struct PendingFile {
    path: PathBuf,
    destination: Destination,
}

impl PendingFile {
    /// Fails if the file cannot be written, or is one of the inputs.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        Self::create(path, inputs).about(path.display())
    }

    fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        ensure_not_an_input(path, inputs)?;
        if path.exists() && !path.is_file() {
            return Ok(Self { path: path.into(), destination: Destination::Direct(File::create(path)?) });
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        fs::create_dir_all(parent(&path))?;
        Ok(Self { destination: Destination::Hidden(hidden(0o666).tempfile_in(parent(&path))?), path })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let file = match &mut self.destination {
            Destination::Hidden(file) => file.as_file_mut(),
            Destination::Direct(file) => file,
        };
        file.write_all(bytes).about(self.path.display())
    }

    pub fn finish(self) -> Result<()> {
        let Destination::Hidden(file) = self.destination else { return Ok(()) };
        file.persist(&self.path).map(drop).map_err(|failure| failure.error).about(self.path.display())
    }

    pub fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.finish()
    }
}

/// Files that belong together, and so enter their folder only when all are written.
pub(crate) struct PendingFolder<'a> {
    path: PathBuf,
    staging: TempDir,
    files: Vec<(String, File)>,
    inputs: &'a [PathBuf],
}

impl<'a> PendingFolder<'a> {
    pub fn new(path: &Path, inputs: &'a [PathBuf]) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::invalid("this is a file, not a folder")).about(path.display());
        }
        // Inside a folder that exists, since that may be a mount or the only place that can be written.
        let home = if path.is_dir() { path } else { parent(path) };
        let staging = fs::create_dir_all(home).and_then(|()| hidden(0o777).tempdir_in(home)).about(path.display())?;
        Ok(Self { path: path.into(), staging, files: Vec::new(), inputs })
    }

    pub fn path(&self) -> &Path {
        &self.path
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
            self.files.push((name.into(), File::create(self.staging.path().join(format!("{name}.part")))?));
        }
        Ok(&mut self.files[index].1)
    }

    /// Other files in the folder stay.
    pub fn finish(self) -> Result<()> {
        let names: Vec<String> = self.files.into_iter().map(|(name, _)| name).collect();
        let (staging, is_new) = (self.staging.path(), !self.path.exists());
        let home = if is_new { staging } else { &self.path };
        for name in names {
            fs::rename(staging.join(format!("{name}.part")), home.join(name)).about(self.path.display())?;
        }
        if is_new {
            fs::rename(staging, &self.path).about(self.path.display())?;
        }
        Ok(())
    }
}
