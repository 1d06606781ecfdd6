//! The pool's width, as that of a circle that it holds.
//!
//! A plume, a drop or a hot seam only ever adds to the outline, and on one side. So the sides that lie nearest to the
//! pool's hottest part tell its width best.

use std::f32::consts::FRAC_1_SQRT_2;

use super::picture::{Picture, moved};

/// The cosines and sines of a quarter of the rays. The rest are these, turned by right angles.
const QUARTER: [[f32; 2]; 4] = [[1.0, 0.0], [0.923_88, 0.382_68], [FRAC_1_SQRT_2, FRAC_1_SQRT_2], [0.382_68, 0.923_88]];
/// The radius is the mean of this many of the shortest rays.
const SHORTEST: usize = 4;
/// A plume or a seam draws the area's centre to where the outline is a little wider, but not by this factor.
const CLEARLY_WIDER: f32 = 1.2;

#[derive(Clone, Copy)]
pub(super) struct Circle {
    pub centre: [f32; 2],
    pub radius: f32,
}

/// The circle round the hottest part's centre, or round the area's if that is clearly wider, as in a pool that is
/// hottest at its rim.
pub(super) fn widest_circle(picture: Picture<'_>, centres: [[f32; 2]; 2], axis: [f32; 2]) -> Circle {
    let round = |centre: [f32; 2]| Circle { centre, radius: radius(picture, centre, axis) };
    let (of_heat, apart) =
        (round(centres[0]), (centres[0][0] - centres[1][0]).abs() + (centres[0][1] - centres[1][1]).abs());
    // A circle gains no more than its centre moves.
    if of_heat.radius + apart <= CLEARLY_WIDER * of_heat.radius {
        return of_heat;
    }
    let of_area = round(centres[1]);
    if of_area.radius > CLEARLY_WIDER * of_heat.radius { of_area } else { of_heat }
}

fn radius(picture: Picture<'_>, centre: [f32; 2], [x, y]: [f32; 2]) -> f32 {
    let mut shortest = [f32::MAX; SHORTEST];
    // The rays across the axis come first. They are short, and so spare the others most of their way.
    for [cosine, sine] in QUARTER {
        for [x, y] in [[-y, x], [y, -x], [x, y], [-x, -y]] {
            let direction = [x * cosine - y * sine, x * sine + y * cosine];
            let mut length = ray(picture, centre, direction, shortest[SHORTEST - 1]);
            for kept in &mut shortest {
                (*kept, length) = (kept.min(length), kept.max(length));
            }
        }
    }
    shortest.iter().sum::<f32>() / SHORTEST as f32
}

/// How far the pool reaches, across any hole that the ray starts in. The search ends at `most`.
fn ray(picture: Picture<'_>, centre: [f32; 2], direction: [f32; 2], most: f32) -> f32 {
    let (mut distance, mut has_entered) = (0.0, false);
    while distance < most + 1.0 {
        match picture.nearest(moved(centre, direction, distance)) {
            None => return if has_entered { distance - 0.5 } else { 0.0 },
            Some(count) if count > picture.edge => has_entered = true,
            Some(_) if has_entered => return crossing(picture, centre, direction, distance),
            Some(_) => {}
        }
        distance += 1.0;
    }
    distance
}

/// Where the picture falls through the outline, near the first pixel outside it.
fn crossing(picture: Picture<'_>, centre: [f32; 2], direction: [f32; 2], outside: f32) -> f32 {
    let over = |distance: f32| picture.between(moved(centre, direction, distance)) - picture.edge;
    let (mut end, mut before, mut after) = (outside, over(outside - 1.0), over(outside));
    if after > 0.0 {
        (end, before, after) = (end + 1.0, after, over(end + 1.0));
    } else if before <= 0.0 {
        (end, before, after) = (end - 1.0, over(end - 2.0), before);
    }
    if before > 0.0 && after <= 0.0 { end - 1.0 + before / (before - after) } else { outside - 0.5 }
}
