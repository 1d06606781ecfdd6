use weldscope_frames::Frame;

use super::{Plan, Rect};

/// A frame's counts less the fixed pattern.
#[derive(Clone, Copy)]
pub(crate) struct Corrected<'a> {
    pub frame: Frame<'a>,
    pub offsets: Option<&'a [i16]>,
    pub zero: i32,
}

impl<'a> Corrected<'a> {
    /// With a plan's pattern taken off, and counted from the foot of its range.
    pub fn new(plan: &'a Plan, frame: Frame<'a>) -> Self {
        Self { frame, offsets: plan.offsets.as_deref(), zero: plan.range.lo() }
    }

    /// The count of a pixel in the frame.
    #[inline(always)]
    pub fn count(&self, [x, y]: [usize; 2]) -> i32 {
        let index = y * self.frame.size.width() + x;
        i32::from(self.frame.count(index)) - self.offsets.map_or(0, |offsets| offsets[index].into())
    }

    /// Replaces `counts` with those of a box, row after row.
    pub fn read(&self, Rect { x, y, w, h }: Rect, counts: &mut Vec<i32>) {
        let (width, flip, columns) = (self.frame.size.width(), self.frame.encoding.flip, usize::from(w));
        counts.clear();
        for start in (y..y + h).map(|y| usize::from(y) * width + usize::from(x)) {
            let row = self.frame.words[start..][..columns].iter().map(|word| i32::from(word ^ flip));
            match self.offsets {
                Some(offsets) => {
                    counts.extend(row.zip(&offsets[start..]).map(|(count, &offset)| count - i32::from(offset)));
                }
                None => counts.extend(row),
            }
        }
    }

    /// The mean of a square, as far as it is in the frame. There is none if its centre is not. It is counted from
    /// `zero`, so that rounding does not depend on where a file's encoding puts its values.
    #[inline(always)]
    pub fn mean(&self, [x, y]: [i32; 2], side: i32) -> Option<f32> {
        let (size, half) = (self.frame.size, side / 2);
        let is_within = |at: i32, end: usize| at >= half && ((at + half) as usize) < end;
        if is_within(x, size.width()) && is_within(y, size.height()) {
            return Some(self.mean_from([x - half, y - half].map(|at| at as usize), [side as usize; 2]));
        }
        self.mean_at_edge([x, y], half)
    }

    #[cold]
    fn mean_at_edge(&self, [x, y]: [i32; 2], half: i32) -> Option<f32> {
        let span = |at: i32, end: usize| {
            ((at as usize) < end).then(|| (at - half).max(0) as usize..end.min((at + half + 1) as usize))
        };
        let (columns, rows) = (span(x, self.frame.size.width())?, span(y, self.frame.size.height())?);
        Some(self.mean_from([columns.start, rows.start], [columns.len(), rows.len()]))
    }

    #[inline(always)]
    fn mean_from(&self, [x, y]: [usize; 2], [columns, rows]: [usize; 2]) -> f32 {
        let (width, flip, pixels) = (self.frame.size.width(), self.frame.encoding.flip, (columns * rows) as i32);
        let starts = (0..rows).map(|row| (y + row) * width + x);
        let counts = |start: usize| self.frame.words[start..][..columns].iter().map(|word| i32::from(word ^ flip));
        let mut sum: i32 = starts.clone().map(|start| counts(start).sum::<i32>()).sum();
        if let Some(offsets) = self.offsets {
            sum -= starts
                .map(|start| offsets[start..][..columns].iter().copied().map(i32::from).sum::<i32>())
                .sum::<i32>();
        }
        (sum - self.zero * pixels) as f32 / pixels as f32
    }
}
