use weldscope_frames::Size;

/// A mask with one bit a pixel, which remembers its few rows that are not empty.
pub(super) struct Bitmap {
    words: Vec<u64>,
    row_words: usize,
    used_rows: Vec<u64>,
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

impl Bitmap {
    pub fn new(size: Size) -> Self {
        let row_words = size.width().div_ceil(64);
        Self { words: vec![0; row_words * size.height()], row_words, used_rows: vec![0; size.height().div_ceil(64)] }
    }

    /// Sets pixels from `x` on. They must lie within one word.
    #[inline(always)]
    pub fn set(&mut self, x: usize, y: usize, bits: u64) {
        self.words[y * self.row_words + x / 64] |= bits << (x % 64);
        self.used_rows[y / 64] |= u64::from(bits != 0) << (y % 64);
    }

    /// Calls `visit(y, first, last)` for each stretch of set bits within a word, in reading order, and clears them.
    pub fn take_runs(&mut self, mut visit: impl FnMut(u16, u16, u16)) {
        for (group, used) in self.used_rows.iter_mut().enumerate() {
            for y in set_bits(std::mem::take(used)).map(|row| 64 * group + row) {
                for (column, word) in self.words[y * self.row_words..][..self.row_words].iter_mut().enumerate() {
                    let bits = std::mem::take(word);
                    for (first, last) in set_bits(bits & !(bits << 1)).zip(set_bits(bits & !(bits >> 1))) {
                        visit(y as u16, (64 * column + first) as u16, (64 * column + last) as u16);
                    }
                }
            }
        }
    }
}
