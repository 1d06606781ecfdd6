//! The threshold that each size of drop needs, to clear the noise and the picture's own texture.
//!
//! Noise, compression and texture make dark spots as often as bright ones, and spatter makes none. So each level's
//! threshold lies above nearly all the patches in the samples' negatives.

use weldscope_frames::{Encoding, Frame, Frames, map_indexes};

use crate::cpu::Cpu;
use crate::method::Plan;
use crate::method::drops::{CONTRAST, DropSearch, LEVELS, Patch};

/// The finest threshold, in deviations of one pixel. After the blur that is six and a half, which noise all but never gives.
const DEVIATIONS: f64 = 2.4;
/// The same in deviations of a stripe, or four after the blur. A frame has far fewer lines than pixels.
const STRIPE_DEVIATIONS: f64 = 2.6;
/// The shares of a pixel's independent noise that each level's blur leaves, over that of the first.
const NOISE_SHARES: [f64; LEVELS] = [1.0, 0.46, 0.23, 0.12, 0.06];
/// Where the noise is hidden, rounding and compression still leave islands of up to this many steps.
const LEAST_STEPS: [f64; LEVELS] = [2.0, 1.0, 0.5, 0.5, 0.5];
/// The dark patches that may be left: so many a frame, and this share of the bright ones.
const FALSE_A_FRAME: f64 = 0.1;
const FALSE_SHARE: f64 = 0.02;
/// A threshold rises by at most this factor, since some dark patches are real: a hole, or a drop before the pool.
const MOST_RAISE: f64 = 4.0;
/// Under a lamp, they are the scene's texture.
const MOST_RAISE_UNDER_LAMP: f64 = 16.0;

/// Each level's threshold, given the deviations of single pixels and of whole lines, and the step between values. All
/// are in counts.
pub(super) fn above_noise(noise: f64, stripes: f64, step: f64) -> [f64; LEVELS] {
    // A stripe is blurred only across.
    let of_noise = |share: f64| (DEVIATIONS * noise * share).hypot(STRIPE_DEVIATIONS * stripes * share.sqrt());
    std::array::from_fn(|level| of_noise(NOISE_SHARES[level]).max(LEAST_STEPS[level] * step))
}

/// The factor by which each of a plan's thresholds must rise.
pub(super) fn raises(plan: &Plan, samples: Frames<'_>) -> [f64; LEVELS] {
    let Some(search) = DropSearch::new(plan) else { return [1.0; LEVELS] };
    let (size, cpu, floors) = (samples.size(), Cpu::default(), search.floors(plan));
    let of_negatives = DropSearch { lift: 0, gain: 0, black: !search.black, contrast: CONTRAST, ..search.clone() };
    let no_floors = vec![0; size.pixels()];
    let both = map_indexes(samples.len(), Vec::new, |words, index| {
        let frame = samples.get(index);
        words.clear();
        words.extend(
            frame.words.iter().zip(&floors).map(|(word, &floor)| !search.value(word ^ frame.encoding.flip, floor)),
        );
        let negative = Frame { words, size, encoding: Encoding::UNSIGNED };
        (cpu.patches(&search, &floors, frame), cpu.patches(&of_negatives, &no_floors, negative))
    });
    let (bright, dark): (Vec<Vec<Patch>>, Vec<Vec<Patch>>) = both.into_iter().unzip();
    let most = if plan.setup.outside_light { MOST_RAISE_UNDER_LAMP } else { MOST_RAISE };
    std::array::from_fn(|level| {
        let (bright, dark) = (heights(&bright, level), heights(&dark, level));
        let allowed = |height: u16| {
            FALSE_A_FRAME * samples.len() as f64 + FALSE_SHARE * bright.partition_point(|&other| other >= height) as f64
        };
        let first_too_many = (1..).zip(dark).find(|&(count, height)| f64::from(count) > allowed(height));
        first_too_many
            .map_or(1.0, |(_, height)| (f64::from(height) / f64::from(search.thresholds[level].max(1))).min(most))
    })
}

/// Those of one level's patches in all samples, the greatest first.
fn heights(patches: &[Vec<Patch>], level: usize) -> Vec<u16> {
    let of_level = patches.iter().flatten().filter(|patch| usize::from(patch.level) == level);
    let mut heights = Vec::from_iter(of_level.map(|patch| patch.height));
    heights.sort_unstable_by(|a, b| b.cmp(a));
    heights
}
