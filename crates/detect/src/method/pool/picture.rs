//! A frame, read anywhere between its pixels.

use weldscope_frames::Frame;

#[derive(Clone, Copy)]
pub(super) struct Picture<'a> {
    pub frame: Frame<'a>,
    /// The count of no light.
    pub black: f32,
    /// The count on the pool's outline.
    pub edge: f32,
}

impl Picture<'_> {
    /// The count of the nearest pixel. There is none outside the frame.
    #[inline]
    pub fn nearest(&self, [x, y]: [f32; 2]) -> Option<f32> {
        // A negative place wraps to a large one.
        let [x, y] = [x, y].map(|place| ((place + 1.5) as i32 - 1) as usize);
        let size = self.frame.size;
        (x < size.width() && y < size.height()).then(|| self.frame.count(y * size.width() + x).into())
    }

    /// Between the four nearest pixels.
    #[inline]
    pub fn between(&self, [x, y]: [f32; 2]) -> f32 {
        let size = self.frame.size;
        let split = |place: f32, side: usize| {
            let first = (place as i32).clamp(0, side as i32 - 1);
            (first as usize, (first as usize + 1).min(side - 1), (place - first as f32).clamp(0.0, 1.0))
        };
        let ((left, right, across), (top, bottom, down)) = (split(x, size.width()), split(y, size.height()));
        let mixed = |from: f32, to: f32, share: f32| from + share * (to - from);
        let of_row = |y: usize| {
            let count = |x: usize| f32::from(self.frame.count(y * size.width() + x));
            mixed(count(left), count(right), across)
        };
        mixed(of_row(top), of_row(bottom), down)
    }
}

/// The place some distance along a unit `[x, y]`.
#[inline]
pub(super) fn moved([x, y]: [f32; 2], [dx, dy]: [f32; 2], distance: f32) -> [f32; 2] {
    [x + distance * dx, y + distance * dy]
}
