//! The connected pixels at or above a count, found a run at a time.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use weldscope_frames::Frame;

use super::{Rect, Region};

/// Pixels side by side in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    pub y: u16,
    pub first: u16,
    pub last: u16,
}

impl Run {
    pub fn pixels(self) -> usize {
        usize::from(self.last - self.first) + 1
    }

    /// Its indexes in a frame of some width.
    pub fn indexes(self, width: usize) -> Range<usize> {
        let start = usize::from(self.y) * width + usize::from(self.first);
        start..start + self.pixels()
    }
}

/// The box round some runs, if there are any.
pub(crate) fn box_of(runs: &[Run]) -> Option<Rect> {
    let (x, y) = (runs.iter().map(|run| run.first).min()?, runs.iter().map(|run| run.y).min()?);
    let (right, bottom) = (runs.iter().map(|run| run.last).max()?, runs.iter().map(|run| run.y).max()?);
    Some(Rect { x, y, w: right - x + 1, h: bottom - y + 1 })
}

/// Takes 8-connected components out of one frame's mask. Only the rows that a component reaches are read.
pub(crate) struct Flood<'a> {
    frame: Frame<'a>,
    from: u16,
    within: Region,
    level: Level,
    row_words: usize,
    /// A bit for each pixel of `within` that is in the mask and in no component yet.
    open: &'a mut Vec<u64>,
    /// The rows of `open` that have been read.
    read: Range<usize>,
}

impl<'a> Flood<'a> {
    /// `scratch` may hold anything.
    pub fn new(frame: Frame<'a>, from: u16, within: Region, scratch: &'a mut Vec<u64>) -> Self {
        // One bit more than the columns, so that every run ends.
        let row_words = within.columns.len() / 64 + 1;
        scratch.resize(scratch.len().max(row_words * within.rows.len()), 0);
        Self { frame, from, within, level: Level::new(), row_words, open: scratch, read: 0..0 }
    }

    /// Replaces `runs` with the first component that is left in some columns of a row, and says whether there is one.
    pub fn take(&mut self, y: usize, columns: Range<usize>, runs: &mut Vec<Run>) -> bool {
        runs.clear();
        runs.extend(self.take_run(y, columns));
        let mut done = 0;
        while let Some(&run) = runs.get(done) {
            done += 1;
            let touching = usize::from(run.first).saturating_sub(1)..usize::from(run.last) + 2;
            for y in [usize::from(run.y).wrapping_sub(1), usize::from(run.y) + 1] {
                while let Some(next) = self.take_run(y, touching.clone()) {
                    runs.push(next);
                }
            }
        }
        !runs.is_empty()
    }

    /// Calls `visit` with each component that is left.
    pub fn for_each(mut self, mut visit: impl FnMut(&[Run])) {
        let mut runs = Vec::new();
        for y in self.within.rows.clone() {
            while self.take(y, self.within.columns.clone(), &mut runs) {
                visit(&runs);
            }
        }
    }

    /// Takes out the first whole run that reaches into some columns.
    fn take_run(&mut self, y: usize, columns: Range<usize>) -> Option<Run> {
        if !self.within.rows.contains(&y) {
            return None;
        }
        let left = self.within.columns.start;
        let row = self.row(y);
        let found = next_bit(row, columns.start.saturating_sub(left), 0).filter(|&bit| left + bit < columns.end)?;
        let (first, end) = (run_start(row, found), next_bit(row, found, u64::MAX)?);
        for (index, word) in row.iter_mut().enumerate().take(end / 64 + 1).skip(first / 64) {
            let below =
                |bit: usize| if bit >= 64 * (index + 1) { u64::MAX } else { (1 << bit.saturating_sub(64 * index)) - 1 };
            *word &= !below(end) | below(first);
        }
        Some(Run { y: y as u16, first: (left + first) as u16, last: (left + end - 1) as u16 })
    }

    fn row(&mut self, y: usize) -> &mut [u64] {
        if !self.read.contains(&y) {
            self.read_up_to(y);
        }
        &mut self.open[(y - self.within.rows.start) * self.row_words..][..self.row_words]
    }

    fn read_up_to(&mut self, y: usize) {
        if self.read.is_empty() {
            self.read = y..y;
        }
        for y in (y..self.read.start).chain(self.read.end..=y) {
            let words = &self.frame.words[y * self.frame.size.width() + self.within.columns.start..];
            let bits = &mut self.open[(y - self.within.rows.start) * self.row_words..][..self.row_words];
            let (columns, flip) = (self.within.columns.len(), self.frame.encoding.flip);
            dispatch!(self.level, simd => read_row(simd, words, columns, flip, self.from, bits));
        }
        self.read = self.read.start.min(y)..self.read.end.max(y + 1);
    }
}

/// `words` goes on to the frame's end, so that nearly every row can be read in whole vectors.
#[simd]
fn read_row<S: Simd>(simd: S, words: &[u16], columns: usize, flip: u16, from: u16, bits: &mut [u64]) {
    bits.fill(0);
    for x in (0..columns).step_by(S::u16s::LEN) {
        let found = match words.get(x..x + S::u16s::LEN) {
            Some(words) => (S::u16s::from_slice(simd, words) ^ flip).simd_ge(from).to_bitmask(),
            None => words[x..].iter().rev().fold(0, |bits, word| bits << 1 | u64::from(word ^ flip >= from)),
        };
        bits[x / 64] |= found << (x % 64);
    }
    bits[columns / 64] &= (1 << (columns % 64)) - 1;
}

/// The first bit from `start` on that differs from those of `unwanted`, which is all zeros or all ones.
fn next_bit(row: &[u64], start: usize, unwanted: u64) -> Option<usize> {
    let mut from = u64::MAX << (start % 64);
    for (index, word) in row.iter().enumerate().skip(start / 64) {
        let bits = (word ^ unwanted) & from;
        if bits != 0 {
            return Some(64 * index + bits.trailing_zeros() as usize);
        }
        from = u64::MAX;
    }
    None
}

/// The first bit of the run that holds a set bit.
fn run_start(row: &[u64], bit: usize) -> usize {
    let mut before = (1 << (bit % 64)) - 1;
    for index in (0..=bit / 64).rev() {
        let gaps = !row[index] & before;
        if gaps != 0 {
            return 64 * index + gaps.ilog2() as usize + 1;
        }
        before = u64::MAX;
    }
    0
}
