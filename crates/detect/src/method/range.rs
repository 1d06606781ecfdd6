use weldscope_frames::Encoding;

use crate::{Error, Result};

/// The counts that become grey 0 and 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountRange {
    lo: i32,
    span: u16,
}

impl CountRange {
    pub(crate) fn between(lo: u16, hi: u16) -> Self {
        Self { lo: lo.into(), span: hi - lo }
    }

    /// The range of two values in a file's units.
    pub fn of_values([lo, hi]: [f64; 2], encoding: Encoding) -> Result<Self> {
        let [first, last] = [lo, hi].map(|value| encoding.count(value).round());
        if !(last - first <= 65535.0 && first <= last && last >= 0.0 && first <= 65535.0) {
            return Err(Error::Setup(format!(
                "the range {lo} to {hi} must overlap the recording's values, and span at most 65,535 counts"
            )));
        }
        Ok(Self { lo: first as i32, span: (last - first) as u16 })
    }

    /// Both ends, in a file's units.
    pub fn values(self, encoding: Encoding) -> [f64; 2] {
        [self.lo, self.lo + self.span()].map(|count| encoding.value(count.into()))
    }

    /// The grey of a count, from 0 to 255.
    pub fn grey(self, count: impl Into<i32>) -> i32 {
        (count.into() - self.lo).clamp(0, self.span()) * 255 / self.span().max(1)
    }

    pub(crate) fn lo(self) -> i32 {
        self.lo
    }

    pub(crate) fn span(self) -> i32 {
        self.span.into()
    }

    /// The least count whose grey, going on past 255, exceeds `grey`. There is none if it would not fit in 16 bits.
    pub(super) fn first_count_above(self, grey: u32) -> Option<u16> {
        if self.span == 0 {
            return None;
        }
        let count = i64::from(self.lo) + ((i64::from(grey) + 1) * i64::from(self.span) + 254) / 255;
        u16::try_from(count.max(0)).ok()
    }

    /// Counts as grey levels.
    pub(crate) fn in_greys(self, counts: f64) -> f64 {
        counts * 255.0 / f64::from(self.span.max(1))
    }
}
