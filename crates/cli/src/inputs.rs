//! Opens input files, and names them in their errors.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use weldscope::frames::{Error, Member, Recording, Size, Source};

use crate::terminal::file_name;
use crate::video;

/// Tables, setups and models are read whole.
const MAX_WHOLE_FILE: u64 = 1 << 30;

/// Opening a pipe would wait for ever, so the kind is checked first.
fn ensure_regular(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path)?;
    ensure!(
        metadata.is_file(),
        if metadata.is_dir() { "this is a folder, not a file" } else { "this is not a regular file" }
    );
    Ok(metadata.len())
}

/// Adds a file's name to whatever goes wrong with it.
pub fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().with_context(|| path.display().to_string())
}

/// Reads a small file and parses it.
pub fn parse<T, E: Into<anyhow::Error>>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T> {
    about(path, || {
        ensure!(
            ensure_regular(path)? <= MAX_WHOLE_FILE,
            "the file is over the limit of 1 GiB for a table, setup or model"
        );
        parse(&fs::read(path)?).map_err(Into::into)
    })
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

/// Opens a file of any format, or a folder of frames. `size` is that of raw frames.
pub fn open_recording(path: &Path, size: Option<Size>) -> Result<Recording> {
    open_for_one_pass(path, size)
}

/// Like [`open_recording`], but no decoded frame is kept.
pub fn open_for_one_pass(path: &Path, size: Option<Size>) -> Result<Recording> {
    about(path, || {
        if path.is_dir() {
            return open_folder(path);
        }
        ensure_regular(path)?;
        match Recording::open_or_raw(&source(path)?, size) {
            Err(Error::Video) => video::open(path),
            Err(unknown @ Error::UnknownFormat) => bail!("{unknown} with --size"),
            opened => Ok(opened?),
        }
    })
}

/// The recording in a file, or none if the file may be a table of features.
pub fn open_unless_table(path: &Path, size: Option<Size>) -> Result<Option<Recording>> {
    match open_recording(path, size) {
        Err(error) if matches!(error.downcast_ref(), Some(Error::NotAMatrix)) => Ok(None),
        opened => opened.map(Some),
    }
}
