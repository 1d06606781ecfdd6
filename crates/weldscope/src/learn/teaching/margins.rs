//! How far good welds stray from their usual course, and so how far a weld may.

use std::collections::BTreeMap;

use weldscope_classify::{Band, Cue, Margin, Measure, Position};

use super::leeway::{BRIEFEST, for_brevity, gross_change, is_moved_by_drops, is_watched, least_change};
use super::lesson::{Lesson, mean};
use crate::verdict::taught::RunningMeans;

/// Each span of frames is this many times the one before.
const SPAN_FACTOR: usize = 4;
/// What varies along a weld is seen many times over, and may stray by this many deviations.
const DEVIATIONS: f32 = 4.4;
/// What varies from part to part is seen only once in each. As in Student's distribution, it may stray further: by this
/// many deviations over one less than their number.
const DEVIATIONS_FOR_FEW: f32 = 16.0;
/// A position's own deviation rests on few welds, and counts with this share where it is more than that of all.
const OWN_SHARE: f32 = 0.8;
/// Not all noise is normal. So a margin also lies this many deviations of the parts' own extremes beyond their mean,
/// or this many where drops move a measure.
const EXTREME_DEVIATIONS: [f32; 2] = [4.5, 9.0];
/// And this many times as far out as any taught part went.
const EXTREME_FACTORS: [f32; 2] = [1.3, 2.0];
/// Drops that come by chance give the root of their count a deviation of 0.5. Above this, they come in bursts, and
/// their count has outliers too.
const CHANCE_DEVIATION: f32 = 0.7;
/// A change lasts if it does so for this many frames, or for a whole weld.
const LONG_FRAMES: usize = 256;
/// Four parts show next to nothing of how parts differ. A pool is then taken to differ between them by this many times
/// what it does from moment to moment, and with more parts by quickly less.
const FEW_OTHERS: f32 = 3.0;
const ASSUMED_FACTOR: f32 = 1.25;

