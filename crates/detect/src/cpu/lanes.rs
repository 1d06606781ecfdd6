//! What the screen and the filter share about vectors.

use std::ops::Range;

use fearless_simd::prelude::*;

/// The rows of a strip.
pub(super) const STRIP: usize = 8;
/// The most 16-bit lanes in a vector.
pub(super) const MAX_LANES: usize = 32;

/// The lowest `count` bits.
#[inline(always)]
pub(super) fn low_bits(count: usize) -> u64 {
    (1 << count.min(MAX_LANES)) - 1
}

/// The lanes of a vector from `x` on that lie within some columns.
#[inline(always)]
pub(super) fn bits_within(columns: &Range<usize>, x: usize) -> u64 {
    low_bits(columns.end.saturating_sub(x)) & !low_bits(columns.start.saturating_sub(x))
}

/// A vector of words. Lanes past a row's end hold other pixels, and callers mask them off.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u16], index: usize) -> S::u16s {
    match words.get(index..index + S::u16s::LEN) {
        Some(whole) => S::u16s::from_slice(simd, whole),
        None => S::u16s::from_slice(simd, &padded(&words[index..])[..S::u16s::LEN]),
    }
}

#[cold]
fn padded(last_words: &[u16]) -> [u16; MAX_LANES] {
    std::array::from_fn(|lane| last_words.get(lane).copied().unwrap_or(0))
}
