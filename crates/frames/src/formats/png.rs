use std::io::Cursor;

use crate::layout::{Decoded, Layout};
use crate::source::MAX_WHOLE_BYTES;
use crate::{Error, Format, Greyed, Info, Result, Sample, Size, Source};

/// Deflate cannot expand by more, and a pixel takes at least a bit.
const MAX_PIXELS_A_BYTE: usize = 8 * 1032;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let (info, frame) = decode(&source.whole()?)?;
    Layout::single(info, frame)
}

pub(super) fn decode(bytes: &[u8]) -> Result<(Info, Decoded)> {
    let damaged = |error: png::DecodingError| Format::Png.damaged(error);
    let mut decoder =
        png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: MAX_WHOLE_BYTES as usize });
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = Size::new(header.width.into(), header.height.into())?;
    if size.pixels() / MAX_PIXELS_A_BYTE > bytes.len() {
        return Err(Format::Png.damaged(format!("it is too short for {size} pixels")));
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    if reader.info().is_animated() {
        return Err(Error::Unsupported("this is an animated PNG; save its frames as files of their own".into()));
    }
    let (colour, depth) = reader.output_color_type();
    let sample = if depth == png::BitDepth::Sixteen { Sample::U16.in_order(true) } else { Sample::U8 };
    let mut pixels = vec![0; size.pixels() * colour.samples() * sample.bytes()];
    reader.next_frame(&mut pixels).map_err(damaged)?;
    Ok((Info::new(Format::Png, size, sample), Greyed::new(pixels, colour.samples(), sample.bytes(), true)))
}
