//! What the screen and the filter share about vectors.

use std::borrow::Cow;
use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;

/// The rows of a strip.
pub(super) const STRIP: usize = 8;
/// The most 16-bit lanes in a vector.
pub(super) const MAX_LANES: usize = 32;

/// For both halves of a vector of counts, a bit for each strip whose tile may hold spatter.
#[derive(Clone, Copy, Default)]
pub(super) struct Suspects {
    pub left: u64,
    pub right: u64,
}

impl Suspects {
    /// Sets the bits of some `strips`, for each half in which any of the `lanes` is `found`.
    #[inline(always)]
    pub fn mark(&mut self, strips: u64, found: u64, lanes: usize) {
        // Noise decides these, so a branch would often be mispredicted.
        self.left |= select_unpredictable(found & low_bits(lanes / 2) != 0, strips, 0);
        self.right |= select_unpredictable(found >> (lanes / 2) != 0, strips, 0);
    }
}

/// The lowest `count` bits, up to [`MAX_LANES`].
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
