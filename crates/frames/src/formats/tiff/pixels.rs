//! Decodes any page that does not lie plainly in the file, through the tiff crate.

use std::io::{self, Read};

use flate2::read::ZlibDecoder;

use super::page::{Chunks, Page, Shape, WHITE_IS_ZERO};
use super::{cut_off_or_garbled, decoder, failed};
use crate::layout::Decoded;
use crate::{Greyed, ReadAt, Result, Size, Source};

/// A header is a signature and then the position of the first directory, both of this length.
const CLASSIC_POINTER: usize = 4;
const BIGTIFF_POINTER: usize = 8;

pub(super) struct File {
    source: Source,
    signature: Vec<u8>,
}

impl File {
    pub fn new(source: &Source) -> Result<Self> {
        let is_bigtiff = source.bytes(0, CLASSIC_POINTER as u64)?.contains(&b'+');
        let length = if is_bigtiff { BIGTIFF_POINTER } else { CLASSIC_POINTER };
        Ok(Self { source: source.clone(), signature: source.bytes(0, length as u64)? })
    }

    pub fn decode(&self, page: &Page, shape: Shape) -> Result<Decoded> {
        let mut decoder = decoder(&self.starting_at(page))?;
        // The decoder's limits do not cover the buffer that it makes for one row of a tile.
        let (chunk_width, _) = decoder.chunk_dimensions();
        if u64::from(chunk_width) > Size::MAX_SIDE {
            return Err(cut_off_or_garbled());
        }
        let mut pixels = vec![0; shape.size.pixels() * shape.channels * shape.sample.bytes()];
        decoder.read_image_bytes(&mut pixels).map_err(failed)?;
        if page.is_deflated_counts {
            self.verify_checksums(&Chunks::read(&mut decoder)?, pixels.len() as u64)?;
        }
        // The decoder inverts these, and the values are wanted as they are stored.
        if shape.photometric == WHITE_IS_ZERO {
            pixels.iter_mut().for_each(|byte| *byte = !*byte);
        }
        Ok(Greyed::new(pixels, shape.channels, shape.sample.bytes(), cfg!(target_endian = "big")))
    }

    /// The decoder stops when it has a strip's pixels, so it misses the checksum of one that damage has made longer.
    fn verify_checksums(&self, strips: &Chunks, page_bytes: u64) -> Result<()> {
        // Some writers fill the last strip up, which adds less than a page.
        let mut room = 2 * page_bytes;
        for strip in &strips.ranges {
            let packed = self.source.part(strip.start, strip.end - strip.start);
            let mut inflated = ZlibDecoder::new(packed.cursor()).take(room);
            match io::copy(&mut inflated, &mut io::sink()) {
                Ok(length) if length < room => room -= length,
                _ => return Err(cut_off_or_garbled()),
            }
        }
        Ok(())
    }

    /// The file with another first page, since the decoder can reach a page only by walking to it.
    fn starting_at(&self, page: &Page) -> Source {
        let mut pointer = page.directory.to_le_bytes()[..self.signature.len()].to_vec();
        if self.signature.starts_with(b"MM") {
            pointer.reverse();
        }
        let header = [self.signature.as_slice(), &pointer].concat();
        Source::new(WithHeader { header, file: self.source.clone() }, self.source.size())
    }
}

/// A file with its first bytes replaced.
struct WithHeader {
    header: Vec<u8>,
    file: Source,
}

impl ReadAt for WithHeader {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        if position < self.header.len() as u64 {
            self.header.read_at(position, bytes)
        } else {
            self.file.read_at(position, bytes)
        }
    }
}
