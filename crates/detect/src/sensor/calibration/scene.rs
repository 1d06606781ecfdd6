//! What the bright things in a scene are: the melt pool, fixtures, or whatever a lamp shines on.

use weldscope_frames::Frames;

use super::fixtures::{Lasting, lasting};
use super::heat::hottest_patch;
use super::pool::{Brightest, Patch, TOP_SHARE};
use super::survey::Survey;
use crate::method::Rect;
use crate::quantile::{median_or_zero, quantile};
use crate::sensor::background::level_in;
use crate::sensor::thresholds::POOL_DEVIATIONS;

/// Something that moves or flickers may be a pool from this many deviations of the noise on. It takes
/// [`POOL_DEVIATIONS`] for something that does neither.
const LIVELY_DEVIATIONS: f64 = 12.0;
/// Fixtures are looked for above this share of the brightest thing's height.
const FIXTURE_SHARE: f64 = 0.1;
/// That leaves their skirts, so what else is bright must be this many times as high.
const OVER_SKIRT: f64 = 1.5;
/// The zone rises above a fixture of up to this share of the pool's height. A brighter one is covered.
const MOST_RISE: f64 = 0.4;
/// It then begins this many times as high as the fixture.
const ABOVE_FIXTURE: f64 = 1.25;
/// A fixture's cover reaches this many pixels past it.
const PAST_FIXTURE: u16 = 2;
/// What glows by its own heat is in a few smooth patches. This many patches, or glints in one, take a lamp.
const MANY_MARKS: usize = 30;
/// A surface under a lamp takes up this share of the picture.
const LIT_SHARE: f64 = 0.1;
/// Among many marks, a pool that never moves has this many times the pixels of any other.
const OVER_MARKS: usize = 3;
/// A zone may be this many times smaller than usual before the laser counts as off.
const MOST_SHRINKING: f64 = 12.0;
/// It may shrink only this far if it could otherwise be taken for a drop or a glint.
const LEAST_SHRINKING: f64 = 3.0;
/// A zone is this many times as large as the other bright things of most frames.
const OVER_DROPS: f64 = 2.0;
/// A zone that is this many times as long as it is wide takes in a seam.
const SEAM_WIDTHS: f64 = 3.0;
/// A fresh pool then fills this share of the square of that width.
const FRESH_SHARE: f64 = 0.6;
/// No zone is smaller than the square of four pixels by which a pool is found.
const LEAST_ZONE_AREA: f64 = 4.0;

/// Levels are in counts.
pub(super) struct Scene {
    pub pool: Option<Pool>,
    pub zone_level: f64,
    pub zone_min_area: u32,
    /// The fixtures that would pass for the zone.
    pub covered: Vec<Rect>,
    pub has_lamp: bool,
}

pub(super) struct Pool {
    /// Its usual peak.
    pub peak: f64,
    /// Where its outline lies.
    pub level: f64,
    /// The usual pixels within that.
    pub pixels: usize,
    /// The zone's box in each sample that has one.
    pub zones: Vec<Rect>,
}

impl Scene {
    pub fn new(survey: Survey<'_>) -> Self {
        let Survey { samples, region, black, noise, .. } = survey;
        let highest = samples.iter().map(|frame| f64::from(hottest_patch(frame, region)) - black).fold(0.0, f64::max);
        let least_lasting = (FIXTURE_SHARE * highest).max(LIVELY_DEVIATIONS * noise);
        let whole = Brightest::find(samples, survey, POOL_DEVIATIONS * noise);
        if samples.len() == 1 {
            return whole
                .map_or_else(|| Self::without_pool(survey, None, highest), |whole| Self::of_pool(&whole, &[], black));
        }
        let lasting = lasting(survey, (black + least_lasting).ceil() as u16);
        let is_lit_surface =
            |patch: &Lasting| patch.glints >= MANY_MARKS && patch.pixels as f64 > LIT_SHARE * region.pixels() as f64;
        if let Some(whole) = whole.as_ref().filter(|_| lasting.iter().any(is_lit_surface)) {
            // The lamp lights it with the laser off too, so only a large patch of the very brightest is a zone.
            return Self { has_lamp: true, ..Self::at_levels(whole, [whole.level(TOP_SHARE); 2], LEAST_SHRINKING) };
        }

        let has_marks = lasting.len() >= MANY_MARKS;
        let fixtures =
            Vec::from_iter(lasting.iter().filter(|patch| patch.is_steady || (has_marks && is_mark(patch, &lasting))));
        let words = without(samples, &fixtures, black);
        let least_lively = if fixtures.is_empty() { LIVELY_DEVIATIONS * noise } else { OVER_SKIRT * least_lasting };
        let lively = Brightest::find(Frames::new(&words, samples.size(), samples.encoding()), survey, least_lively);
        // What is steady and cut by the frame's edge reaches in from outside, unless nothing else is as bright.
        let largest = fixtures.iter().max_by_key(|fixture| fixture.pixels);
        let may_be_steady = !has_marks
            && largest.is_some_and(|largest| !largest.is_at_edge || largest.peak - black > TOP_SHARE * highest);
        // Among many marks, one that is not quite in every frame keeps its course too.
        let may_be_lively = |lively: &&Brightest<'_>| !has_marks || (lively.keeps_course() && lively.dominates());
        let mut scene =
            match (lively.as_ref().filter(may_be_lively), whole.filter(|whole| may_be_steady && whole.dominates())) {
                (Some(lively), _) if lively.keeps_course() => Self::of_pool(lively, &fixtures, black),
                (_, Some(steady)) => Self::of_pool(&steady, &[], black),
                (Some(lively), None) if lively.dominates() => Self::of_pool(lively, &fixtures, black),
                _ => Self { has_lamp: has_marks, ..Self::without_pool(survey, lively.as_ref(), highest) },
            };
        scene.cover(&fixtures, samples);
        scene
    }

