//! Tells frames that a network or a recorder has damaged, and frames that were sent twice, from a few of their pixels.
//!
//! Damage comes in runs along the rows, of one value or of garbage. Optics blur whatever is real, so no part of a picture
//! is such a run and also ends sharply.

use std::ops::Range;

use weldscope_frames::{Frame, Size};

/// Probes are at most this many pixels apart, so that two lie in the 700 or so that an Ethernet packet holds.
const WIDEST_STEP: usize = 255;
/// The places along a run at which its edge is looked at.
const EDGE_PLACES: usize = 16;
/// The pixels after a probe that tell garbage from a picture.
const GARBAGE_PIXELS: usize = 32;
/// At a sharp edge, the step is over this many times the next one.
const STEP_OVER_SKIRT: u32 = 3;
/// Between random words, the usual step is over half their usual distance from the background. In a picture that is
/// blurred over three pixels or more, it is under this part of it.
const GARBAGE_STEP_DIVISOR: u16 = 3;

/// What a glance at a frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    /// Whether part of it is no picture.
    pub is_damaged: bool,
    /// Whether it shows no noise, so that nothing tells it from a repeat.
    pub is_flat: bool,
    /// Whether most of it shows noise, so that no other frame is like it by chance.
    pub is_grainy: bool,
    /// Equal for equal pictures, and all but never for two that a sensor took.
    pub fingerprint: u64,
}

/// A pixel that is looked at in every frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    pub index: u32,
    /// Its count in most frames.
    pub usual: u16,
}

/// What one camera's sound frames are like.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Inspector {
    pub probes: Vec<Probe>,
    /// The step between pixels, in counts, that noise does not give.
    pub jump: u16,
    /// Whether every picture shows noise, so that a frame without any is none.
    pub is_flat_damaged: bool,
}

impl Inspector {
    /// The indexes at which probes lie: at least two in each row.
    pub fn places(size: Size) -> impl Iterator<Item = usize> {
        // An odd step does not stay in the same few columns.
        let step = (size.width() / 2).saturating_sub(1).min(WIDEST_STEP) | 1;
        (0..size.pixels()).step_by(step)
    }

    pub fn inspect(&self, frame: Frame<'_>) -> Inspection {
        let mut before = self.probes.first().map_or(0, |probe| frame.count(probe.index as usize));
        let (mut sum, mut sum_of_sums, mut steps) = (0u64, 0u64, 0);
        let (mut was_odd, mut has_odd_pair) = (false, false);
        // This runs on every frame, so it has no branch.
        for probe in &self.probes {
            let count = frame.count(probe.index as usize);
            let is_odd = count.abs_diff(probe.usual) > self.jump;
            has_odd_pair |= was_odd & is_odd;
            was_odd = is_odd;
            steps += usize::from(count != before);
            before = count;
            sum += u64::from(count);
            sum_of_sums = sum_of_sums.wrapping_add(sum);
        }
        Inspection {
            is_damaged: (steps == 0 && self.is_flat_damaged) || (has_odd_pair && self.has_damage(frame)),
            is_flat: steps == 0,
            is_grainy: 2 * steps > self.probes.len(),
            fingerprint: sum_of_sums ^ sum.rotate_right(u64::BITS / 3),
        }
    }

    fn has_damage(&self, frame: Frame<'_>) -> bool {
        let is_odd = |probe: &Probe| frame.count(probe.index as usize).abs_diff(probe.usual) > self.jump;
        let odd_runs = self.probes.split(|probe| !is_odd(probe));
        if odd_runs.into_iter().any(|probes| self.is_band(frame, probes)) {
            return true;
        }
        let mut looked_to = 0;
        for pair in self.probes.windows(2).filter(|pair| pair.iter().all(is_odd)) {
            if pair.iter().all(|&probe| self.is_garbage(frame, probe)) {
                return true;
            }
            let [first, second] = [pair[0].index as usize, pair[1].index as usize];
            if first >= looked_to && frame.words[first] == frame.words[second] {
                let run = run_through(frame, first);
                if run.contains(&second) && self.is_filled(frame, run.clone()) {
                    return true;
                }
                looked_to = run.end;
            }
        }
        false
    }

