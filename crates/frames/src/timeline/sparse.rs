//! Reads few of the times of a recording in which each costs a seek or a file.

use super::{Timeline, tick_of};
use crate::Result;

/// The frames from one time that is read to the next, which makes it 3% of them.
const STRIDE: usize = 32;
/// The frames at the start that are all read, for a step that is good enough to predict a stride.
const OPENING: usize = 2 * STRIDE + 1;
/// The share of a step by which a stride may be off. A lost frame adds a whole step.
const TOLERANCE: f64 = 0.25;

/// Each frame's time, in whole units. Those inside a stride that took just as long as it should are filled in, and not read.
pub(crate) fn read_sparsely(
    frames: usize,
    units_a_second: f64,
    time_of: impl Fn(usize) -> Result<f64>,
) -> Result<Vec<f64>> {
    let mut times = (0..frames.min(OPENING)).map(&time_of).collect::<Result<Vec<f64>>>()?;
    let tick = tick_of(&times, units_a_second);
    // Where rounding is coarser than the tolerance, only its pattern shows a hole.
    let step = Timeline::of_clock(&times, tick).map(|opening| opening.step).filter(|step| tick <= TOLERANCE * step);
    while times.len() < frames {
        let (known, from) = (times.len() - 1, times[times.len() - 1]);
        let stride = STRIDE.min(frames - times.len());
        let to = time_of(known + stride)?;
        let is_whole = step.is_some_and(|step| (to - from - stride as f64 * step).abs() < TOLERANCE * step);
        for index in 1..stride {
            let filled_in = from + (to - from) * index as f64 / stride as f64;
            times.push(if is_whole { filled_in } else { time_of(known + index)? });
        }
        times.push(to);
    }
    Ok(times)
}
