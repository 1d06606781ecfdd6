//! Inputs that lie on a disk.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use weldscope_classify::Model;
use weldscope_frames::{Member, Recording, Size, Source};

use super::own_files::{HEAD_BYTES, OwnFile};
use super::unpacked::{Edition, Unpacked, UnpackedOnce};
use super::{Content, InputSource, folder, video};
use crate::error::{About, Error, Result};

/// Tables, setups and models are read whole.
const MAX_WHOLE_FILE: u64 = 1 << 30;

/// The name that stands for the model that ships with weldscope.
pub(crate) const BUILTIN: &str = "builtin";

/// Reads a model file, or with the name `builtin` takes the model that ships with weldscope.
pub fn load_model(path: impl AsRef<Path>) -> Result<Model> {
    match path.as_ref() {
        name if name == Path::new(BUILTIN) => Ok(Model::builtin()?),
        path => parse(path, |bytes| match OwnFile::of(bytes) {
            Some(OwnFile::Setup) => Err(OwnFile::Setup.is_not("a model")),
            _ => Ok(Model::from_bytes(bytes)?),
        }),
    }
}

/// Whether a path names a model, sound or not.
pub(crate) fn is_model(path: &Path) -> bool {
    let head = || source(path).ok()?.bytes(0, HEAD_BYTES).ok();
    if path.is_file() {
        head().is_some_and(|head| OwnFile::of(&head) == Some(OwnFile::Model))
    } else {
        path == Path::new(BUILTIN) && !path.exists()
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

pub(super) fn source(path: &Path) -> io::Result<Source> {
    source_of(File::open(path)?)
}

/// All of an open file, for any thread to read at any position.
pub(super) fn source_of(file: File) -> io::Result<Source> {
    let size = file.metadata()?.len();
    // On Windows a bare file is mapped anew for every read. On Linux this wrapper would turn off reading ahead.
    #[cfg(windows)]
    let file = positioned_io::RandomAccessFile::try_new(file)?;
    Ok(Source::new(file, size))
}

/// The path without links, as far as it exists, so that a file is known again after it has gone.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(fs::read_link(path).unwrap_or_else(|_| name.into())),
        _ => path.into(),
    })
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
        let edition = Edition::of(&self.path)?;
        let mut recording = self.recording_for_one_pass(raw_size)?;
        if recording.is_sequential()
            && let Some(unpacked) = Unpacked::of(&mut recording)?
        {
            return self.unpacked.keep(edition, unpacked);
        }
        Ok(recording)
    }

    fn recording_for_one_pass(&self, raw_size: Option<Size>) -> Result<Recording> {
        let edition = Edition::of(&self.path)?;
        if let Some(unpacked) = self.unpacked.recall(edition) {
            return unpacked.recording();
        }
        if self.path.is_dir() {
            return open_folder(&self.path);
        }
        regular_file_length(&self.path)?;
        match source(&self.path)?.recording(raw_size) {
            Err(Error::Frames(weldscope_frames::Error::Video)) => {
                self.unpacked.keep(edition, video::decode(&self.path)?)
            }
            opened => opened,
        }
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        read_whole(&self.path)
    }

    fn members(&self, raw_size: Option<Size>) -> Vec<InputSource> {
        if !self.path.is_dir() {
            return Vec::new();
        }
        folder::inputs_in(&self.path, raw_size).into_iter().map(InputSource::from).collect()
    }

    fn is_table_file(&self) -> bool {
        folder::holds_features(&self.path)
    }

    fn whole_path(&self) -> Option<String> {
        let path = resolved(&std::path::absolute(&self.path).ok()?).to_string_lossy().into_owned();
        // Windows resolves a path to a form that few programs take.
        Some(match path.strip_prefix(r"\\?\") {
            Some(rest) => rest.strip_prefix("UNC").map_or(rest.into(), |share| format!(r"\{share}")),
            None => path,
        })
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

impl From<&String> for InputSource {
    fn from(path: &String) -> Self {
        PathBuf::from(path).into()
    }
}

impl From<&&str> for InputSource {
    fn from(path: &&str) -> Self {
        PathBuf::from(path).into()
    }
}

impl From<&str> for InputSource {
    fn from(path: &str) -> Self {
        PathBuf::from(path).into()
    }
}