    /// Whether odd probes in a row span whole rows, which end sharply above and below, whatever those hold.
    fn is_band(&self, frame: Frame<'_>, probes: &[Probe]) -> bool {
        let width = frame.size.width();
        let [first, .., last] = probes else { return false };
        let (first, last) = (first.index as usize, last.index as usize);
        // With only one edge in view, it may be a part that moves into the picture.
        if last - first < width || first < 3 * width || last + 3 * width >= frame.words.len() {
            return false;
        }
        // The band reaches past its probes by less than a row.
        let is_sharp = |row_start: usize, outwards: isize| {
            let is_edge = |index: usize| {
                let rows = [index, index.wrapping_add_signed(outwards)];
                rows.into_iter().any(|index| ends_sharply(frame, index, outwards, self.jump))
            };
            is_edge_nearly_everywhere(row_start, width, is_edge)
        };
        is_sharp(first, -(width as isize)) && is_sharp(last + 1 - width, width as isize)
    }

    fn is_garbage(&self, frame: Frame<'_>, probe: Probe) -> bool {
        let start = probe.index as usize;
        if start + GARBAGE_PIXELS >= frame.words.len() {
            return false;
        }
        let step = |index: usize| frame.count(index).abs_diff(frame.count(index + 1));
        let is_wild = |&index: &usize| {
            step(index) > self.jump.max(frame.count(index).abs_diff(probe.usual) / GARBAGE_STEP_DIVISOR)
        };
        // A picture nearly always fails within the first few.
        (start..start + GARBAGE_PIXELS).filter(|index| !is_wild(index)).nth(GARBAGE_PIXELS / 2).is_none()
    }

    /// Whether a run of one value ends sharply above and below, or fills the frame.
    fn is_filled(&self, frame: Frame<'_>, run: Range<usize>) -> bool {
        let width = frame.size.width();
        let along = run.len().min(width);
        let is_sharp = |row_start: usize, outwards: isize| {
            is_edge_nearly_everywhere(row_start, along, |index| ends_sharply(frame, index, outwards, self.jump))
        };
        is_sharp(run.start, -(width as isize)) && is_sharp(run.end - along, width as isize)
    }
}

/// A few places may lie on something hot.
fn is_edge_nearly_everywhere(start: usize, pixels: usize, is_edge: impl Fn(usize) -> bool) -> bool {
    let places = (0..EDGE_PLACES).map(|place| start + place * pixels / EDGE_PLACES);
    places.filter(|&index| !is_edge(index)).count() <= EDGE_PLACES / 4
}

/// The indexes of the equal words that lie in a row with one.
fn run_through(frame: Frame<'_>, index: usize) -> Range<usize> {
    let is_equal = |word: &&u16| **word == frame.words[index];
    let (before, from) = frame.words.split_at(index);
    index - before.iter().rev().take_while(is_equal).count()..index + from.iter().take_while(is_equal).count()
}

/// Whether the pixel that lies `outwards` of another differs from it by more than `jump`, without the skirt that optics
/// give. At the frame's edge nothing says otherwise.
pub(crate) fn ends_sharply(frame: Frame<'_>, index: usize, outwards: isize, jump: u16) -> bool {
    let count_at = |steps: isize| {
        let index = index.checked_add_signed(steps * outwards).filter(|&index| index < frame.words.len())?;
        Some(frame.count(index))
    };
    let Some(next) = count_at(1) else { return true };
    let (step, skirt) = (frame.count(index).abs_diff(next), next.abs_diff(count_at(2).unwrap_or(next)));
    step > jump && u32::from(step) > STEP_OVER_SKIRT * u32::from(skirt)
}
