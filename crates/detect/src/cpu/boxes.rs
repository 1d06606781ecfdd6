//! From the masks' components to a frame's zone and spatters.

use std::cmp::Reverse;

use weldscope_frames::Frame;

use crate::method::{Blob, Plan, Rect, Spots};

pub(super) fn select_zone(plan: &Plan, boxes: impl Iterator<Item = Rect>) -> Option<Rect> {
    boxes.min_by_key(|rect| (Reverse(rect.area()), *rect)).filter(|rect| rect.area() >= plan.setup.zone_min_area)
}

pub(super) fn select_spatters(
    plan: &Plan,
    frame: Frame<'_>,
    zone: Option<Rect>,
    boxes: impl Iterator<Item = Rect>,
) -> Spots<'static> {
    let spatters = boxes
        .filter(|rect| u32::from(rect.w.max(rect.h)) <= plan.setup.spatter_max_side && !plan.excludes(zone, *rect))
        .map(|rect| Blob::measure(frame, rect));
    Spots::Boxes(spatters.collect())
}
