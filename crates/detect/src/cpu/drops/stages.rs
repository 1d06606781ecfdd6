//! The search for drops, pixel by pixel, for viewing.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use weldscope_frames::Frame;

use super::PatchFinder;
use crate::method::drops::{DropSearch, SEED_REACH};
use crate::method::{Filter, Plan, Region, Stages};

/// The response is how far a pixel stands out on its best level, in the terms of the finest level's threshold.
/// The mask holds the patches of all levels.
#[simd]
pub(in crate::cpu) fn stages<S: Simd>(simd: S, plan: &Plan, search: &DropSearch, frame: Frame<'_>) -> Stages {
    let (width, pixels, reach) = (frame.size.width(), frame.size.pixels(), SEED_REACH as i32);
    let mut finder = PatchFinder::new(search, frame.size);
    super::find(simd, &mut finder, search, &search.floors(plan), frame);
    let mut stages = Stages { response: vec![0; pixels], mask: vec![false; pixels] };
    for index in search.levels.clone() {
        let level = &finder.pyramid.levels[index];
        let mut in_patch = vec![false; level.width * level.height];
        for patch in finder.patches.iter().filter(|patch| usize::from(patch.level) == index) {
            let (seed @ [seed_x, seed_y], Region { columns, rows }) =
                (patch.seed.map(i32::from), Region::of(patch.rect));
            finder.grower.grow(simd, search, level, seed);
            for y in rows {
                for x in columns.clone() {
                    in_patch[y * level.width + x] |= finder.grower.holds([x as i32 - seed_x, y as i32 - seed_y]);
                }
            }
        }
        let scale =
            plan.setup.spatter_threshold * f64::from(Filter::SCALE) / f64::from(search.thresholds[index].max(1));
        let nearest = |pixel: usize, cells: usize| ((pixel + (1 << index >> 1)) >> index).min(cells - 1);
        for (pixel, (response, is_set)) in stages.response.iter_mut().zip(&mut stages.mask).enumerate() {
            let (x, y) = (nearest(pixel % width, level.width), nearest(pixel / width, level.height));
            let cell = |dx: i32, dy: i32| level.cell(x as i32 + dx, y as i32 + dy);
            let beside = cell(0, -reach).max(cell(0, reach)).min(cell(-reach, 0).max(cell(reach, 0)));
            *response = (*response).max((scale * f64::from(cell(0, 0).saturating_sub(beside))) as i32);
            *is_set |= in_patch[y * level.width + x];
        }
    }
    stages
}
