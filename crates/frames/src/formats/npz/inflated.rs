//! A Deflate stream as a [`Source`].

use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Mutex, PoisonError};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;

use crate::{Format, ReadAt, Source};

/// Large enough that a read costs little beside inflating it.
const CHUNK_BYTES: usize = 64 << 10;
/// A decoder is kept only once it is past any header, so that an archive of many arrays does not keep one for each.
const KEPT_FROM: u64 = 16 << 10;

/// The `size` bytes that `packed` inflates to. Reading the last of them compares the checksum.
pub(super) fn source(packed: Source, size: u64, checksum: Option<u32>) -> Source {
    Source::new(Inflated { packed, size, checksum, kept: Mutex::new(None) }, size).sequential()
}

pub(super) struct Lengths {
    pub packed: u64,
    pub inflated: u64,
}

/// How far a stream goes before it ends or breaks off.
pub(super) fn measure(packed: &Source) -> Lengths {
    let (mut decoder, mut chunk) = (decoder(packed), vec![0; CHUNK_BYTES]);
    while let Ok(1..) = decoder.read(&mut chunk) {}
    Lengths { packed: decoder.total_in(), inflated: decoder.total_out() }
}

fn decoder(packed: &Source) -> DeflateDecoder<impl BufRead + Send + use<>> {
    DeflateDecoder::new(BufReader::with_capacity(CHUNK_BYTES, packed.cursor()))
}

/// Reads on from where it was, and starts again to go back.
struct Inflated {
    packed: Source,
    size: u64,
    checksum: Option<u32>,
    kept: Mutex<Option<Inflation>>,
}

struct Inflation {
    reader: CrcReader<Box<dyn Read + Send>>,
    position: u64,
}

impl Inflation {
    fn read_on_at(&mut self, position: u64, bytes: &mut [u8]) -> io::Result<()> {
        io::copy(&mut (&mut self.reader).take(position - self.position), &mut io::sink())?;
        self.reader.read_exact(bytes)?;
        self.position = position + bytes.len() as u64;
        Ok(())
    }
}

impl ReadAt for Inflated {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        let damaged = |cause: &str| io::Error::other(Format::Npz.damaged(cause));
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let mut inflation = match kept.take() {
            Some(inflation) if inflation.position <= position => inflation,
            _ => Inflation { reader: CrcReader::new(Box::new(decoder(&self.packed))), position: 0 },
        };
        inflation.read_on_at(position, bytes).map_err(|_| damaged("it cannot be unpacked"))?;
        if inflation.position == self.size && self.checksum.is_some_and(|sum| sum != inflation.reader.crc().sum()) {
            return Err(damaged("it does not match its checksum"));
        }
        if inflation.position > KEPT_FROM {
            *kept = Some(inflation);
        }
        Ok(bytes.len())
    }
}
