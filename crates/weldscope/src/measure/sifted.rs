//! Which spots of each frame flew. That depends on the frames before it, so it is kept for showing a frame again.

/// A bit for each spot of a recording.
#[derive(Debug, Default)]
pub(super) struct SiftLog {
    /// The number of spots up to the end of each frame.
    ends: Vec<usize>,
    bits: Vec<u64>,
}

impl SiftLog {
    /// Takes the next frame's verdicts.
    pub fn push(&mut self, flies: &[bool]) {
        let start = self.ends.last().copied().unwrap_or(0);
        self.ends.push(start + flies.len());
        self.bits.resize((start + flies.len()).div_ceil(64), 0);
        for (spot, &flies) in (start..).zip(flies) {
            self.bits[spot / 64] |= u64::from(flies) << (spot % 64);
        }
    }

    pub fn has(&self, frame: usize) -> bool {
        frame < self.ends.len()
    }

    /// The verdicts of a frame that it [`Self::has`].
    pub fn of(&self, frame: usize) -> Vec<bool> {
        let spots = frame.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[frame];
        spots.map(|spot| self.bits[spot / 64] >> (spot % 64) & 1 == 1).collect()
    }
}
