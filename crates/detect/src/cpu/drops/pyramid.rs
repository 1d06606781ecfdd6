//! A frame, blurred and halved in turn.

use weldscope_frames::{Buffer, Frame, Size};

use crate::cpu::lanes::MAX_LANES;
use crate::method::drops::{DropSearch, cells_along};

/// The cells before and after each row. Those next to it repeat its ends, and the rest keep vectors aligned.
const MARGIN: usize = MAX_LANES;
/// As far as a ring reaches.
const REPEATED: usize = 8;
/// The rows that are kept before they are blurred: three, and the one that is being read.
const RING_ROWS: usize = 4;

/// One level's cells. Outside it, each is the nearest that is inside.
pub(super) struct Level {
    pub number: usize,
    pub width: usize,
    pub height: usize,
    /// A row's length in whole vectors.
    padded: usize,
    cells: Buffer,
}

impl Level {
    fn new(size: Size, number: usize) -> Self {
        let (width, height) = (cells_along(size.width(), number), cells_along(size.height(), number));
        let mut level =
            Self { number, width, height, padded: width.next_multiple_of(MAX_LANES), cells: Buffer::default() };
        level.cells.bytes(2 * (level.stride() * height + MARGIN));
        level
    }

    /// One row's margin after it is the next one's before it.
    #[inline(always)]
    fn stride(&self) -> usize {
        self.padded + MARGIN
    }

    #[inline(always)]
    fn index(&self, x: i32, y: i32) -> usize {
        (y.clamp(0, self.height as i32 - 1) as usize * self.stride() + MARGIN).wrapping_add_signed(x as isize)
    }

    /// Whole vectors of a row, from a column near its start on.
    #[inline(always)]
    pub fn row(&self, y: i32, x: i32) -> &[u16] {
        &self.cells.words()[self.index(x, y)..][..self.padded]
    }

    /// As many cells of a row as a word has bits, from up to a margin before it on. Those outside it may hold anything.
    #[inline(always)]
    pub fn window(&self, x: i32, y: i32) -> &[u16] {
        &self.cells.words()[self.index(x, y)..][..u64::BITS as usize]
    }

    /// A cell in the level, or no further outside it than a ring reaches.
    #[inline(always)]
    pub fn cell(&self, x: i32, y: i32) -> u16 {
        self.cells.words()[self.index(x, y)]
    }

    /// Blurs the rows that `read` gives, by 1, 2, 1 across and down.
    #[inline(always)]
    fn fill(&mut self, scratch: &mut Buffer, mut read: impl FnMut(usize, &mut [u16])) {
        let (width, height, padded, stride) = (self.width, self.height, self.padded, self.stride());
        let scratch: &mut [u16] =
            bytemuck::cast_slice_mut(scratch.bytes(2 * (RING_ROWS * padded + 2 * stride + MARGIN)));
        let (rows, column_means) = scratch.split_at_mut(RING_ROWS * padded);
        let cells: &mut [u16] = bytemuck::cast_slice_mut(self.cells.bytes(2 * (stride * height + MARGIN)));
        let means_start = |y: usize| y % 2 * stride + MARGIN;
        // Each step works on rows that an earlier one stored, so that no load waits for a store.
        for step in 0..height + 4 {
            if let Some(y) = step.checked_sub(4) {
                let start = y * stride + MARGIN;
                let (first, last) = (cells[start], cells[start + width - 1]);
                cells[start - REPEATED..start].fill(first);
                cells[start + width..][..REPEATED].fill(last);
            }
            if let Some(y) = step.checked_sub(3).filter(|&y| y < height) {
                let means = |from: usize| &column_means[means_start(y) + from - 1..];
                blur(means(0), means(1), means(2), &mut cells[y * stride + MARGIN..][..padded]);
            }
            if let Some(y) = step.checked_sub(2).filter(|&y| y < height) {
                let row = |y: usize| &rows[y % RING_ROWS * padded..];
                let (above, own, below) = (row(y.saturating_sub(1)), row(y), row((y + 1).min(height - 1)));
                let start = means_start(y);
                blur(above, own, below, &mut column_means[start..][..padded]);
                column_means[start - 1] = blurred(above[0], own[0], below[0]);
                column_means[start + width] = blurred(above[width - 1], own[width - 1], below[width - 1]);
            }
            if step < height {
                read(step, &mut rows[step % RING_ROWS * padded..][..width]);
            }
        }
    }
}

/// Each mean rounds up, as one instruction does on every processor.
#[inline(always)]
fn blurred(before: u16, own: u16, after: u16) -> u16 {
    let mean = |a: u16, b: u16| ((u32::from(a) + u32::from(b) + 1) >> 1) as u16;
    mean(mean(before, after), own)
}

#[inline(always)]
fn blur(before: &[u16], own: &[u16], after: &[u16], into: &mut [u16]) {
    let vectors = into.len() / MAX_LANES;
    let [before, own, after] = [before, own, after].map(|cells| &cells.as_chunks::<MAX_LANES>().0[..vectors]);
    for (vector, into) in into.as_chunks_mut::<MAX_LANES>().0.iter_mut().enumerate() {
        let mut cells = [0; MAX_LANES];
        for (lane, cell) in cells.iter_mut().enumerate() {
            *cell = blurred(before[vector][lane], own[vector][lane], after[vector][lane]);
        }
        *into = cells;
    }
}

pub(super) struct Pyramid {
    pub levels: Vec<Level>,
    scratch: Buffer,
}

impl Pyramid {
    pub fn new(size: Size, levels: usize) -> Self {
        Self { levels: (0..levels).map(|number| Level::new(size, number)).collect(), scratch: Buffer::default() }
    }

    /// Each level is made of every other cell of every other row of the one before.
    #[inline(always)]
    pub fn fill(&mut self, search: &DropSearch, floors: &[u16], frame: Frame<'_>) {
        let (width, flip) = (frame.size.width(), frame.encoding.flip);
        self.levels[0].fill(
            &mut self.scratch,
            #[inline(always)]
            |y, row| {
                let pixels = frame.words[y * width..][..width].iter().zip(&floors[y * width..]);
                for (value, (word, &floor)) in row.iter_mut().zip(pixels) {
                    *value = search.value(word ^ flip, floor);
                }
            },
        );
        for index in 1..self.levels.len() {
            let (finer, coarser) = self.levels.split_at_mut(index);
            coarser[0].fill(
                &mut self.scratch,
                #[inline(always)]
                |y, row| {
                    let pairs = finer[index - 1].row(2 * y as i32, 0).as_chunks::<2>().0;
                    row.iter_mut().zip(pairs).for_each(|(value, pair)| *value = pair[0]);
                },
            );
        }
    }
}
