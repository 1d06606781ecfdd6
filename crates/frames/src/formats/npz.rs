//! NumPy's `.npz`: a zip of arrays, of which one is the recording.

use std::io::{self, BufReader, Read};
use std::sync::{Mutex, PoisonError};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::npy;
use crate::layout::Layout;
use crate::source::Fields;
use crate::{Error, Format, ReadAt, Result, Source};

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

const MAX_ARRAYS_OF_CUT_OFF: usize = 64;
/// Deflate cannot expand by more.
const MAX_RATIO: u64 = 1032;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let arrays = match ZipArchive::new(BufReader::new(source.cursor())) {
        Ok(archive) => arrays(source, archive)?,
        Err(_) => arrays_without_directory(source)?,
    };
    // Times and settings are often saved beside the frames, and have fewer dimensions.
    let rank = |(_, array): &(String, Source)| npy::read_header(array).map_or(0, |(header, _)| header.shape().len());
    let ranks: Vec<usize> = arrays.iter().map(rank).collect();
    let highest: Vec<_> =
        arrays.iter().zip(&ranks).filter(|(_, rank)| Some(*rank) == ranks.iter().max()).map(|pair| pair.0).collect();
    let mut layout = match highest[..] {
        [(_, array)] => npy::open(array),
        [] => Err(Error::Unsupported(
            "this is a zip file without NumPy arrays. If it holds frames, unpack it; save a spreadsheet as CSV".into(),
        )),
        [first, second, ..] => Err(Error::Unsupported(format!(
            "{} arrays could be the recording, such as {} and {}. Save the frames as one array of their own",
            highest.len(),
            first.0,
            second.0
        ))),
    }?;
    layout.info.format = Format::Npz;
    Ok(layout)
}

fn arrays(source: &Source, mut archive: ZipArchive<impl Read + io::Seek>) -> Result<Vec<(String, Source)>> {
    let mut arrays = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| Format::Npz.damaged(error))?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let Some(name) = name.strip_suffix(".npy") else { continue };
        let packed = source.part(entry.data_start().unwrap_or(u64::MAX), entry.compressed_size());
        let array = match entry.compression() {
            _ if entry.encrypted() => return Err(Error::Unsupported("the zip file is encrypted".into())),
            CompressionMethod::STORE => packed,
            CompressionMethod::DEFLATE if entry.size() / MAX_RATIO <= packed.size() => {
                inflated(packed, entry.size(), Some(entry.crc32()))
            }
            CompressionMethod::DEFLATE => return Err(Format::Npz.damaged(format!("{name} claims an impossible size"))),
            _ => return Err(Error::Unsupported("the zip file's compression is not NumPy's".into())),
        };
        arrays.push((name.into(), array));
    }
    Ok(arrays)
}

/// A zip's directory comes last, so a file that was cut off has only the header in front of each array.
fn arrays_without_directory(source: &Source) -> Result<Vec<(String, Source)>> {
    let (mut arrays, mut rest) = (Vec::new(), source.clone());
    while rest.bytes(0, 4)? == MAGIC && arrays.len() < MAX_ARRAYS_OF_CUT_OFF {
        let header = rest.bytes(0, 30)?;
        let field = |offset| Fields::little(&header).number(offset, 2);
        let name = String::from_utf8_lossy(&rest.bytes(30, field(26))?).into_owned();
        let packed = rest.part(30 + field(26) + field(28), u64::MAX);
        let (array, length) = if field(8) == 0 {
            let length = npy::length(&packed).unwrap_or(u64::MAX);
            (packed.part(0, length), length)
        } else {
            let (mut decoder, mut chunk) = (inflater(&packed), vec![0; 1 << 16]);
            while let Ok(1..) = decoder.read(&mut chunk) {}
            (inflated(packed.clone(), decoder.total_out(), None), decoder.total_in())
        };
        rest = packed.part(length, u64::MAX);
        arrays.push((name, array));
    }
    Ok(arrays)
}

fn inflater(packed: &Source) -> DeflateDecoder<impl io::BufRead + Send + use<>> {
    DeflateDecoder::new(BufReader::with_capacity(1 << 16, packed.cursor()))
}

fn inflated(packed: Source, size: u64, checksum: Option<u32>) -> Source {
    let mut source = Source::new(Inflated { packed, size, checksum, state: Mutex::new(None) }, size);
    source.in_order = true;
    source
}

/// Reads on from where it was, and starts again to go back.
struct Inflated {
    packed: Source,
    size: u64,
    checksum: Option<u32>,
    state: Mutex<Option<Inflation>>,
}

struct Inflation {
    reader: CrcReader<Box<dyn Read + Send>>,
    position: u64,
}

impl ReadAt for Inflated {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut stream = state
            .take()
            .filter(|stream| stream.position <= position)
            .unwrap_or_else(|| Inflation { reader: CrcReader::new(Box::new(inflater(&self.packed))), position: 0 });
        let damaged = |cause: &str| io::Error::other(Format::Npz.damaged(cause));
        let skipped = io::copy(&mut (&mut stream.reader).take(position - stream.position), &mut io::sink());
        skipped.and_then(|_| stream.reader.read_exact(bytes)).map_err(|_| damaged("it cannot be unpacked"))?;
        stream.position = position + bytes.len() as u64;
        if stream.position == self.size && self.checksum.is_some_and(|sum| sum != stream.reader.crc().sum()) {
            return Err(damaged("it does not match its checksum"));
        }
        // An archive of many arrays must not keep a decoder for each header that was looked at.
        *state = Some(stream).filter(|stream| stream.position > 1 << 14);
        Ok(bytes.len())
    }
}