    fn cover(&mut self, fixtures: &[&Lasting], samples: Frames<'_>) {
        let zones = self.pool.as_ref().map_or(&[][..], |pool| &pool.zones);
        let passes_for_zone =
            |fixture: &&&Lasting| fixture.peak >= self.zone_level && fixture.rect.area() >= self.zone_min_area;
        let boxes =
            fixtures.iter().filter(passes_for_zone).map(|fixture| fixture.rect.grown(PAST_FIXTURE, samples.size()));
        // A cover must not hide the pool, though it may lie within the box of a far larger one.
        let hides = |cover: Rect, zone: &Rect| {
            cover.meets(*zone) && f64::from(zone.area()) < MOST_SHRINKING * f64::from(cover.area())
        };
        self.covered = boxes.filter(|&cover| !zones.iter().any(|zone| hides(cover, zone))).collect();
    }

    fn of_pool(brightest: &Brightest<'_>, fixtures: &[&Lasting], black: f64) -> Self {
        let warm = fixtures.iter().map(|fixture| fixture.peak).filter(|&peak| peak < brightest.level(MOST_RISE));
        let above_fixtures = black + ABOVE_FIXTURE * (warm.fold(black, f64::max) - black);
        let [level, zone_level] = brightest.levels();
        Self::at_levels(brightest, [level, zone_level.max(above_fixtures)], MOST_SHRINKING)
    }

    fn at_levels(brightest: &Brightest<'_>, [level, zone_level]: [f64; 2], most_shrinking: f64) -> Self {
        let zones = brightest.patches(zone_level);
        let area = median_or_zero(zones.iter().map(|zone| zone.rect.area().into()));
        let over_drops = OVER_DROPS * quantile(zones.iter().map(|zone| zone.rival_area.into()).collect(), 0.75);
        let pixels = median_or_zero(brightest.patches(level).iter().map(|patch| patch.pixels as f64)) as usize;
        let mut least_area = over_drops.clamp(area / most_shrinking, area / LEAST_SHRINKING);
        if zone_level >= brightest.level(TOP_SHARE) {
            least_area = least_area.min(fresh_pool_area(&zones));
        }
        Self {
            pool: Some(Pool {
                peak: brightest.level(1.0),
                level,
                pixels,
                zones: zones.iter().map(|zone| zone.rect).collect(),
            }),
            zone_level,
            zone_min_area: least_area.max(LEAST_ZONE_AREA) as u32,
            covered: Vec::new(),
            has_lamp: false,
        }
    }

    /// The zone is left to whatever is far larger or brighter than anything that was seen.
    fn without_pool(
        Survey { samples, region, black, noise, .. }: Survey<'_>,
        lively: Option<&Brightest<'_>>,
        highest: f64,
    ) -> Self {
        let palest = samples.iter().map(|frame| level_in(frame, region)).fold(black, f64::max);
        let zone_level = (black + highest / 2.0).max(palest + POOL_DEVIATIONS * noise);
        let seen = lively.map(|lively| lively.patches(zone_level)).unwrap_or_default();
        let largest = quantile(seen.iter().map(|patch| patch.rect.area().max(patch.rival_area).into()).collect(), 1.0);
        let zone_min_area = (2.0 * OVER_DROPS * largest).max(LEAST_ZONE_AREA) as u32;
        Self { pool: None, zone_level, zone_min_area, covered: Vec::new(), has_lamp: false }
    }
}

/// The least area of a pool that has just ignited, where a saturated zone takes in a long seam, and so is far larger.
fn fresh_pool_area(zones: &[Patch]) -> f64 {
    let length = |zone: &Patch| f64::from(zone.rect.w.max(zone.rect.h));
    let width = median_or_zero(zones.iter().map(|zone| zone.pixels as f64 / length(zone)));
    let has_seam = median_or_zero(zones.iter().map(length)) >= SEAM_WIDTHS * width;
    if has_seam { FRESH_SHARE * width * width } else { f64::MAX }
}

/// Under a lamp, fixtures flicker as it does. Only a patch that is far larger than the rest, and whole, may be a pool.
fn is_mark(patch: &Lasting, all: &[Lasting]) -> bool {
    patch.is_at_edge || all.iter().filter(|other| OVER_MARKS * other.pixels > patch.pixels).count() > 1
}

/// The samples' words, with some fixtures painted black.
fn without(samples: Frames<'_>, fixtures: &[&Lasting], black: f64) -> Vec<u16> {
    let mut words = Vec::with_capacity(samples.len() * samples.size().pixels());
    for frame in samples.iter() {
        let start = words.len();
        words.extend_from_slice(frame.words);
        for run in fixtures.iter().flat_map(|fixture| &fixture.runs) {
            words[start..][run.indexes(frame.size.width())].fill(black as u16 ^ frame.encoding.flip);
        }
    }
    words
}
