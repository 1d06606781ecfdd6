//! Stuck pixels, rows of telemetry and burnt-in text are replaced before a frame is looked at.

use std::ops::Range;

use weldscope_frames::{Frame, Frames, Size};

use super::{Rect, Region};

/// How far from a stuck pixel sound ones are looked for: to the edge of a cluster 16 pixels across.
pub(crate) const REPAIR_REACH: usize = 8;

/// Pixels that do not follow the scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StuckPixels {
    /// Sorted indexes.
    single: Vec<usize>,
    /// The indexes of the rows that hold the picture, if the camera writes telemetry in others.
    picture: Option<Range<usize>>,
    /// Boxes that hold text or a bright fixture.
    covered: Vec<Rect>,
    /// The count that they are painted over with.
    black: u16,
}

impl StuckPixels {
    pub fn extend(&mut self, indexes: impl IntoIterator<Item = usize>) {
        self.single.extend(indexes);
        self.single.sort_unstable();
        self.single.dedup();
    }

    pub fn cover(&mut self, boxes: &[Rect], black: u16) {
        self.covered = boxes.into();
        self.black = black;
    }

    pub fn covered(&self) -> &[Rect] {
        &self.covered
    }

    /// Adds another's single pixels and telemetry.
    pub fn join(&mut self, other: &Self) {
        self.extend(other.indexes());
        if let Some(picture) = &other.picture {
            self.set_picture(picture.clone());
        }
    }

    /// Takes the pixels outside some whole rows for telemetry.
    pub fn set_picture(&mut self, picture: Range<usize>) {
        self.single.retain(|index| picture.contains(index));
        self.picture = Some(picture);
    }

    pub fn telemetry_rows(&self, size: Size) -> usize {
        self.picture.as_ref().map_or(0, |picture| (size.pixels() - picture.len()) / size.width())
    }

    /// The single ones, which lie in the picture.
    pub fn indexes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.single.iter().copied()
    }

    pub fn contains(&self, index: usize) -> bool {
        self.picture.as_ref().is_some_and(|picture| !picture.contains(&index))
            || self.single.binary_search(&index).is_ok()
    }

    /// The frame with each stuck pixel replaced by its neighbours' median, and each row of telemetry by the nearest row
    /// of the picture. It is copied only if there are any.
    pub fn repaired<'a>(&self, frame: Frame<'a>, scratch: &'a mut Vec<u16>) -> Frame<'a> {
        if self.single.is_empty() && self.picture.is_none() && self.covered.is_empty() {
            return frame;
        }
        frame.words.clone_into(scratch);
        for &index in &self.single {
            if let Some(ring) = (1..=REPAIR_REACH).map(|reach| self.ring(frame, index, reach)).find(|ring| ring.len > 0)
            {
                scratch[index] = ring.counts[ring.len / 2] ^ frame.encoding.flip;
            }
        }
        if let Some(Range { start, end }) = self.picture {
            let width = frame.size.width();
            for row in (0..start).step_by(width) {
                scratch.copy_within(start..start + width, row);
            }
            for row in (end..scratch.len()).step_by(width) {
                scratch.copy_within(end - width..end, row);
            }
        }
        for Region { columns, rows } in self.covered.iter().copied().map(Region::of) {
            rows.for_each(|y| {
                scratch[y * frame.size.width()..][columns.clone()].fill(self.black ^ frame.encoding.flip);
            });
        }
        Frame { words: scratch, ..frame }
    }

    /// The words of some frames, repaired, end to end.
    pub fn all_repaired(&self, frames: Frames<'_>) -> Vec<u16> {
        let (mut words, mut scratch) = (Vec::with_capacity(frames.len() * frames.size().pixels()), Vec::new());
        frames.iter().for_each(|frame| words.extend_from_slice(self.repaired(frame, &mut scratch).words));
        words
    }

    pub fn ring(&self, frame: Frame<'_>, index: usize, reach: usize) -> Ring {
        let mut ring = Ring { counts: [0; 8], len: 0 };
        for neighbour in neighbours(frame.size, index, reach as isize).filter(|&other| !self.contains(other)) {
            ring.counts[ring.len] = frame.count(neighbour);
            ring.len += 1;
        }
        ring.counts[..ring.len].sort_unstable();
        ring
    }
}

/// The sorted counts of up to eight sound pixels round another.
pub(crate) struct Ring {
    pub counts: [u16; 8],
    pub len: usize,
}

pub(crate) fn neighbours(size: Size, index: usize, reach: isize) -> impl Iterator<Item = usize> {
    let (x, y) = (index % size.width(), index / size.width());
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)].into_iter().filter_map(move |(dx, dy)| {
        let (x, y) = (x.wrapping_add_signed(dx * reach), y.wrapping_add_signed(dy * reach));
        (x < size.width() && y < size.height()).then(|| y * size.width() + x)
    })
}
