use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use weldscope_detect::Features;
use weldscope_frames::{Format, Info, Kind, ReadAt, Recording, Sample, Size, Source};

use super::own_files::{HEAD_BYTES, OwnFile};
use super::{Input, Simulation, read_features};
use crate::advice::Advice;
use crate::error::{About, Error, Result};

/// What lies behind an [`InputSource`]. A front implements it for files of its own kind, such as a browser's.
pub trait Content: Send + Sync {
    /// Opens it as frames. With a size, a file of no known format is raw frames.
    fn recording(&self, raw_size: Option<Size>) -> Result<Recording>;

    /// Like [`Self::recording`], but with no preparation that only a second pass would repay.
    fn recording_for_one_pass(&self, raw_size: Option<Size>) -> Result<Recording> {
        self.recording(raw_size)
    }

    /// All its bytes, for when it turns out to be a table.
    fn bytes(&self) -> Result<Vec<u8>> {
        Err(Error::invalid("it is not a table"))
    }

    /// The inputs that it stands for, if it is a folder of them.
    fn members(&self, _raw_size: Option<Size>) -> Vec<InputSource> {
        Vec::new()
    }

    /// Whether a glance shows it to be a table of features.
    fn is_table_file(&self) -> bool {
        false
    }

    /// Its one path from the root, by which its results are known again.
    fn whole_path(&self) -> Option<String> {
        None
    }
}

/// Where an input comes from. A job can take thousands, and opens each anew as often as it needs. Only the frames of a
/// video or a compressed array are kept, in a temporary file, until it is dropped or its own file changes.
///
/// A path and a [`Simulation`] convert into one.
#[derive(Clone)]
pub struct InputSource {
    name: String,
    path: Option<PathBuf>,
    is_simulated: bool,
    content: Arc<dyn Content>,
}

/// An open input.
#[derive(Debug)]
pub enum Opened {
    /// Frames.
    Recording(Box<Recording>),
    /// Features that were measured earlier.
    Table(Box<Input>, Vec<Features>),
}

impl InputSource {
    /// Any content, under a name for results and errors.
    pub fn new(name: impl Into<String>, content: impl Content + 'static) -> Self {
        Self { name: name.into(), path: None, is_simulated: false, content: Arc::new(content) }
    }

    /// A file of any format that is in memory.
    pub fn from_bytes(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self::new(name, Source::from(bytes))
    }

    /// Frames of unsigned counts, end to end and row after row.
    pub fn from_counts(name: impl Into<String>, counts: Vec<u16>, size: Size) -> Self {
        let bytes = size_of_val(&counts[..]) as u64;
        Self::new(name, Array { source: Source::new(Counts(counts), bytes), size })
    }

    #[cfg(feature = "native")]
    pub(super) fn at(self, path: PathBuf) -> Self {
        Self { path: Some(path), ..self }
    }

    /// What results call it: a file's name, without its folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its path, if it is a file or a folder.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn whole_path(&self) -> Option<String> {
        self.content.whole_path()
    }

    /// The inputs in it, if it is a folder of them, or else itself.
    pub(crate) fn members(self, raw_size: Option<Size>) -> Vec<Self> {
        let members = self.content.members(raw_size);
        if members.is_empty() { vec![self] } else { members }
    }

    pub(crate) fn is_table_file(&self) -> bool {
        self.content.is_table_file()
    }

    /// Whether it is a simulation, and so no evidence of anything.
    pub fn is_simulated(&self) -> bool {
        self.is_simulated
    }

    /// Opens it as a recording, or else as a table of features.
    pub fn open(&self, raw_size: Option<Size>) -> Result<Opened> {
        match self.recording(raw_size) {
            Err(error) if is_table(&error) => {
                let table = self.content.bytes().and_then(|bytes| read_features(&self.name, &bytes));
                table.map(|(input, features)| Opened::Table(Box::new(input), features)).about(self)
            }
            opened => Ok(Opened::Recording(Box::new(opened?))),
        }
    }

    /// Opens it as a recording. `raw_size` is the size of its frames, if they are raw.
    pub fn recording(&self, raw_size: Option<Size>) -> Result<Recording> {
        self.content.recording(raw_size).map_err(with_advice).about(self)
    }

    /// Like [`Self::recording`], for a caller that reads each frame once at most, and so needs nothing unpacked.
    pub(crate) fn recording_for_one_pass(&self, raw_size: Option<Size>) -> Result<Recording> {
        self.content.recording_for_one_pass(raw_size).map_err(with_advice).about(self)
    }

    /// Whether it holds frames, and not a table.
    pub(crate) fn is_recording(&self, raw_size: Option<Size>) -> Result<bool> {
        match self.recording_for_one_pass(raw_size) {
            Err(error) if is_table(&error) => Ok(false),
            opened => opened.map(|_| true),
        }
    }
}

/// The paths of those inputs that have one, from the root, since the working folder may change before results are saved.
pub(crate) fn paths_of<'a>(inputs: impl IntoIterator<Item = &'a InputSource>) -> Vec<PathBuf> {
    inputs.into_iter().filter_map(InputSource::path).map(from_root).collect()
}

pub(crate) fn from_root(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

fn is_table(error: &Error) -> bool {
    matches!(error.cause(), Error::Frames(weldscope_frames::Error::NotAMatrix))
}

fn with_advice(error: Error) -> Error {
    match error {
        Error::Frames(unknown @ weldscope_frames::Error::UnknownFormat) => {
            Error::Advised { cause: unknown.to_string(), advice: Advice::GiveFrameSize }
        }
        other => other,
    }
}

/// What errors call it: a file's whole path.
impl fmt::Display for InputSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}", path.display()),
            None => f.write_str(&self.name),
        }
    }
}

impl fmt::Debug for InputSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "InputSource({self})")
    }
}

impl From<&InputSource> for InputSource {
    fn from(source: &InputSource) -> Self {
        source.clone()
    }
}

impl From<Simulation> for InputSource {
    fn from(simulation: Simulation) -> Self {
        Self { is_simulated: true, ..Self::new("simulated weld", simulation) }
    }
}

impl Content for Simulation {
    fn recording(&self, _: Option<Size>) -> Result<Recording> {
        self.into_recording()
    }
}

impl Content for Source {
    fn recording(&self, raw_size: Option<Size>) -> Result<Recording> {
        match (OwnFile::of(&self.bytes(0, HEAD_BYTES)?), Recording::open_or_raw(self, raw_size)) {
            // With a size, a model would pass for raw frames.
            (Some(own @ OwnFile::Model), _) | (Some(own @ OwnFile::Setup), Err(_)) => Err(own.is_not("a recording")),
            (_, opened) => Ok(opened?),
        }
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        Ok(self.whole()?)
    }
}

struct Array {
    source: Source,
    size: Size,
}

impl Content for Array {
    fn recording(&self, _: Option<Size>) -> Result<Recording> {
        let native = Sample::new(Kind::Unsigned, 2, cfg!(target_endian = "big")).unwrap_or(Sample::U16);
        Ok(Recording::raw(&self.source, Info::new(Format::Raw, self.size, native))?)
    }
}

struct Counts(Vec<u16>);

impl ReadAt for Counts {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        bytemuck::cast_slice::<_, u8>(&self.0).read_at(position, bytes)
    }
}
