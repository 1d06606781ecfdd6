//! How far a weld may stray from the usual course, given how far the good ones did.

use std::collections::BTreeMap;

use weldscope_classify::{Band, Cue, Margin, Measure, Position};

use super::leeway::{BRIEFEST, for_brevity, gross_change, is_erratic, is_moved_by_drops, is_watched, least_change};
use super::lesson::Lesson;
use super::strays::Strays;

/// Each span of frames is this many times the one before.
const SPAN_FACTOR: usize = 4;
/// What varies along a weld is seen many times over, and may stray by this many deviations.
const DEVIATIONS: f32 = 4.4;
/// Where the glow is all that shows the laser, a whole weld's may fall by only this many.
const POWER_DEVIATIONS: f32 = 3.6;
/// What varies from part to part is seen only once in each. As in Student's distribution, it may stray further: by this
/// many deviations over one less than their number.
const DEVIATIONS_FOR_FEW: f32 = 16.0;
/// Four parts show next to nothing of how parts differ. A pool is then taken to differ between them by this many times
/// what it does from moment to moment, and with more parts by quickly less.
const FEW_OTHERS: f32 = 3.0;
const ASSUMED_FACTOR: f32 = 1.25;
/// A position's own deviation rests on few welds, and counts with this share where it is more than that of all.
const OWN_SHARE: f32 = 0.8;
/// Drops that come by chance give the root of their count a deviation of 0.5. Above this, they come in bursts.
const CHANCE_DEVIATION: f32 = 0.7;
/// Good welds that differ by more than the least change are of mixed processes, and the next may be of yet another. Its
/// margins are then this many times as wide.
const MIXED_FACTOR: f32 = 1.5;
/// From ten parts to fifty the margins narrow, and up to this share is given back for fewer false alarms. Not so for
/// the spatter and the power, whose noise is chance alone, and whose faults lie near it.
const MANY_WIDENING: f32 = 0.15;
const MANY_OTHERS: std::ops::Range<f32> = 9.0..49.0;
/// A change lasts if it does so for this many frames, or for a whole weld.
const LONG_FRAMES: usize = 256;

/// Not all noise is normal, so a margin also goes by the parts' own extremes.
struct Tail {
    /// It lies this many of their deviations beyond their mean.
    deviations: f32,
    /// And this many times as far out as any.
    factor: f32,
}

const LIGHT_TAIL: Tail = Tail { deviations: 4.5, factor: 1.3 };
const HEAVY_TAIL: Tail = Tail { deviations: 9.0, factor: 2.0 };
const POWER_TAIL: Tail = Tail { deviations: 0.0, factor: 1.3 };

/// The frames of some means.
#[derive(Clone, Copy, Debug)]
struct Span {
    frames: usize,
    /// Whether they are all that nearly every weld has.
    is_whole: bool,
}

impl Span {
    /// What it shares with the same span of a longer or a shorter weld.
    fn kind(self) -> Option<usize> {
        (!self.is_whole).then_some(self.frames)
    }
}

