//! Tells a folder of inputs from a folder of one recording's frames, and finds the inputs in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use weldscope_detect::Features;
use weldscope_frames::delimited::{self, TextRow};
use weldscope_frames::{Error, Recording, Size, evenly_spaced};

use super::files::{file_name, source};
use super::own_files::OwnFile;
use super::table::plain;

/// The files of one result. The summary, which marks a folder as holding one, comes first.
pub(crate) const RESULT_FILES: [&str; 7] =
    ["summary.json", "report.html", "features.csv", "windows.csv", "spatters.csv", "tracks.csv", "setup.toml"];

/// A file with one of these is meant as a recording, so it is reported if it cannot be read.
const RECORDING_EXTENSIONS: [&str; 15] =
    ["npy", "npz", "ptw", "seq", "csq", "fff", "tif", "tiff", "avi", "mp4", "mov", "mkv", "wmv", "ats", "irb"];
/// If this many files of an extension are of one kind, so are the rest: there may be tens of thousands.
const FILES_TRIED: usize = 3;
/// Up to this many pictures for each recording are its previews. More are frames, and the recording is their preview.
const PREVIEWS_AN_INPUT: usize = 2;
/// Fewer pictures in a folder further down are photographs. It is the shortest window.
const FEWEST_FRAMES: usize = 8;
/// Far more than a title and a header take.
const HEAD_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Recording,
    Features,
    Frame,
    /// Labels, a list of results, a model or the like.
    SomethingElse,
    Unreadable,
}

fn names_feature(row: &TextRow) -> bool {
    row.width() > 1 && row.cells().any(|cell| Features::NAMES.contains(&plain(cell).as_str()))
}

/// As much of a file's start as is text.
fn leading_text(head: &[u8]) -> &str {
    head.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

pub(super) fn holds_features(path: &Path) -> bool {
    let head =
        if path.is_file() { source(path).ok().and_then(|source| source.bytes(0, HEAD_BYTES).ok()) } else { None };
    head.is_some_and(|head| delimited::table(leading_text(&head), names_feature).is_some())
}

fn kind_of(path: &Path, raw_size: Option<Size>) -> Kind {
    if holds_features(path) {
        return Kind::Features;
    }
    let Ok(source) = source(path) else { return Kind::Unreadable };
    let head = source.bytes(0, HEAD_BYTES).unwrap_or_default();
    if OwnFile::of(&head).is_some() {
        return Kind::SomethingElse;
    }
    let raw_frames = raw_size.map(|size| 2 * size.pixels() as u64).filter(|&bytes| source.size().is_multiple_of(bytes));
    match (Recording::open(&source), raw_frames.map(|bytes| source.size() / bytes)) {
        (Ok(recording), _) if recording.info().frames == 1 && recording.info().missing_frames == 0 => Kind::Frame,
        (Ok(_) | Err(Error::Video), _) | (Err(Error::UnknownFormat), Some(2..)) => Kind::Recording,
        _ => match delimited::table(leading_text(&head), |row| row.width() > 1) {
            Some((_, rows)) if !rows.is_empty() => Kind::SomethingElse,
            _ => Kind::Unreadable,
        },
    }
}

fn kinds_of(files: &[PathBuf], raw_size: Option<Size>) -> Vec<Kind> {
    let tried = Vec::from_iter(evenly_spaced(files.len(), FILES_TRIED).map(|index| kind_of(&files[index], raw_size)));
    if tried.len() == files.len() {
        return tried;
    }
    match [Kind::Frame, Kind::Recording].into_iter().find(|&kind| tried.iter().all(|&tried| tried == kind)) {
        Some(kind) => vec![kind; files.len()],
        None => files.iter().map(|file| kind_of(file, raw_size)).collect(),
    }
}

/// What lies directly in a folder, without hidden files and results.
#[derive(Default)]
struct Contents {
    /// The recordings and tables of features, with the damaged ones.
    inputs: Vec<PathBuf>,
    /// How many of those can be read.
    readable_inputs: usize,
    /// The most single frames that have one extension.
    frames: usize,
    folders: Vec<PathBuf>,
}

impl Contents {
    fn of(folder: &Path, raw_size: Option<Size>) -> Self {
        let holds_result = folder.join(RESULT_FILES[0]).is_file();
        let (mut contents, mut by_extension) = (Self::default(), BTreeMap::<String, Vec<PathBuf>>::new());
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = file_name(&path);
            if name.starts_with('.') || (holds_result && RESULT_FILES.contains(&name.as_str())) {
                continue;
            }
            if path.is_dir() {
                contents.folders.push(path);
            } else if path.is_file() {
                let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
                by_extension.entry(extension).or_default().push(path);
            }
        }
        for (extension, mut files) in by_extension {
            files.sort();
            contents.add(&extension, files, raw_size);
        }
        contents
    }

    /// Takes in the files of one extension. If any is an input, the others are meant to be.
    fn add(&mut self, extension: &str, files: Vec<PathBuf>, raw_size: Option<Size>) {
        let kinds = kinds_of(&files, raw_size);
        let count = |wanted: Kind| kinds.iter().filter(|&&kind| kind == wanted).count();
        let readable = count(Kind::Recording) + count(Kind::Features);
        self.readable_inputs += readable;
        self.frames = self.frames.max(count(Kind::Frame));
        for (file, kind) in files.into_iter().zip(kinds) {
            let is_input = match kind {
                Kind::Recording | Kind::Features => true,
                Kind::Frame => readable > 0,
                Kind::Unreadable => readable > 0 || RECORDING_EXTENSIONS.contains(&extension),
                Kind::SomethingElse => false,
            };
            if is_input {
                self.inputs.push(file);
            }
        }
    }

    fn is_one_recording(&self) -> bool {
        self.frames > PREVIEWS_AN_INPUT * self.readable_inputs
    }
}

/// The recordings, tables of features and folders of frames in a folder, in numeric order. There are none if it is
/// itself a folder of frames.
pub(super) fn inputs_in(folder: &Path, raw_size: Option<Size>) -> Vec<PathBuf> {
    let mut contents = Contents::of(folder, raw_size);
    for inner in std::mem::take(&mut contents.folders) {
        let within = Contents::of(&inner, raw_size);
        if within.is_one_recording() && within.frames >= FEWEST_FRAMES {
            contents.inputs.push(inner);
            contents.readable_inputs += 1;
        }
    }
    if contents.is_one_recording() {
        return Vec::new();
    }
    alphanumeric_sort::sort_path_slice(&mut contents.inputs);
    contents.inputs
}
