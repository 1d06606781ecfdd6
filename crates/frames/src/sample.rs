//! Stored pixels of any numeric type, and how they become 16-bit words.

use std::fmt;

use fearless_simd::{Level, dispatch};
use half::f16;

use crate::Encoding;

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

/// The finite values of some pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    lo: f64,
    hi: f64,
    whole: bool,
}

/// Values that are converted at once, in the cache.
const CHUNK: usize = 1024;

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

    pub(crate) fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub(crate) fn is_big_endian(self) -> bool {
        self.big_endian
    }

    pub(crate) fn in_order(self, big_endian: bool) -> Self {
        Self { big_endian: big_endian && self.bytes > 1, ..self }
    }

    /// Its name in a NumPy header, such as `<u2`.
    pub(crate) fn descr(self) -> String {
        let order = if self.bytes == 1 {
            '|'
        } else if self.big_endian {
            '>'
        } else {
            '<'
        };
        format!("{order}{}{}", ["u", "i", "f"][self.kind as usize], self.bytes)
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

    #[inline(always)]
    fn values<'a>(self, stored: &[u8], values: &'a mut [f64; CHUNK]) -> &'a [f64] {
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

    /// The span of pixels that have no encoding of their own.
    pub(crate) fn span(self, stored: &[u8]) -> Span {
        dispatch!(Level::new(), _simd => self.span_inline(stored))
    }

    #[inline(always)]
    fn span_inline(self, stored: &[u8]) -> Span {
        // Whole numbers that sort as the values do, since a compiler vectorises no minimum of floats.
        let flip = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
        let (mut lo, mut hi, mut fractions, mut buffer) = (i64::MAX, i64::MIN, 0u64, [0.0; CHUNK]);
        for chunk in stored.chunks(CHUNK * self.bytes) {
            for &value in self.values(chunk, &mut buffer) {
                let (key, counts) = (flip(value.to_bits() as i64), value.abs() < Span::LARGEST);
                (lo, hi) = (lo.min(if counts { key } else { i64::MAX }), hi.max(if counts { key } else { i64::MIN }));
                fractions |= u64::from(counts & (value.trunc() != value));
            }
        }
        let [lo_value, hi_value] = [lo, hi].map(|key| f64::from_bits(flip(key) as u64));
        if lo > hi { Span::EMPTY } else { Span { lo: lo_value, hi: hi_value, whole: fractions == 0 } }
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
        let (gain, mut buffer, mut rounded) = (encoding.scale.recip(), [0.0; CHUNK], [0; CHUNK]);
        for chunk in stored.chunks(CHUNK * self.bytes) {
            let values = self.values(chunk, &mut buffer);
            for (word, value) in rounded.iter_mut().zip(values) {
                let count = (value - encoding.offset) * gain;
                // NaN fails the first comparison, and so becomes 0.
                let count = if count > 0.0 { count } else { 0.0 };
                *word = (if count < 65535.0 { count } else { 65535.0 } + ROUNDER).to_bits() as u16;
            }
            words.extend_from_slice(&rounded[..values.len()]);
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", ["uint", "int", "float"][self.kind as usize], 8 * self.bytes)
    }
}

impl Span {
    pub const EMPTY: Self = Self { lo: f64::INFINITY, hi: f64::NEG_INFINITY, whole: true };
    /// Larger values, such as the largest float that marks "no data", count as infinite.
    const LARGEST: f64 = 1e30;

    pub fn join(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), whole: self.whole && other.whole }
    }

    /// Whole numbers that fit are shifted into 16 bits. Others are spread over them, with room for `also`.
    pub fn encoding(self, also: Option<[f64; 2]>) -> Encoding {
        let Self { lo, hi, .. } = also.map_or(self, |[lo, hi]| self.join(Self { lo, hi, whole: true }));
        let scale = (hi - lo) / 65535.0;
        let (offset, scale) = match self {
            _ if self.lo > self.hi => (0.0, 1.0),
            _ if self.whole && scale <= 1.0 || !scale.is_normal() => (self.lo, 1.0),
            _ => (lo, scale),
        };
        Encoding { flip: 0, offset, scale }
    }
}
