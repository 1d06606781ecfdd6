//! From the patches of all levels to one box for each drop.

use weldscope_frames::Size;

use super::surroundings::{is_on_ridge, is_puff};
use super::{DropSearch, Patch, cells_along};
use crate::method::pool::Outline;
use crate::method::{Blob, Corrected, Plan, Rect, Shape};

/// Finer patches explain a coarse one if they hold this part of its light. Each is measured above its own base, and a
/// fine patch's ring lies on its drop's skirt, so it takes far less than all.
const EXPLAINING_DIVISOR: u64 = 4;
/// A sharp drop raises a coarser level by up to its light over this many halves of a cell's area.
const HALF_CELLS_OF_BLUR: u64 = 3;
/// A fine patch within a coarse drop is another drop if it is this many times as high.
const OVER_MOTTLE: u32 = 3;
/// A patch that is this many times as long as it is wide is a streak, which no puff of the plume is.
const STREAK: f32 = 2.5;
/// A streak that is longer than this share of the frame is a band of the picture itself.
const LONGEST_SHARE: f32 = 0.6;

/// A patch, in pixels.
#[derive(Clone, Copy)]
struct Candidate {
    patch: Patch,
    rect: Rect,
    seed: [u16; 2],
    /// Its height times its area.
    light: u64,
    is_kept: bool,
}

impl Candidate {
    fn new(patch: Patch, size: Size) -> Self {
        let span = |first: u16, cells: u16, pixels: usize| {
            let edge = |cell: u16| (usize::from(cell) << patch.level).saturating_sub(1 << patch.level >> 1).min(pixels);
            (edge(first) as u16, (edge(first + cells) - edge(first)).max(1) as u16)
        };
        let (x, w) = span(patch.rect.x, patch.rect.w, size.width());
        let (y, h) = span(patch.rect.y, patch.rect.h, size.height());
        Self {
            patch,
            rect: Rect { x, y, w, h },
            seed: patch.seed.map(|cell| cell << patch.level),
            light: (u64::from(patch.height) * u64::from(patch.cells)) << (2 * patch.level),
            is_kept: true,
        }
    }
}

/// The drops among a frame's patches, sorted by their boxes.
pub(crate) fn select(
    (plan, search): (&Plan, &DropSearch),
    view: Corrected<'_>,
    zone: Option<Rect>,
    pool: &Outline,
    patches: &mut [Patch],
) -> Vec<Blob> {
    patches.sort_unstable();
    let mut candidates: Vec<Candidate> = patches.iter().map(|&patch| Candidate::new(patch, plan.size)).collect();
    candidates.retain(|candidate| {
        let is_in_region = plan.region.contains(candidate.rect.middle().map(|place| place as usize));
        is_in_region && !pool.touches(candidate.rect) && !is_edge_noise(candidate.patch, search, plan.size)
    });
    keep_one_level_of_each(&mut candidates, &search.thresholds, plan.size);

    let threshold = f32::from(search.thresholds[0]) / (1 << search.gain) as f32;
    let longest = LONGEST_SHARE * plan.size.width().max(plan.size.height()) as f32;
    let mut counts = Vec::new();
    let as_blob = |&Candidate { patch, rect, .. }: &Candidate| {
        let shape = Shape::measure(view, rect, Some(plan.range.lo() + search.counts(patch.base)), &mut counts);
        let [base, peak] = [patch.base, patch.base + patch.height].map(|value| search.counts(value) as f32);
        let is_streak = shape.length >= STREAK * shape.width;
        let is_left_out = shape.width > plan.setup.spatter_max_side as f32
            || shape.length > longest
            || plan.excludes(zone, rect)
            || if is_streak {
                is_on_ridge(view, &shape, peak - base)
            } else {
                is_puff(view, rect, [base, peak], threshold)
            };
        (!is_left_out).then(|| Blob { shape, ..Blob::measure(view.frame, rect) })
    };
    let mut drops: Vec<Blob> = candidates.iter().filter(|candidate| candidate.is_kept).filter_map(as_blob).collect();
    drops.sort_by_key(|blob| blob.rect);
    drops
}

/// At a level's edge the blur has fewer cells to take in, and so leaves up to twice the noise.
fn is_edge_noise(Patch { level, seed, height, .. }: Patch, search: &DropSearch, size: Size) -> bool {
    let is_at_edge = |cell: u16, pixels: usize| cell == 0 || usize::from(cell) + 1 == cells_along(pixels, level.into());
    (is_at_edge(seed[0], size.width()) || is_at_edge(seed[1], size.height()))
        && height / 2 < search.thresholds[usize::from(level)]
}

/// A coarse patch is either finer drops blurred together, or a drop whose finer patches are only its mottling.
fn keep_one_level_of_each(candidates: &mut [Candidate], thresholds: &[u16], size: Size) {
    let mut start = 0;
    while start < candidates.len() {
        let level = candidates[start].patch.level;
        let (finer, rest) = candidates.split_at_mut(start);
        finer.sort_by_key(|candidate| candidate.seed[0]);
        for coarse in rest.iter_mut().take_while(|candidate| candidate.patch.level == level) {
            start += 1;
            let reach = coarse.rect.grown(1 << level >> 1, size);
            let [from, to] = [reach.x, reach.x + reach.w].map(|x| finer.partition_point(|fine| fine.seed[0] < x));
            let is_inside = |fine: &Candidate| fine.is_kept && reach.contains(fine.seed);
            let is_mottle =
                |fine: &Candidate| u32::from(fine.patch.height) < OVER_MOTTLE * u32::from(coarse.patch.height);
            let inside = finer[from..to].iter().filter(|fine| is_inside(fine));
            let explained: u64 = inside.clone().map(|fine| fine.light).sum();
            let of_sharp: u64 = inside.filter(|fine| !is_mottle(fine)).map(|fine| fine.light).sum();
            let raised_by_sharp = (2 * of_sharp / HALF_CELLS_OF_BLUR) >> (2 * level);
            let stands_alone =
                u64::from(coarse.patch.height) > raised_by_sharp + u64::from(thresholds[usize::from(level)]);
            let is_drop = stands_alone && EXPLAINING_DIVISOR * explained < coarse.light;
            for fine in finer[from..to].iter_mut().filter(|fine| is_drop && is_inside(fine) && is_mottle(fine)) {
                fine.is_kept = false;
            }
            coarse.is_kept = is_drop;
        }
    }
}
