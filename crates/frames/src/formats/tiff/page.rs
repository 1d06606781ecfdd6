//! What a page's tags say about its pixels.

use std::io::{Read, Seek};
use std::ops::Range;

use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use super::failed;
use crate::{Error, Format, Kind, Result, Sample, Size};

// Values of PhotometricInterpretation.
pub(super) const BLACK_IS_ZERO: u64 = 1;
pub(super) const RGB: u64 = 2;
pub(super) const PALETTE: u64 = 3;

// Values of SampleFormat.
const UNSIGNED: u64 = 1;
const SIGNED: u64 = 2;
const FLOAT: u64 = 3;

pub(super) const UNCOMPRESSED: u64 = 1;
pub(super) const NO_PREDICTOR: u64 = 1;

// Values of FillOrder.
const HIGH_BIT_FIRST: u64 = 1;
const LOW_BIT_FIRST: u64 = 2;

// Values of PlanarConfiguration.
const INTERLEAVED: u64 = 1;
const PLANAR: u64 = 2;

/// The bit of NewSubfileType that marks a smaller copy of another page.
const THUMBNAIL: u64 = 1;

/// Generous for LZW, which packs the most. A page that claims more is refused before it is allocated.
pub(super) const MAX_RATIO: u64 = 4096;

/// What all pages of a recording have in common.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub size: Size,
    pub sample: Sample,
    /// Those of a stored value, which may be fewer than the sample has.
    pub bits: usize,
    pub channels: usize,
    pub photometric: u64,
    pub is_planar: bool,
}

impl Shape {
    pub fn is_packed(self) -> bool {
        !self.bits.is_multiple_of(8)
    }

    /// With all its channels, once it is decoded.
    pub fn pixel_bytes(self) -> usize {
        self.channels * self.sample.bytes()
    }

    pub fn page_bytes(self) -> usize {
        self.size.pixels() * self.pixel_bytes()
    }
}

/// Where one page lies in the file.
pub(super) struct Page {
    pub directory: u64,
    /// Where its pixels start, if they lie there plainly in one piece.
    pub plain_start: Option<u64>,
    /// Where its last strip or tile ends.
    pub end: u64,
}

/// The strips or tiles of a page.
pub(super) struct Chunks {
    pub ranges: Vec<Range<u64>>,
    pub are_tiles: bool,
    pub total_bytes: u64,
}

impl Chunks {
    pub fn read(decoder: &mut Decoder<impl Read + Seek>) -> Result<Self> {
        match (numbers(decoder, Tag::StripOffsets)?, numbers(decoder, Tag::StripByteCounts)?) {
            (Some(starts), Some(lengths)) => Ok(Self::new(&starts, &lengths)),
            _ => {
                let starts = numbers(decoder, Tag::TileOffsets)?.unwrap_or_default();
                let lengths = numbers(decoder, Tag::TileByteCounts)?.unwrap_or_default();
                Ok(Self { are_tiles: true, ..Self::new(&starts, &lengths) })
            }
        }
    }

    fn new(starts: &[u64], lengths: &[u64]) -> Self {
        Self {
            ranges: starts.iter().zip(lengths).map(|(&start, &length)| start..start.saturating_add(length)).collect(),
            are_tiles: false,
            total_bytes: lengths.iter().copied().fold(0, u64::saturating_add),
        }
    }

    fn lie_end_to_end(&self) -> bool {
        self.ranges.windows(2).all(|pair| pair[0].end == pair[1].start)
    }
}

