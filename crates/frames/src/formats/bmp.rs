//! Windows bitmaps, as machine-vision software saves single frames.

use embedded_graphics::Pixel;
use embedded_graphics::pixelcolor::{Rgb888, RgbColor};
use tinybmp::{Bmp, CompressionMethod, ParseError};

use crate::fields::{Field, Fields};
use crate::layout::Layout;
use crate::{Error, Format, Greyed, Info, Result, Sample, Size, Source};

const MAGIC: &[u8] = b"BM";
const HEADER_LENGTH: Field = Field::u32(14);
const WIDTH: Field = Field::u32(18);
const HEIGHT: Field = Field::u32(22);
/// Those of the five versions of Windows' header.
const HEADER_LENGTHS: [u64; 5] = [40, 52, 56, 108, 124];
/// A pixel takes at least a bit.
const MAX_PIXELS_A_BYTE: usize = 8;

/// Two letters alone could start a text.
pub(super) fn starts(head: &[u8]) -> bool {
    head.starts_with(MAGIC) && HEADER_LENGTHS.contains(&Fields::little(head).get(HEADER_LENGTH))
}

pub(super) fn open(source: &Source) -> Result<Layout> {
    let bytes = source.whole()?;
    let header = Fields::little(&bytes);
    // A negative height puts the top row first.
    let size = Size::new(header.get(WIDTH), (header.get(HEIGHT) as i32).unsigned_abs().into())?;
    let cut_off = || Format::Bmp.damaged("it is cut off");
    let not_read = || Error::Unsupported("the BMP is compressed, or of a rare kind; save it plainly, or as PNG".into());
    let picture = Bmp::<Rgb888>::from_slice(&bytes)
        .map_err(|error| if error == ParseError::UnexpectedEndOfFile { cut_off() } else { not_read() })?;
    if matches!(picture.as_raw().header().compression_method, CompressionMethod::Rle4 | CompressionMethod::Rle8) {
        return Err(not_read());
    }
    if size.pixels() / MAX_PIXELS_A_BYTE > bytes.len() {
        return Err(cut_off());
    }
    let mut pixels = Vec::with_capacity(size.pixels());
    pixels.extend(picture.pixels().map(|Pixel(_, colour)| [colour.r(), colour.g(), colour.b()]));
    if pixels.len() != size.pixels() {
        return Err(cut_off());
    }
    Layout::single(Info::new(Format::Bmp, size, Sample::U8), Greyed::new(pixels.into_flattened(), 3, 1, false))
}
