//! Outputs appear whole or not at all: each is written under a hidden name, then renamed.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::{NamedTempFile, TempDir};

use crate::inputs::about;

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
    ensure!(!output.is_file() || !is_input(output), "this is also an input, and would be overwritten");
    ensure!(!parent(output).is_dir() || !is_input(parent(output)), "this would go among the frames of an input folder");
    Ok(())
}

enum Destination {
    Hidden(NamedTempFile),
    /// A device or a pipe, which must not be replaced.
    Direct(File),
}

/// A file that is being written.
pub struct PendingFile {
    path: PathBuf,
    destination: Destination,
}

impl PendingFile {
    /// Fails now, before any long work, if the file cannot be written or is one of the inputs.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        about(path, || {
            ensure_not_an_input(path, inputs)?;
            if path.exists() && !path.is_file() {
                return Ok(Self { path: path.into(), destination: Destination::Direct(File::create(path)?) });
            }
            let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
            fs::create_dir_all(parent(&path))?;
            Ok(Self { destination: Destination::Hidden(hidden(0o666).tempfile_in(parent(&path))?), path })
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let file = match &mut self.destination {
            Destination::Hidden(file) => file.as_file_mut(),
            Destination::Direct(file) => file,
        };
        about(&self.path, || Ok(file.write_all(bytes)?))
    }

    pub fn finish(self) -> Result<()> {
        let Destination::Hidden(file) = self.destination else { return Ok(()) };
        about(&self.path, || file.persist(&self.path).map(drop).map_err(|failure| failure.error.into()))
    }

    pub fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.finish()
    }
}

/// Files that belong together, and so enter their folder only when all are written.
pub struct PendingFolder<'a> {
    path: PathBuf,
    staging: TempDir,
    files: Vec<(String, File)>,
    inputs: &'a [PathBuf],
}

impl<'a> PendingFolder<'a> {
    pub fn new(path: &Path, inputs: &'a [PathBuf]) -> Result<Self> {
        about(path, || {
            ensure!(path.is_dir() || !path.exists(), "this is a file, not a folder");
            // Inside a folder that exists, since that may be a mount or the only place that can be written.
            let home = if path.is_dir() { path } else { parent(path) };
            fs::create_dir_all(home)?;
            Ok(Self { path: path.into(), staging: hidden(0o777).tempdir_in(home)?, files: Vec::new(), inputs })
        })
    }

    /// Adds to the end of one of the files.
    pub fn append(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let target = self.path.join(name);
        about(&target, || {
            let index = self.files.iter().position(|(known, _)| known == name).unwrap_or(self.files.len());
            if index == self.files.len() {
                ensure_not_an_input(&target, self.inputs)?;
                ensure!(!target.is_dir(), "this is a folder, not a file");
                self.files.push((name.into(), File::create(self.staging.path().join(format!("{name}.part")))?));
            }
            Ok(self.files[index].1.write_all(bytes)?)
        })
    }

    /// Other files in the folder stay.
    pub fn finish(self) -> Result<()> {
        let names: Vec<String> = self.files.into_iter().map(|(name, _)| name).collect();
        about(&self.path, || {
            let (staging, is_new) = (self.staging.path(), !self.path.exists());
            let home = if is_new { staging } else { &self.path };
            names.iter().try_for_each(|name| fs::rename(staging.join(format!("{name}.part")), home.join(name)))?;
            if is_new {
                fs::rename(staging, &self.path)?;
            }
            Ok(())
        })
    }
}
