//! Tells an open keyhole, or a hole, from a solid pool.

use super::picture::Picture;
use super::width::Circle;

/// The most places across the pool that are looked at.
const MOST_PLACES: usize = 11;

/// The depth of the deepest dip in the square round a circle, as a share of the brightness at which it would spill.
/// A dip has something brighter above it, below it, and on both sides.
pub(super) fn depth(picture: Picture<'_>, Circle { centre, radius }: Circle) -> f32 {
    let side = ((2.0 * radius) as usize | 1).min(MOST_PLACES);
    let step = (2.0 * radius / side as f32).max(1.0);
    let place = |axis: usize, index: usize| centre[axis] + step * (index as f32 - (side / 2) as f32);
    let mut counts = [[picture.black; MOST_PLACES]; MOST_PLACES];
    for (y, row) in counts[..side].iter_mut().enumerate() {
        for (x, count) in row[..side].iter_mut().enumerate() {
            *count = picture.nearest([place(0, x), place(1, y)]).unwrap_or(picture.black);
        }
    }

    let mut spills = [[f32::MAX; MOST_PLACES]; MOST_PLACES];
    for line in 0..side {
        let mut highest = [picture.black; 4];
        for (forth, back) in (0..side).zip((0..side).rev()) {
            for (highest, [x, y]) in highest.iter_mut().zip([[forth, line], [back, line], [line, forth], [line, back]])
            {
                *highest = highest.max(counts[y][x]);
                spills[y][x] = spills[y][x].min(*highest);
            }
        }
    }
    let places = (0..side).flat_map(|y| spills[y][..side].iter().zip(&counts[y]));
    let dips = places.filter(|&(&spill, &count)| spill > count && spill > picture.edge.max(picture.black));
    dips.map(|(spill, count)| (spill - count) / (spill - picture.black)).fold(0.0, f32::max).min(1.0)
}