/// The decoder's current page, unless it is a thumbnail.
pub(super) fn read(decoder: &mut Decoder<impl Read + Seek>) -> Result<Option<(Shape, Page)>> {
    let chunks = Chunks::read(decoder)?;
    if number_or(decoder, Tag::NewSubfileType, 0)? & THUMBNAIL != 0 {
        return Ok(None);
    }
    let shape = read_shape(decoder)?;
    let channel_bytes = (shape.size.pixels() * shape.sample.bytes()) as u64;
    if channel_bytes / MAX_RATIO > chunks.total_bytes {
        return Err(Format::Tiff.damaged(format!("a page is too short for {} pixels", shape.size)));
    }

    let compression = number_or(decoder, Tag::Compression, UNCOMPRESSED)?;
    let predictor = number_or(decoder, Tag::Predictor, NO_PREDICTOR)?;
    let is_interleaved_strips = !chunks.are_tiles && !shape.is_planar;
    let has_whole_bytes = !shape.is_packed() && !has_reversed_bits(decoder)?;
    let is_plain = is_interleaved_strips && has_whole_bytes && compression == UNCOMPRESSED && predictor == NO_PREDICTOR;
    let in_one_piece = chunks.total_bytes >= shape.page_bytes() as u64 && chunks.lie_end_to_end();
    let page = Page {
        directory: decoder.ifd_pointer().map_or(0, |pointer| pointer.0),
        plain_start: if is_plain && in_one_piece { chunks.ranges.first().map(|strip| strip.start) } else { None },
        end: chunks.ranges.iter().map(|chunk| chunk.end).max().unwrap_or(0),
    };
    Ok(Some((shape, page)))
}

fn read_shape(decoder: &mut Decoder<impl Read + Seek>) -> Result<Shape> {
    let big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    let bits = number_or(decoder, Tag::BitsPerSample, 1)?;
    let channels = number_or(decoder, Tag::SamplesPerPixel, 1)? as usize;
    let format = number_or(decoder, Tag::SampleFormat, UNSIGNED)?;
    let sample = sample(format, bits, channels, big_endian).ok_or_else(|| {
        Error::Unsupported(format!(
            "the TIFF has {channels} channels of {bits} bits; save one channel of 8 to 16 bits, or of 32"
        ))
    })?;
    Ok(Shape {
        size: Size::new(number_or(decoder, Tag::ImageWidth, 0)?, number_or(decoder, Tag::ImageLength, 0)?)?,
        sample,
        bits: bits as usize,
        channels,
        photometric: number_or(decoder, Tag::PhotometricInterpretation, BLACK_IS_ZERO)?,
        is_planar: channels > 1 && number_or(decoder, Tag::PlanarConfiguration, INTERLEAVED)? == PLANAR,
    })
}

/// One channel may be of any type. Several must be those of an ordinary picture.
fn sample(format: u64, bits: u64, channels: usize, big_endian: bool) -> Option<Sample> {
    let kind = match (format, channels) {
        (UNSIGNED, 1) if (9..16).contains(&bits) => return Some(Sample::U16),
        (UNSIGNED, 1) => Kind::Unsigned,
        (SIGNED, 1) => Kind::Signed,
        (FLOAT, 1) => Kind::Float,
        (UNSIGNED, 2..=4) if bits <= 16 => Kind::Unsigned,
        _ => return None,
    };
    if bits.is_multiple_of(8) { Sample::new(kind, bits as usize / 8, big_endian) } else { None }
}

pub(super) fn has_reversed_bits(decoder: &mut Decoder<impl Read + Seek>) -> Result<bool> {
    Ok(number_or(decoder, Tag::FillOrder, HIGH_BIT_FIRST)? == LOW_BIT_FIRST)
}

/// Whether the palette runs from dark to bright in pure greys, so that the stored values are what is seen.
pub(super) fn has_grey_palette(decoder: &mut Decoder<impl Read + Seek>) -> bool {
    let palette = numbers(decoder, Tag::ColorMap).ok().flatten().unwrap_or_default();
    let (reds, others) = palette.split_at(palette.len() / 3);
    !reds.is_empty() && reds.is_sorted() && others.chunks(reds.len()).all(|channel| channel == reds)
}

fn numbers(decoder: &mut Decoder<impl Read + Seek>, tag: Tag) -> Result<Option<Vec<u64>>> {
    decoder.find_tag_unsigned_vec(tag).map_err(failed)
}

pub(super) fn number_or(decoder: &mut Decoder<impl Read + Seek>, tag: Tag, default: u64) -> Result<u64> {
    Ok(numbers(decoder, tag)?.and_then(|all| all.first().copied()).unwrap_or(default))
}
