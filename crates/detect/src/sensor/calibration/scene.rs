//! What the bright things in a scene are: the melt pool, fixtures, or whatever a lamp shines on.

use weldscope_frames::Frames;

use super::fixtures::{Lasting, lasting};
use super::heat::hottest_patch;
use super::pool::{Brightest, Largest, TOP_SHARE};
use crate::method::{Rect, Region};
use crate::quantile::{median_or_zero, quantile};
use crate::sensor::background::coldest;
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
/// Something that never changes is the pool only if nothing that flies is brighter. This much is left to noise.
const AS_BRIGHT: f64 = 0.9;
/// What glows by its own heat is in a few patches. This many that are always bright take a lamp.
const LAMP_PATCHES: usize = 30;
/// A zone may be this many times smaller than usual before the laser counts as off.
const MOST_SHRINKING: f64 = 12.0;
const MOST_SHRINKING_UNDER_LAMP: f64 = 3.0;
/// No zone is smaller than the square of four pixels by which a pool is found.
const LEAST_ZONE_AREA: f64 = 4.0;
/// Without a pool, a zone must be this many times as large as whatever was seen.
const OVER_DROPS: f64 = 4.0;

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

/// What a scene is read from.
#[derive(Clone, Copy)]
pub(super) struct Survey<'a> {
    pub samples: Frames<'a>,
    /// The number of each sample's recording.
    pub owners: &'a [usize],
    pub region: &'a Region,
    pub black: f64,
    pub noise: f64,
}

impl Scene {
    pub fn new(survey: Survey<'_>) -> Self {
        let Survey { samples, owners, region, black, noise } = survey;
        let highest = samples.iter().map(|frame| f64::from(hottest_patch(frame, region)) - black).fold(0.0, f64::max);
        let from = black + (FIXTURE_SHARE * highest).max(LIVELY_DEVIATIONS * noise);
        let lasting = lasting(samples, &coldest(samples), from.ceil() as u16, region);
        let has_lamp = samples.len() > 1 && lasting.len() >= LAMP_PATCHES;
        let mut fixtures: Vec<&Lasting> = lasting.iter().filter(|patch| patch.is_steady || has_lamp).collect();

        let words = without(samples, &fixtures, black);
        let least_lively = if samples.len() > 1 { LIVELY_DEVIATIONS } else { POOL_DEVIATIONS } * noise;
        let least_lively = least_lively.max(if fixtures.is_empty() { 0.0 } else { OVER_SKIRT * (from - black) });
        let lively = Brightest::find(
            Frames::new(&words, samples.size(), samples.encoding()),
            owners,
            region,
            [black, least_lively],
        );
        let whole = Brightest::find(samples, owners, region, [black, POOL_DEVIATIONS * noise]);
        let is_steady_pool = |whole: &&Brightest<'_>| {
            let brightest = fixtures.iter().map(|fixture| fixture.peak).fold(0.0, f64::max);
            brightest >= whole.level(AS_BRIGHT) && whole.dominates()
        };
        let brightest = match (&lively, whole.as_ref().filter(is_steady_pool)) {
            _ if has_lamp => whole.as_ref(),
            (Some(lively), _) if lively.keeps_course() => Some(lively),
            (_, Some(steady)) => {
                fixtures.clear();
                Some(steady)
            }
            (Some(lively), None) if lively.dominates() || samples.len() == 1 => Some(lively),
            _ => None,
        };
        let mut scene = match brightest.filter(|brightest| samples.len() == 1 || brightest.is_brightest_too()) {
            Some(brightest) if has_lamp => Self::under_lamp(brightest),
            Some(brightest) => Self::of_pool(brightest, &fixtures, black),
            None => Self::without_pool(survey, lively.as_ref(), highest),
        };
        let zones = scene.pool.as_ref().map_or(&[][..], |pool| &pool.zones);
        let passes_for_zone =
            |fixture: &&Lasting| fixture.peak >= scene.zone_level && fixture.rect.area() >= scene.zone_min_area;
        let boxes = fixtures
            .into_iter()
            .filter(passes_for_zone)
            .map(|fixture| fixture.rect.grown(PAST_FIXTURE, samples.size()));
        scene.covered = boxes.filter(|rect| !zones.iter().any(|zone| zone.meets(*rect))).collect();
        Self { has_lamp, ..scene }
    }

    fn of_pool(brightest: &Brightest<'_>, fixtures: &[&Lasting], black: f64) -> Self {
        let warm = fixtures.iter().map(|fixture| fixture.peak).filter(|&peak| peak < brightest.level(MOST_RISE));
        let above_fixtures = black + ABOVE_FIXTURE * (warm.fold(black, f64::max) - black);
        let [level, zone_level] = brightest.levels();
        Self::at_levels(brightest, [level, zone_level.max(above_fixtures)], MOST_SHRINKING)
    }

    fn at_levels(brightest: &Brightest<'_>, [level, zone_level]: [f64; 2], most_shrinking: f64) -> Self {
        let zones = Vec::from_iter(brightest.patches(zone_level).iter().map(|zone| zone.rect));
        let area = median_or_zero(zones.iter().map(|zone| zone.area().into()));
        let pixels = median_or_zero(brightest.patches(level).iter().map(|patch| patch.pixels as f64)) as usize;
        Self {
            pool: Some(Pool { peak: brightest.level(1.0), level, pixels, zones }),
            zone_level,
            zone_min_area: (area / most_shrinking).max(LEAST_ZONE_AREA) as u32,
            covered: Vec::new(),
            has_lamp: false,
        }
    }

    /// The lamp lights much of the scene with the laser off too, so only a large patch of the very brightest is a zone.
    fn under_lamp(brightest: &Brightest<'_>) -> Self {
        Self::at_levels(brightest, [brightest.level(TOP_SHARE); 2], MOST_SHRINKING_UNDER_LAMP)
    }

    /// The zone is left to whatever is far larger or brighter than anything that was seen.
    fn without_pool(survey: Survey<'_>, lively: Option<&Brightest<'_>>, highest: f64) -> Self {
        let zone_level = survey.black + (highest / 2.0).max(POOL_DEVIATIONS * survey.noise);
        let seen = lively.map(|lively| lively.patches(zone_level)).unwrap_or_default();
        let largest = quantile(seen.iter().map(|patch: &Largest| patch.rect.area().into()).collect(), 1.0);
        let zone_min_area = (OVER_DROPS * largest).max(LEAST_ZONE_AREA) as u32;
        Self { pool: None, zone_level, zone_min_area, covered: Vec::new(), has_lamp: false }
    }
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
