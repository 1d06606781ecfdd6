//! TIFF and BigTIFF, one frame a page.

use std::io::{self, BufReader, Read, Seek};

use tiff::decoder::{Decoder, Limits};
use tiff::tags::{ByteOrder, Tag};
use tiff::{TiffError, TiffResult};

use crate::layout::{Decoded, Layout};
use crate::source::MAX_WHOLE_BYTES;
use crate::{Encoding, Error, Format, Greyed, Info, Kind, ReadAt, Result, Sample, Size, Source};

const UNCOMPRESSED: u64 = 1;
const WHITE_IS_ZERO: u64 = 0;
const RGB: u64 = 2;
const PALETTE: u64 = 3;
/// Generous for LZW, which packs the most. A page that claims more is refused before it is allocated.
const MAX_RATIO: u64 = 4096;

/// What all pages of a recording have in common.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    size: Size,
    sample: Sample,
    channels: usize,
    photometric: u64,
    is_planar: bool,
}

struct Page {
    directory: u64,
    /// Where its pixels start, if they lie there plainly in one piece.
    plain: Option<u64>,
    end: u64,
}

fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(what) => Error::Unsupported(format!(
            "the TIFF uses a feature that is not read ({what}); save it uncompressed, or with LZW or Deflate"
        )),
        TiffError::IoError(_) => Format::Tiff.damaged("it is cut off, or its compressed pixels are garbled"),
        other => Format::Tiff.damaged(other),
    }
}

fn decoder(source: &Source) -> TiffResult<Decoder<impl Read + Seek + use<>>> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_WHOLE_BYTES as usize;
    Ok(Decoder::new(BufReader::with_capacity(1024, source.cursor()))?.with_limits(limits))
}

/// The current page, unless it is a thumbnail.
fn read_page(decoder: &mut Decoder<impl Read + Seek>) -> Result<Option<(Shape, Page)>> {
    let big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0);
    let mut numbers = |tag| decoder.find_tag_unsigned_vec::<u64>(tag).map_err(failed);
    let (starts, lengths, is_tiled) = match (numbers(Tag::StripOffsets)?, numbers(Tag::StripByteCounts)?) {
        (Some(starts), Some(lengths)) => (starts, lengths, false),
        _ => (numbers(Tag::TileOffsets)?.unwrap_or_default(), numbers(Tag::TileByteCounts)?.unwrap_or_default(), true),
    };
    let mut number =
        |tag, default| Ok::<_, Error>(numbers(tag)?.and_then(|all| all.first().copied()).unwrap_or(default));
    if number(Tag::NewSubfileType, 0)? & 1 == 1 {
        return Ok(None);
    }
    let (bits, channels) = (number(Tag::BitsPerSample, 1)?, number(Tag::SamplesPerPixel, 1)? as usize);
    let kind = match number(Tag::SampleFormat, 1)? {
        1 => Some(Kind::Unsigned),
        2 if channels == 1 => Some(Kind::Signed),
        3 if channels == 1 => Some(Kind::Float),
        _ => None,
    };
    let sample = kind.filter(|_| bits % 8 == 0 && (channels == 1 || channels <= 4 && bits <= 16));
    let sample = sample.and_then(|kind| Sample::new(kind, bits as usize / 8, big_endian)).ok_or_else(|| {
        Error::Unsupported(format!(
            "the TIFF has {channels} channels of {bits} bits; save one channel of 8, 16 or 32 bits"
        ))
    })?;
    let shape = Shape {
        size: Size::new(number(Tag::ImageWidth, 0)?, number(Tag::ImageLength, 0)?)?,
        sample,
        channels,
        photometric: number(Tag::PhotometricInterpretation, 1)?,
        is_planar: channels > 1 && number(Tag::PlanarConfiguration, 1)? == 2,
    };

    let ends: Vec<u64> = starts.iter().zip(&lengths).map(|(start, length)| start.saturating_add(*length)).collect();
    let (stored, needed) = (
        lengths.iter().fold(0u64, |sum, length| sum.saturating_add(*length)),
        (shape.size.pixels() * sample.bytes()) as u64,
    );
    if needed / MAX_RATIO > stored {
        return Err(Format::Tiff.damaged(format!("a page is too short for {} pixels", shape.size)));
    }
    let (compression, predictor) = (number(Tag::Compression, UNCOMPRESSED)?, number(Tag::Predictor, 1)?);
    let is_plain = compression == UNCOMPRESSED && predictor == 1 && !is_tiled && channels == 1;
    let in_one_piece = stored >= needed && ends.iter().zip(starts.iter().skip(1)).all(|(end, next)| end == next);
    let plain = starts.first().copied().filter(|_| is_plain && in_one_piece);
    Ok(Some((shape, Page { directory, plain, end: ends.into_iter().max().unwrap_or(0) })))
}

