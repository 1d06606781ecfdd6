//! Whether the brightest thing in some frames is a melt pool, and where its outline lies.

use weldscope_frames::{Frame, Frames};

use super::heat::{HeatGauge, hottest_patch};
use crate::method::flood::{Flood, Run, box_of};
use crate::method::{Rect, Region};
use crate::quantile::{median, median_or_zero, quantile};

/// The zone begins at this share of the pool's usual height, unless the pool's outline lies higher.
const ZONE_SHARE: f64 = 0.25;
/// The shares that are tried for the outline. A keyhole is some seven times as bright as the melt round it.
const OUTLINE_SHARES: [f64; 5] = [0.14, 0.18, 0.25, 0.35, 0.45];
/// An outline round more of the picture than this holds the pool's glow too.
const MOST_COVER: f64 = 0.25;
/// So does one whose area's quartiles lie further apart than this share of it.
const MOST_WAVERING: f64 = 0.35;
/// A pool is flooded if this share of its zone is saturated.
const FLOODED_SHARE: f64 = 0.25;
/// It may then be any number of times brighter than it reads, so the outline lies at this share, round its top.
pub(super) const TOP_SHARE: f64 = 0.7;
/// A pool has this many times the pixels of the next brightest thing. One of many drops has not.
const DOMINANCE: f64 = 3.0;

/// The largest patch of a frame above some count.
#[derive(Clone, Copy)]
pub(super) struct Largest {
    pub rect: Rect,
    pub pixels: usize,
    /// Those of the next largest.
    rival: usize,
    /// Those of its own that have its peak's count.
    saturated: usize,
}

impl Largest {
    pub fn of(frame: Frame<'_>, from: f64, region: &Region) -> Option<Self> {
        let (mut best, mut rival, mut scratch) = (Vec::new(), 0, Vec::new());
        let pixels = |runs: &[Run]| runs.iter().map(|run| run.pixels()).sum::<usize>();
        let mut most = 0;
        Flood::new(frame, from.ceil() as u16, region.clone(), &mut scratch).for_each(|runs| {
            rival = rival.max(pixels(runs).min(most));
            if pixels(runs) > most {
                (best, most) = (runs.to_vec(), pixels(runs));
            }
        });
        let counts = best.iter().flat_map(|run| run.indexes(frame.size.width())).map(|index| frame.count(index));
        // Compression roughens a saturated patch by a few hundredths.
        let peak = counts.clone().max()?;
        let top = f64::from(peak) - 0.05 * (f64::from(peak) - from);
        let saturated = counts.filter(|&count| f64::from(count) >= top).count();
        Some(Self { rect: box_of(&best)?, pixels: most, rival, saturated })
    }
}

/// The brightest thing in those samples that have one. Levels are in counts.
pub(super) struct Brightest<'a> {
    /// The samples, each with the number of its recording.
    lit: Vec<(usize, Frame<'a>)>,
    region: &'a Region,
    black: f64,
    /// Its usual height over black.
    pub height: f64,
}

impl<'a> Brightest<'a> {
    /// There is none unless some sample stands more than `least` above black. `owners` has each sample's recording.
    pub fn find(samples: Frames<'a>, owners: &[usize], region: &'a Region, [black, least]: [f64; 2]) -> Option<Self> {
        let heats: Vec<f64> = samples.iter().map(|frame| f64::from(hottest_patch(frame, region)) - black).collect();
        let lit =
            (0..).zip(HeatGauge::welding(&heats)).filter(|&(index, is_welding)| is_welding && heats[index] > least);
        let lit: Vec<usize> = lit.map(|(index, _)| index).collect();
        let height = median(lit.iter().map(|&index| heats[index]))?;
        Some(Self {
            lit: lit.iter().map(|&index| (owners[index], samples.get(index))).collect(),
            region,
            black,
            height,
        })
    }

    pub fn level(&self, share: f64) -> f64 {
        self.black + share * self.height
    }

    /// In each sample that reaches a level.
    pub fn patches(&self, level: f64) -> Vec<Largest> {
        self.lit.iter().filter_map(|&(_, frame)| Largest::of(frame, level, self.region)).collect()
    }

    /// Whether it is far larger than anything else that is bright.
    pub fn dominates(&self) -> bool {
        let ratios = self
            .patches(self.level(ZONE_SHARE))
            .into_iter()
            .map(|patch| patch.pixels as f64 / patch.rival.max(1) as f64);
        median_or_zero(ratios) >= DOMINANCE
    }

    /// Whether the largest of the bright things is also the largest of the very brightest. No drop outshines its pool.
    pub fn is_brightest_too(&self) -> bool {
        let holds_top = |&&(_, frame): &&(usize, Frame<'_>)| {
            let [zone, top] = [ZONE_SHARE, TOP_SHARE].map(|share| Largest::of(frame, self.level(share), self.region));
            zone.zip(top).is_some_and(|(zone, top)| zone.rect.holds(top.rect))
        };
        2 * self.lit.iter().filter(holds_top).count() > self.lit.len()
    }

    /// Whether it mostly lies between where it was and where it will be, as a pool does and one drop after another does not.
    pub fn keeps_course(&self) -> bool {
        let zone = |&(owner, frame): &(usize, Frame<'_>)| {
            Some((owner, Largest::of(frame, self.level(ZONE_SHARE), self.region)?.rect))
        };
        let zones: Vec<(usize, Rect)> = self.lit.iter().filter_map(zone).collect();
        let is_on_course = |&[(_, before), (_, now), (_, after)]: &[(usize, Rect); 3]| {
            let off = |axis: usize| (now.middle()[axis] - before.middle()[axis].midpoint(after.middle()[axis])).abs();
            off(0).max(off(1)) <= f32::from(now.w.max(now.h))
        };
        let threes = zones.array_windows::<3>().filter(|[first, _, last]| first.0 == last.0);
        2 * threes.clone().filter(|three| is_on_course(three)).count() > threes.count()
    }

    /// The levels of the pool's outline and of the zone.
    pub fn levels(&self) -> [f64; 2] {
        let saturation =
            self.patches(self.level(ZONE_SHARE)).into_iter().map(|patch| patch.saturated as f64 / patch.pixels as f64);
        let saturation = median_or_zero(saturation);
        let is_pool_alone = |share: &f64| {
            let areas = Vec::from_iter(self.patches(self.level(*share)).iter().map(|patch| patch.pixels as f64));
            let [low, usual, high] = [0.25, 0.5, 0.75].map(|share| quantile(areas.clone(), share));
            usual < MOST_COVER * self.region.pixels() as f64 && high - low < MOST_WAVERING * usual
        };
        let [lower @ .., highest] = OUTLINE_SHARES;
        let share = if saturation >= FLOODED_SHARE {
            TOP_SHARE
        } else {
            lower.into_iter().find(is_pool_alone).unwrap_or(highest)
        };
        [self.level(share), self.level(share.max(ZONE_SHARE))]
    }
}
