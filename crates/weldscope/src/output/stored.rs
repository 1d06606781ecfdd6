//! A result that lies in a folder: whose it is, what it says, and how it is moved.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::Results;
use super::batch::moved_out_of;
use super::pending::{is_among, rename_all};
use super::run::now;
use crate::input::InputSource;
use crate::input::files::file_name;
use crate::input::folder::RESULT_FILES;
use crate::verdict::Verdict;

/// One line of a folder's lists: a result, or an input that gave none.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Entry {
    pub name: String,
    /// An input that gave no result has none.
    pub folder: Option<String>,
    pub verdict: String,
    pub explanation: String,
    pub frames: Option<u64>,
    pub welds: Option<u64>,
    pub spatters: Option<u64>,
    /// A table has none, and nor has a recording that is too slow for paths.
    pub drops: Option<u64>,
    /// The input's path. One from memory has none, and an old result may not record it.
    pub path: Option<String>,
    pub time: Option<String>,
    pub moved_aside: bool,
    pub simulated: bool,
    /// The [`stamp`] of its summary, which need not be read again while that holds.
    pub stamp: Option<String>,
}

/// The keys of `summary.json` that an entry shows.
#[derive(Deserialize)]
struct StoredSummary {
    verdict: String,
    reason: Option<String>,
    finding: Option<String>,
    frames: u64,
    spatters: u64,
    tracks: Option<StoredTracks>,
    welds: Vec<IgnoredAny>,
    input: StoredInput,
    #[serde(default)]
    run: StoredRun,
}

#[derive(Deserialize)]
struct StoredTracks {
    count: u64,
    #[serde(default)]
    too_slow: bool,
}

#[derive(Deserialize)]
struct StoredInput {
    name: String,
    simulated: bool,
}

#[derive(Default, Deserialize)]
struct StoredRun {
    time: Option<String>,
    input_path: Option<String>,
}

/// What changes when a file does. There is none unless it is a regular file.
pub(super) fn stamp(file: &Path) -> Option<String> {
    let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Some(format!("{} {}", modified.as_nanos(), metadata.len()))
}

impl Entry {
    /// The result in a folder, if that holds one.
    pub fn read(folder: &Path) -> Option<Self> {
        let file = folder.join(Results::SUMMARY_FILE);
        let stamp = stamp(&file)?;
        let summary: StoredSummary = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let folder = file_name(folder);
        Some(Self {
            moved_aside: moved_out_of(&folder).is_some() && !summary.input.name.starts_with(&folder),
            name: summary.input.name,
            folder: Some(folder),
            verdict: summary.verdict,
            explanation: summary.reason.or(summary.finding).unwrap_or_default(),
            frames: Some(summary.frames),
            welds: Some(summary.welds.len() as u64),
            spatters: Some(summary.spatters),
            drops: summary.tracks.filter(|tracks| !tracks.too_slow).map(|tracks| tracks.count),
            path: summary.run.input_path,
            time: summary.run.time,
            simulated: summary.input.simulated,
            stamp: Some(stamp),
        })
    }

    pub fn failed(input: &InputSource, cause: String) -> Self {
        let (name, path) = (input.name().into(), input.whole_path());
        Self { name, verdict: "error".into(), explanation: cause, path, time: now(), ..Self::default() }
    }

    /// Whether it is known to be of the input at this path. One that lost a character on its way to text could be another.
    pub fn is_of(&self, path: Option<&str>) -> bool {
        path.is_some_and(|path| self.path.as_deref() == Some(path) && !path.contains(char::REPLACEMENT_CHARACTER))
    }

    pub fn is_fail(&self) -> bool {
        self.verdict == Verdict::Fail.to_string()
    }

    /// Whether nothing shows that the two are of different inputs.
    pub fn may_share_input_with(&self, other: &Self) -> bool {
        match (&self.path, &other.path) {
            (Some(own), Some(others)) => own == others,
            _ => self.name == other.name,
        }
    }
}

/// The files of the result in a folder, without those of its user.
fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    RESULT_FILES.into_iter().map(|name| folder.join(name)).filter(|file| file.is_file())
}

/// Moves a result into a new folder. Files that are still `in_use` are copied.
pub(super) fn move_result(from: &Path, to: &Path, in_use: &[PathBuf]) -> io::Result<()> {
    let (copied, moved): (Vec<_>, Vec<_>) = files_in(from).partition(|file| is_among(file, in_use));
    let renames = Vec::from_iter(moved.into_iter().map(|file| (file.clone(), to.join(file_name(&file)))));
    fs::create_dir(to)?;
    let outcome = copied.iter().try_for_each(|file| fs::copy(file, to.join(file_name(file))).map(drop));
    outcome.and_then(|()| rename_all(&renames)).inspect_err(|_| _ = fs::remove_dir(to))
}

/// Removes a result but for the files that are still `in_use`, and its folder if nothing else is in it.
pub(super) fn remove_result(folder: &Path, in_use: &[PathBuf]) -> io::Result<()> {
    files_in(folder).filter(|file| !is_among(file, in_use)).try_for_each(fs::remove_file)?;
    _ = fs::remove_dir(folder);
    Ok(())
}
