//! Tells faulty pixels from hot things. Optics blur whatever is real, so only a fault is sharp.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use weldscope_frames::{Frame, Frames};

use crate::method::{REPAIR_REACH, Ring, StuckPixels, neighbours};

/// A slow spatter can stay on one pixel for fewer pairs of samples than this.
const LASTING_PAIRS: usize = 3;
/// Each round finds the rim of a cluster, as far in as can be repaired.
const ROUNDS: usize = REPAIR_REACH;
/// A real spot has faded this far from its peak, and a small cluster has ended.
const BEYOND: usize = 3;
/// A trait of more than one pixel in this many belongs to the scene or the sensor, and is no fault.
const RARE: usize = 20;
/// A pixel that never changes is suspect already, so it need only stand out by the jump over this.
const FROZEN_JUMP_DIVISOR: u16 = 4;
/// The most alike neighbours that are passed over, so that a line or a square of four is still lone.
const ALIKE_NEIGHBOURS: usize = 3;
/// A fault's step to its neighbours is over this many times theirs to the pixels beyond.
const STEP_OVER_SKIRT: i32 = 3;

/// Finds the lone pixels that stand `jump` apart for a quarter of the recording, or hold one value for half of it.
/// Given the `background`, a pixel must also stand out by half of all the light at its place, which the rim of a steady
/// keyhole does not.
pub(super) fn find(samples: Frames<'_>, jump: u16, background: Option<u16>) -> StuckPixels {
    let mut stuck = StuckPixels::default();
    let pairs = samples.len() - 1;
    if pairs == 0 {
        return stuck;
    }
    let tallies = dispatch!(Level::new(), simd => tally(simd, samples, jump));
    let enough = (pairs / 4).max(LASTING_PAIRS).min(pairs);
    let mut frozen = StuckPixels::default();
    frozen.extend(if_rare(&tallies.frozen, (pairs / 2 + 1).max(2 * LASTING_PAIRS)));
    let mut suspects = if_rare(&tallies.standing, enough);
    suspects.extend(frozen.indexes());

    let half_the_light = |frame: Frame<'_>, index: usize| {
        let brightest =
            neighbours(frame.size, index, 1).map(|other| frame.count(other)).fold(frame.count(index), u16::max);
        background.map_or(0, |background| brightest.saturating_sub(background) / 2)
    };
    let times_lone = |others: &StuckPixels, index, jump: u16| {
        samples.iter().filter(|&frame| is_lone(others, frame, index, jump.max(half_the_light(frame, index)))).count()
    };
    for _ in 0..ROUNDS {
        let is_stuck = |&mut index: &mut usize| {
            let around = || neighbours(samples.size(), index, 1);
            if !frozen.contains(index) {
                times_lone(&stuck, index, jump) > enough
            } else if around().all(|other| frozen.contains(other)) {
                // The inside of a frozen cluster is stuck if its rim is.
                around().any(|other| stuck.contains(other))
            } else {
                // The rim is compared with pixels that do change. That of a saturated pool has a skirt.
                times_lone(&frozen, index, jump / FROZEN_JUMP_DIVISOR) > pairs / 2
            }
        };
        let found: Vec<usize> = suspects.extract_if(.., is_stuck).collect();
        if found.is_empty() {
            break;
        }
        stuck.extend(found);
    }
    stuck
}

/// Whether a pixel stands more than `jump` above or below most of its neighbours, without the skirt of a real spot.
/// The `ignored` pixels do not count as neighbours.
pub(super) fn is_lone(ignored: &StuckPixels, frame: Frame<'_>, index: usize, jump: u16) -> bool {
    let (near, far) = (ignored.ring(frame, index, 1), ignored.ring(frame, index, BEYOND));
    let own = i32::from(frame.count(index));
    let stands_out = |sign: i32| {
        let level = |ring: &Ring| {
            let rank = ALIKE_NEIGHBOURS.min(ring.len.checked_sub(1)?);
            Some(i32::from(ring.counts[if sign > 0 { ring.len - 1 - rank } else { rank }]))
        };
        let Some(near) = level(&near) else { return true };
        let (step, skirt) = (sign * (own - near), sign * (near - level(&far).unwrap_or(near)));
        step > i32::from(jump) && step > STEP_OVER_SKIRT * skirt
    };
    frame.size.pixels() > 1 && (stands_out(1) || stands_out(-1))
}

/// The pixels whose tally reaches `least`, or none if they are too many to be faults.
fn if_rare(tallies: &[u8], least: usize) -> Vec<usize> {
    let found = indexes_reaching(tallies, least as u8);
    if found.len() <= tallies.len() / RARE { found } else { Vec::new() }
}

/// Nearly every chunk has none, which its maximum shows quickly.
fn indexes_reaching(tallies: &[u8], least: u8) -> Vec<usize> {
    const CHUNK: usize = 256;
    let chunks = tallies.chunks(CHUNK).enumerate().filter(|(_, chunk)| chunk.iter().fold(0, |a, &b| b.max(a)) >= least);
    chunks
        .flat_map(|(at, chunk)| (0..chunk.len()).filter(|&i| chunk[i] >= least).map(move |i| at * CHUNK + i))
        .collect()
}

/// For each pixel, a number of pairs of successive samples.
struct Tallies {
    /// Those in which it is steady, and far from a pixel nearby.
    standing: Vec<u8>,
    /// Those in which it does not change at all.
    frozen: Vec<u8>,
}

#[simd]
fn tally<S: Simd>(_: S, samples: Frames<'_>, jump: u16) -> Tallies {
    let (pixels, flip) = (samples.size().pixels(), samples.encoding().flip);
    let (mut standing, mut frozen) = (vec![0u8; pixels], vec![0u8; pixels]);
    // Off the pixel's row and column, and outside a small cluster that it may be part of.
    let apart = (BEYOND * samples.size().width() + BEYOND) % pixels;
    for (earlier, later) in samples.iter().zip(samples.iter().skip(1)) {
        let (wrapped, shifted) = later.words.split_at(apart);
        for (start, others) in [(0, shifted), (shifted.len(), wrapped)] {
            let words = earlier.words[start..].iter().zip(&later.words[start..]).zip(others);
            for ((standing, frozen), ((before, now), other)) in
                standing[start..].iter_mut().zip(&mut frozen[start..]).zip(words)
            {
                let (change, step) = ((now ^ flip).abs_diff(before ^ flip), (now ^ flip).abs_diff(other ^ flip));
                *standing = standing.wrapping_add(u8::from((change <= jump) & (step > jump)));
                *frozen = frozen.wrapping_add(u8::from(change == 0));
            }
        }
    }
    Tallies { standing, frozen }
}
