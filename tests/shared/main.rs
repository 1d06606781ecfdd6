//! Tests on real welds, real camera files and the reference programs, which lie outside the repository:
//! in `../shared`, or wherever `WELDSCOPE_SHARED` points. Without that folder they are skipped, and say so.
#![cfg(unix)]

mod awkward_files;
mod footage;
mod oracle;
mod recordings;
#[path = "../support.rs"]
mod support;
mod welds;

use std::io::Write;
use std::path::PathBuf;

use support::{Scratch, repository};

/// A scratch folder with `shared` linked into it.
fn scratch() -> Option<Scratch> {
    let shared = std::env::var_os("WELDSCOPE_SHARED").map_or_else(|| repository().join("../shared"), PathBuf::from);
    let Ok(shared) = shared.join("data/..").canonicalize() else {
        // The harness would hide `eprintln!`.
        let test = std::thread::current();
        let message = format!("skipped {}: there is no {}\n", test.name().unwrap(), shared.display());
        std::io::stderr().write_all(message.as_bytes()).unwrap();
        return None;
    };
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(shared, scratch.path("shared")).unwrap();

    Some(scratch)
}
