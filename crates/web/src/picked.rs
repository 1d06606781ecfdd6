//! The files that a user has picked, as the library's inputs.

use web_sys::File;
use weldscope::frames::{Member, Recording, Size};
use weldscope::{Content, InputSource, Result};

use crate::blob_reader::source;
use crate::blob_stream::BlobStream;

pub fn file(file: File) -> InputSource {
    InputSource::new(file.name(), OneFile(file))
}

/// Files of one frame each.
pub fn series(name: String, files: Vec<File>) -> InputSource {
    InputSource::new(name, Series(files))
}

struct OneFile(File);

impl Content for OneFile {
    fn recording(&self, raw_size: Option<Size>) -> Result<Recording> {
        let source = source(&self.0);
        Ok(source.recording(raw_size)?.with_stream(&source, BlobStream::new(&self.0)))
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        Ok(source(&self.0).whole()?)
    }
}

struct Series(Vec<File>);

impl Content for Series {
    fn recording(&self, _: Option<Size>) -> Result<Recording> {
        let member = |file: File| Member { name: file.name(), open: Box::new(move || Ok(source(&file))) };
        Ok(Recording::open_series(self.0.iter().cloned().map(member).collect())?)
    }
}
