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
    for index in search.levels.clone() {
        let level = &pyramid.levels[index];
        find_seeds(simd, level, search.thresholds[index], seeds);
        patches.extend(seeds.drain(..).filter_map(|seed| grower.grow(search, level, index, seed)));
    }
}

/// A streak passes too, since at least one of the two axes leaves it.
#[inline(always)]
fn find_seeds<S: Simd>(simd: S, level: &Level, threshold: u16, seeds: &mut Vec<[i32; 2]>) {
    let (lanes, reach) = (S::u16s::LEN, SEED_REACH as i32);
    for y in 0..level.height as i32 {
        let vectors =
            |dx: i32, dy: i32| level.row(y + dy, dx).chunks_exact(lanes).map(|cells| S::u16s::from_slice(simd, cells));
        let (up_and_down, sideways) =
            (vectors(0, -reach).zip(vectors(0, reach)), vectors(-reach, 0).zip(vectors(reach, 0)));
        let all = (0..level.width).step_by(lanes).zip(vectors(0, 0)).zip(up_and_down.zip(sideways));
        for ((x, own), ((above, below), (left, right))) in all {
            let stands_out = own.saturating_sub(above.max(below).min(left.max(right))).simd_gt(threshold);
            if !stands_out.any_true() {
                continue;
            }
            let beside = |dx: i32, dy: i32| S::u16s::from_slice(simd, &level.row(y + dy, dx)[x..x + lanes]);
            let of_row = |dy: i32| beside(-1, dy).max(beside(0, dy)).max(beside(1, dy));
            let is_highest = own.simd_ge(of_row(-1).max(of_row(0)).max(of_row(1)));
            let found = (stands_out & is_highest).to_bitmask() & low_bits(level.width - x);
            seeds.extend(set_bits(found).map(|lane| [(x + lane) as i32, y]));
        }
    }
}
