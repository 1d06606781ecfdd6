//! The usual course of one measure along the welds of one position.

use std::ops::Range;

use weldscope_classify::{Band, Curve, Measure, Point, Position};
use weldscope_detect::median;

use super::LEAST_PARTS;
use super::leeway::least_change;
use super::lesson::{Lesson, mean};
use crate::verdict::taught::{Phase, sample};

/// A step of the course is this part of the time since its start, within these frames: a weld changes fastest as it
/// begins. A long weld has no more than about this many steps.
const STEP_DIVISOR: usize = 16;
const STEPS: [usize; 2] = [2, 8];
const MOST_STEPS: usize = 256;
/// The spread at a step is taken over this many more on each side.
const NEIGHBOURS: usize = 2;
/// A spread under this part of the least change counts as that, so that a band is not widened for nothing.
const LEAST_SPREAD_DIVISOR: f32 = 4.0;
/// A course still moves at its end if its last sixths differ by this many errors of their means.
const DRIFT_ERRORS: f32 = 2.0;
/// A longer weld may go on this many times as fast.
const DRIFT_LEEWAY: f32 = 1.5;

/// Each weld's values, frame by frame.
type Series = Vec<Vec<Option<f32>>>;

fn steps(frames: usize) -> Vec<Range<usize>> {
    let [least, most] = STEPS;
    let from =
        |start: usize| start..frames.min(start + (start / STEP_DIVISOR).clamp(least, most.max(frames / MOST_STEPS)));
    std::iter::successors(Some(from(0)), |step| Some(from(step.end))).take_while(|step| !step.is_empty()).collect()
}

fn middle(step: &Range<usize>) -> f32 {
    (step.start + step.end - 1) as f32 / 2.0
}

fn within<'a>(values: &'a [Option<f32>], step: &Range<usize>) -> &'a [Option<f32>] {
    &values[step.start.min(values.len())..step.end.min(values.len())]
}

fn median_of(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    median(values.into_iter().map(f64::from)).map(|value| value as f32)
}

/// The mean without the lowest and the highest fifth.
fn trimmed_mean(mut values: Vec<f32>) -> Option<f32> {
    values.sort_unstable_by(f32::total_cmp);
    let cut = (values.len() + 1) / 5;
    mean(values[cut..values.len() - cut].iter().copied())
}

/// The length that half of some series reach, and enough to tell.
fn reach(series: &Series) -> usize {
    let mut lengths = Vec::from_iter(series.iter().map(Vec::len));
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    lengths[(lengths.len() / 2).max(LEAST_PARTS).min(lengths.len()) - 1]
}

/// A curve through some series, before it is widened.
struct Fit {
    steps: Vec<Range<usize>>,
    curve: Curve,
    /// Each step's mean square about the curve.
    variances: Vec<Option<f32>>,
    /// How far a step's mean strays within one weld.
    wander: f32,
}

impl Fit {
    fn new(series: &Series) -> Self {
        let steps = steps(reach(series));
        let means = Vec::from_iter(series.iter().map(|values| {
            Vec::from_iter(steps.iter().map(|step| mean(within(values, step).iter().flatten().copied())))
        }));
        // Each weld's own offset is taken off, so that the course does not jump where one of them ends.
        let rough =
            Vec::from_iter((0..steps.len()).map(|step| median_of(means.iter().filter_map(|means| means[step]))));
        let off_rough = |means: &[Option<f32>]| {
            Vec::from_iter(means.iter().zip(&rough).filter_map(|(mean, rough)| Some((*mean)? - (*rough)?)))
        };
        let offsets = Vec::from_iter(means.iter().map(|means| mean(off_rough(means)).unwrap_or(0.0)));
        let usual_offset = trimmed_mean(offsets.clone()).unwrap_or(0.0);
        let strays = means
            .iter()
            .zip(&offsets)
            .flat_map(|(means, offset)| off_rough(means).into_iter().map(move |off| (off - offset).powi(2)));
        let wander = mean(strays).unwrap_or(0.0).sqrt();

        let point = |(index, step): (usize, &Range<usize>)| {
            let frames = series.iter().flat_map(|values| within(values, step));
            let is_measured = 2 * frames.clone().flatten().count() >= frames.count();
            let levelled =
                Vec::from_iter(means.iter().zip(&offsets).filter_map(|(means, offset)| Some(means[index]? - offset)));
            let usual = if is_measured && levelled.len() > 1 { trimmed_mean(levelled) } else { None };
            (middle(step), usual.map(|usual| Point { usual: usual + usual_offset, widening: 1.0 }))
        };
        let curve = Curve(steps.iter().enumerate().map(point).collect());
        let variance = |step: &Range<usize>| {
            let usual = Vec::from_iter(step.clone().map(|frame| curve.at(frame)));
            let pairs = series.iter().flat_map(|values| within(values, step).iter().zip(&usual));
            mean(pairs.filter_map(|(value, point)| Some(((*value)? - (*point)?.usual).powi(2))))
        };
        Self { variances: steps.iter().map(variance).collect(), steps, curve, wander }
    }

