//! NumPy's `.npy`: one frame of rows by columns, or a stack of them.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use crate::layout::{Claim, Layout};
use crate::{Error, Format, Result, Sample, Size, Source};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own default limit. A recording's header takes 128 bytes.
const MAX_HEADER: u64 = 10_000;
/// A recording's header has two or three. The parser backtracks, so deep nesting would hang it.
const MAX_BRACKETS: usize = 8;

pub(crate) async fn open(source: &mut impl Source) -> Result<Layout> {
    let file_size = source.size();
    let head = source.read(0..file_size.min(MAX_HEADER)).await?;
    let (header, header_length) = parse_header(head)?;

    let (frames, height, width) = match *header.shape() {
        [height, width] => (1, height, width),
        [frames, height, width] | [frames, height, width, 1] => (frames, height, width),
        ref shape => {
            return Err(Error::Unsupported(format!(
                "the array's shape is {shape:?}, but a recording is frames x rows x columns"
            )));
        }
    };
    if header.order() == Order::Fortran {
        return Err(Error::Unsupported("the array is in Fortran order; save np.ascontiguousarray(frames)".into()));
    }
    let (size, sample) = (Size::new(width, height)?, sample(&header.dtype())?);
    let claim = Claim { format: Format::Npy, size, sample, frames, first_pixel: header_length as u64, gap: 0 };
    claim.into_layout(file_size)
}

/// The parser allocates whatever length the header claims, so the claim is checked first.
fn parse_header(head: &[u8]) -> Result<(NpyHeader, usize)> {
    let length = match head[MAGIC.len()..] {
        [1, _, a, b, ..] => 10 + u64::from(u16::from_le_bytes([a, b])),
        [_, _, a, b, c, d, ..] => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
        _ => u64::MAX,
    };
    if length > head.len() as u64 {
        return Err(Format::Npy.damaged("its header is cut off or too long"));
    }
    let text = &head[..length as usize];
    let dictionary = &text[10..];
    if dictionary.iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
        return Err(Error::Unsupported("the array holds records, not pixels".into()));
    }
    // The parser also multiplies the sides together without a check.
    let numbers = dictionary.split(|byte| !byte.is_ascii_digit()).filter_map(|digits| str::from_utf8(digits).ok());
    let product: f64 = numbers.filter_map(|digits| digits.parse::<f64>().ok()).map(|side| side.max(1.0)).product();
    if product > 1e18 {
        return Err(Format::Npy.damaged("its header claims an impossible size"));
    }
    let header = NpyHeader::from_reader(text).map_err(|_| Format::Npy.damaged("its header cannot be parsed"))?;
    Ok((header, text.len()))
}

fn sample(dtype: &DType) -> Result<Sample> {
    if let DType::Plain(kind) = dtype
        && matches!((kind.type_char(), kind.size_field()), (TypeChar::Int | TypeChar::Uint, 1 | 2))
    {
        return Ok(Sample {
            bytes: kind.size_field() as usize,
            signed: kind.type_char() == TypeChar::Int,
            big_endian: kind.endianness() == Endianness::Big,
        });
    }
    Err(Error::Unsupported(format!(
        "the array's type is {}, but only 8- and 16-bit integers are read; save the camera's counts as uint16",
        dtype.descr()
    )))
}

/// The header of a `.npy` file, to be followed by the frames' stored bytes.
pub fn header(frames: usize, size: Size, sample: Sample) -> Vec<u8> {
    const LENGTH: usize = 118;
    let order = if sample.big_endian { '>' } else { '<' };
    let kind = if sample.signed { 'i' } else { 'u' };
    let dictionary = format!(
        "{{'descr': '{order}{kind}{}', 'fortran_order': False, 'shape': ({frames}, {}, {}), }}",
        sample.bytes,
        size.height(),
        size.width()
    );
    [MAGIC, &[1, 0, LENGTH as u8, 0], format!("{dictionary:0$}\n", LENGTH - 1).as_bytes()].concat()
}
