//! Stored pixels of any numeric type, and how they become 16-bit words.

use std::fmt;

use fearless_simd::{Level, dispatch};
use half::f16;

use crate::Encoding;
use crate::encoding::MAX_COUNT;

/// What sort of number a pixel is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A whole number from 0.
    Unsigned,
    /// Two's complement.
    Signed,
    /// IEEE 754.
    Float,
}

/// How one pixel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    kind: Kind,
    bytes: usize,
    big_endian: bool,
}

/// Values that are converted at once: 8 KiB of them, which stay in the first-level cache.
pub(crate) const CHUNK: usize = 1024;

impl Sample {
    /// A little-endian unsigned 16-bit pixel.
    pub const U16: Self = Self { kind: Kind::Unsigned, bytes: 2, big_endian: false };
    /// A byte.
    pub const U8: Self = Self { bytes: 1, ..Self::U16 };
    pub(crate) const F64: Self = Self { kind: Kind::Float, bytes: 8, big_endian: false };

    /// Integers of 1, 2, 4 or 8 bytes, and floats of 2, 4 or 8.
    pub fn new(kind: Kind, bytes: usize, big_endian: bool) -> Option<Self> {
        let exists = matches!(bytes, 2 | 4 | 8) || bytes == 1 && kind != Kind::Float;
        exists.then_some(Self { kind, bytes, big_endian: big_endian && bytes > 1 })
    }

    /// The bytes of a pixel.
    pub fn bytes(self) -> usize {
        self.bytes
    }

    pub(crate) fn kind(self) -> Kind {
        self.kind
    }

    pub(crate) fn is_big_endian(self) -> bool {
        self.big_endian
    }

    pub(crate) fn with_big_endian(self, big_endian: bool) -> Self {
        Self { big_endian: big_endian && self.bytes > 1, ..self }
    }

    /// Short integers are words as they stand. Others have no encoding until their values are known.
    pub fn own_encoding(self) -> Option<Encoding> {
        match self.kind {
            Kind::Unsigned if self.bytes <= 2 => Some(Encoding::UNSIGNED),
            Kind::Signed if self.bytes <= 2 => Some(Encoding::SIGNED),
            _ => None,
        }
    }

    pub(crate) fn is_native_word(self) -> bool {
        self.bytes == 2 && self.kind != Kind::Float && self.big_endian == cfg!(target_endian = "big")
    }

    /// Converts up to [`CHUNK`] pixels that have no encoding of their own.
    #[inline(always)]
    pub(crate) fn values<'a>(self, stored: &[u8], values: &'a mut [f64; CHUNK]) -> &'a [f64] {
        macro_rules! read {
            ($type:ty, $convert:expr) => {{
                let pairs = values.iter_mut().zip(stored.as_chunks().0);
                match self.big_endian {
                    true => pairs.for_each(|(value, &bytes)| *value = $convert(<$type>::from_be_bytes(bytes))),
                    false => pairs.for_each(|(value, &bytes)| *value = $convert(<$type>::from_le_bytes(bytes))),
                }
            }};
        }
        match (self.kind, self.bytes) {
            (Kind::Unsigned, 4) => read!(u32, f64::from),
            (Kind::Unsigned, _) => read!(u64, |number| number as f64),
            (Kind::Signed, 4) => read!(i32, f64::from),
            (Kind::Signed, _) => read!(i64, |number| number as f64),
            (Kind::Float, 2) => read!(f16, f16::to_f64_const),
            (Kind::Float, 4) => read!(f32, f64::from),
            (Kind::Float, _) => read!(f64, f64::from),
        }
        &values[..stored.len() / self.bytes]
    }

    /// Appends one frame's words.
    pub(crate) fn decode(self, stored: &[u8], encoding: Encoding, words: &mut Vec<u16>) {
        let pairs = stored.as_chunks().0.iter().copied();
        match self {
            _ if self.own_encoding().is_none() => dispatch!(Level::new(), _simd => self.round(stored, encoding, words)),
            Self { bytes: 1, kind: Kind::Signed, .. } => words.extend(stored.iter().map(|&byte| byte as i8 as u16)),
            Self { bytes: 1, .. } => words.extend(stored.iter().copied().map(u16::from)),
            Self { big_endian: true, .. } => words.extend(pairs.map(u16::from_be_bytes)),
            _ => words.extend(pairs.map(u16::from_le_bytes)),
        }
    }

    #[inline(always)]
    fn round(self, stored: &[u8], encoding: Encoding, words: &mut Vec<u16>) {
        // Adding this leaves the nearest whole number in the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let gain = encoding.scale.recip();
        let (mut buffer, mut rounded) = ([0.0; CHUNK], [0; CHUNK]);
        for chunk in stored.chunks(CHUNK * self.bytes) {
            let values = self.values(chunk, &mut buffer);
            for (word, value) in rounded.iter_mut().zip(values) {
                let count = (value - encoding.offset) * gain;
                // NaN fails the first comparison, and so becomes 0.
                let count = if count > 0.0 { count } else { 0.0 };
                let count = if count < MAX_COUNT { count } else { MAX_COUNT };
                *word = (count + ROUNDER).to_bits() as u16;
            }
            words.extend_from_slice(&rounded[..values.len()]);
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            Kind::Unsigned => "uint",
            Kind::Signed => "int",
            Kind::Float => "float",
        };
        write!(f, "{kind}{}", 8 * self.bytes)
    }
}
