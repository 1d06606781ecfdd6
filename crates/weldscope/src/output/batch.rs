//! The names of the folders that results go into.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::listing::LISTS;
use crate::input::InputSource;
use crate::input::files::file_name;

/// What is added to a folder's name for a result that has made way for another input's.
const EARLIER: &str = "earlier";

pub(super) fn stem(input: &InputSource) -> String {
    match input.path() {
        Some(folder) if folder.is_dir() => file_name(&folder.canonicalize().unwrap_or_default()),
        path => path.unwrap_or(input.name().as_ref()).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    }
}

/// Each input's stem, numbered where two would collide, even on a disk that ignores case.
pub(crate) fn folder_names(inputs: &[InputSource]) -> Vec<String> {
    let mut stems: HashSet<String> = inputs.iter().map(|input| stem(input).to_lowercase()).collect();
    let mut taken: HashSet<String> = ["", ".", ".."].into_iter().chain(LISTS).map(String::from).collect();
    let name = |input| {
        let stem = stem(input);
        if taken.insert(stem.to_lowercase()) {
            return stem;
        }
        (2..).map(|number| format!("{stem}-{number}")).find(|name| stems.insert(name.to_lowercase())).unwrap_or(stem)
    };
    inputs.iter().map(name).collect()
}

/// The first of `name`, `name-2`, `name-3` and so on that is not in a folder.
pub(super) fn unused(folder: &Path, name: &str) -> PathBuf {
    let (mut path, mut number) = (folder.join(name), 1);
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("{name}-{number}"));
    }
    path
}

/// The name for a result that is moved out of the folder `name`.
pub(super) fn aside_name(name: &str) -> String {
    format!("{name}-{EARLIER}")
}

fn without_number(name: &str) -> &str {
    match name.rsplit_once('-') {
        Some((rest, number)) if number.parse::<u32>().is_ok() => rest,
        _ => name,
    }
}

/// The folder that a result was moved out of, if the name of its own shows that it was.
pub(super) fn moved_out_of(name: &str) -> Option<&str> {
    without_number(name).strip_suffix(EARLIER)?.strip_suffix('-')
}

/// Whether a batch could have given this name to the result of an input with this stem.
pub(super) fn is_named_after(name: &str, stem: &str) -> bool {
    [Some(name), moved_out_of(name)].into_iter().flatten().any(|name| name == stem || without_number(name) == stem)
}
