//! NumPy's `.npy`: one frame of rows by columns, or a stack of them.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::fortran;
use crate::layout::Layout;
use crate::source::Fields;
use crate::{Error, Format, Info, Kind, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own default limit. A recording's header takes 128 bytes.
const MAX_HEADER: u64 = 10_000;
/// A recording's header has two or three. The parser backtracks, so deep nesting would hang it.
const MAX_BRACKETS: usize = 8;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let (header, first_pixel) = read_header(source)?;
    let sample = sample(&header.dtype())?;
    let (frames, height, width) = match *header.shape() {
        [_, (16..), 3 | 4] | [_, _, _, 3 | 4] if sample == Sample::U8 => {
            return Err(Error::Unsupported("the array holds colour pictures, which have no counts in them".into()));
        }
        [height, width] => (1, height, width),
        [frames, height, width] | [frames, height, width, 1] | [frames, 1, height, width] => (frames, height, width),
        ref shape => {
            return Err(Error::Unsupported(format!(
                "the array's shape is {shape:?}, but a recording is frames x rows x columns"
            )));
        }
    };
    let layout = Layout::even_to_the_end(
        Info::new(Format::Npy, Size::new(width, height)?, sample),
        source,
        first_pixel,
        0,
        frames,
    )?;
    match header.order() {
        Order::C => Ok(layout),
        Order::Fortran if layout.info.missing_frames == 0 => {
            Ok(fortran::layout(layout.info, source.part(first_pixel, u64::MAX)))
        }
        Order::Fortran => Err(Format::Npy.damaged("it is cut off, and in Fortran order that leaves no frame whole")),
    }
}

/// The header, and where the pixels start. The parser trusts its input, so that is checked first.
pub(super) fn read_header(source: &Source) -> Result<(NpyHeader, u64)> {
    let start = source.bytes(0, 12)?;
    let length_bytes = if start.get(6) == Some(&1) { 2 } else { 4 };
    let length = 8 + length_bytes as u64 + Fields::little(&start).number(8, length_bytes);
    if length > source.size().min(MAX_HEADER) {
        return Err(Format::Npy.damaged("its header is cut off or too long"));
    }
    let text = source.bytes(0, length)?;
    let dictionary = &text[8 + length_bytes..];
    if dictionary.iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
        return Err(Error::Unsupported("the array holds records, not pixels".into()));
    }
    // It multiplies the sides together without a check, and takes signs, underscores and other bases too.
    let numbers = dictionary.split(|byte| !byte.is_ascii_digit()).filter_map(|digits| str::from_utf8(digits).ok());
    let product: f64 = numbers.filter_map(|digits| digits.parse::<f64>().ok()).map(|side| side.max(1.0)).product();
    let is_odd = |pair: &[u8]| {
        pair[0].is_ascii_digit() && (pair[1].is_ascii_alphabetic() || pair[1] == b'_') || b"+-\\".contains(&pair[0])
    };
    if product > 1e18 || dictionary.windows(2).any(is_odd) {
        return Err(Format::Npy.damaged("its header claims an impossible size"));
    }
    let header = NpyHeader::from_reader(&text[..]).map_err(|_| Format::Npy.damaged("its header cannot be parsed"))?;
    Ok((header, length))
}

/// The length that the array should have, with its header.
pub(super) fn length(source: &Source) -> Option<u64> {
    let (header, start) = read_header(source).ok()?;
    header.len().checked_mul(header.dtype().num_bytes()? as u64)?.checked_add(start)
}

fn sample(dtype: &DType) -> Result<Sample> {
    let unsupported = || {
        Error::Unsupported(format!(
            "the array's type is {}, but pixels are integers or floats of up to 64 bits",
            dtype.descr()
        ))
    };
    let DType::Plain(plain) = dtype else { return Err(unsupported()) };
    let kind = match plain.type_char() {
        TypeChar::Uint => Kind::Unsigned,
        TypeChar::Int => Kind::Signed,
        TypeChar::Float => Kind::Float,
        _ => return Err(unsupported()),
    };
    Sample::new(kind, plain.size_field() as usize, plain.endianness() == Endianness::Big).ok_or_else(unsupported)
}

/// The header of a `.npy` file, to be followed by the frames' stored bytes.
pub fn npy_header(frames: usize, size: Size, sample: Sample) -> Vec<u8> {
    const LENGTH: usize = 118;
    let (descr, rows, columns) = (sample.descr(), size.height(), size.width());
    let dictionary =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({frames}, {rows}, {columns}), }}");
    [MAGIC, &[1, 0, LENGTH as u8, 0], format!("{dictionary:0$}\n", LENGTH - 1).as_bytes()].concat()
}
