//! Each weld inside its bands, for the report and the page.

use serde::Serialize;
use weldscope_classify::{Band, Card, Limit, Margin, Measure, Position, Reference};
use weldscope_detect::Features;

use super::{Gauge, Phase, Reading, RunningMeans, sample, tail_frames};
use crate::verdict::{Fault, Status, Stretch, WeldResult, Window};

/// More than a timeline has pixels for.
const MOST_POINTS: usize = 1500;
/// These are drawn even if they stay inside. Without a pool, the spatter's size and heat take its place.
const USUAL: [Measure; 5] =
    [Measure::ZoneLevel, Measure::PoolWidth, Measure::PoolLength, Measure::PoolEmission, Measure::SpatterCount];
const WITHOUT_POOL: [Measure; 2] = [Measure::SpatterArea, Measure::SpatterLevel];
/// Of the others that lie outside, this many are drawn.
const MOST_OTHERS: usize = 4;
/// A measure that stays inside is drawn as means of this many frames, or the next more that is watched.
const USUAL_FRAMES: usize = 16;

/// A frame, the mean there, and the lowest and highest that it may be.
type DrawnPoint = (f32, f32, Option<f32>, Option<f32>);

/// One measure's means beside their limits.
#[derive(Clone, Debug, Serialize)]
pub struct DrawnBand {
    measure: Measure,
    /// The frames in each mean, or none where that is each weld's all.
    frames: Option<usize>,
    is_own: bool,
    /// Points that join up.
    pieces: Vec<Vec<DrawnPoint>>,
}

/// The bands that tell the most of an input's welds.
pub(crate) fn drawn_bands(
    card: &Card,
    features: &[Features],
    welds: &[WeldResult],
    windows: &[Window],
) -> Vec<DrawnBand> {
    let Some(envelope) = &card.envelope else { return Vec::new() };
    let Some(reference) = &envelope.reference else {
        return envelope.limits.iter().map(|limit| of_windows(limit, features, windows)).collect();
    };
    let readings = Gauge::read_all(reference.separation, features);
    let step = features.len().div_ceil(MOST_POINTS).max(1);
    let draw = |choice: Choice| {
        let pieces = welds.iter().flat_map(|weld| {
            let Some(position) = position_of(reference, weld) else { return Vec::new() };
            let bands =
                position.bands.iter().filter(|band| (band.measure, band.is_own) == (choice.measure, choice.is_own));
            let last = (weld.end_frame + tail_frames(&reference.separation)).min(readings.len() - 1);
            bands.flat_map(|band| pieces(band, choice.margin(band), position, weld, &readings[..=last], step)).collect()
        });
        DrawnBand { measure: choice.measure, frames: choice.frames, is_own: choice.is_own, pieces: pieces.collect() }
    };
    choices(reference, welds).into_iter().map(draw).filter(|band| !band.pieces.is_empty()).collect()
}

fn position_of<'a>(reference: &'a Reference, weld: &WeldResult) -> Option<&'a Position> {
    reference.positions.get(weld.position.map_or(0, |number| number - 1))
}

/// What one row of the timeline shows.
#[derive(Clone, Copy)]
struct Choice {
    measure: Measure,
    is_own: bool,
    /// As in [`DrawnBand`].
    frames: Option<usize>,
}

impl Choice {
    fn margin(self, band: &Band) -> Option<&Margin> {
        band.margins
            .iter()
            .find(|margin| self.frames.is_some_and(|frames| margin.frames >= frames))
            .or(band.margins.last())
    }
}

