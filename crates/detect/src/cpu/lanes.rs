//! What the screen and the filter share about vectors.

use std::borrow::Cow;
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
    S::u16s::from_slice(simd, &part(words, index..index + S::u16s::LEN))
}

/// Some of a frame's numbers, with zeros for any past its end.
#[inline(always)]
pub(super) fn part<T: Copy + Default>(all: &[T], span: Range<usize>) -> Cow<'_, [T]> {
    all.get(span.clone()).map_or_else(|| Cow::Owned(padded(all, span)), Cow::Borrowed)
}

#[cold]
fn padded<T: Copy + Default>(all: &[T], span: Range<usize>) -> Vec<T> {
    let (mut part, rest) = (vec![T::default(); span.len()], &all[span.start..]);
    part[..rest.len()].copy_from_slice(rest);
    part
}
