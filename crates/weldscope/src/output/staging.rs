//! The hidden folders in which outputs are written, and their removal when a run does not reach its end.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const PREFIX: &str = ".weldscope-";
const SUFFIX: &str = ".part";
/// The file that a run keeps locked. The system frees it however the run ends.
const IN_USE: &str = "in-use";
/// Where no lock tells, as on a disk without locks, only age shows that nobody writes any more.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// This process's hidden folders. It is held while a file enters or leaves one, so that none does during [`remove_all`].
fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden folder, which goes when this is dropped.
pub(super) struct Staging {
    path: PathBuf,
    in_use: Option<File>,
}

impl Staging {
    pub fn new(home: &Path) -> io::Result<Self> {
        fs::create_dir_all(home)?;
        let mut live = live();
        let path = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).tempdir_in(home)?.keep();
        live.push(path.clone());
        Ok(Self { in_use: mark_in_use(&path).ok(), path })
    }

    /// Where a file lies until it is published. No search for its name finds it there.
    pub fn path_of(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}{SUFFIX}"))
    }

    pub fn create(&self, name: &str) -> io::Result<File> {
        let _live = live();
        File::create(self.path_of(name))
    }

    pub fn publish(&self, name: &str, target: &Path) -> io::Result<()> {
        let _live = live();
        fs::rename(self.path_of(name), target)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let mut live = live();
        self.in_use = None;
        // What cannot be removed now is swept later.
        _ = fs::remove_dir_all(&self.path);
        live.retain(|path| *path != self.path);
    }
}

/// The file gets its name only once it is locked, or a sweep could find it free.
fn mark_in_use(folder: &Path) -> io::Result<File> {
    let unnamed = folder.join("new");
    let file = File::create(&unnamed)?;
    file.lock()?;
    fs::rename(unnamed, folder.join(IN_USE))?;
    Ok(file)
}

/// Removes this process's hidden folders. Any thread that would use one after that waits for ever.
pub(super) fn remove_all() {
    let live = live();
    for path in live.iter() {
        _ = fs::remove_dir_all(path);
    }
    std::mem::forget(live);
}

/// Removes what killed runs have left in a folder. What stays only takes space, so no failure is an error.
pub(super) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_staging =
            entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        if is_staging && is_abandoned(&entry.path()) {
            _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
        }
    }
}

fn is_abandoned(path: &Path) -> bool {
    match File::options().write(true).open(path.join(IN_USE)) {
        Ok(in_use) => in_use.try_lock().is_ok(),
        Err(_) => {
            let age = fs::metadata(path).and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
            matches!(age, Ok(Ok(age)) if age > ABANDONED_AFTER)
        }
    }
}
