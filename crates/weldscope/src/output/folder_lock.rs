//! One change of a folder at a time, among all runs, and none that a signal cuts short.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use same_file::Handle;

const NAME: &str = ".weldscope-lock";
/// About as long as a change takes.
const RETRY_AFTER: Duration = Duration::from_millis(2);
/// Windows refuses to open a file while it is being deleted, so a refusal counts only when it lasts.
const MOST_REFUSALS: usize = if cfg!(windows) { 100 } else { 0 };

/// The thread that is ending the process, which alone may still change folders.
static ENDING_THREAD: OnceLock<ThreadId> = OnceLock::new();

fn turn_in_process() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    loop {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        if ENDING_THREAD.get().is_none_or(|ending| *ending == thread::current().id()) {
            return turn;
        }
        drop(turn);
        thread::park();
    }
}

/// Waits for the change that is under way. Any other thread that would begin one then waits for ever.
pub(super) fn stop_other_threads() {
    ENDING_THREAD.get_or_init(|| thread::current().id());
    drop(turn_in_process());
}

/// The right to change a folder. A thread may hold only one.
pub(super) struct FolderLock {
    path: PathBuf,
    _file: File,
    _turn: MutexGuard<'static, ()>,
}

impl FolderLock {
    /// Waits for its turn. It asks again and again, so that a signal can end the wait.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let (path, mut refusals) = (folder.join(NAME), 0);
        loop {
            let turn = turn_in_process();
            match try_lock(&path) {
                Ok(Some(file)) => return Ok(Self { path, _file: file, _turn: turn }),
                Ok(None) => {}
                Err(error) if refusals == MOST_REFUSALS => return Err(error),
                Err(_) => refusals += 1,
            }
            drop(turn);
            thread::sleep(RETRY_AFTER);
        }
    }
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().append(true).read(true).create(true).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        // A disk without locks must still take results.
        Err(TryLockError::Error(_)) => Ok(Some(file)),
        Ok(()) => {
            // Its last holder may have deleted it since it was opened.
            let locked = Handle::from_file(file.try_clone()?)?;
            Ok(Handle::from_path(path).is_ok_and(|named| named == locked).then_some(file))
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // One that stays is unlocked, and so in nobody's way.
        _ = fs::remove_file(&self.path);
    }
}
