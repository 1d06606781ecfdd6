pub(crate) const MAX_COUNT: f64 = u16::MAX as f64;

/// How a 16-bit *word* in memory becomes a *count*, which detection works on, and a count a *value* in the file's units.
///
/// Signed words stay as they are stored, so that they need no decoding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    /// `count = word ^ flip`: 0x8000 for signed words, otherwise 0.
    pub flip: u16,
    /// The value of count 0.
    pub offset: f64,
    /// The value of one count.
    pub scale: f64,
}

impl Encoding {
    /// Words, counts and values are all the same.
    pub const UNSIGNED: Self = Self { flip: 0, offset: 0.0, scale: 1.0 };
    /// Words are two's complement.
    pub const SIGNED: Self = Self { flip: 0x8000, offset: -32768.0, scale: 1.0 };

    /// The value of a count.
    pub fn value(self, count: f64) -> f64 {
        self.offset + self.scale * count
    }

    /// The count of a value.
    pub fn count(self, value: f64) -> f64 {
        (value - self.offset) / self.scale
    }

    /// The mean value of `n` pixels whose counts add up to `sum`. Whole-number data is rounded only by the division.
    pub fn mean(self, sum: u64, n: u64) -> f64 {
        (self.offset * n as f64 + self.scale * sum as f64) / n as f64
    }
}
