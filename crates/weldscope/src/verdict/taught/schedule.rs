//! Which of a part's welds a weld is, by when it starts.

use weldscope_classify::{Extent, Position, Reference};

/// A time is like the taught ones to within this many frames.
const JITTER_FRAMES: usize = 3;

/// Whether some frames are as many as in the taught recordings.
pub(super) fn is_like(frames: usize, taught: Extent) -> bool {
    frames + JITTER_FRAMES >= taught.least && frames <= taught.most + JITTER_FRAMES
}

/// Whether they are at least as many.
pub(super) fn is_enough(frames: usize, taught: Extent) -> bool {
    frames + JITTER_FRAMES >= taught.least
}

fn sum(extents: impl Iterator<Item = Extent>) -> Extent {
    extents.fold(Extent::default(), |sum, one| Extent { least: sum.least + one.least, most: sum.most + one.most })
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule<'a>(pub &'a Reference);

impl Schedule<'_> {
    pub fn welds(self) -> usize {
        self.0.positions.len()
    }

    /// From one weld's start to a later one's. Both count from 0.
    pub fn delay(self, from: usize, to: usize) -> Extent {
        sum(self.0.positions[from + 1..=to].iter().map(|position| position.delay))
    }

    /// The weld that starts so long after the start of another: the first that is not overdue, if there is one.
    pub fn position_after(self, from: usize, delay: usize) -> Option<usize> {
        let mut due = 0;
        (from + 1..self.welds()).find(|&position| {
            let own = self.0.positions[position].delay;
            due += own.most;
            // From halfway to the next weld's time, it is that one.
            delay <= due + self.0.positions.get(position + 1).map_or(own, |next| next.delay).least / 2
        })
    }

    /// By how much a delay is longer than the usual one between two welds. It is negative if it is shorter.
    pub fn lateness(self, from: usize, to: usize, delay: usize) -> isize {
        let Extent { least, most } = self.delay(from, to);
        delay as isize - delay.clamp(least, most.max(least)) as isize
    }

    /// The least from one weld's start to the next one's.
    pub fn shortest_delay(self) -> usize {
        Extent::of(self.0.positions[1..].iter().map(|position| position.delay.least)).least
    }

    /// The dark frames between a part's welds.
    pub fn jumps(self) -> Extent {
        let jump = |[before, weld]: &[Position; 2]| {
            [weld.delay.least, weld.delay.most].map(|delay| delay.saturating_sub(before.usual_frames))
        };
        Extent::of(self.0.positions.array_windows().flat_map(jump))
    }

    pub fn exceeds_jumps(self, dark_frames: usize) -> bool {
        dark_frames > self.jumps().most + JITTER_FRAMES
    }

    /// The dark frames between two taught recordings, were they played one after the other.
    pub fn between_parts(self) -> Extent {
        sum([self.0.trail, self.0.lead].into_iter())
    }

    /// From a taught recording's start to a weld's.
    pub fn lead_of(self, position: usize) -> Extent {
        sum([self.0.lead, self.delay(0, position)].into_iter())
    }
}
