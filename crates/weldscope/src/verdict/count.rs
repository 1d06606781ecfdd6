//! Whether an input holds the welds that it should, and nothing else that burns.

use super::{Judge, Reason};

/// What a file or a stream has held.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Count {
    pub welds: usize,
    /// The first weld's last frame, and the second's first.
    pub first_break: [usize; 2],
    pub flashes: usize,
    pub first_flash: usize,
}

impl Count {
    pub fn add_weld(&mut self, start_frame: usize, end_frame: usize) {
        match self.welds {
            0 => self.first_break[0] = end_frame,
            1 => self.first_break[1] = start_frame,
            _ => {}
        }
        self.welds += 1;
    }

    pub fn add_flash(&mut self, frame: usize) {
        if self.flashes == 0 {
            self.first_flash = frame;
        }
        self.flashes += 1;
    }

    /// Why the input cannot pass, if it should hold `expected` welds.
    pub fn doubts(&self, expected: Option<usize>, judge: &Judge) -> Vec<Reason> {
        let mut doubts = Vec::new();
        match (self.welds, expected) {
            (found, Some(expected)) if found > expected => {
                doubts.push(Reason::MoreWelds { found, expected, first_break: self.first_break });
            }
            (found, Some(expected)) if found < expected => doubts.push(Reason::FewerWelds { found, expected }),
            _ => {}
        }
        if self.flashes > judge.model.card().habits.flashes.saturating_mul(self.welds.max(1)) {
            doubts.push(Reason::Flash { frame: self.first_flash });
        }
        doubts
    }
}
