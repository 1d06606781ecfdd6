//! The patches of a frame, as [`crate::method::drops`] defines them.

mod grow;
mod pyramid;
mod stages;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use weldscope_frames::{Frame, Size};

use self::grow::Grower;
use self::pyramid::{Level, Pyramid};
pub(super) use self::stages::stages;
use super::bitmap::set_bits;
use super::lanes::low_bits;
use crate::method::drops::{DropSearch, Patch, SEED_REACH};

/// One thread's scratch space.
pub(super) struct PatchFinder {
    pyramid: Pyramid,
    grower: Grower,
    seeds: Vec<[i32; 2]>,
    pub patches: Vec<Patch>,
}

impl PatchFinder {
    pub fn new(search: &DropSearch, size: Size) -> Self {
        let pyramid = Pyramid::new(size, search.levels.end);
        Self { pyramid, grower: Grower::default(), seeds: Vec::new(), patches: Vec::new() }
    }
}

/// Replaces the finder's patches with those of a frame.
#[simd]
pub(super) fn find<S: Simd>(simd: S, finder: &mut PatchFinder, search: &DropSearch, floors: &[u16], frame: Frame<'_>) {
    let PatchFinder { pyramid, grower, seeds, patches } = finder;
    pyramid.fill(search, floors, frame);
    patches.clear();
    for level in &pyramid.levels[search.levels.clone()] {
        find_seeds(simd, level, search.thresholds[level.number], seeds);
        for seed in seeds.drain(..) {
            patches.extend(grower.grow(simd, search, level, seed));
        }
    }
}

/// The rows round one, as whole vectors of equal number, which lets the compiler drop the bounds checks.
struct Around<'a> {
    own: &'a [u16],
    up_and_down: [&'a [u16]; 2],
    sideways: [&'a [u16]; 2],
}

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &[u16], vector: usize) -> S::u16s {
    S::u16s::from_slice(simd, &cells[vector * S::u16s::LEN..][..S::u16s::LEN])
}

impl<'a> Around<'a> {
    #[inline(always)]
    fn new(level: &'a Level, y: i32, cells: usize) -> Self {
        let reach = SEED_REACH as i32;
        Self {
            own: &level.row(y, 0)[..cells],
            up_and_down: [&level.row(y - reach, 0)[..cells], &level.row(y + reach, 0)[..cells]],
            sideways: [&level.row(y, -reach)[..cells], &level.row(y, reach)[..cells]],
        }
    }

    /// Over the lower of the two pairs. A streak has some too, since at least one of the axes leaves it.
    #[inline(always)]
    fn excess<S: Simd>(&self, simd: S, vector: usize) -> S::u16s {
        let up_and_down = load(simd, self.up_and_down[0], vector).max(load(simd, self.up_and_down[1], vector));
        let sideways = load(simd, self.sideways[0], vector).max(load(simd, self.sideways[1], vector));
        load(simd, self.own, vector).saturating_sub(up_and_down.min(sideways))
    }
}

#[inline(always)]
fn find_seeds<S: Simd>(simd: S, level: &Level, threshold: u16, seeds: &mut Vec<[i32; 2]>) {
    let (lanes, vectors) = (S::u16s::LEN, level.width.div_ceil(S::u16s::LEN));
    for y in 0..level.height as i32 {
        let around = Around::new(level, y, vectors * lanes);
        // Most rows have none, and this loop has no branch.
        let mut most = S::u16s::splat(simd, 0);
        for vector in 0..vectors {
            most = most.max(around.excess(simd, vector));
        }
        if !most.simd_gt(threshold).any_true() {
            continue;
        }
        for vector in 0..vectors {
            let standing = around.excess(simd, vector).simd_gt(threshold).to_bitmask();
            if standing == 0 {
                continue;
            }
            let (own, mut highest) = (load(simd, around.own, vector), S::u16s::splat(simd, 0));
            for neighbour in 0..9 {
                highest = highest.max(load(simd, level.row(y + neighbour / 3 - 1, neighbour % 3 - 1), vector));
            }
            for lane in set_bits(standing & own.simd_ge(highest).to_bitmask() & low_bits(level.width - vector * lanes))
            {
                seeds.push([(vector * lanes + lane) as i32, y]);
            }
        }
    }
}
