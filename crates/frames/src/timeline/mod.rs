//! What frames' times or numbers tell: the usual step from one to the next, and where frames are missing.

mod clock;
mod sparse;

use serde::Serialize;

pub(crate) use self::sparse::read_sparsely;

/// Frames that are missing between two that were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Hole {
    /// The last frame before it, counted from 0 among those that were read.
    pub after_frame: usize,
    /// How many are missing.
    pub missing: u64,
}

/// How a recording's frames lie in time.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    /// The usual step from a frame to the next, in the unit of its times.
    pub step: f64,
    /// The holes, from first to last.
    pub holes: Vec<Hole>,
}

impl Timeline {
    /// Of a counter that goes up by one a frame. There is none if most numbers do not.
    pub fn of_counter(numbers: &[f64]) -> Option<Self> {
        if median(steps(numbers))? != 1.0 {
            return None;
        }
        let skips = steps(numbers).enumerate().filter(|&(_, step)| step >= 2.0);
        let holes = skips.map(|(after_frame, step)| Hole { after_frame, missing: step as u64 - 1 });
        Some(Self { step: 1.0, holes: holes.collect() })
    }

    /// Of times that may jitter, and are rounded to `tick`. There is none if the clock does not advance.
    pub fn of_clock(times: &[f64], tick: f64) -> Option<Self> {
        clock::timeline(times, tick)
    }

    /// Of times in whole units that are finer than a millisecond, though their recorder may have had only milliseconds.
    pub fn of_fine_clock(times: &[f64], units_a_second: f64) -> Option<Self> {
        Self::of_clock(times, tick_of(times, units_a_second))
    }

    /// The number of frames in all its holes.
    pub fn missing(&self) -> u64 {
        self.holes.iter().map(|hole| hole.missing).fold(0, u64::saturating_add)
    }

    /// Of several witnesses, the one that misses the most. A recorder may number only the frames that reached it.
    pub(crate) fn least_whole(timelines: impl IntoIterator<Item = Self>) -> Option<Self> {
        timelines.into_iter().max_by_key(Self::missing)
    }
}

fn tick_of(times: &[f64], units_a_second: f64) -> f64 {
    let millisecond = units_a_second / 1e3;
    if steps(times).all(|step| step % millisecond == 0.0) { millisecond.max(1.0) } else { 1.0 }
}

pub(crate) fn steps(values: &[f64]) -> impl Iterator<Item = f64> {
    values.windows(2).map(|pair| pair[1] - pair[0])
}

/// The lower of two middle values, since holes only lengthen steps.
pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
