//! From a seed to its patch.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::pyramid::Level;
use crate::method::Rect;
use crate::method::drops::{BASE_RANK, DropSearch, MOST_CELLS, PATCH_REACH, Patch, RING};

/// The rows within a seed's reach, and the bits of each. The seed is in the middle of both.
const SIDE: usize = 2 * PATCH_REACH as usize + 1;
const MIDDLE: usize = PATCH_REACH as usize;
/// The first and the last of a row's cells.
const RIM: u64 = 1 | 1 << (SIDE - 1);

/// One row of the cells within a seed's reach.
#[derive(Clone, Copy, Default)]
struct Row {
    above_cut: u64,
    /// Of cells that equal the seed, those before it in reading order count too.
    brighter: u64,
    in_patch: u64,
}

/// The patch that is being grown, a row at a time.
pub(super) struct Grower {
    rows: [Row; SIDE],
    /// Those that have been read, which are the patch's own and one more on each side.
    read: Range<usize>,
}

impl Default for Grower {
    fn default() -> Self {
        Self { rows: [Row::default(); SIDE], read: 0..0 }
    }
}

/// Where a patch is grown from.
#[derive(Clone, Copy)]
struct Seed {
    at: [i32; 2],
    value: u16,
    cut: u16,
}

impl Grower {
    /// There is none if the seed does not stand clear of its surroundings, or if its cells do not close.
    #[inline(always)]
    pub fn grow<S: Simd>(
        &mut self,
        simd: S,
        search: &DropSearch,
        level: &Level,
        at @ [x, y]: [i32; 2],
    ) -> Option<Patch> {
        let (value, base) = (level.cell(x, y), base_round(level, at));
        let height = value.checked_sub(base)?;
        let least =
            u32::from(search.thresholds[level.number]) + u32::from(base.abs_diff(search.black)) * search.contrast / 16;
        if u32::from(height) <= least {
            return None;
        }
        let cells = self.flood(simd, level, Seed { at, value, cut: base + height / 2 })?;
        let own = &self.rows[self.read.start + 1..self.read.end - 1];
        let columns = own.iter().fold(0, |columns, row| columns | row.in_patch);
        let rect = Rect {
            x: (x - PATCH_REACH + columns.trailing_zeros() as i32) as u16,
            y: (y - PATCH_REACH + self.read.start as i32 + 1) as u16,
            w: (columns.ilog2() - columns.trailing_zeros() + 1) as u16,
            h: own.len() as u16,
        };
        Some(Patch { level: level.number as u8, seed: at.map(|place| place as u16), rect, cells, base, height })
    }

    /// Whether a cell is in the last patch that was grown, by its offset from the seed.
    pub fn holds(&self, [dx, dy]: [i32; 2]) -> bool {
        self.rows[(PATCH_REACH + dy) as usize].in_patch >> (PATCH_REACH + dx) & 1 == 1
    }

    /// The number of 8-connected cells above the cut, if they are few, near the seed, and none of them brighter.
    #[inline(always)]
    fn flood<S: Simd>(&mut self, simd: S, level: &Level, seed: Seed) -> Option<u16> {
        self.read = MIDDLE - 1..MIDDLE + 2;
        for index in self.read.clone() {
            self.rows[index] = read_row(simd, level, seed, index);
        }
        let (mut cells, mut index, mut reached) = (0, MIDDLE, 1 << MIDDLE);
        // A bit for each row that lies beside one that has grown.
        let mut due = 0u64;
        loop {
            let row = &mut self.rows[index];
            let new = runs_through(reached & row.above_cut & !row.in_patch, row.above_cut);
            if new != 0 {
                row.in_patch |= new;
                cells += new.count_ones() as usize;
                if new & (row.brighter | RIM) != 0 || cells > MOST_CELLS || index == 0 || index == SIDE - 1 {
                    return None;
                }
                due |= 0b101 << (index - 1);
                if index == self.read.start {
                    self.read.start -= 1;
                    self.rows[index - 1] = read_row(simd, level, seed, index - 1);
                } else if index == self.read.end - 1 {
                    self.read.end += 1;
                    self.rows[index + 1] = read_row(simd, level, seed, index + 1);
                }
            }
            if due == 0 {
                return Some(cells as u16);
            }
            index = due.trailing_zeros() as usize;
            due &= due - 1;
            let in_patch = |index: usize| if self.read.contains(&index) { self.rows[index].in_patch } else { 0 };
            reached = widened(in_patch(index.wrapping_sub(1)) | in_patch(index + 1));
        }
    }
}

#[inline(always)]
fn widened(bits: u64) -> u64 {
    bits | bits << 1 | bits >> 1
}

/// The whole runs of a mask that hold some of its bits.
#[inline(always)]
fn runs_through(mut bits: u64, mask: u64) -> u64 {
    while widened(bits) & mask != bits {
        bits = widened(bits) & mask;
    }
    bits
}

#[inline(always)]
fn read_row<S: Simd>(simd: S, level: &Level, Seed { at: [x, y], value, cut }: Seed, index: usize) -> Row {
    let (left, y) = (x - PATCH_REACH, y - PATCH_REACH + index as i32);
    if !(0..level.height as i32).contains(&y) {
        return Row::default();
    }
    let (mut above_cut, mut above_seed, mut from_seed) = (0, 0, 0);
    for (vector, cells) in level.window(left, y).chunks_exact(S::u16s::LEN).enumerate() {
        let (cells, shift) = (S::u16s::from_slice(simd, cells), vector * S::u16s::LEN);
        above_cut |= cells.simd_gt(cut).to_bitmask() << shift;
        above_seed |= cells.simd_gt(value).to_bitmask() << shift;
        from_seed |= cells.simd_ge(value).to_bitmask() << shift;
    }
    let below = |bits: i32| (1u64 << bits.clamp(0, SIDE as i32)) - 1;
    let before_seed = below((MIDDLE as i32 - index as i32) * SIDE as i32 + PATCH_REACH);
    let inside = below(level.width as i32 - left) & !below(-left);
    Row { above_cut: above_cut & inside, brighter: above_seed | (from_seed & before_seed), in_patch: 0 }
}

#[inline(always)]
fn base_round(level: &Level, [x, y]: [i32; 2]) -> u16 {
    let mut darkest = [u16::MAX; BASE_RANK + 1];
    for [dx, dy] in RING {
        let mut mean = level.cell(x + dx, y + dy).midpoint(level.cell(x - dx, y - dy));
        for kept in &mut darkest {
            (*kept, mean) = (mean.min(*kept), mean.max(*kept));
        }
    }
    darkest[BASE_RANK]
}