fn spans(lessons: &[Lesson<'_>], position: &Position) -> Vec<Span> {
    let mut lengths = Vec::from_iter(lessons.iter().map(|lesson| lesson.frames));
    lengths.sort_unstable();
    let whole = position.least_frames.unwrap_or(lengths[(lengths.len() - 1) / 3]).max(BRIEFEST);
    let briefer = std::iter::successors(Some(BRIEFEST), |frames| Some(SPAN_FACTOR * frames));
    let briefer = briefer.take_while(|&frames| 3 * frames <= 2 * whole || (frames == BRIEFEST && frames < whole));
    briefer.map(|frames| Span { frames, is_whole: false }).chain([Span { frames: whole, is_whole: true }]).collect()
}

/// What all the positions of a part have in common. What one's welds did, another's may do too.
struct Shared {
    strays: BTreeMap<(Measure, Option<usize>), Strays>,
    cue: Cue,
    is_erratic: bool,
    sensitivity: f32,
}

/// Gives the bands of all positions their margins.
pub(super) fn set_margins(positions: &mut [Position], lessons: &[Vec<Lesson<'_>>], cue: Cue, sensitivity: f64) {
    let spans = Vec::from_iter(positions.iter().zip(lessons).map(|(position, lessons)| spans(lessons, position)));
    let is_erratic = is_erratic(cue, positions.len());
    let mut shared = Shared { strays: BTreeMap::new(), cue, is_erratic, sensitivity: sensitivity as f32 };
    let mut own = Vec::new();
    for ((position, lessons), spans) in positions.iter().zip(lessons).zip(&spans) {
        for band in &position.bands {
            let found =
                Strays::of_spans(band, lessons, position.fade, &Vec::from_iter(spans.iter().map(|span| span.frames)));
            for (span, strays) in spans.iter().zip(&found) {
                shared
                    .strays
                    .entry((band.measure, span.kind()))
                    .or_insert_with(|| Strays::new(lessons.len()))
                    .add(strays);
            }
            own.push(found);
        }
    }

    let mut own = own.into_iter();
    for (position, spans) in positions.iter_mut().zip(&spans) {
        let pool_width = pool_width(&position.bands);
        for (band, own) in position.bands.iter_mut().zip(&mut own) {
            let seen = spans.iter().zip(own).filter(|(_, own)| own.parts() > 1);
            band.margins =
                seen.filter_map(|(&span, own)| shared.margin(band, span, own.deviation(), pool_width)).collect();
            never_stricter_when_briefer(&mut band.margins);
        }
        position.bands.retain(|band| !band.margins.is_empty());
    }
}

impl Shared {
    /// There is none if such means are not watched.
    fn margin(&self, band: &Band, span: Span, own_deviation: f32, pool_width: Option<f32>) -> Option<Margin> {
        let strays = self.strays.get(&(band.measure, span.kind()))?;
        let deviation = strays.deviation().max(OWN_SHARE * own_deviation);
        let [below, above] = [false, true].map(|is_high| {
            let least =
                least_change(band.measure, band.typical, pool_width) * for_brevity(band.measure, span.frames, is_high);
            let is_watched = is_watched(band.measure, self.cue, span.frames, span.is_whole, is_high);
            is_watched.then(|| self.side(band, span, strays, deviation, is_high).max(least) / self.sensitivity)
        });
        below.or(above).map(|_| Margin { frames: span.frames, below, above, deviation })
    }

    fn of_moments(&self, measure: Measure) -> f32 {
        self.strays.get(&(measure, Some(BRIEFEST))).map_or(0.0, Strays::deviation)
    }

    fn side(&self, band: &Band, span: Span, strays: &Strays, deviation: f32, is_high: bool) -> f32 {
        let measure = band.measure;
        let is_erratic = self.is_erratic && !matches!(measure, Measure::Glow | Measure::SpatterSurge);
        let is_power = self.cue == Cue::Glow && measure == Measure::Glow && span.is_whole && !is_high;
        let has_bursts = measure.is_of_spatter()
            && is_high
            && self.cue != Cue::Glow
            && self.of_moments(Measure::SpatterCount) > CHANCE_DEVIATION;
        let (deviations, tail) = if is_power {
            (POWER_DEVIATIONS, POWER_TAIL)
        } else if is_erratic || has_bursts || is_moved_by_drops(measure, span.frames, is_high) {
            (DEVIATIONS, HEAVY_TAIL)
        } else {
            (DEVIATIONS, LIGHT_TAIL)
        };

        let others = (strays.parts() - 1) as f32;
        let between = strays.between_parts().min(deviation);
        let along = (deviation.powi(2) - between.powi(2)).max(0.0).sqrt();
        let assumed = ASSUMED_FACTOR * self.of_moments(measure) * (FEW_OTHERS / others).min(1.0).powi(2);
        let between = if measure.is_of_spatter() { between } else { between.max(assumed) };
        let if_normal =
            ((deviations * along).powi(2) + ((deviations + DEVIATIONS_FOR_FEW / others) * between).powi(2)).sqrt();

        let extremes = strays.extremes(is_high);
        let margin =
            if_normal.max(extremes.mean + tail.deviations * extremes.deviation).max(tail.factor * extremes.furthest);
        let are_mixed = strays.between_parts() > least_change(measure, band.typical, None) && !measure.is_place();
        let margin = if are_mixed { MIXED_FACTOR * margin } else { margin };
        let many = ((others - MANY_OTHERS.start) / (MANY_OTHERS.end - MANY_OTHERS.start)).clamp(0.0, 1.0);
        let margin = if is_power || measure.is_of_spatter() { margin } else { (1.0 + MANY_WIDENING * many) * margin };
        let gross = gross_change(band, extremes.furthest, span.is_whole || span.frames >= LONG_FRAMES, is_high);
        gross.filter(|_| !is_erratic).map_or(margin, |change| margin.min(extremes.furthest + change))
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