pub(super) fn open(source: &Source) -> Result<Layout> {
    let mut decoder = decoder(source).map_err(failed)?;
    let described = decoder.get_tag_ascii_string(Tag::ImageDescription).ok().and_then(|text| described_frames(&text));
    let (mut shape, mut pages, mut is_whole) = (None, Vec::new(), true);
    let mut second_directory = u64::MAX;
    while is_whole {
        if let Some((own, page)) = read_page(&mut decoder)? {
            if *shape.get_or_insert(own) != own {
                return Err(Error::Unsupported(format!(
                    "page {} of the TIFF differs from the first in size or type",
                    pages.len() + 1
                )));
            }
            is_whole = page.end <= source.size();
            pages.extend(is_whole.then_some(page));
        }
        let next = decoder.image_ifd().directory().next();
        let Some(next) = next.filter(|_| is_whole) else { break };
        second_directory = second_directory.min(next.0);
        is_whole = decoder.next_image().is_ok();
    }
    let (shape, first) = shape.zip(pages.first()).ok_or(Error::NoFrames)?;
    let is_plain = pages.iter().all(|page| page.plain.is_some());
    if shape.photometric == WHITE_IS_ZERO && !is_plain && shape.sample.own_encoding() != Some(Encoding::UNSIGNED) {
        return Err(Error::Unsupported(
            "the TIFF is compressed and inverted (white is zero); save it with black as zero".into(),
        ));
    }
    if shape.channels > 1 && (shape.is_planar || (shape.channels > 2) != (shape.photometric == RGB)) {
        return Err(Error::Unsupported(format!(
            "the TIFF's pages have {} channels, which are not plain RGB. If they are frames, save each as a grey page",
            shape.channels
        )));
    }
    let mut info =
        Info { false_colour: shape.photometric == PALETTE, ..Info::new(Format::Tiff, shape.size, shape.sample) };
    let described = described.map_or(0, |described| described.count(shape));

    // ImageJ and tifffile write all pixels in one piece, and the later directories after them or not at all.
    let one_piece = first.plain.filter(|&start| {
        described > pages.len() as u64
            && second_directory >= start.saturating_add(described.saturating_mul(info.frame_bytes() as u64))
    });
    if let Some(start) = one_piece {
        return Layout::even(info, source, start, 0, described);
    }
    info.missing_frames = if is_whole { 0 } else { described.saturating_sub(pages.len() as u64).max(1) };
    if let Some(starts) = pages.iter().map(|page| page.plain).collect() {
        return Layout::listed(info, source, starts);
    }
    let info = Info { frames: pages.len(), sample: shape.sample.in_order(cfg!(target_endian = "big")), ..info };
    let (source, header) = (source.clone(), source.bytes(0, 16)?);
    let decode = move |frame: usize| {
        let page = Source::new(StartingAt::new(&source, &header, pages[frame].directory), source.size());
        decode(&page, shape).map_err(|error| failed(error).within(format!("page {}", frame + 1)))
    };
    let layout = Layout::coded(info, decode);
    if shape.channels > 1 { layout.checked_for_colour() } else { Ok(layout) }
}

fn decode(page: &Source, shape: Shape) -> TiffResult<Decoded> {
    let mut pixels = vec![0; shape.size.pixels() * shape.channels * shape.sample.bytes()];
    decoder(page)?.read_image_bytes(&mut pixels)?;
    // The decoder inverts these, and the values are wanted as they are stored.
    if shape.photometric == WHITE_IS_ZERO {
        pixels.iter_mut().for_each(|byte| *byte = !*byte);
    }
    Ok(Greyed::new(pixels, shape.channels, shape.sample.bytes(), cfg!(target_endian = "big")))
}

enum Described {
    Pages(u64),
    Values(u64),
}

impl Described {
    fn count(self, shape: Shape) -> u64 {
        match self {
            Self::Pages(pages) => pages,
            Self::Values(values) => values / (shape.size.pixels() * shape.channels) as u64,
        }
    }
}

/// ImageJ's `images=9`, or tifffile's `{"shape": [9, 256, 320]}`.
fn described_frames(text: &str) -> Option<Described> {
    if text.starts_with("ImageJ=") {
        return text.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok()).map(Described::Pages);
    }
    let sides = text.strip_prefix("{\"shape\": [").or(text.strip_prefix("shape=("))?.split([']', ')']).next()?;
    sides
        .split(',')
        .try_fold(1u64, |values, side| Some(values.saturating_mul(side.trim().parse().ok()?)))
        .map(Described::Values)
}

/// The file with another first page, since the decoder can reach a page only by walking to it.
struct StartingAt {
    file: Source,
    header: Vec<u8>,
}

impl StartingAt {
    fn new(file: &Source, header: &[u8], directory: u64) -> Self {
        let width = if header[2..4].contains(&b'+') { 8 } else { 4 };
        let pointer =
            if header[0] == b'M' { &directory.to_be_bytes()[8 - width..] } else { &directory.to_le_bytes()[..width] };
        Self { file: file.clone(), header: [&header[..width], pointer].concat() }
    }
}

impl ReadAt for StartingAt {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        if position < self.header.len() as u64 {
            self.header.read_at(position, bytes)
        } else {
            self.file.read_at(position, bytes)
        }
    }
}
