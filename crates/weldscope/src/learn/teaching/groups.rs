//! Finds good parts that cannot come from the same camera and process as the rest.

use weldscope_classify::{Departure, Measure};
use weldscope_detect::quantile;

use super::leeway::least_change;
use super::lesson::Example;

/// Two groups lie this many least changes apart, and this many times the larger one's span.
const APART_CHANGES: f32 = 2.5;
const APART_SPANS: f64 = 2.5;
/// Fewer than this show too little of their span, so the groups must then lie twice as many least changes apart.
const ENOUGH_FOR_A_SPAN: usize = 6;
/// One part lies far out at this many times the median distance from what is typical, or four deviations.
const FAR_DISTANCES: f64 = 6.0;

/// The smaller of two groups that have nothing in between.
pub(super) struct Group {
    pub members: Vec<usize>,
    /// How it differs from the larger.
    pub departure: Departure,
}

/// Seams of any length have no one place, and an erratic zone has no one size.
pub(super) fn smaller_group(examples: &[Example<'_>], has_any_length: bool, is_erratic: bool) -> Option<Group> {
    if is_erratic {
        return [Measure::ZoneLevel, Measure::Glow].into_iter().find_map(|measure| split(examples, measure));
    }
    let of_size = [Measure::ZoneLevel, Measure::PoolWidth, Measure::PoolArea, Measure::PoolEmission];
    let of_place = [Measure::PoolX, Measure::PoolY].into_iter().filter(|_| !has_any_length);
    of_size.into_iter().chain(of_place).find_map(|measure| split(examples, measure))
}

fn split(examples: &[Example<'_>], measure: Measure) -> Option<Group> {
    let means = examples.iter().enumerate().map(|(index, example)| Some((example.mean(measure)?, index)));
    let mut means: Vec<(f32, usize)> = means.collect::<Option<_>>()?;
    means.sort_by(|a, b| a.0.total_cmp(&b.0));
    let gap_at = |place: usize| means[place].0 - means[place - 1].0;
    let place = (1..means.len()).max_by(|&a, &b| gap_at(a).total_cmp(&gap_at(b)))?;
    let (lower, upper) = means.split_at(place);
    let (smaller, larger) = if lower.len() < upper.len() { (lower, upper) } else { (upper, lower) };
    let at = |group: &[(f32, usize)], share| quantile(group.iter().map(|(mean, _)| f64::from(*mean)).collect(), share);
    let usual = at(larger, 0.5) as f32;
    let pool_width = examples[0].mean(Measure::PoolWidth).map(f32::exp);
    let changes = if larger.len() < ENOUGH_FOR_A_SPAN { 2.0 * APART_CHANGES } else { APART_CHANGES };
    let is_apart = gap_at(place) > changes * least_change(measure, usual, pool_width)
        && f64::from(gap_at(place)) > APART_SPANS * (at(larger, 0.9) - at(larger, 0.1));
    let (mean, typical) = (measure.unscaled(at(smaller, 0.5) as f32), measure.unscaled(usual));
    let mut members = Vec::from_iter(smaller.iter().map(|&(_, index)| index));
    members.sort_unstable();
    is_apart.then_some(Group {
        members,
        departure: Departure { feature: measure, mean, typical, far: true, own_limit: None },
    })
}

/// The parts whose heat lies far from that of most, though others may lie in between.
pub(super) fn far_out<'a>(examples: &[&'a Example<'a>]) -> Vec<(&'a Example<'a>, Departure)> {
    let feature = Measure::ZoneLevel;
    let means =
        Vec::from_iter(examples.iter().filter_map(|&example| Some((example, f64::from(example.mean(feature)?)))));
    let typical = quantile(means.iter().map(|(_, mean)| *mean).collect(), 0.5);
    let usual_distance = quantile(means.iter().map(|(_, mean)| (mean - typical).abs()).collect(), 0.5);
    let least = f64::from(2.0 * APART_CHANGES * least_change(feature, typical as f32, None));
    let far = means.into_iter().filter(|(_, mean)| (mean - typical).abs() > least.max(FAR_DISTANCES * usual_distance));
    far.map(|(example, mean)| (example, Departure { feature, mean, typical, far: true, own_limit: None })).collect()
}
