//! Decodes any page that does not lie plainly in the file.

use std::io::{self, Read, Seek};

use flate2::bufread::ZlibDecoder;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::page::{Chunks, MAX_RATIO, NO_PREDICTOR, Page, Shape, UNCOMPRESSED, has_reversed_bits, number_or};
use super::plain_page::PlainPage;
use super::{cut_off_or_garbled, decoder, failed};
use crate::source::MAX_WHOLE_BYTES;
use crate::{Error, ReadAt, Result, Size, Source};

/// A header is a signature and then the position of the first directory, both of this length.
const CLASSIC_POINTER: usize = 4;
const BIGTIFF_POINTER: usize = 8;

/// Deflate's two values of Compression.
const DEFLATE: [u64; 2] = [8, 32946];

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

    /// The values of all channels as they are stored, in the machine's byte order.
    pub fn decode(&self, page: &Page, shape: Shape) -> Result<Vec<u8>> {
        let mut decoder = decoder(&self.starting_at(page))?;
        let chunks = Chunks::read(&mut decoder)?;
        let grid = Grid::read(&mut decoder, &chunks, shape)?;
        let compression = number_or(&mut decoder, Tag::Compression, UNCOMPRESSED)?;
        let predictor = number_or(&mut decoder, Tag::Predictor, NO_PREDICTOR)?;
        if shape.is_packed() && predictor != NO_PREDICTOR {
            return Err(Error::Unsupported(format!("the TIFF has a predictor on {} bits; save 16 bits", shape.bits)));
        }

        let is_deflated = DEFLATE.contains(&compression);
        let is_reversed = has_reversed_bits(&mut decoder)?;
        let mut inflater = is_deflated.then(|| ZlibDecoder::new(io::Cursor::default()));
        // Some writers fill the last strip up, which adds less than a page.
        let mut room = 2 * grid.bytes() as u64;
        let mut plain = PlainPage::new(self.is_big_endian());
        for chunk in &chunks.ranges {
            let mut stored = self.source.bytes(chunk.start, chunk.end - chunk.start)?;
            if is_reversed {
                stored.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
            }
            if let Some(inflater) = &mut inflater {
                // The tiff crate stops at a strip's last pixel, short of its checksum.
                inflater.reset(io::Cursor::new(stored));
                stored = Vec::with_capacity(grid.chunk_bytes() + 1);
                match inflater.take(room).read_to_end(&mut stored) {
                    Ok(length) if (length as u64) < room => room -= length as u64,
                    _ => return Err(cut_off_or_garbled()),
                }
            }
            // A strip that is too short would be filled up from the next.
            let is_raw = is_deflated || compression == UNCOMPRESSED;
            if is_raw && stored.len() < grid.bytes_of_chunk(plain.strips()) {
                return Err(cut_off_or_garbled());
            }
            plain.add_strip(&stored);
        }

        let (width, bits) = if shape.is_packed() { (grid.row_bytes, 8) } else { (grid.width, shape.bits) };
        let tags = [
            (Tag::ImageWidth, width as u64),
            (Tag::ImageLength, grid.rows as u64),
            (Tag::RowsPerStrip, grid.height as u64),
            (Tag::BitsPerSample, bits as u64),
            (Tag::SamplesPerPixel, shape.channels as u64),
            (Tag::SampleFormat, number_or(&mut decoder, Tag::SampleFormat, 1)?),
            (Tag::Compression, if is_deflated { UNCOMPRESSED } else { compression }),
            (Tag::Predictor, predictor),
        ];
        let jpeg_tables = decoder.get_tag_u8_vec(Tag::JPEGTables).ok();
        let mut pixels = vec![0; grid.bytes()];
        super::decoder(&plain.finish(&tags, jpeg_tables).into())?.read_image_bytes(&mut pixels).map_err(failed)?;
        if shape.is_packed() {
            pixels = unpacked(&pixels, &grid, shape.bits);
        }
        Ok(if chunks.are_tiles { untiled(&pixels, &grid, shape) } else { pixels })
    }

    fn is_big_endian(&self) -> bool {
        self.signature.starts_with(b"MM")
    }

    /// The file with another first page, since the decoder can reach a page only by walking to it.
    fn starting_at(&self, page: &Page) -> Source {
        let mut pointer = page.directory.to_le_bytes()[..self.signature.len()].to_vec();
        if self.is_big_endian() {
            pointer.reverse();
        }
        let header = [self.signature.as_slice(), &pointer].concat();
        Source::new(WithHeader { header, file: self.source.clone() }, self.source.size())
    }
}

/// A page's strips or tiles, each below the last.
struct Grid {
    /// Of one strip or tile.
    width: usize,
    height: usize,
    row_bytes: usize,
    /// Of all together.
    rows: usize,
}

impl Grid {
    fn read(decoder: &mut Decoder<impl Read + Seek>, chunks: &Chunks, shape: Shape) -> Result<Self> {
        let (width, height) = decoder.chunk_dimensions();
        let (width, page_height) = (u64::from(width), shape.size.height() as u64);
        let height = if chunks.are_tiles { height.into() } else { page_height.min(height.into()) };
        if width.max(height) > Size::MAX_SIDE {
            return Err(cut_off_or_garbled());
        }
        let rows = if chunks.are_tiles { height * chunks.ranges.len() as u64 } else { page_height };
        let row_bytes = (width * (shape.channels * shape.bits) as u64).div_ceil(8);
        let bytes = row_bytes.saturating_mul(rows);
        if bytes.max(chunks.total_bytes) > MAX_WHOLE_BYTES || bytes / MAX_RATIO > chunks.total_bytes {
            return Err(cut_off_or_garbled());
        }
        Ok(Self { width: width as usize, height: height as usize, row_bytes: row_bytes as usize, rows: rows as usize })
    }

    fn bytes(&self) -> usize {
        self.rows * self.row_bytes
    }

    fn chunk_bytes(&self) -> usize {
        self.height * self.row_bytes
    }

    /// The last strip may be shorter.
    fn bytes_of_chunk(&self, index: usize) -> usize {
        self.chunk_bytes().min(self.bytes().saturating_sub(index * self.chunk_bytes()))
    }
}

/// Values of 9 to 15 bits as words. The high bit comes first in either byte order, and each row starts on a byte.
fn unpacked(packed: &[u8], grid: &Grid, bits: usize) -> Vec<u8> {
    let mut words = Vec::with_capacity(grid.rows * grid.width);
    for row in packed.chunks_exact(grid.row_bytes) {
        let (mut held, mut held_bits) = (0u32, 0);
        for &byte in row {
            (held, held_bits) = (held << 8 | u32::from(byte), held_bits + 8);
            if held_bits >= bits {
                held_bits -= bits;
                words.push(((held >> held_bits) as u16 & ((1 << bits) - 1)).to_ne_bytes());
            }
        }
    }
    words.into_flattened()
}

/// Puts tiles side by side, without what overhangs the picture.
fn untiled(tiles: &[u8], grid: &Grid, shape: Shape) -> Vec<u8> {
    let tile_row = grid.width * shape.pixel_bytes();
    let across = shape.size.width().div_ceil(grid.width);
    let mut pixels = vec![0; shape.page_bytes()];
    for (y, row) in pixels.chunks_mut(shape.size.width() * shape.pixel_bytes()).enumerate() {
        for (column, part) in row.chunks_mut(tile_row).enumerate() {
            let tile = y / grid.height * across + column;
            part.copy_from_slice(&tiles[(tile * grid.height + y % grid.height) * tile_row..][..part.len()]);
        }
    }
    pixels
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
