//! A frame, blurred and halved in turn.

use weldscope_frames::{Buffer, Frame, Size};

use crate::cpu::lanes::MAX_LANES;
use crate::method::drops::{DropSearch, cells_along};

/// The cells before and after each row. Those next to it repeat its ends, and the rest keep vectors aligned.
const MARGIN: usize = MAX_LANES;
/// As far as a ring reaches.
const REPEATED: usize = 8;

/// One level's cells. Outside it, each is the nearest that is inside.
pub(super) struct Level {
    pub width: usize,
    pub height: usize,
    /// A row's length in whole vectors.
    padded: usize,
    cells: Buffer,
}

impl Level {
    fn new(width: usize, height: usize) -> Self {
        let mut level = Self { width, height, padded: width.next_multiple_of(MAX_LANES), cells: Buffer::default() };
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

    /// A cell in the level, or no further outside it than a ring reaches.
    #[inline(always)]
    pub fn cell(&self, x: i32, y: i32) -> u16 {
        self.cells.words()[self.index(x, y)]
    }

    /// Blurs the rows that `read` gives, by 1, 2, 1 across and down.
    #[inline(always)]
    fn fill(&mut self, scratch: &mut Buffer, mut read: impl FnMut(usize, &mut [u16])) {
        let (width, height, padded, stride) = (self.width, self.height, self.padded, self.stride());
        let scratch: &mut [u16] = bytemuck::cast_slice_mut(scratch.bytes(2 * (4 * padded + 2 * MARGIN)));
        let (rows, column_means) = scratch.split_at_mut(3 * padded);
        let cells: &mut [u16] = bytemuck::cast_slice_mut(self.cells.bytes(2 * (stride * height + MARGIN)));
        read(0, &mut rows[..width]);
        for y in 0..height {
            if y + 1 < height {
                read(y + 1, &mut rows[(y + 1) % 3 * padded..][..width]);
            }
            let [above, own, below] =
                [y.saturating_sub(1), y, (y + 1).min(height - 1)].map(|y| &rows[y % 3 * padded..]);
            blur(above, own, below, &mut column_means[MARGIN..][..padded]);
            column_means[MARGIN - 1] = column_means[MARGIN];
            column_means[MARGIN + width] = column_means[MARGIN + width - 1];
            let start = y * stride + MARGIN;
            let means = |from: usize| &column_means[from..];
            blur(means(MARGIN - 1), means(MARGIN), means(MARGIN + 1), &mut cells[start..][..padded]);
            let (first, last) = (cells[start], cells[start + width - 1]);
            cells[start - REPEATED..start].fill(first);
            cells[start + width..][..REPEATED].fill(last);
        }
    }
}

/// Each mean rounds up, as one instruction does on every processor.
#[inline(always)]
fn blur(before: &[u16], own: &[u16], after: &[u16], blurred: &mut [u16]) {
    let mean = |a: u16, b: u16| ((u32::from(a) + u32::from(b) + 1) >> 1) as u16;
    let [before, own, after] = [before, own, after].map(|cells| cells.as_chunks::<MAX_LANES>().0);
    let sources = before.iter().zip(own).zip(after);
    for (blurred, ((before, own), after)) in blurred.as_chunks_mut::<MAX_LANES>().0.iter_mut().zip(sources) {
        *blurred = std::array::from_fn(|lane| mean(mean(before[lane], after[lane]), own[lane]));
    }
}

pub(super) struct Pyramid {
    pub levels: Vec<Level>,
    scratch: Buffer,
}

impl Pyramid {
    pub fn new(size: Size, levels: usize) -> Self {
        let level = |level: usize| Level::new(cells_along(size.width(), level), cells_along(size.height(), level));
        Self { levels: (0..levels).map(level).collect(), scratch: Buffer::default() }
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
