//! A radiometric JPEG's counts, or else a plain JPEG's picture.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::fff;
use crate::layout::Layout;
use crate::{Format, Greyed, Info, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"\xff\xd8\xff";

// Markers, each of which follows a 0xff.
const START: u8 = 0xd8;
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;
const APP1: u8 = 0xe1;
const FILL: u8 = 0xff;

/// A block of 64 pixels takes at least a bit.
const MAX_PIXELS_A_BYTE: usize = 8 * 64;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let bytes = source.whole()?;
    let Some(block) = flir_block(&bytes)? else { return picture(&bytes) };
    let mut layout = fff::open(&block.into())?;
    layout.info.format = Format::RadiometricJpeg;
    // Whatever follows the one block is spare.
    layout.info.missing_frames = 0;
    Ok(layout)
}

/// One segment's share of an FFF block.
struct Piece<'a> {
    number: usize,
    last_number: usize,
    bytes: &'a [u8],
}

/// Joins the numbered APP1 segments that hold an FFF block.
fn flir_block(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut rest = bytes.strip_prefix(&[0xff, START]).unwrap_or_default();
    let mut pieces = Vec::new();
    while let &[0xff, marker, high, low, ..] = rest
        && marker != SCAN
    {
        // A segment's stated length leaves out its marker.
        let length = if marker == FILL { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        let Some((segment, after)) = rest.split_at_checked(length) else { break };
        if let &[_, APP1, _, _, b'F', b'L', b'I', b'R', 0, _, number, last_number, ref bytes @ ..] = segment {
            pieces.push(Piece { number: number.into(), last_number: last_number.into(), bytes });
        }
        rest = after;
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

fn last_scan_is_ended(bytes: &[u8]) -> bool {
    bytes.windows(2).rfind(|pair| matches!(pair, [0xff, SCAN | END])) == Some(&[0xff, END])
}

fn picture(bytes: &[u8]) -> Result<Layout> {
    let damaged = |error| Format::Jpeg.damaged(format!("{error}").trim().trim_matches('"'));
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = Size::new(width as u64, height as u64)?;
    // A decoder would fill the rest of a picture that was cut off with grey.
    if size.pixels() / MAX_PIXELS_A_BYTE > bytes.len() || !last_scan_is_ended(bytes) {
        return Err(Format::Jpeg.damaged("it is cut off"));
    }
    let colours = if decoder.input_colorspace() == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colours));
    let pixels = decoder.decode().map_err(damaged)?;
    Layout::single(Info::new(Format::Jpeg, size, Sample::U8), Greyed::new(pixels, colours.num_components(), 1, false))
}