/// Each measure that lies outside is drawn as the means that lie furthest, so that it is seen to leave its band.
fn choices(reference: &Reference, welds: &[WeldResult]) -> Vec<Choice> {
    let of_stretch = |weld: &WeldResult, stretch: &Stretch| {
        let Some(Fault::Outside(departure)) = stretch.departure else { return None };
        let (measure, is_own) = (departure.feature, departure.own_limit.is_some());
        let band =
            position_of(reference, weld)?.bands.iter().find(|band| (band.measure, band.is_own) == (measure, is_own))?;
        let is_whole = !is_own && band.margins.last().map(|margin| margin.frames) == stretch.mean_of_frames;
        Some((stretch.band_used?, Choice { measure, is_own, frames: stretch.mean_of_frames.filter(|_| !is_whole) }))
    };
    let outside = welds.iter().flat_map(|weld| weld.faults().filter_map(move |stretch| of_stretch(weld, stretch)));
    let mut outside = Vec::from_iter(outside);
    outside.sort_by(|(a, _), (b, _)| b.total_cmp(a));

    let bands = || reference.positions.iter().flat_map(|position| &position.bands);
    let is_usual = |band: &&Band| {
        band.is_own
            || USUAL.contains(&band.measure)
            || (WITHOUT_POOL.contains(&band.measure) && !reference.watches(Measure::PoolArea))
    };
    let inside = bands().filter(is_usual).filter_map(|band| {
        let choice = Choice { measure: band.measure, is_own: band.is_own, frames: Some(USUAL_FRAMES) };
        Some(Choice { frames: Some(choice.margin(band)?.frames), ..choice })
    });
    let (mut chosen, mut others) = (Vec::<Choice>::new(), 0);
    for choice in outside.into_iter().map(|(_, choice)| choice).chain(inside) {
        if chosen.iter().any(|known| (known.measure, known.is_own) == (choice.measure, choice.is_own)) {
            continue;
        }
        let is_other = !choice.is_own && !USUAL.contains(&choice.measure);
        others += usize::from(is_other);
        if !is_other || others <= MOST_OTHERS {
            chosen.push(choice);
        }
    }
    chosen
}

fn pieces(
    band: &Band,
    margin: Option<&Margin>,
    position: &Position,
    weld: &WeldResult,
    readings: &[Reading],
    step: usize,
) -> Vec<Vec<DrawnPoint>> {
    let Some(margin) = margin else { return Vec::new() };
    let mut means = RunningMeans::new([margin.frames].into_iter());
    let points = Vec::from_iter(readings[weld.start_frame..].iter().enumerate().map(|(frame, reading)| {
        let phase = Phase::of(frame, weld.course.span.frames(), position.fade);
        let mean = means.push(sample(band, reading, phase)).next()??;
        let unscaled = |offset: f32| band.measure.unscaled(mean.usual + offset) as f32;
        let middle = (weld.start_frame + frame) as f32 - (margin.frames - 1) as f32 / 2.0;
        let (low, high) =
            (margin.below.map(|below| -below * mean.widening), margin.above.map(|above| above * mean.widening));
        Some((mean.distance().abs(), (middle, unscaled(mean.residual), low.map(unscaled), high.map(unscaled))))
    }));
    let joined = points.split(Option::is_none).filter(|piece| !piece.is_empty());
    // Of the frames that share a point, the furthest from the course stands for all.
    let furthest = |some: &[Option<(f32, DrawnPoint)>]| {
        some.iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1)
    };
    let mut pieces = Vec::from_iter(joined.map(|piece| Vec::from_iter(piece.chunks(step).filter_map(furthest))));
    // A mean over most of a weld would be a mere dot at its middle.
    if let [piece] = &mut pieces[..]
        && 4 * margin.frames > weld.course.span.frames()
        && let (Some(&first), Some(&last)) = (piece.first(), piece.last())
    {
        let half = (margin.frames - 1) as f32 / 2.0;
        piece.insert(0, (first.0 - half, first.1, first.2, first.3));
        piece.push(((last.0 + half).min(weld.end_frame as f32).max(last.0), last.1, last.2, last.3));
    }
    pieces
}

/// Under a model without a reference.
fn of_windows(limit: &Limit, features: &[Features], windows: &[Window]) -> DrawnBand {
    let point = |window: &Window| {
        let mean = limit.feature.measured_mean(&features[window.start_frame..=window.end_frame])?;
        let [low, high] = limit.range.map(|end| Some(end as f32));
        (window.status == Status::Ok).then_some((
            (window.start_frame + window.end_frame) as f32 / 2.0,
            mean as f32,
            low,
            high,
        ))
    };
    let pieces =
        windows.chunk_by(|a, b| a.weld == b.weld).map(|of_weld| Vec::from_iter(of_weld.iter().filter_map(point)));
    let frames = windows.first().map(|window| window.end_frame + 1 - window.start_frame);
    DrawnBand {
        measure: limit.feature,
        frames,
        is_own: false,
        pieces: pieces.filter(|piece| !piece.is_empty()).collect(),
    }
}
