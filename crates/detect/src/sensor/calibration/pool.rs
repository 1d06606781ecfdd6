//! Whether the main bright thing in some frames is a melt pool, and where its outline lies.

use weldscope_frames::{Frame, Frames};

use super::heat::hottest_patch;
use super::survey::Survey;
use crate::method::Rect;
use crate::method::flood::{Flood, Run, box_of};
use crate::quantile::{median, median_or_zero, quantile};
use crate::sensor::background::level_in;

/// Bright things are told apart at this share of the hottest one's height.
const SEPARATING_SHARE: f64 = 0.2;
/// A patch's peak is what this share of its pixels reach, so that a letter or a drop before it does not set it.
const PEAK_SHARE: f64 = 0.015;
/// It is what at least this many reach.
const PEAK_PIXELS: usize = 4;
/// A sample is welding if its main patch's height times its size has this share of the greatest.
const WELDING_SHARE: f64 = 0.25;
/// The zone begins at this share of the pool's usual height, unless the pool's outline lies higher.
const ZONE_SHARE: f64 = 0.25;
/// The shares that are tried for the outline. A keyhole is some seven times as bright as the melt round it.
const OUTLINE_SHARES: [f64; 5] = [0.14, 0.18, 0.25, 0.35, 0.45];
/// An outline round more of the picture than this holds the pool's glow too.
const MOST_COVER: f64 = 0.25;
/// A saturated pool may be any number of times brighter than it reads, so its outline lies at this share.
pub(super) const TOP_SHARE: f64 = 0.7;
/// What has this share is as good as saturated, even after compression.
const SATURATED_SHARE: f64 = 0.9;
/// The outline rises evenly as the share of the zone that is so bright goes from a keyhole's to a flooded pool's.
const KEYHOLE: f64 = 0.27;
const FLOODED: f64 = 0.35;
/// A pool has this many times the light of the next brightest thing. One of many drops has not.
const DOMINANCE: f64 = 3.0;

/// The patch of a frame that has the most light above some count.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub rect: Rect,
    pub pixels: usize,
    /// The largest box of any other.
    pub rival_area: u32,
    /// Its light over that of the next.
    dominance: f64,
    peak: f64,
}

impl Patch {
    fn of(frame: Frame<'_>, from: f64, Survey { region, black, .. }: Survey<'_>) -> Option<Self> {
        let counts = |run: &Run| run.indexes(frame.size.width()).map(|index| frame.count(index));
        let (mut best, mut scratch, mut areas) = (Vec::new(), Vec::new(), Vec::new());
        let (mut most, mut next) = (0.0, 0.0f64);
        Flood::new(frame, from.ceil() as u16, region.clone(), &mut scratch).for_each(|runs| {
            let of_run = |run: &Run| f64::from(counts(run).map(u32::from).sum::<u32>()) - black * run.pixels() as f64;
            let light: f64 = runs.iter().map(of_run).sum();
            areas.extend(box_of(runs).map(Rect::area));
            next = next.max(light.min(most));
            if light > most {
                (best, most) = (runs.to_vec(), light);
            }
        });
        let rect = box_of(&best)?;
        let mut own = Vec::from_iter(best.iter().flat_map(counts));
        let pixels = own.len();
        let peak =
            *own.select_nth_unstable(pixels.saturating_sub(PEAK_PIXELS.max((PEAK_SHARE * pixels as f64) as usize))).1;
        let rival_area = areas.into_iter().filter(|&area| area != rect.area()).max().unwrap_or(0);
        Some(Self { rect, pixels, rival_area, dominance: most / next, peak: peak.into() })
    }
}

/// A sample that shows something bright.
struct Lit<'a> {
    /// The number of its recording.
    owner: usize,
    frame: Frame<'a>,
    patch: Patch,
}

/// The main bright thing, in those samples that have one. Levels are in counts.
pub(super) struct Brightest<'a> {
    lit: Vec<Lit<'a>>,
    survey: Survey<'a>,
    /// Its usual height over black.
    height: f64,
}

impl<'a> Brightest<'a> {
    /// There is none unless it stands more than `least` above the dark parts of its own frame.
    pub fn find(samples: Frames<'a>, survey: Survey<'a>, least: f64) -> Option<Self> {
        let as_lit = |(frame, &owner): (Frame<'a>, &usize)| {
            let (dark, hottest) = (level_in(frame, survey.region), f64::from(hottest_patch(frame, survey.region)));
            let patch = Patch::of(frame, dark + (SEPARATING_SHARE * (hottest - dark)).max(least / 2.0), survey)?;
            (patch.peak.min(hottest) - dark > least).then_some(Lit { owner, frame, patch })
        };
        let mut lit = Vec::from_iter(samples.iter().zip(survey.owners).filter_map(as_lit));
        // Once the laser is off, the main thing is a drop or the seam, and either has far less heat than the pool.
        let heats =
            Vec::from_iter(lit.iter().map(|lit| (lit.patch.peak - survey.black) * (lit.patch.pixels as f64).sqrt()));
        let least_heat = WELDING_SHARE * quantile(heats.clone(), 1.0);
        let mut heats = heats.into_iter();
        lit.retain(|_| heats.next() > Some(least_heat));
        let height = median(lit.iter().map(|lit| lit.patch.peak - survey.black))?;
        Some(Self { lit, survey, height })
    }

    pub fn level(&self, share: f64) -> f64 {
        self.survey.black + share * self.height
    }

    /// In each sample that reaches a level.
    pub fn patches(&self, level: f64) -> Vec<Patch> {
        self.lit.iter().filter_map(|lit| Patch::of(lit.frame, level, self.survey)).collect()
    }

    /// Whether it has far more light than anything else.
    pub fn dominates(&self) -> bool {
        median_or_zero(self.lit.iter().map(|lit| lit.patch.dominance)) >= DOMINANCE
    }

    /// Whether it mostly lies between where it was and where it will be, as a pool does and one drop after another does not.
    pub fn keeps_course(&self) -> bool {
        let is_on_course = |three: &&[Lit<'_>; 3]| {
            let [before, now, after] = three.each_ref().map(|lit| lit.patch.rect);
            let off = |axis: usize| (now.middle()[axis] - before.middle()[axis].midpoint(after.middle()[axis])).abs();
            off(0).max(off(1)) <= f32::from(now.w.max(now.h))
        };
        let threes = self.lit.array_windows::<3>().filter(|[first, _, last]| first.owner == last.owner);
        2 * threes.clone().filter(is_on_course).count() > threes.count()
    }

    fn usual_pixels(&self, share: f64) -> f64 {
        median_or_zero(self.patches(self.level(share)).iter().map(|patch| patch.pixels as f64))
    }

    /// The levels of the pool's outline and of the zone.
    pub fn levels(&self) -> [f64; 2] {
        let [lower @ .., highest] = OUTLINE_SHARES;
        let is_pool_alone = |share: &f64| self.usual_pixels(*share) < MOST_COVER * self.survey.region.pixels() as f64;
        let share = lower.into_iter().find(is_pool_alone).unwrap_or(highest);
        let saturated = self.usual_pixels(SATURATED_SHARE) / self.usual_pixels(ZONE_SHARE).max(1.0);
        let share = share + (TOP_SHARE - share) * ((saturated - KEYHOLE) / (FLOODED - KEYHOLE)).clamp(0.0, 1.0);
        [self.level(share), self.level(share.max(ZONE_SHARE))]
    }
}
