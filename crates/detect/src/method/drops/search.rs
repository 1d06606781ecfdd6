//! The constants of the search, which the shaders share.

use std::ops::Range;

use crate::method::{Plan, Rect};

/// Cells are 1, 2, 4, 8 and 16 pixels apart.
pub(crate) const LEVELS: usize = 5;
/// A seed exceeds the cells this far above and below it, or else those to its left and right.
pub(crate) const SEED_REACH: usize = 3;
/// A seed's surroundings are these cells and their opposites. A pair's mean takes off any even slope.
pub(crate) const RING: [[i32; 2]; 8] = [[5, 0], [4, 2], [3, 3], [2, 4], [0, 5], [-2, 4], [-3, 3], [-4, 2]];
/// Its base is the mean of the pair with this rank, from the darkest. The brighter pairs may lie on other drops.
pub(crate) const BASE_RANK: usize = 2;
/// Shot noise and texture grow with the light, so a drop needs this many sixteenths of the brightness behind it.
pub(crate) const CONTRAST: u32 = 1;
/// Under a lamp, whatever lies on a lit surface glints at a few times the surface's own brightness.
const CONTRAST_UNDER_LAMP: u32 = 64;
/// A patch that gets this many cells from its seed does not close.
pub(crate) const PATCH_REACH: i32 = 31;
/// Nor does one of more cells. A larger drop is found on a coarser level.
pub(crate) const MOST_CELLS: usize = 160;
/// A level is used if this many of its cells fit the largest side of a drop.
const LEAST_CELLS_A_SIDE: u32 = 3;
/// The finest that is used has the largest cells that fit this many times into the setup's sigma.
const CELLS_A_SIGMA: f64 = 2.0;
/// The range has this part of its span to spare on both sides.
const SPARE_DIVISOR: i32 = 8;
/// Counts gain up to this many bits, so that blurring rounds off little of a faint drop.
const MOST_GAIN: u32 = 6;

/// One plan's search. Cells hold *values*, which are counts above a floor, with some bits of gain.
#[derive(Clone, Debug, Default)]
pub(crate) struct DropSearch {
    /// What is added to each count, so that no floor need be negative.
    pub lift: u16,
    /// The lifted count that becomes 0, before the fixed pattern is added to it.
    pub floor: i32,
    pub gain: u32,
    /// The value of the range's foot.
    pub black: u16,
    /// Those on which seeds are looked for.
    pub levels: Range<usize>,
    /// The least height of a drop on each level.
    pub thresholds: [u16; LEVELS],
    /// It also needs this many sixteenths of the brightness behind it.
    pub contrast: u32,
}

impl DropSearch {
    /// There is none unless the setup finds drops.
    pub fn new(plan: &Plan) -> Option<Self> {
        let (setup, shares) = (&plan.setup, plan.setup.drop_thresholds?);
        let span = plan.range.span().max(1);
        let spare = (span / SPARE_DIVISOR).max(1).min((65535 - span) / 2);
        let gain = (65535 / (span + 2 * spare)).ilog2().min(MOST_GAIN);
        let zero = plan.range.lo() - spare;
        let lift = (spare - zero).clamp(0, 2 * spare);
        let in_values = setup.spatter_threshold / plan.range.in_greys(1.0) * f64::from(1 << gain);
        let finest = (setup.sigma / CELLS_A_SIGMA).max(1.0) as u32;
        let coarsest = (setup.spatter_max_side / LEAST_CELLS_A_SIDE).max(finest);
        Some(Self {
            lift: lift as u16,
            floor: zero + lift,
            gain,
            black: (spare << gain) as u16,
            levels: finest.ilog2() as usize..LEVELS.min(coarsest.ilog2() as usize + 1),
            thresholds: shares.map(|share| (share * in_values).round() as u16),
            contrast: if setup.outside_light { CONTRAST_UNDER_LAMP } else { CONTRAST },
        })
    }

    /// Each pixel's own floor.
    pub fn floors(&self, plan: &Plan) -> Vec<u16> {
        let floor = |offset: i16| (self.floor + i32::from(offset)).clamp(0, 65535) as u16;
        match &plan.offsets {
            Some(offsets) => offsets.iter().copied().map(floor).collect(),
            None => vec![floor(0); plan.size.pixels()],
        }
    }

    /// A pixel's value.
    #[inline(always)]
    pub fn value(&self, count: u16, floor: u16) -> u16 {
        count.saturating_add(self.lift).saturating_sub(floor).min(u16::MAX >> self.gain) << self.gain
    }

    /// A value as counts above the range's foot.
    pub fn counts(&self, value: u16) -> i32 {
        (i32::from(value) - i32::from(self.black) + (1 << self.gain >> 1)) >> self.gain
    }
}

/// The cells of a level along a side of some pixels.
pub(crate) fn cells_along(pixels: usize, level: usize) -> usize {
    pixels.div_ceil(1 << level)
}

/// The cells of all levels before one.
#[cfg(feature = "gpu")]
pub(crate) fn cells_before(size: weldscope_frames::Size, level: usize) -> usize {
    (0..level).map(|finer| cells_along(size.width(), finer) * cells_along(size.height(), finer)).sum()
}

/// Cells that close round a seed. Patches sort from the finest level up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Patch {
    pub level: u8,
    /// The `[x, y]` of the seed's cell.
    pub seed: [u16; 2],
    /// The box round the cells.
    pub rect: Rect,
    pub cells: u16,
    /// The value of its surroundings.
    pub base: u16,
    /// How far the seed stands above that.
    pub height: u16,
}
