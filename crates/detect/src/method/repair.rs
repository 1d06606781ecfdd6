//! Stuck pixels are replaced by their neighbours before a frame is looked at.

use weldscope_frames::{Frame, Size};

/// How far from a stuck pixel sound ones are looked for: to the edge of a cluster 16 pixels across.
pub(crate) const REPAIR_REACH: usize = 8;

/// Pixels that do not follow the scene, as sorted indexes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StuckPixels(Vec<usize>);

impl StuckPixels {
    pub fn extend(&mut self, indexes: impl IntoIterator<Item = usize>) {
        self.0.extend(indexes);
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub fn indexes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.iter().copied()
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0.binary_search(&index).is_ok()
    }

    /// The frame with each stuck pixel replaced by its neighbours' median. It is copied only if there are any.
    pub fn repaired<'a>(&self, frame: Frame<'a>, scratch: &'a mut Vec<u16>) -> Frame<'a> {
        if self.0.is_empty() {
            return frame;
        }
        frame.words.clone_into(scratch);
        for &index in &self.0 {
            if let Some(ring) = (1..=REPAIR_REACH).map(|reach| self.ring(frame, index, reach)).find(|ring| ring.len > 0)
            {
                scratch[index] = ring.counts[ring.len / 2] ^ frame.encoding.flip;
            }
        }
        Frame { words: scratch, ..frame }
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
