//! From a seed to its patch.

use super::pyramid::Level;
use crate::method::Rect;
use crate::method::drops::{BASE_RANK, DropSearch, MOST_CELLS, PATCH_REACH, Patch, RING};

/// The cells of the patch that is being grown.
#[derive(Default)]
pub(super) struct Grower {
    pub cells: Vec<[i32; 2]>,
}

impl Grower {
    /// There is none if the seed does not stand clear of its surroundings, or if its cells do not close.
    pub fn grow(&mut self, search: &DropSearch, level: &Level, index: usize, seed @ [x, y]: [i32; 2]) -> Option<Patch> {
        let of_pair = |[dx, dy]: [i32; 2]| level.cell(x + dx, y + dy).midpoint(level.cell(x - dx, y - dy));
        let mut ring = RING.map(of_pair);
        ring.sort_unstable();
        let base = ring[BASE_RANK];
        let height = level.cell(x, y).checked_sub(base)?;
        let least = u32::from(search.thresholds[index]) + u32::from(base.abs_diff(search.black)) * search.contrast / 16;
        if u32::from(height) <= least || !self.closes(level, seed, base + height / 2) {
            return None;
        }
        let ends = |axis: usize| {
            let places = self.cells.iter().map(|cell| cell[axis] as u16);
            places.fold((u16::MAX, 0), |(first, last), place| (first.min(place), last.max(place)))
        };
        let ((left, right), (top, bottom)) = (ends(0), ends(1));
        Some(Patch {
            level: index as u8,
            seed: seed.map(|place| place as u16),
            rect: Rect { x: left, y: top, w: right - left + 1, h: bottom - top + 1 },
            cells: self.cells.len() as u16,
            base,
            height,
        })
    }

    /// Whether the 8-connected cells above a `cut` are few, near the seed, and none of them brighter. Of equal cells, the
    /// first in reading order counts as the brighter.
    fn closes(&mut self, level: &Level, seed: [i32; 2], cut: u16) -> bool {
        let peak = level.cell(seed[0], seed[1]);
        // A bit for each cell within reach that has been looked at.
        let mut seen = [0u64; 64];
        let bit = |[x, y]: [i32; 2]| ((y - seed[1] + PATCH_REACH) as usize % 64, 1 << (x - seed[0] + PATCH_REACH));
        seen[bit(seed).0] = bit(seed).1;
        self.cells.clear();
        self.cells.push(seed);
        let mut done = 0;
        while let Some(&[x, y]) = self.cells.get(done) {
            done += 1;
            if done > MOST_CELLS || (x - seed[0]).abs().max((y - seed[1]).abs()) >= PATCH_REACH {
                return false;
            }
            for y in (y - 1).max(0)..(y + 2).min(level.height as i32) {
                for x in (x - 1).max(0)..(x + 2).min(level.width as i32) {
                    let (value, (row, column)) = (level.cell(x, y), bit([x, y]));
                    if value > cut && seen[row] & column == 0 {
                        if value > peak || (value == peak && (y, x) < (seed[1], seed[0])) {
                            return false;
                        }
                        seen[row] |= column;
                        self.cells.push([x, y]);
                    }
                }
            }
        }
        true
    }
}
