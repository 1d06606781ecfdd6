//! The range of pixels that have no encoding of their own, and the encoding that fits it.

use fearless_simd::{Level, dispatch};

use crate::encoding::MAX_COUNT;
use crate::sample::CHUNK;
use crate::{Encoding, Sample};

/// Larger values, such as the largest float that marks "no data", count as infinite.
const LARGEST: f64 = 1e30;

/// The finite values of some pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    lo: f64,
    hi: f64,
    all_whole: bool,
}

impl Span {
    pub const EMPTY: Self = Self { lo: f64::INFINITY, hi: f64::NEG_INFINITY, all_whole: true };

    pub fn of(sample: Sample, stored: &[u8]) -> Self {
        dispatch!(Level::new(), _simd => Self::of_inline(sample, stored))
    }

    /// Compares whole numbers that sort as the values do, since a compiler vectorises no minimum of floats.
    #[inline(always)]
    fn of_inline(sample: Sample, stored: &[u8]) -> Self {
        let (mut lo, mut hi) = (i64::MAX, i64::MIN);
        let mut has_fraction = 0u64;
        let mut buffer = [0.0; CHUNK];
        for chunk in stored.chunks(CHUNK * sample.bytes()) {
            for &value in sample.values(chunk, &mut buffer) {
                let key = reverse_negatives(value.to_bits() as i64);
                let is_finite = value.abs() < LARGEST;
                lo = lo.min(if is_finite { key } else { i64::MAX });
                hi = hi.max(if is_finite { key } else { i64::MIN });
                has_fraction |= u64::from(is_finite & (value.trunc() != value));
            }
        }
        let value_of = |key| f64::from_bits(reverse_negatives(key) as u64);
        if lo > hi { Self::EMPTY } else { Self { lo: value_of(lo), hi: value_of(hi), all_whole: has_fraction == 0 } }
    }

    pub fn join(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), all_whole: self.all_whole && other.all_whole }
    }

    /// Whole numbers that fit are shifted into 16 bits. Others are spread over them, with room for a further range.
    pub fn encoding(self, room_for: Option<[f64; 2]>) -> Encoding {
        if self.lo > self.hi {
            return Encoding::UNSIGNED;
        }
        let covered = room_for.map_or(self, |[lo, hi]| self.join(Self { lo, hi, all_whole: true }));
        let scale = (covered.hi - covered.lo) / MAX_COUNT;
        let fits_as_it_is = self.all_whole && scale <= 1.0;
        if fits_as_it_is || !scale.is_normal() {
            Encoding { flip: 0, offset: self.lo, scale: 1.0 }
        } else {
            Encoding { flip: 0, offset: covered.lo, scale }
        }
    }
}

/// Turns a float's bits into a number that sorts as the float does, and back: a negative one's magnitude is inverted.
#[inline(always)]
fn reverse_negatives(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}
