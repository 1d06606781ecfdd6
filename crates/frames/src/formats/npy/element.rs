//! The type of an array's elements, which NumPy calls its `descr`.

use super::literal::{items, unquoted};
use crate::{Kind, Sample};

pub(super) struct Element {
    /// How a message spells it.
    pub name: String,
    /// Python objects have no fixed length.
    pub bytes: Option<u64>,
    /// The same as a pixel, if it can be one.
    pub sample: Option<Sample>,
}

impl Element {
    pub fn parse(literal: &str) -> Option<Self> {
        match unquoted(literal) {
            Some(code) => Self::plain(code),
            None => Self::record(literal),
        }
    }

    /// A byte order, a letter and a length, such as `<u2`. Times also have a unit, as in `<M8[ns]`.
    fn plain(code: &str) -> Option<Self> {
        let name = format!("'{code}'");
        if code == "|O" {
            return Some(Self { name, bytes: None, sample: None });
        }
        let (order, rest) = code.split_at_checked(1)?;
        let (letter, rest) = rest.split_at_checked(1)?;
        let length: u64 = if matches!(letter, "m" | "M") { rest.split_once('[')?.0 } else { rest }.parse().ok()?;
        let bytes = match (letter, length) {
            ("i" | "u", 1 | 2 | 4 | 8) | ("f", 2 | 4 | 8 | 16) | ("c", 8 | 16 | 32) => length,
            ("b", 1) | ("m" | "M", 8) | ("S" | "V", _) => length,
            ("U", characters) => characters.checked_mul(4)?,
            _ => return None,
        };
        let big_endian = match order {
            ">" => true,
            "<" => false,
            "|" if bytes == 1 || matches!(letter, "S" | "V") => false,
            _ => return None,
        };
        let sample = match letter {
            "u" => Sample::new(Kind::Unsigned, bytes as usize, big_endian),
            "i" => Sample::new(Kind::Signed, bytes as usize, big_endian),
            "f" => Sample::new(Kind::Float, bytes as usize, big_endian),
            _ => None,
        };
        Some(Self { name, bytes: Some(bytes), sample })
    }

    /// A list of fields, each a name, a type and perhaps a shape. In a `.npz`, records may lie before the frames.
    fn record(literal: &str) -> Option<Self> {
        let (mut spelled, mut bytes) = (String::new(), Some(0u64));
        for field in items(literal)? {
            let (name, element) = match items(field)?[..] {
                [name, element] => (name, Self::parse(element)?),
                [name, element, shape] => (name, Self::parse(element)?.repeated(shape)?),
                _ => return None,
            };
            spelled += &format!("('{}', {}), ", unquoted(name)?.replace('\'', "\\'"), element.name);
            bytes = bytes.zip(element.bytes).and_then(|(so_far, more)| so_far.checked_add(more));
        }
        Some(Self { name: format!("[{spelled}]"), bytes, sample: None })
    }

    fn repeated(self, shape: &str) -> Option<Self> {
        let (mut spelled, mut bytes) = (String::new(), self.bytes);
        for side in items(shape)? {
            let side: u64 = side.parse().ok()?;
            spelled += &format!("{side},");
            bytes = bytes.and_then(|bytes| bytes.checked_mul(side));
        }
        Some(Self { name: format!("{}, ({spelled})", self.name), bytes, sample: None })
    }
}

/// A pixel's code, such as `<u2`.
pub(super) fn descr(sample: Sample) -> String {
    let order = match sample.bytes() {
        1 => '|',
        _ if sample.is_big_endian() => '>',
        _ => '<',
    };
    let letter = match sample.kind() {
        Kind::Unsigned => 'u',
        Kind::Signed => 'i',
        Kind::Float => 'f',
    };
    format!("{order}{letter}{}", sample.bytes())
}
