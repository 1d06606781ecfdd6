use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use weldscope_frames::{Frame, Frames, Supply};

use super::NoiseProfile;
use super::stuck::is_lone;
use crate::Result;
use crate::method::{CountRange, ends_sharply};

/// The scene's floor may drift by this part of the range, which moves a zone's edge by under three grey levels.
const DRIFT_DIVISOR: u16 = 100;

/// Finds the least and the greatest count of a recording, batch by batch.
#[derive(Clone, Debug, Default)]
pub struct RangeScan {
    ends: Option<Ends>,
}

/// The least and the greatest count so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Ends {
    lo: u16,
    hi: u16,
}

impl Ends {
    fn at(count: u16) -> Self {
        Self { lo: count, hi: count }
    }

    fn joined(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }
}

impl RangeScan {
    /// Takes in a batch. With a noise profile, stuck pixels, telemetry, lone outlying pixels, whatever is
    /// suddenly colder than the scene, and blank and damaged frames are left out.
    pub async fn push(&mut self, mut frames: impl Supply, profile: Option<&NoiseProfile>) -> Result<()> {
        let (known, level) = (self.ends.or(profile.map(|profile| Ends::at(profile.background))), Level::new());
        let widen_worker = |ends: &mut Option<Ends>, frame: Frame<'_>| take_in(level, frame, profile, ends);
        let widened = frames.map(|| known, widen_worker).await?;
        self.ends = widened.into_iter().chain(known).reduce(Ends::joined);
        Ok(())
    }

    /// The range of all frames so far.
    pub fn range(&self) -> CountRange {
        let Ends { lo, hi } = self.ends.unwrap_or_default();
        CountRange::between(lo, hi)
    }
}

/// The least count that belongs to the scene. A scene never turns much colder for a moment, but a damaged frame can,
/// in more ways than can be recognised, and a floor that is too low makes a faulty weld look sound.
pub(super) fn lowest_believable(samples: Frames<'_>, profile: &NoiseProfile) -> u16 {
    let widened =
        |frame, hi| take_in(Level::new(), frame, Some(profile), &mut Some(Ends { lo: profile.background, hi }));
    // From the highest top, only the floor is looked for.
    let mut floors = Vec::from_iter(samples.iter().map(|frame| (widened(frame, u16::MAX).lo, frame)));
    floors.sort_by_key(|&(lo, _)| lo);
    // A few of the samples may be damaged themselves.
    let Ends { lo, hi } = widened(floors[floors.len() / 4].1, profile.background);
    lo.saturating_sub(profile.quiet_jump().max((hi - lo) / DRIFT_DIVISOR))
}

/// Not generic, so that it is compiled here, for speed, even where its caller is compiled for size.
fn take_in(level: Level, frame: Frame<'_>, profile: Option<&NoiseProfile>, ends: &mut Option<Ends>) -> Ends {
    let ends = ends.get_or_insert(Ends::at(frame.count(0)));
    if profile.is_none() || !frame.is_blank() {
        let before = *ends;
        dispatch!(level, simd => widen(simd, frame, profile, ends));
        // Few frames widen the range, so only those are inspected.
        if *ends != before && profile.is_some_and(|profile| profile.inspect(frame).is_damaged) {
            *ends = before;
        }
    }
    *ends
}

/// Few blocks hold a new extreme, so the rest cost one subtraction and one maximum a vector.
#[simd]
fn widen<S: Simd>(simd: S, frame: Frame<'_>, profile: Option<&NoiseProfile>, ends: &mut Ends) {
    const BLOCK: usize = 256;
    let (blocks, rest) = frame.words.as_chunks::<BLOCK>();
    for (at, block) in blocks.iter().enumerate() {
        // Flipping the top bit commutes with wrapping subtraction, and a count below the range wraps to above it.
        let lo = S::u16s::splat(simd, ends.lo ^ frame.encoding.flip);
        let mut most = S::u16s::splat(simd, 0);
        for words in block.chunks_exact(S::u16s::LEN) {
            most = most.max(S::u16s::from_slice(simd, words) - lo);
        }
        if most.simd_gt(ends.hi - ends.lo).any_true() {
            widen_by_pixel(frame, at * BLOCK..(at + 1) * BLOCK, profile, ends);
        }
    }
    widen_by_pixel(frame, frame.words.len() - rest.len()..frame.words.len(), profile, ends);
}

#[inline(never)]
fn widen_by_pixel(frame: Frame<'_>, indexes: std::ops::Range<usize>, profile: Option<&NoiseProfile>, ends: &mut Ends) {
    let is_faulty = |index: usize| {
        profile.is_some_and(|profile| {
            frame.count(index) < profile.lowest_believable
                || profile.stuck.contains(index)
                || is_lone(&profile.stuck, frame, index, profile.jump)
        })
    };
    // Finding a hole's edges is slow, and holds for the rest of its pixels here.
    let mut of_hole = None;
    for index in indexes {
        let count = frame.count(index);
        if (ends.lo..=ends.hi).contains(&count) || of_hole == Some(count) || is_faulty(index) {
            continue;
        }
        if profile.is_some_and(|profile| is_hole(frame, index, profile)) {
            of_hole = Some(count);
        } else {
            *ends = ends.joined(Ends::at(count));
        }
    }
}

/// Whether a pixel lies in a patch of one value far below the background, with sharp edges: a lost block, or a black bar.
fn is_hole(frame: Frame<'_>, index: usize, profile: &NoiseProfile) -> bool {
    if frame.count(index) >= profile.background.saturating_sub(profile.quiet_jump()) {
        return false;
    }
    let edge = |outwards: isize| {
        let onwards = |&index: &usize| index.checked_add_signed(outwards).filter(|&next| next < frame.words.len());
        let patch = std::iter::successors(Some(index), onwards).take_while(|&at| frame.words[at] == frame.words[index]);
        patch.last().unwrap_or(index)
    };
    let width = frame.size.width() as isize;
    let is_patch = edge(-1) != edge(1) && edge(-width) != edge(width);
    is_patch && [-1, 1, -width, width].into_iter().all(|way| ends_sharply(frame, edge(way), way, profile.quiet_jump()))
}
