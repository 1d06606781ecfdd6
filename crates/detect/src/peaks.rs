//! The test that lets a threshold come close to the noise, for either back end's boxes.
//!
//! The four filters each see one line of pixels, so near the noise they pass single bright pixels, cut a slanting seam
//! into beads, and break a wide, faint spot into islands. A mean over a box, against boxes all round it, does none of that.

use weldscope_frames::Frame;

use crate::{Blob, Plan};

/// The sides of the boxes, tried from the smallest.
const SIDES: [i32; 6] = [3, 5, 9, 15, 25, 41];
/// Sixteen directions in hundredths, each far from those before it, so that a ridge is met early.
const RING: [[i32; 2]; 16] = [
    [71, 71],
    [-71, 71],
    [100, 0],
    [0, 100],
    [-71, -71],
    [71, -71],
    [-100, 0],
    [0, -100],
    [92, 38],
    [38, 92],
    [-38, 92],
    [-92, 38],
    [-92, -38],
    [-38, -92],
    [38, -92],
    [92, -38],
];
/// The share of the spatter threshold that a mean must clear. It is less noisy than the filter.
const OF_THRESHOLD: f32 = 0.75;
/// A peak stands above the highest of its ring by this share of its height over the lowest. A bump on a ridge does not.
const CLEAR_SHARE: f32 = 0.3;

/// A frame's counts less the fixed pattern.
#[derive(Clone, Copy)]
pub(crate) struct Corrected<'a> {
    pub frame: Frame<'a>,
    pub offsets: Option<&'a [i16]>,
    pub zero: i32,
}

impl Corrected<'_> {
    /// The mean of a square, as far as it is in the frame. There is none if its centre is not. It is counted from
    /// `zero`, so that rounding does not depend on where a file's encoding puts its values.
    #[inline]
    pub fn mean(&self, [x, y]: [i32; 2], side: i32) -> Option<f32> {
        let (size, flip) = (self.frame.size, self.frame.encoding.flip);
        let span = |at: i32, end: usize| {
            ((at as usize) < end).then(|| (at - side / 2).max(0) as usize..end.min((at + side / 2 + 1) as usize))
        };
        let (columns, rows) = (span(x, size.width())?, span(y, size.height())?);
        let mut sum = 0;
        for row in rows.clone().map(|y| y * size.width() + columns.start..y * size.width() + columns.end) {
            sum += self.frame.words[row.clone()].iter().map(|word| i32::from(word ^ flip)).sum::<i32>();
            sum -= self.offsets.map_or(0, |offsets| offsets[row].iter().copied().map(i32::from).sum());
        }
        let pixels = (columns.len() * rows.len()) as i32;
        Some((sum - self.zero * pixels) as f32 / pixels as f32)
    }

    /// A faint spot's mask is ragged, so its centre can be a pixel off.
    fn brightest_near(&self, [x, y]: [i32; 2]) -> [i32; 2] {
        let places = (0..9).map(|index| [x + index % 3 - 1, y + index / 3 - 1]);
        places.max_by_key(|&at| self.mean(at, 1).map(|value| value as i32)).unwrap_or([x, y])
    }

    fn stands_out(&self, [x, y]: [i32; 2], side: i32, threshold: f32) -> bool {
        let Some(core) = self.mean([x, y], side) else { return false };
        let away = |hundredths: i32| ((side + side / 3) * hundredths + 50 * hundredths.signum()) / 100;
        let (mut least, mut most) = (f32::MAX, 0.0f32);
        RING.iter().filter_map(|&[dx, dy]| self.mean([x + away(dx), y + away(dy)], side)).all(|ring| {
            (least, most) = (least.min(core - ring), most.max(core - ring));
            least > threshold && least > CLEAR_SHARE * most
        })
    }
}

/// Keeps one of the sorted spatters for each peak, if the setup asks for that.
pub(crate) fn confirm(plan: &Plan, frame: Frame<'_>, spatters: &mut Vec<Blob>) {
    if !plan.setup.confirm_peaks {
        return;
    }
    let view = Corrected { frame, offsets: plan.offsets.as_deref(), zero: plan.range.lo() };
    let threshold = OF_THRESHOLD * plan.setup.spatter_threshold as f32 * plan.range.span() as f32 / 255.0;
    let largest = plan.setup.spatter_max_side as i32;
    let sides = SIDES.into_iter().take_while(|&side| side <= largest.max(SIDES[0]));
    let with_side = |blob: Blob| {
        let centre = blob.rect.centre().map(i32::from);
        let place = |side: i32| if side == SIDES[0] { view.brightest_near(centre) } else { centre };
        Some((blob, centre, sides.clone().find(|&side| view.stands_out(place(side), side, threshold))?))
    };
    let peaks: Vec<_> = spatters.drain(..).filter_map(with_side).collect();

    // Of the islands of one spot, the sharpest stays, and then the largest.
    let rank = |index: usize| (peaks[index].2, u32::MAX - peaks[index].0.rect.area(), index);
    for (index, &(blob, [x, y], side)) in peaks.iter().enumerate() {
        let near = |other: &usize| i32::from(peaks[*other].0.rect.y.abs_diff(blob.rect.y)) <= side + largest;
        let mut others = (0..index).rev().take_while(near).chain((index + 1..peaks.len()).take_while(near));
        let covers = |[other_x, other_y]: [i32; 2]| (other_x - x).pow(2) + (other_y - y).pow(2) <= side * side;
        if !others.any(|other| covers(peaks[other].1) && rank(other) < rank(index)) {
            spatters.push(blob);
        }
    }
}
