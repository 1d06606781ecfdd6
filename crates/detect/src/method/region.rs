use std::ops::Range;

use weldscope_frames::Size;

use super::Rect;

/// A rectangular part of a frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Region {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Region {
    pub fn whole(size: Size) -> Self {
        Self { columns: 0..size.width(), rows: 0..size.height() }
    }

    pub fn of(Rect { x, y, w, h }: Rect) -> Self {
        Self { columns: x.into()..usize::from(x + w), rows: y.into()..usize::from(y + h) }
    }

    pub fn contains(&self, [x, y]: [usize; 2]) -> bool {
        self.columns.contains(&x) && self.rows.contains(&y)
    }

    pub fn pixels(&self) -> usize {
        self.columns.len() * self.rows.len()
    }
}
