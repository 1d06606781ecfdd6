//! The header of a `.npy` file, which is a Python dictionary such as
//! `{'descr': '<u2', 'fortran_order': False, 'shape': (9, 256, 320), }`.

use super::MAGIC;
use super::axes::may_have_time_last;
use super::element::{Element, descr};
use super::literal::{items, key_and_value};
use crate::fields::{Field, Fields};
use crate::{Error, Format, Result, Sample, Size, Source};

const MAJOR_VERSION: Field = Field::u8(6);
const MINOR_VERSION: Field = Field::u8(7);
/// The dictionary follows its length, which is wider from version 2 on.
const SHORT_LENGTH: Field = Field::u16(8);
const LONG_LENGTH: Field = Field::u32(8);

/// NumPy's own default limit. A recording's header takes 128 bytes.
const MAX_LENGTH: u64 = 10_000;
/// A recording's header has two. With more than this, its type is too long to spell out in a message.
const MAX_BRACKETS: usize = 8;

/// Closes the shape of an array of ours that could seem to have time last. It is sound Python, and NumPy never writes it.
const TIME_FIRST_ENDING: &str = ",)";

pub(in crate::formats) struct Header {
    pub(super) element: Element,
    pub(super) fortran_order: bool,
    pub shape: Vec<u64>,
    /// Whether the first axis is known to be time.
    pub(super) has_time_first: bool,
    /// The header's own length, which is where the elements start.
    pub(super) length: u64,
}

impl Header {
    pub fn read(source: &Source) -> Result<Self> {
        let start = source.bytes(0, LONG_LENGTH.end())?;
        let fields = Fields::little(&start);
        let (major, minor) = (fields.get(MAJOR_VERSION), fields.get(MINOR_VERSION));
        let length_field = if major == 1 { SHORT_LENGTH } else { LONG_LENGTH };
        let length = length_field.end() + fields.get(length_field);
        if length > source.size().min(MAX_LENGTH) {
            return Err(Format::Npy.damaged("its header is cut off or too long"));
        }
        let dictionary = source.bytes(length_field.end(), fields.get(length_field))?;
        if dictionary.iter().filter(|byte| b"([{".contains(byte)).count() > MAX_BRACKETS {
            return Err(Error::Unsupported("the array holds records, not pixels".into()));
        }
        if !start.starts_with(MAGIC) || !matches!((major, minor), (1..=3, 0)) {
            return Err(unparsable());
        }
        Self::parse(str::from_utf8(&dictionary).map_err(|_| unparsable())?, length)
    }

    fn parse(dictionary: &str, length: u64) -> Result<Self> {
        let (mut element, mut fortran_order, mut tuple) = (None, None, None);
        for item in items(dictionary.strip_suffix('\n').unwrap_or(dictionary)).ok_or_else(unparsable)? {
            match key_and_value(item).ok_or_else(unparsable)? {
                ("descr", descr) => element = Element::parse(descr),
                ("fortran_order", "True") => fortran_order = Some(true),
                ("fortran_order", "False") => fortran_order = Some(false),
                ("shape", value) => tuple = Some(value),
                _ => {}
            }
        }
        let (Some(element), Some(fortran_order), Some(sides)) = (element, fortran_order, tuple.and_then(items)) else {
            return Err(unparsable());
        };
        let impossible = || Format::Npy.damaged("its header claims an impossible size");
        let shape = sides.iter().map(|side| side.parse().map_err(|_| impossible())).collect::<Result<_>>()?;
        let has_time_first = tuple.is_some_and(|tuple| tuple.ends_with(TIME_FIRST_ENDING));
        let header = Self { element, fortran_order, shape, has_time_first, length };
        if header.elements().is_some() { Ok(header) } else { Err(impossible()) }
    }

    fn elements(&self) -> Option<u64> {
        self.shape.iter().copied().try_fold(1, u64::checked_mul)
    }

    /// The length that the array should have, with its header.
    pub fn file_length(&self) -> Option<u64> {
        self.elements()?.checked_mul(self.element.bytes?)?.checked_add(self.length)
    }
}

fn unparsable() -> Error {
    Format::Npy.damaged("its header cannot be parsed")
}

/// The header of a `.npy` file, to be followed by the frames' stored bytes.
pub fn npy_header(frames: usize, size: Size, sample: Sample) -> Vec<u8> {
    /// Makes 128 bytes with what comes before it, since NumPy aligns the pixels to 64.
    const DICTIONARY_LENGTH: u16 = 118;
    const VERSION: [u8; 2] = [1, 0];
    let (descr, rows, columns) = (descr(sample), size.height(), size.width());
    let ending =
        if may_have_time_last([frames, rows, columns].map(|side| side as u64)) { TIME_FIRST_ENDING } else { ")" };
    let dictionary =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({frames}, {rows}, {columns}{ending}, }}");
    let padded = format!("{dictionary:width$}\n", width = usize::from(DICTIONARY_LENGTH) - 1);
    [MAGIC, &VERSION, &DICTIONARY_LENGTH.to_le_bytes(), padded.as_bytes()].concat()
}
