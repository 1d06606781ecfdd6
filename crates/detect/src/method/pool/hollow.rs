//! Tells an open keyhole, or a hole, from a solid pool.

use super::picture::Picture;
use super::width::Circle;

/// The most places across the pool that are looked at.
const MOST_PLACES: usize = 11;

/// It has room for whole vectors. Places past the square are 0.
type Line = [u16; MOST_PLACES.next_power_of_two()];
type Square = [Line; MOST_PLACES];

/// The depth of the deepest dip in the square round a circle, as a share of the brightness at which it would spill.
/// A dip has something brighter above it, below it, and on both sides.
pub(super) fn depth(picture: Picture<'_>, Circle { centre, radius }: Circle) -> f32 {
    let side = ((2.0 * radius) as usize | 1).min(MOST_PLACES);
    let step = (2.0 * radius / side as f32).max(1.0);
    let place = |axis: usize, index: usize| centre[axis] + 0.5 + step * (index as f32 - (side / 2) as f32);
    let size = picture.frame.size;
    let [columns, rows] = [(0, size.width()), (1, size.height())].map(|(axis, end)| {
        std::array::from_fn::<_, MOST_PLACES, _>(|index| (place(axis, index).max(0.0) as usize).min(end - 1))
    });
    let (mut counts, mut turned) = (Square::default(), Square::default());
    for (y, row) in rows[..side].iter().enumerate() {
        for (x, column) in columns[..side].iter().enumerate() {
            counts[y][x] = picture.frame.count(row * size.width() + column);
            turned[x][y] = counts[y][x];
        }
    }

    let (down, across) = (spills(&counts), spills(&turned));
    let (mut deepest, least_spill) = (0.0f32, picture.edge.max(picture.black));
    for y in 0..side {
        // In most rows no column has a dip.
        if down[y] == counts[y] {
            continue;
        }
        for x in 0..side {
            let spill = f32::from(down[y][x].min(across[x][y]));
            if spill > least_spill {
                deepest = deepest.max((spill - f32::from(counts[y][x])) / (spill - picture.black));
            }
        }
    }
    deepest.min(1.0)
}

/// For each place, the lower of the highest counts above it and below it in its column, with its own.
fn spills(counts: &Square) -> Square {
    let highest_so_far = |highest: &mut Line, row: &Line| {
        *highest = std::array::from_fn(|x| highest[x].max(row[x]));
        *highest
    };
    let (mut from_above, mut from_below) = (Line::default(), Line::default());
    let mut spills = counts.map(|row| highest_so_far(&mut from_above, &row));
    for (spills, row) in spills.iter_mut().zip(counts).rev() {
        let below = highest_so_far(&mut from_below, row);
        *spills = std::array::from_fn(|x| spills[x].min(below[x]));
    }
    spills
}
