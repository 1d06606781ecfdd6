//! A radiometric JPEG's counts, or else a plain JPEG's picture.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::fff;
use crate::layout::Layout;
use crate::{Format, Greyed, Info, Result, Sample, Size, Source};

const APP1: u8 = 0xe1;
const SCAN: u8 = 0xda;
/// A block of 64 pixels takes at least a bit.
const MAX_PIXELS_A_BYTE: usize = 8 * 64;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let bytes = source.whole()?;
    let Some(block) = flir_block(&bytes)? else { return picture(&bytes) };
    let mut layout = fff::open(&block.into())?;
    // Whatever follows the one block is spare.
    (layout.info.format, layout.info.missing_frames) = (Format::RadiometricJpeg, 0);
    Ok(layout)
}

/// Joins the numbered APP1 segments that hold an FFF block.
fn flir_block(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let (mut rest, mut parts) = (&bytes[2..], Vec::new());
    while let &[0xff, marker, high, low, ..] = rest {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        let Some((segment, after)) = rest.split_at_checked(length).filter(|_| marker != SCAN) else { break };
        if let [_, APP1, _, _, b'F', b'L', b'I', b'R', 0, _, number, last, part @ ..] = segment {
            parts.push((usize::from(*number), usize::from(*last), part));
        }
        rest = after;
    }
    parts.sort_by_key(|part| part.0);
    if parts.iter().enumerate().any(|(index, &(number, last, _))| number != index || last + 1 != parts.len()) {
        return Err(Format::RadiometricJpeg.damaged("part of its thermal data is missing"));
    }
    Ok((!parts.is_empty()).then(|| parts.iter().flat_map(|part| part.2).copied().collect()))
}

fn picture(bytes: &[u8]) -> Result<Layout> {
    let damaged = |error| Format::Jpeg.damaged(format!("{error}").trim().trim_matches('"'));
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = Size::new(width as u64, height as u64)?;
    // A decoder would fill the rest of a picture that was cut off with grey.
    if size.pixels() / MAX_PIXELS_A_BYTE > bytes.len()
        || bytes.windows(2).rfind(|pair| matches!(pair, [0xff, SCAN | 0xd9])) != Some(&[0xff, 0xd9])
    {
        return Err(Format::Jpeg.damaged("it is cut off"));
    }
    let colours = if decoder.input_colorspace() == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colours));
    let pixels = decoder.decode().map_err(damaged)?;
    Layout::single(Info::new(Format::Jpeg, size, Sample::U8), Greyed::new(pixels, colours.num_components(), 1, false))
}
