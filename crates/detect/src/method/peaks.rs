//! The test that lets a threshold come close to the noise, for either back end's boxes.
//!
//! The four filters each see one line of pixels, so near the noise they pass single bright pixels, cut a slanting seam
//! into beads, and break a wide, faint spot into islands. A mean over a box, against boxes all round it, does
//! none of that.

use std::cmp::Reverse;

use weldscope_frames::Frame;

use super::{Blob, Corrected, Plan};

/// The sides of the boxes, tried from the smallest.
const SIDES: [i32; 6] = [3, 5, 9, 15, 25, 41];
/// Sixteen directions in hundredths, each far from those before it, so that a ridge is met early.
pub(super) const RING: [[i32; 2]; 16] = [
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
pub(super) const SHARE_OF_THRESHOLD: f64 = 0.75;
/// A peak stands above the highest of its ring by this share of its height over the lowest. A bump on a ridge does not.
const CLEAR_SHARE: f32 = 0.3;

impl Corrected<'_> {
    /// A faint spot's mask is ragged, so its centre can be a pixel off.
    fn brightest_near(&self, [x, y]: [i32; 2]) -> [i32; 2] {
        let places = (0..9).map(|index| [x + index % 3 - 1, y + index / 3 - 1]);
        places.max_by_key(|&at| self.mean(at, 1).map(|value| value as i32)).unwrap_or([x, y])
    }

    /// The small boxes are nearly all the work, and are far quicker with their side known to the compiler.
    fn stands_out(&self, centre: [i32; 2], side: i32, threshold: f32) -> bool {
        match side {
            3 => self.is_above_ring(centre, 3, threshold),
            5 => self.is_above_ring(centre, 5, threshold),
            9 => self.is_above_ring(centre, 9, threshold),
            _ => self.is_above_ring(centre, side, threshold),
        }
    }

    #[inline(always)]
    fn is_above_ring(&self, [x, y]: [i32; 2], side: i32, threshold: f32) -> bool {
        let Some(core) = self.mean([x, y], side) else { return false };
        let radius = side + side / 3;
        let away = |hundredths: i32| (radius * hundredths + 50 * hundredths.signum()) / 100;
        let (mut least, mut most) = (f32::MAX, 0.0f32);
        for [dx, dy] in RING {
            let Some(ring) = self.mean([x + away(dx), y + away(dy)], side) else { continue };
            (least, most) = (least.min(core - ring), most.max(core - ring));
            if least <= threshold || least <= CLEAR_SHARE * most {
                return false;
            }
        }
        true
    }
}

/// A spatter that stands above its ring.
struct Peak {
    blob: Blob,
    centre: [i32; 2],
    /// That of the smallest box with which it does.
    side: i32,
}

/// Keeps one of the sorted spatters for each peak, if the setup asks for that.
pub(crate) fn confirm(plan: &Plan, frame: Frame<'_>, spatters: &mut Vec<Blob>) {
    if !plan.setup.confirm_peaks {
        return;
    }
    let view = Corrected::new(plan, frame);
    let threshold = (SHARE_OF_THRESHOLD * plan.setup.spatter_threshold / plan.range.in_greys(1.0)) as f32;
    let largest = plan.setup.spatter_max_side as i32;
    let sides = SIDES.into_iter().take_while(|&side| side <= largest.max(SIDES[0]));
    let as_peak = |blob: Blob| {
        let centre = blob.rect.centre().map(i32::from);
        let place = |side: i32| if side == SIDES[0] { view.brightest_near(centre) } else { centre };
        let side = sides.clone().find(|&side| view.stands_out(place(side), side, threshold))?;
        Some(Peak { blob, centre, side })
    };
    let peaks: Vec<Peak> = spatters.drain(..).filter_map(as_peak).collect();

    // Of the islands of one spot, the sharpest stays, and then the largest.
    let rank = |index: usize| (peaks[index].side, Reverse(peaks[index].blob.rect.area()), index);
    for (index, &Peak { blob, centre: [x, y], side }) in peaks.iter().enumerate() {
        let near = |other: &usize| i32::from(peaks[*other].blob.rect.y.abs_diff(blob.rect.y)) <= side + largest;
        let mut others = (0..index).rev().take_while(near).chain((index + 1..peaks.len()).take_while(near));
        let covers = |[other_x, other_y]: [i32; 2]| (other_x - x).pow(2) + (other_y - y).pow(2) <= side * side;
        if !others.any(|other| covers(peaks[other].centre) && rank(other) < rank(index)) {
            spatters.push(blob);
        }
    }
}
