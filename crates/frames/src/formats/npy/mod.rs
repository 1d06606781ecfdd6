//! NumPy's `.npy`: one frame of rows by columns, or a stack of them.

mod axes;
mod element;
mod fortran;
mod header;
mod literal;

pub(super) use self::header::Header;
pub use self::header::npy_header;
use crate::layout::Layout;
use crate::{Error, Format, Info, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Bytes in threes or fours are one colour picture if it would be at least this wide, and else very narrow frames.
const MIN_PICTURE_WIDTH: u64 = 16;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let header = Header::read(source)?;
    let sample = header.element.sample.ok_or_else(|| {
        Error::Unsupported(format!(
            "the array's type is {}, but pixels are integers or floats of up to 64 bits",
            header.element.name
        ))
    })?;
    let (frames, height, width) = match header.shape[..] {
        [_, (MIN_PICTURE_WIDTH..), 3 | 4] | [_, _, _, 3 | 4] if sample == Sample::U8 => {
            return Err(Error::Unsupported("the array holds colour pictures, which have no counts in them".into()));
        }
        [first, second, last] if axes::may_have_time_last([first, second, last]) && !header.has_time_first => {
            return Err(Error::Unsupported(format!(
                "the array's shape is ({first}, {second}, {last}), so time seems to be its last axis, but a recording is \
                 frames x rows x columns. Save np.moveaxis(array, -1, 0), or array[..., None] if the frames are that wide"
            )));
        }
        [height, width] => (1, height, width),
        [frames, height, width] | [frames, height, width, 1] | [frames, 1, height, width] => (frames, height, width),
        ref shape => {
            return Err(Error::Unsupported(format!(
                "the array's shape is {shape:?}, but a recording is frames x rows x columns"
            )));
        }
    };
    let info = Info::new(Format::Npy, Size::new(width, height)?, sample);
    let layout = Layout::even_to_the_end(info, source, header.length, 0, frames)?;
    if !header.fortran_order {
        return Ok(layout);
    }
    if layout.info.missing_frames > 0 {
        return Err(Format::Npy.damaged("it is cut off, and in Fortran order that leaves no frame whole"));
    }
    Ok(fortran::layout(layout.info, source.rest_from(header.length)))
}
