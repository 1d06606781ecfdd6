//! A spatter's place and size, to a part of a pixel.

use super::moments::Moments;
use super::{Corrected, Rect};

/// Pixels weigh what they exceed this part of the spatter's height by, which leaves out its surroundings' noise.
const FOOT_DIVISOR: i32 = 5;
/// A side in deviations of those weights. It is 4 for a sharp disc, and 3.5 at half the height of a Gaussian.
const DEVIATIONS_A_SIDE: f64 = 3.7;

/// In pixels, where a pixel's own centre is a whole number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shape {
    /// The `[x, y]` of its light.
    pub centre: [f32; 2],
    /// Its shorter side. Motion blurs a drop only along its path, so this is its diameter, as the lens shows it.
    pub width: f32,
    /// Its longer side.
    pub length: f32,
    /// The direction of that, as a unit `[x, y]`.
    pub axis: [f32; 2],
    /// How far its peak stands above its surroundings, in counts.
    pub height: f32,
}

impl Shape {
    /// For want of pixels to measure.
    pub fn of_box(rect: Rect) -> Self {
        let (width, length, axis) =
            if rect.w >= rect.h { (rect.h, rect.w, [1.0, 0.0]) } else { (rect.w, rect.h, [0.0, 1.0]) };
        Self { centre: rect.middle(), width: width.into(), length: length.into(), axis, height: 1.0 }
    }

    /// Of the light in a box and one pixel round it. Unless the `base` that it stands on is known, the corners tell.
    /// `counts` is scratch space.
    pub(crate) fn measure(view: Corrected<'_>, rect: Rect, base: Option<i32>, counts: &mut Vec<i32>) -> Self {
        let area = rect.grown(1, view.frame.size);
        view.read(area, counts);
        let (columns, last) = (usize::from(area.w), counts.len() - 1);
        let base = base
            .unwrap_or_else(|| (counts[0].min(counts[last]) + counts[columns - 1].min(counts[last + 1 - columns])) / 2);
        let peak = counts.iter().copied().fold(base, i32::max);
        let foot = base + (peak - base) / FOOT_DIVISOR;

        let mut moments = Moments::default();
        for (y, row) in (0..area.h).zip(counts.chunks_exact(columns)) {
            let mut sums = [0i64; 3];
            for (x, count) in (0..).zip(row) {
                let weight = i64::from((count - foot).max(0));
                sums = [sums[0] + weight, sums[1] + weight * x, sums[2] + weight * x * x];
            }
            moments.add_row(y.into(), sums.map(|sum| sum as f64));
        }
        if moments.weight == 0.0 {
            return Self::of_box(rect);
        }
        let ([x, y], axes) = (moments.centre(), moments.axes());
        let side = |variance: f64| (DEVIATIONS_A_SIDE * variance.sqrt()) as f32;
        Self {
            centre: [(f64::from(area.x) + x) as f32, (f64::from(area.y) + y) as f32],
            width: side(axes.across),
            length: side(axes.along),
            axis: axes.direction.map(|part| part as f32),
            height: (peak - base) as f32,
        }
    }
}
