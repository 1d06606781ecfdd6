//! Tests on real welds, real camera files and the reference programs, which lie outside the repository:
//! in `../shared`, or wherever `WELDSCOPE_SHARED` points. Without that folder they are skipped, and say so.
#![cfg(unix)]

mod oracle;
#[path = "../support.rs"]
mod support;
mod welds;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::Scratch;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A scratch folder with `shared` and `tests` linked into it.
fn scratch() -> Option<Scratch> {
    let shared = std::env::var_os("WELDSCOPE_SHARED").map_or_else(|| repository().join("../shared"), PathBuf::from);
    let Ok(shared) = shared.join("data/..").canonicalize() else {
        // The harness would hide `eprintln!`.
        let test = std::thread::current();
        writeln!(std::io::stderr(), "skipped {}: there is no {}", test.name().unwrap(), shared.display()).unwrap();
        return None;
    };
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(shared, scratch.path("shared")).unwrap();
    std::os::unix::fs::symlink(repository().join("tests"), scratch.path("tests")).unwrap();
    Some(scratch)
}

/// The output of the Python that `cargo xtask test` installs.
#[track_caller]
fn python<'a>(scratch: &Scratch, args: impl IntoIterator<Item = &'a str>) -> String {
    let mut command = Command::new(repository().join("target/venv/bin/python"));
    let output =
        command.arg("-B").args(args).current_dir(scratch.path("")).output().expect("run `cargo xtask test` once");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