    /// The median over its frames of something that each step has.
    fn usual(&self, of_steps: impl Iterator<Item = Option<f32>>) -> Option<f32> {
        median_of(self.steps.iter().zip(of_steps).filter_map(|(step, value)| Some(vec![value?; step.len()])).flatten())
    }

    /// Wider wherever the welds spread more than `usual_variance`.
    fn widened(&self, usual_variance: f32) -> Curve {
        let widen = |(index, &(frame, point)): (usize, &(f32, Option<Point>))| {
            let near =
                &self.variances[index.saturating_sub(NEIGHBOURS)..self.variances.len().min(index + NEIGHBOURS + 1)];
            let variance =
                mean(near.iter().flatten().copied()).unwrap_or(0.0).max(self.variances[index].unwrap_or(0.0));
            (frame, point.map(|point| Point { widening: (variance / usual_variance).sqrt().max(1.0), ..point }))
        };
        Curve(self.curve.0.iter().enumerate().map(widen).collect())
    }
}

/// How a course goes on past its end: its level there, and its movement in a frame.
fn continuation(curve: &Curve, frames: usize, least_difference: f32) -> Option<(Point, f32)> {
    let sixth = |number: usize| {
        let points =
            Vec::from_iter(((number - 1) * frames / 6..number * frames / 6).filter_map(|frame| curve.at(frame)));
        Some(Point {
            usual: mean(points.iter().map(|point| point.usual))?,
            widening: mean(points.iter().map(|point| point.widening))?,
        })
    };
    let (earlier, last) = (sixth(5)?, sixth(6)?);
    let difference = last.usual - earlier.usual;
    Some(if difference.abs() > least_difference {
        (Point { usual: last.usual + difference / 2.0, ..last }, DRIFT_LEEWAY * 6.0 * difference / frames as f32)
    } else {
        (Point { usual: last.usual.midpoint(earlier.usual), ..last }, 0.0)
    })
}

/// A band without margins, if the welds had the measure. `pool_width` is in pixels.
pub(super) fn band(
    measure: Measure,
    lessons: &[Lesson<'_>],
    position: &Position,
    pool_width: Option<f32>,
) -> Option<Band> {
    let body = |lesson: &Lesson<'_>| lesson.frames - position.fade;
    lessons.iter().flat_map(|lesson| lesson.readings).find_map(|reading| reading.value(measure))?;
    let of_body =
        |lesson: &Lesson<'_>| lesson.readings[..body(lesson)].iter().map(|reading| reading.value(measure)).collect();
    let series: Series = lessons.iter().map(of_body).collect();
    let fit = Fit::new(&series);
    let typical = fit.usual(fit.curve.0.iter().map(|(_, point)| point.map(|point| point.usual)))?;
    let least_spread = least_change(measure, typical, pool_width) / LEAST_SPREAD_DIVISOR;
    let variance =
        fit.usual(fit.variances.iter().copied()).unwrap_or(0.0).max(least_spread.powi(2)).max(f32::MIN_POSITIVE);

    let (mut course, mut drift, frames) = (fit.widened(variance), 0.0, reach(&series));
    let least_difference = (DRIFT_ERRORS * fit.wander / (lessons.len() as f32).sqrt()).max(least_spread / 2.0);
    if let Some((point, movement)) = continuation(&course, frames, least_difference) {
        drift = movement;
        // The last step alone would be too rough a level for all the rest of a longer weld.
        course.0.extend(position.most_frames.is_none().then_some((frames as f32, Some(point))));
    }
    let band = Band { measure, is_own: false, typical, course, drift, ending: Curve::default(), margins: Vec::new() };

    let of_ending = |lesson: &Lesson<'_>| {
        let readings = lesson.readings[body(lesson)..].iter();
        readings.map(|reading| Some(sample(&band, reading, Phase::Body(body(lesson)))?.residual)).collect()
    };
    let ending = Fit::new(&lessons.iter().map(of_ending).collect()).widened(variance);
    Some(Band { ending, ..band })
}

/// The glow depends on where in the picture the pool is. So it is not watched where a longer weld's pool moves on.
pub(super) fn end_glow_with_the_known_path(position: &mut Position) {
    let moves_on = position.most_frames.is_none()
        && position.bands.iter().any(|band| band.measure.is_place() && band.drift != 0.0);
    for band in position.bands.iter_mut().filter(|band| moves_on && band.measure == Measure::Glow) {
        band.course.0.push((band.course.end() + 1.0, None));
    }
}
