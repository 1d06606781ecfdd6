//! A radiometric JPEG's counts, or else a plain JPEG's picture.

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::fff;
use crate::layout::{Decoded, Layout};
use crate::{Error, Format, Greyed, Info, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"\xff\xd8\xff";

// Markers, each of which follows a 0xff.
const START: u8 = 0xd8;
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;
const APP1: u8 = 0xe1;
const APP3: u8 = 0xe3;
const FILL: u8 = 0xff;

/// A block of 64 pixels takes at least a bit.
const MAX_PIXELS_A_BYTE: usize = 8 * 64;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let bytes = source.whole()?;
    let segments = segments(&bytes);
    let Some(block) = flir_block(&segments)? else {
        return dji_counts(&segments).map_or_else(|| picture(&bytes), |counts| dji_frame(&bytes, counts));
    };
    let mut layout = fff::open(&block.into())?;
    layout.info.format = Format::RadiometricJpeg;
    // Whatever follows the one block is spare.
    layout.info.missing_frames = 0;
    Ok(layout)
}

struct Segment<'a> {
    marker: u8,
    content: &'a [u8],
}

/// Those that may hold counts or name the maker, before the picture's first scan.
fn segments(bytes: &[u8]) -> Vec<Segment<'_>> {
    let mut rest = bytes.strip_prefix(&[0xff, START]).unwrap_or_default();
    let mut segments = Vec::new();
    while let &[0xff, marker, high, low, ..] = rest
        && marker != SCAN
    {
        // A segment's stated length leaves out its marker.
        let length = if marker == FILL { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        let Some((segment, after)) = rest.split_at_checked(length) else { break };
        if let [_, APP1 | APP3, _, _, content @ ..] = segment {
            segments.push(Segment { marker, content });
        }
        rest = after;
    }
    segments
}

/// One segment's share of an FFF block.
struct Piece<'a> {
    number: usize,
    last_number: usize,
    bytes: &'a [u8],
}

/// Joins the numbered APP1 segments that hold an FFF block.
fn flir_block(segments: &[Segment<'_>]) -> Result<Option<Vec<u8>>> {
    let mut pieces = Vec::new();
    for segment in segments.iter().filter(|segment| segment.marker == APP1) {
        if let &[b'F', b'L', b'I', b'R', 0, _, number, last_number, ref bytes @ ..] = segment.content {
            pieces.push(Piece { number: number.into(), last_number: last_number.into(), bytes });
        }
    }
    if pieces.is_empty() {
        return Ok(None);
    }
    pieces.sort_by_key(|piece| piece.number);
    if pieces.iter().enumerate().any(|(index, piece)| piece.number != index || piece.last_number + 1 != pieces.len()) {
        return Err(Format::RadiometricJpeg.damaged("part of its thermal data is missing"));
    }
    Ok(Some(pieces.iter().flat_map(|piece| piece.bytes).copied().collect()))
}

/// DJI spreads little-endian counts over APP3 segments, with no header.
fn dji_counts(segments: &[Segment<'_>]) -> Option<Vec<u8>> {
    let contents =
        |marker: u8| segments.iter().filter(move |segment| segment.marker == marker).map(|found| found.content);
    let is_by_dji =
        contents(APP1).any(|exif| exif.starts_with(b"Exif") && exif.windows(4).any(|make| make == b"DJI\0"));
    let counts = contents(APP3).collect::<Vec<_>>().concat();
    (is_by_dji && !counts.is_empty()).then_some(counts)
}

/// The counts have the size of the picture, or half of it where the camera enlarges that.
fn dji_frame(bytes: &[u8], counts: Vec<u8>) -> Result<Layout> {
    let (_, picture) = decoder(bytes)?;
    for enlargement in [1, 2] {
        let size = Size::new(picture.width() as u64 / enlargement, picture.height() as u64 / enlargement)?;
        let info = Info::new(Format::RadiometricJpeg, size, Sample::U16);
        if info.frame_bytes() == counts.len() {
            return Layout::single(info, Decoded::plain(counts));
        }
    }
    Err(Format::RadiometricJpeg
        .damaged(format!("its {} bytes of counts do not fit its {picture} pixels", counts.len())))
}

fn last_scan_is_ended(bytes: &[u8]) -> bool {
    bytes.windows(2).rfind(|pair| matches!(pair, [0xff, SCAN | END])) == Some(&[0xff, END])
}

fn damaged(error: DecodeErrors) -> Error {
    Format::Jpeg.damaged(format!("{error}").trim().trim_matches('"'))
}

/// One that has read the headers, and the picture's size.
fn decoder(bytes: &[u8]) -> Result<(JpegDecoder<ZCursor<&[u8]>>, Size)> {
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    Ok((decoder, Size::new(width as u64, height as u64)?))
}

fn picture(bytes: &[u8]) -> Result<Layout> {
    let (mut decoder, size) = decoder(bytes)?;
    // A decoder would fill the rest of a picture that was cut off with grey.
    if size.pixels() / MAX_PIXELS_A_BYTE > bytes.len() || !last_scan_is_ended(bytes) {
        return Err(Format::Jpeg.damaged("it is cut off"));
    }
    let colours = if decoder.input_colorspace() == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(decoder.options().jpeg_set_out_colorspace(colours));
    let pixels = decoder.decode().map_err(damaged)?;
    Layout::single(Info::new(Format::Jpeg, size, Sample::U8), Greyed::new(pixels, colours.num_components(), 1, false))
}
