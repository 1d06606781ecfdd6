//! Tells faulty pixels from hot things. Optics blur whatever is real, so only a fault is sharp.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use weldscope_frames::{Frame, Frames};

use crate::method::{REPAIR_REACH, Ring, StuckPixels, neighbours};

/// A slow spatter can stay on one pixel for fewer pairs of samples than this.
const LASTING_PAIRS: usize = 3;
/// Each round finds the rim of a cluster.
const ROUNDS: usize = REPAIR_REACH;
/// A real spot has faded this far from its peak, and a small cluster has ended.
const BEYOND: usize = 3;
/// A trait of more than one pixel in this many belongs to the scene or the sensor, and is no fault.
const RARE: usize = 20;

impl StuckPixels {
    /// Finds the lone pixels that stand `jump` apart for a quarter of the recording, or hold one value for half of it.
    pub fn find(samples: Frames<'_>, jump: u16) -> Self {
        let mut stuck = Self::default();
        let pairs = samples.len() - 1;
        if pairs == 0 {
            return stuck;
        }
        let (standing, frozen) = dispatch!(Level::new(), simd => tally(simd, samples, jump));
        let enough = (pairs / 4).max(LASTING_PAIRS).min(pairs);
        let rare = |tallies: &[u8], least: usize| {
            Some(indexes_reaching(tallies, least as u8)).filter(|found| found.len() <= tallies.len() / RARE)
        };
        let unchanging = rare(&frozen, (pairs / 2 + 1).max(2 * LASTING_PAIRS)).unwrap_or_default();
        let mut frozen = Self::default();
        frozen.extend(unchanging.iter().copied());
        let mut suspects = [rare(&standing, enough).unwrap_or_default(), unchanging].concat();
        for _ in 0..ROUNDS {
            let lone_in =
                |others: &Self, index, jump| samples.iter().filter(|&frame| others.is_lone(frame, index, jump)).count();
            // Frozen pixels do not vouch for each other, so a cluster is judged by its rim. A saturated pool's has a skirt.
            let is_stuck = |&mut index: &mut usize| {
                let around = || neighbours(samples.size(), index, 1);
                match frozen.contains(index) {
                    true if around().all(|other| frozen.contains(other)) => around().any(|other| stuck.contains(other)),
                    true => lone_in(&frozen, index, jump / 4) > pairs / 2,
                    false => lone_in(&stuck, index, jump) > enough,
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
    pub fn is_lone(&self, frame: Frame<'_>, index: usize, jump: u16) -> bool {
        let (near, far) = (self.ring(frame, index, 1), self.ring(frame, index, BEYOND));
        let own = i32::from(frame.count(index));
        let stands_out = |sign: i32| {
            // The fourth most alike, so that a line or a square of four is still lone.
            let level = |ring: &Ring| {
                let rank = 3.min(ring.len.checked_sub(1)?);
                Some(i32::from(ring.counts[if sign > 0 { ring.len - 1 - rank } else { rank }]))
            };
            let Some(near) = level(&near) else { return true };
            let (step, skirt) = (sign * (own - near), sign * (near - level(&far).unwrap_or(near)));
            step > i32::from(jump) && step > 3 * skirt
        };
        frame.size.pixels() > 1 && (stands_out(1) || stands_out(-1))
    }
}

fn indexes_reaching(tallies: &[u8], least: u8) -> Vec<usize> {
    const CHUNK: usize = 256;
    let chunks = tallies.chunks(CHUNK).enumerate().filter(|(_, chunk)| chunk.iter().fold(0, |a, &b| b.max(a)) >= least);
    chunks
        .flat_map(|(at, chunk)| (0..chunk.len()).filter(|&i| chunk[i] >= least).map(move |i| at * CHUNK + i))
        .collect()
}

/// For each pixel, in how many pairs of samples it stays far from a pixel nearby, and in how many it does not change.
#[simd]
fn tally<S: Simd>(_: S, samples: Frames<'_>, jump: u16) -> (Vec<u8>, Vec<u8>) {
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
    (standing, frozen)
}