/// The numbers of frames whose means are judged, up to all that nearly every weld has.
fn spans(lessons: &[Lesson<'_>], position: &Position) -> Vec<usize> {
    let mut lengths = Vec::from_iter(lessons.iter().map(|lesson| lesson.frames));
    lengths.sort_unstable();
    let longest = position
        .least_frames
        .unwrap_or(lengths[(lengths.len() - 1) / 3])
        .clamp(BRIEFEST, lengths[lengths.len() - 1].max(BRIEFEST));
    let briefer = std::iter::successors(Some(BRIEFEST), |frames| Some(SPAN_FACTOR * frames));
    briefer
        .take_while(|&frames| 3 * frames <= 2 * longest || (frames == BRIEFEST && frames < longest))
        .chain([longest])
        .collect()
}

/// What the means of one span did in the welds of one position, or of all.
#[derive(Clone, Debug)]
struct Strays {
    squares: f64,
    count: usize,
    /// For each part, the furthest below the course and above it.
    extremes: Vec<Option<[f32; 2]>>,
    /// For each part, the sum of its means and their number.
    sums: Vec<(f64, usize)>,
}

impl Strays {
    fn new(parts: usize) -> Self {
        Self { squares: 0.0, count: 0, extremes: vec![None; parts], sums: vec![(0.0, 0); parts] }
    }

    fn reach(&mut self, part: usize, [below, above]: [f32; 2]) {
        let known = self.extremes[part].get_or_insert_default();
        *known = [known[0].max(below), known[1].max(above)];
    }

    fn add(&mut self, other: &Self) {
        self.squares += other.squares;
        self.count += other.count;
        for (part, extremes) in other.extremes.iter().enumerate() {
            extremes.iter().for_each(|&extremes| self.reach(part, extremes));
            self.sums[part] = (self.sums[part].0 + other.sums[part].0, self.sums[part].1 + other.sums[part].1);
        }
    }

    fn parts(&self) -> usize {
        self.extremes.iter().flatten().count()
    }

    /// The deviation of a new weld. The course was fitted to these, and so lies nearer to them than it will to that.
    fn for_new(&self, mean_square: f32) -> f32 {
        let parts = self.parts().max(2) as f32;
        (mean_square * (parts + 1.0) / (parts - 1.0)).sqrt()
    }

    fn deviation(&self) -> f32 {
        self.for_new((self.squares / self.count.max(1) as f64) as f32)
    }

    /// The deviation of whole parts' means.
    fn between_parts(&self) -> f32 {
        let means = self.sums.iter().filter(|(_, count)| *count > 0).map(|(sum, count)| (sum / *count as f64) as f32);
        self.for_new(mean(means.map(|mean| mean * mean)).unwrap_or(0.0))
    }
}

fn strays(band: &Band, lessons: &[Lesson<'_>], fade: usize, spans: &[usize]) -> Vec<Strays> {
    let mut strays = vec![Strays::new(lessons.len()); spans.len()];
    for (part, lesson) in lessons.iter().enumerate() {
        let mut means = RunningMeans::new(spans.iter().copied());
        for sample in lesson.samples(band, fade) {
            for (mean, strays) in means.push(sample).zip(&mut strays) {
                let Some(distance) = mean.map(|mean| mean.distance()) else { continue };
                strays.squares += f64::from(distance * distance);
                strays.count += 1;
                strays.sums[part] = (strays.sums[part].0 + f64::from(distance), strays.sums[part].1 + 1);
                strays.reach(part, [-distance, distance]);
            }
        }
    }
    strays
}

/// Gives the bands of all positions their margins. What one position's welds did, another's may do too.
pub(super) fn set_margins(positions: &mut [Position], lessons: &[Vec<Lesson<'_>>], cue: Cue, sensitivity: f64) {
    /// A span's frames, or none for a whole weld.
    fn kind(spans: &[usize], index: usize) -> Option<usize> {
        (index + 1 < spans.len()).then_some(spans[index])
    }
    let spans = Vec::from_iter(positions.iter().zip(lessons).map(|(position, lessons)| spans(lessons, position)));
    let mut of_all = BTreeMap::<(Measure, Option<usize>), Strays>::new();
    let mut own = Vec::new();
    for ((position, lessons), spans) in positions.iter().zip(lessons).zip(&spans) {
        for band in &position.bands {
            let found = strays(band, lessons, position.fade, spans);
            for (index, strays) in found.iter().enumerate() {
                of_all
                    .entry((band.measure, kind(spans, index)))
                    .or_insert_with(|| Strays::new(lessons.len()))
                    .add(strays);
            }
            own.push(found);
        }
    }

    let mut own = own.into_iter();
    for (position, spans) in positions.iter_mut().zip(&spans) {
        let pool_width = pool_width(&position.bands);
        let of_count = of_all.get(&(Measure::SpatterCount, kind(spans, 0)));
        let has_bursts = of_count.is_some_and(|strays| strays.deviation() > CHANCE_DEVIATION);
        for (band, own) in position.bands.iter_mut().zip(&mut own) {
            let of_span = |index: usize| &of_all[&(band.measure, kind(spans, index))];
            let margin = |index: usize| {
                let strays = of_span(index);
                let spread = Spread {
                    deviation: strays.deviation().max(OWN_SHARE * own[index].deviation()),
                    strays,
                    has_bursts,
                    of_moments: of_span(0).deviation(),
                };
                let frames = spans[index];
                let is_longest = index + 1 == spans.len();
                let [below, above] = [false, true].map(|is_high| {
                    let least = least_change(band.measure, band.typical, pool_width)
                        * for_brevity(band.measure, frames, is_high);
                    let is_watched =
                        own[index].parts() > 1 && is_watched(band.measure, cue, frames, is_longest, is_high);
                    is_watched.then(|| {
                        spread.margin(band, frames >= LONG_FRAMES || is_longest, frames, is_high).max(least)
                            / sensitivity as f32
                    })
                });
                below.or(above)?;
                Some(Margin { frames, below, above, deviation: spread.deviation })
            };
            band.margins = (0..spans.len()).filter_map(margin).collect();
            never_stricter_when_briefer(&mut band.margins);
        }
        position.bands.retain(|band| !band.margins.is_empty());
    }
}

/// What may last may also be brief.
fn never_stricter_when_briefer(margins: &mut [Margin]) {
    let (mut below, mut above) = (0.0f32, 0.0f32);
    for margin in margins.iter_mut().rev() {
        for (side, widest) in [(&mut margin.below, &mut below), (&mut margin.above, &mut above)] {
            if let Some(side) = side {
                *widest = widest.max(*side);
                *side = *widest;
            }
        }
    }
}

/// In pixels.
pub(super) fn pool_width(bands: &[Band]) -> Option<f32> {
    bands.iter().find(|band| band.measure == Measure::PoolWidth).map(|band| band.measure.unscaled(band.typical) as f32)
}

struct Spread<'a> {
    deviation: f32,
    /// That of the briefest means.
    of_moments: f32,
    strays: &'a Strays,
    /// Whether the good welds' spatter varies more than chance explains.
    has_bursts: bool,
}

impl Spread<'_> {
    fn margin(&self, band: &Band, is_long: bool, frames: usize, is_high: bool) -> f32 {
        let others = (self.strays.parts() - 1) as f32;
        let between = self.strays.between_parts().min(self.deviation);
        let along = (self.deviation.powi(2) - between.powi(2)).max(0.0).sqrt();
        let assumed = if band.measure.is_of_spatter() {
            0.0
        } else {
            ASSUMED_FACTOR * self.of_moments * (FEW_OTHERS / others).min(1.0).powi(2)
        };
        let between = between.max(assumed);
        let if_normal = (DEVIATIONS * along).hypot((DEVIATIONS + DEVIATIONS_FOR_FEW / others) * between);

        let extremes = || self.strays.extremes.iter().flatten().map(|extremes| extremes[usize::from(is_high)]);
        let (furthest, usual) = (extremes().fold(0.0, f32::max), mean(extremes()).unwrap_or(0.0));
        let spread = (extremes().map(|extreme| (extreme - usual).powi(2)).sum::<f32>() / others).sqrt();
        let kind = usize::from(
            is_moved_by_drops(band.measure, frames, is_high)
                || (self.has_bursts && is_high && band.measure.is_of_spatter()),
        );
        let margin = if_normal.max(usual + EXTREME_DEVIATIONS[kind] * spread).max(EXTREME_FACTORS[kind] * furthest);
        gross_change(band, furthest, is_long, is_high).map_or(margin, |change| margin.min(furthest + change))
    }
}
