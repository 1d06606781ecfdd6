//! NumPy's `.npz`: a zip of arrays, of which one is the recording.

mod checked;
mod inflated;

use std::io::{BufReader, Read, Seek};

use zip::{CompressionMethod, ZipArchive};

use super::{MAX_DEFLATE_RATIO, npy};
use crate::fields::{Field, Fields};
use crate::layout::Layout;
use crate::{Error, Format, Result, Source};

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

// The header in front of each file of a zip. The name and then some extra fields follow it.
const METHOD: Field = Field::u16(8);
const NAME_LENGTH: Field = Field::u16(26);
const EXTRA_LENGTH: Field = Field::u16(28);
const HEADER_LENGTH: u64 = EXTRA_LENGTH.end();
const METHOD_STORED: u64 = 0;

/// Without a directory, each array is inflated to find the next. Few recordings have more than a handful beside them.
const MAX_ARRAYS_WITHOUT_DIRECTORY: usize = 64;

struct Array {
    name: String,
    source: Source,
    /// 0 if its header cannot be read.
    dimensions: usize,
}

impl Array {
    fn new(name: String, source: Source) -> Self {
        let dimensions = npy::Header::read(&source).map_or(0, |header| header.shape.len());
        Self { name, source, dimensions }
    }
}

pub(super) fn open(source: &Source) -> Result<Layout> {
    let mut arrays = match ZipArchive::new(BufReader::new(source.cursor())) {
        Ok(archive) => arrays(source, archive)?,
        Err(_) => arrays_without_directory(source)?,
    };
    // Times and settings are often saved beside the frames, and have fewer dimensions.
    let most = arrays.iter().map(|array| array.dimensions).max().unwrap_or(0);
    arrays.retain(|array| array.dimensions == most);
    let mut layout = match &arrays[..] {
        [array] => npy::open(&array.source),
        [] => Err(Error::Unsupported(
            "this is a zip file without NumPy arrays. If it holds frames, unpack it; save a spreadsheet as CSV".into(),
        )),
        [first, second, ..] => Err(Error::Unsupported(format!(
            "{} arrays could be the recording, such as {} and {}. Save the frames as one array of their own",
            arrays.len(),
            first.name,
            second.name
        ))),
    }?;
    layout.info.format = Format::Npz;
    Ok(layout)
}

fn arrays(source: &Source, mut archive: ZipArchive<impl Read + Seek>) -> Result<Vec<Array>> {
    let mut arrays = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| Format::Npz.damaged(error))?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let Some(name) = name.strip_suffix(".npy") else { continue };
        if entry.encrypted() {
            return Err(Error::Unsupported("the zip file is encrypted".into()));
        }
        let packed = source.part(entry.data_start().unwrap_or(source.size()), entry.compressed_size());
        let array = match entry.compression() {
            CompressionMethod::STORE => checked::source(packed, entry.crc32()),
            CompressionMethod::DEFLATE if entry.size() / MAX_DEFLATE_RATIO <= packed.size() => {
                inflated::source(packed, entry.size(), Some(entry.crc32()))
            }
            CompressionMethod::DEFLATE => return Err(Format::Npz.damaged(format!("{name} claims an impossible size"))),
            _ => return Err(Error::Unsupported("the zip file's compression is not NumPy's".into())),
        };
        arrays.push(Array::new(name.into(), array));
    }
    Ok(arrays)
}

/// A zip's directory comes last, so a file that was cut off has only the header in front of each array.
fn arrays_without_directory(source: &Source) -> Result<Vec<Array>> {
    let (mut arrays, mut rest) = (Vec::new(), source.clone());
    while arrays.len() < MAX_ARRAYS_WITHOUT_DIRECTORY {
        let header = rest.bytes(0, HEADER_LENGTH)?;
        if !header.starts_with(MAGIC) {
            break;
        }
        let header = Fields::little(&header);
        let name = String::from_utf8_lossy(&rest.bytes(HEADER_LENGTH, header.get(NAME_LENGTH))?).into_owned();
        let packed = rest.rest_from(HEADER_LENGTH + header.get(NAME_LENGTH) + header.get(EXTRA_LENGTH));
        let (array, packed_length) = if header.get(METHOD) == METHOD_STORED {
            let length = npy::Header::read(&packed).ok().and_then(|array| array.file_length()).unwrap_or(packed.size());
            (packed.part(0, length), length)
        } else {
            let lengths = inflated::measure(&packed);
            (inflated::source(packed.clone(), lengths.inflated, None), lengths.packed)
        };
        arrays.push(Array::new(name, array));
        rest = packed.rest_from(packed_length);
    }
    Ok(arrays)
}
