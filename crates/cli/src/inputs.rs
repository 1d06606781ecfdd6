//! Opens input files, and names them in their errors.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use pollster::block_on;
use weldscope::frames::{Positioned, Recording};

/// Tables, setups and models are read whole.
const MAX_WHOLE_FILE: u64 = 1 << 30;

/// Opening a pipe would wait for ever, so the kind is checked first.
fn open(path: &Path) -> Result<(File, u64)> {
    let metadata = fs::metadata(path)?;
    ensure!(
        metadata.is_file(),
        if metadata.is_dir() { "this is a folder, not a file" } else { "this is not a regular file" }
    );
    Ok((File::open(path)?, metadata.len()))
}

/// Adds a file's name to whatever goes wrong with it.
pub fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().with_context(|| path.display().to_string())
}

/// Reads a small file and parses it.
pub fn parse<T, E: Into<anyhow::Error>>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T> {
    about(path, || {
        let ((mut file, size), mut bytes) = (open(path)?, Vec::new());
        ensure!(size <= MAX_WHOLE_FILE, "the file is over the limit of 1 GiB for a table, setup or model");
        file.read_to_end(&mut bytes)?;
        parse(&bytes).map_err(Into::into)
    })
}

pub fn open_recording(path: &Path) -> Result<Recording<Positioned<File>>> {
    about(path, || {
        let (file, size) = open(path)?;

        Ok(block_on(Recording::open(Positioned::new(file, size)))?)
    })
}

/// The recording in a file, or none if the file may be a table.
pub fn open_unless_table(path: &Path) -> Result<Option<Recording<Positioned<File>>>> {
    open_recording(path).map(Some).or_else(|error| {
        let mut head = Vec::new();
        if let Some(weldscope::frames::Error::UnknownFormat) = error.downcast_ref() {
            File::open(path)?.take(4096).read_to_end(&mut head)?;
        }
        if weldscope::may_be_table(&head) { Ok(None) } else { Err(error) }
    })
}
