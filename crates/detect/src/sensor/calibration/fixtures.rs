//! What is bright in every frame: a nozzle, a clamp, a logo, whatever a lamp shines on, or a pool that never moves.

use weldscope_frames::{Encoding, Frame};

use super::survey::Survey;
use crate::method::flood::{Flood, Run, box_of};
use crate::method::{Rect, Region};
use crate::quantile::quantile;
use crate::sensor::background::{coldest, level_in};

/// The light of a fixture varies by less than this share. A pool flickers by more.
const MOST_FLICKER: f64 = 0.04;
/// Flicker is the spread between this share of the frames and its opposite, since drops pass in a few.
const ODD_FRAMES: f64 = 0.2;
/// A pool flickers most at its rim, so the light is summed this many pixels past that.
const PAST_RIM: u16 = 3;
/// Anything smaller is a hot pixel.
const LEAST_PIXELS: usize = 4;
/// A glint stands above the pixels this far to all four sides, by this share of its brightness and this many
/// deviations of the noise.
const GLINT_REACH: usize = 2;
const GLINT_SHARE: f64 = 0.1;
const GLINT_DEVIATIONS: f64 = 5.0;

/// A patch that is bright in every frame. It is measured where each pixel is at its coldest.
pub(super) struct Lasting {
    pub rect: Rect,
    pub runs: Vec<Run>,
    pub pixels: usize,
    /// Its greatest count.
    pub peak: f64,
    /// The small bright marks of its texture. What glows by its own heat is smooth.
    pub glints: usize,
    /// Whether neither it nor its hottest part flickers. One frame cannot show that.
    pub is_steady: bool,
    pub is_at_edge: bool,
}

/// The patches that reach a count in all samples.
pub(super) fn lasting(survey: Survey<'_>, from: u16) -> Vec<Lasting> {
    let Survey { samples, region, .. } = survey;
    let (size, floor) = (samples.size(), coldest(samples));
    let levels = Vec::from_iter(samples.iter().map(|frame| level_in(frame, region)));
    let (mut found, mut scratch) = (Vec::new(), Vec::new());
    let picture = Frame { words: &floor, size, encoding: Encoding::UNSIGNED };
    Flood::new(picture, from, region.clone(), &mut scratch).for_each(|runs| {
        let indexes = runs.iter().flat_map(|run| run.indexes(size.width()));
        let pixels = indexes.clone().count();
        let (Some(rect), Some(hottest), LEAST_PIXELS..) =
            (box_of(runs), indexes.clone().max_by_key(|&index| floor[index]), pixels)
        else {
            return;
        };
        let [x, y] = [hottest % size.width(), hottest / size.width()].map(|place| place as u16);
        let parts = [rect.grown(PAST_RIM, size), Rect { x, y, w: 1, h: 1 }.grown(rect.w.min(rect.h) / 2, size)];
        let Region { columns, rows } = Region::of(rect);
        found.push(Lasting {
            rect,
            runs: runs.into(),
            pixels,
            peak: floor[hottest].into(),
            glints: indexes.filter(|&index| is_glint(survey, &floor, index)).count(),
            is_steady: samples.len() > 1 && parts.into_iter().all(|part| is_steady(survey, &levels, part)),
            is_at_edge: [(columns, &region.columns), (rows, &region.rows)]
                .iter()
                .any(|(own, all)| own.start == all.start || own.end == all.end),
        });
    });
    found
}

fn is_steady(Survey { samples, .. }: Survey<'_>, levels: &[f64], rect: Rect) -> bool {
    let (width, part) = (samples.size().width(), Region::of(rect));
    let light = |(frame, level): (Frame<'_>, &f64)| {
        let of_row = |y: usize| part.columns.clone().map(|x| u64::from(frame.count(y * width + x))).sum::<u64>();
        part.rows.clone().map(of_row).sum::<u64>() as f64 - level * part.pixels() as f64
    };
    let lights = Vec::from_iter(samples.iter().zip(levels).map(light));
    let [low, high] = [ODD_FRAMES, 1.0 - ODD_FRAMES].map(|share| quantile(lights.clone(), share));
    high - low < MOST_FLICKER * high
}

fn is_glint(Survey { samples, black, noise, .. }: Survey<'_>, floor: &[u16], index: usize) -> bool {
    let own = f64::from(floor[index]);
    let below = own - (GLINT_SHARE * (own - black)).max(GLINT_DEVIATIONS * noise);
    let is_lower = |other: usize| floor.get(other).is_some_and(|&count| f64::from(count) < below);
    let steps = [GLINT_REACH, GLINT_REACH * samples.size().width()];
    steps.into_iter().all(|step| is_lower(index + step) && is_lower(index.wrapping_sub(step)))
}
