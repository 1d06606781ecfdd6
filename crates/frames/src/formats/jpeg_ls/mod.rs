//! JPEG-LS (ITU-T T.87) of one component, lossless or near-lossless, as FLIR's CSQ uses it.
//!
//! Names in capitals are the standard's.

mod bits;
mod parameters;
mod scan;

use self::parameters::{Parameters, Presets};
use self::scan::Scan;
use crate::Size;
use crate::fields::{Field, Fields};

const START: [u8; 2] = [0xff, 0xd8];
pub(super) const END: [u8; 2] = [0xff, 0xd9];

// The markers of segments, each of which follows a 0xff.
const FRAME: u8 = 0xf7;
const PRESETS: u8 = 0xf8;
const SCAN: u8 = 0xda;
const RESTARTS: u8 = 0xdd;

// The frame's segment.
const PRECISION: Field = Field::u8(0);
const HEIGHT: Field = Field::u16(1);
const WIDTH: Field = Field::u16(3);
const COMPONENTS: Field = Field::u8(5);

// A segment of presets, of the kind that has coding parameters.
const PRESETS_KIND: Field = Field::u8(0);
const CODING_PARAMETERS: u64 = 1;
const MAXVAL: Field = Field::u16(1);
const T1: Field = Field::u16(3);
const T2: Field = Field::u16(5);
const T3: Field = Field::u16(7);
const RESET: Field = Field::u16(9);

// The scan's segment.
const MAPPING_TABLE: Field = Field::u8(2);
const NEAR: Field = Field::u8(3);
const POINT_TRANSFORM: Field = Field::u8(5);

type Outcome<T> = Result<T, &'static str>;

/// The pixels as little-endian 16-bit words. The picture must have the given size.
pub(super) fn decode(bytes: &[u8], size: Size) -> Outcome<Vec<u8>> {
    let (mut precision, mut presets) = (0, Presets::default());
    let mut bytes = bytes.strip_prefix(&START).ok_or("its image is not JPEG-LS")?;
    loop {
        let &[0xff, marker, high, low, ref rest @ ..] = bytes else { return Err("its JPEG-LS header is broken") };
        // The stated length includes its own two bytes.
        let length = usize::from(u16::from_be_bytes([high, low])).saturating_sub(2);
        let (segment, rest) = rest.split_at_checked(length).ok_or("its JPEG-LS header is cut off")?;
        let fields = Fields::big(segment);
        match marker {
            FRAME if !is_grey_of_size(fields, size) => {
                return Err("its JPEG-LS image has another size than its record");
            }
            FRAME => precision = fields.get(PRECISION) as i32,
            PRESETS if fields.get(PRESETS_KIND) == CODING_PARAMETERS => presets = read_presets(fields),
            RESTARTS if segment.iter().any(|&byte| byte != 0) => return Err("its JPEG-LS image has restart markers"),
            SCAN if fields.get(MAPPING_TABLE) != 0 || fields.get(POINT_TRANSFORM) != 0 => {
                return Err("its JPEG-LS image has a mapping or a point transform");
            }
            SCAN => {
                let parameters = Parameters::new(precision, fields.get(NEAR) as i32, presets)?;
                return Scan::new(parameters, rest).pixels(size);
            }
            _ => {}
        }
        bytes = rest;
    }
}

fn is_grey_of_size(frame: Fields<'_>, size: Size) -> bool {
    frame.get(COMPONENTS) == 1 && frame.get(WIDTH) == size.width() as u64 && frame.get(HEIGHT) == size.height() as u64
}

fn read_presets(fields: Fields<'_>) -> Presets {
    // A 0 asks for the default.
    let given = |field| match fields.get(field) {
        0 => None,
        value => Some(value as i32),
    };
    Presets { most: given(MAXVAL), t1: given(T1), t2: given(T2), t3: given(T3), reset: given(RESET) }
}
