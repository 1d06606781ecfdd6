//! From the masks' components to a frame's zone and spatters.

use std::cmp::Reverse;

use weldscope_frames::Frame;

use crate::method::{Blob, Detection, Plan, Rect, peaks};

pub(super) fn select_zone(plan: &Plan, boxes: impl Iterator<Item = Rect>) -> Option<Rect> {
    boxes.min_by_key(|rect| (Reverse(rect.area()), *rect)).filter(|rect| rect.area() >= plan.setup.zone_min_area)
}

pub(super) fn select_spatters(
    plan: &Plan,
    frame: Frame<'_>,
    zone: Option<Rect>,
    boxes: impl Iterator<Item = Rect>,
) -> Detection {
    let mut spatters: Vec<Blob> = boxes
        .filter(|rect| u32::from(rect.w.max(rect.h)) <= plan.setup.spatter_max_side && !plan.excludes(zone, *rect))
        .map(|rect| measure(frame, rect))
        .collect();
    spatters.sort_unstable_by_key(|blob| blob.rect);
    peaks::confirm(plan, frame, &mut spatters);
    Detection { zone: zone.map(|rect| measure(frame, rect)), spatters }
}

fn measure(frame: Frame<'_>, rect: Rect) -> Blob {
    let rows = |rect: Rect| {
        (rect.y..rect.y + rect.h).map(move |y| {
            let words = &frame.words[usize::from(y) * frame.size.width() + usize::from(rect.x)..][..rect.w.into()];
            words.iter().map(move |word| word ^ frame.encoding.flip)
        })
    };
    Blob {
        rect,
        sum: rows(rect.sampling_box()).map(|row| u64::from(row.map(u32::from).sum::<u32>())).sum(),
        peak: rows(rect).fold(0, |peak, row| row.fold(peak, u16::max)),
    }
}
