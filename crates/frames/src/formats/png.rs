//! PNG, as a file or inside a FLIR block.

use std::io::Cursor;

use super::MAX_DEFLATE_RATIO;
use crate::layout::{Decoded, Layout};
use crate::source::MAX_WHOLE_BYTES;
use crate::{Error, Format, Greyed, Info, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"\x89PNG";

/// A pixel takes at least a bit before it is deflated.
const MAX_PIXELS_A_BYTE: usize = 8 * MAX_DEFLATE_RATIO as usize;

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
    let sample = if depth == png::BitDepth::Sixteen { Sample::U16.with_big_endian(true) } else { Sample::U8 };
    let mut pixels = vec![0; size.pixels() * colour.samples() * sample.bytes()];
    reader.next_frame(&mut pixels).map_err(damaged)?;
    let frame = Greyed::new(pixels, colour.samples(), sample.bytes(), sample.is_big_endian());
    Ok((Info::new(Format::Png, size, sample), frame))
}
