//! Inputs that lie on a disk.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use weldscope_classify::Model;
use weldscope_frames::{Member, Recording, Size, Source};

use super::unpacked::{Unpacked, UnpackedOnce};
use super::{Content, InputSource, video};
use crate::error::{About, Error, Result};

/// Tables, setups and models are read whole.
const MAX_WHOLE_FILE: u64 = 1 << 30;

/// The name that stands for the model that ships with weldscope.
pub(crate) const BUILTIN: &str = "builtin";

/// Reads a model file, or with the name `builtin` takes the model that ships with weldscope.
pub fn load_model(path: impl AsRef<Path>) -> Result<Model> {
    match path.as_ref() {
        name if name == Path::new(BUILTIN) => Ok(Model::builtin()?),
        path => parse(path, Model::from_bytes),
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Reads a small file and parses it.
pub(crate) fn parse<T, E: Into<Error>>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> std::result::Result<T, E>,
) -> Result<T> {
    read_whole(path).and_then(|bytes| parse(&bytes).map_err(Into::into)).about(path.display())
}

fn read_whole(path: &Path) -> Result<Vec<u8>> {
    if regular_file_length(path)? > MAX_WHOLE_FILE {
        return Err(Error::invalid("the file is over the limit of 1 GiB for a table, setup or model"));
    }
    Ok(fs::read(path)?)
}

/// Opening a pipe would wait for ever, so the kind is checked first.
fn regular_file_length(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        Err(Error::invalid("this is a folder, not a file"))
    } else if metadata.is_file() {
        Ok(metadata.len())
    } else {
        Err(Error::invalid("this is not a regular file"))
    }
}

fn source(path: &Path) -> io::Result<Source> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    Ok(Source::new(file, size))
}

fn open_folder(folder: &Path) -> Result<Recording> {
    let mut members = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_file() {
            members.push(Member { name: file_name(&path), open: Box::new(move || source(&path)) });
        }
    }
    Ok(Recording::open_series(members)?)
}

/// A file of any format, or a folder of frames.
struct OnDisk {
    path: PathBuf,
    unpacked: UnpackedOnce,
}

impl Content for OnDisk {
    fn recording(&self, raw_size: Option<Size>) -> Result<Recording> {
        let mut recording = self.recording_for_one_pass(raw_size)?;
        if recording.is_sequential()
            && let Some(unpacked) = Unpacked::of(&mut recording)?
        {
            return self.unpacked.keep(unpacked);
        }
        Ok(recording)
    }

    fn recording_for_one_pass(&self, raw_size: Option<Size>) -> Result<Recording> {
        if let Some(unpacked) = self.unpacked.recall() {
            return unpacked.recording();
        }
        if self.path.is_dir() {
            return open_folder(&self.path);
        }
        regular_file_length(&self.path)?;
        match Recording::open_or_raw(&source(&self.path)?, raw_size) {
            Err(weldscope_frames::Error::Video) => self.unpacked.keep(video::decode(&self.path)?),
            opened => Ok(opened?),
        }
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        read_whole(&self.path)
    }
}

impl From<PathBuf> for InputSource {
    fn from(path: PathBuf) -> Self {
        Self::new(file_name(&path), OnDisk { path: path.clone(), unpacked: UnpackedOnce::default() }).at(path)
    }
}

impl From<&PathBuf> for InputSource {
    fn from(path: &PathBuf) -> Self {
        path.clone().into()
    }
}

impl From<&Path> for InputSource {
    fn from(path: &Path) -> Self {
        PathBuf::from(path).into()
    }
}

impl From<String> for InputSource {
    fn from(path: String) -> Self {
        PathBuf::from(path).into()
    }
}

impl From<&str> for InputSource {
    fn from(path: &str) -> Self {
        PathBuf::from(path).into()
    }
}
