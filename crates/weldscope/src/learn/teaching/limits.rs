//! From good welds' windows to the limits of each feature.

use weldscope_classify::{Departure, Feature, Limit};
use weldscope_detect::{Features, median};

use super::Lesson;
use crate::verdict::{GAPS_ALLOWED, SUSTAINED};

/// The limits lie at least this many robust deviations of the windows beyond the most extreme teaching weld.
const MARGIN_DEVIATIONS: f64 = 3.0;
/// But at most this share of the zone's level, or a mix of processes among the good welds would hide any fault.
const WIDEST_ZONE_MARGIN: f64 = 0.25;
/// And at least this many times as far as that weld lay beyond the others.
const LEFT_OUT_FACTOR: f64 = 1.2;
/// A weld whose median lies this many margins from the others' is pointed out.
const ODD_MARGINS: f64 = 1.5;
/// A count below this, in spatters a frame, is too few to raise an alarm for being high.
const FEW_SPATTERS: f64 = 0.25;
/// A process that never varies must still be allowed a little: this factor in the count, and these shares of the area
/// and of a level. Like the margins, they were chosen by trial on the paper's sound welds.
const LEAST_COUNT_FACTOR: f64 = 2.0;
const LEAST_AREA_MARGIN: f64 = 0.1;
const LEAST_LEVEL_MARGIN: f64 = 0.02;
/// Turns a median absolute deviation into the standard deviation of normal data.
const MAD_TO_DEVIATION: f64 = 1.4826;

/// The highest value that enough nearby windows reach to raise an alarm.
fn sustained(values: &[Option<f64>]) -> Option<f64> {
    let reached = |near: &[Option<f64>]| {
        let mut near: Vec<f64> = near.iter().flatten().copied().collect();
        near.sort_by(|a, b| b.total_cmp(a));
        near.get(SUSTAINED - 1).copied()
    };
    values.windows(values.len().min(SUSTAINED + GAPS_ALLOWED)).filter_map(reached).reduce(f64::max)
}

pub(super) fn limits(lessons: &[&Lesson<'_>], window: usize) -> Vec<Limit> {
    Feature::ALL.into_iter().filter_map(|feature| limit(&Means::new(feature, lessons, window)?)).collect()
}

/// One feature's window means in some welds, on a scale on which they vary evenly.
struct Means {
    feature: Feature,
    one_spatter: f64,
    welds: Vec<Vec<Option<f64>>>,
    typical: f64,
    /// The least margin beyond them.
    margin: f64,
}

impl Means {
    fn new(feature: Feature, lessons: &[&Lesson<'_>], window: usize) -> Option<Self> {
        let mut means =
            Self { feature, one_spatter: 1.0 / window as f64, welds: Vec::new(), typical: 0.0, margin: 0.0 };
        let mean = |window: &&[Features]| Some(means.scaled(feature.measured_mean(window)?));
        means.welds = lessons.iter().map(|lesson| lesson.windows.iter().map(mean).collect()).collect();
        let all = means.welds.iter().flatten().flatten();
        let typical = median(all.clone().copied())?;
        let deviation = MAD_TO_DEVIATION * median(all.map(|value| (value - typical).abs()))?;
        let least = match feature {
            Feature::SpatterCount => LEAST_COUNT_FACTOR.ln(),
            Feature::SpatterArea => LEAST_AREA_MARGIN * typical,
            Feature::SpatterLevel | Feature::ZoneLevel => LEAST_LEVEL_MARGIN * typical.abs(),
        };
        let most = if feature == Feature::ZoneLevel { WIDEST_ZONE_MARGIN * typical.abs() } else { f64::MAX };
        Some(Self { typical, margin: (MARGIN_DEVIATIONS * deviation).min(most).max(least), ..means })
    }

    /// Counts vary by ratios, and levels, whose zero is arbitrary, by differences.
    fn scaled(&self, mean: f64) -> f64 {
        if self.feature == Feature::SpatterCount { (mean + self.one_spatter).ln() } else { mean }
    }

    fn unscaled(&self, value: f64) -> f64 {
        if self.feature == Feature::SpatterCount { value.exp() - self.one_spatter } else { value }
    }

    fn usual(&self) -> f64 {
        // Rounding must not leave a trace of spatter where there is none.
        if self.typical == self.scaled(0.0) { 0.0 } else { self.unscaled(self.typical) }
    }
}

/// How a weld as a whole lies far from others, if it does.
pub(super) fn oddity(lesson: &Lesson<'_>, others: &[&Lesson<'_>], window: usize) -> Option<Departure> {
    Feature::ALL.into_iter().rev().find_map(|feature| {
        let (own, others) = (Means::new(feature, &[lesson], window)?, Means::new(feature, others, window)?);
        let is_odd = (own.typical - others.typical).abs() > ODD_MARGINS * others.margin;
        is_odd.then(|| Departure { feature, mean: own.usual(), typical: others.usual(), far: false })
    })
}

fn limit(means: &Means) -> Option<Limit> {
    let Means { feature, ref welds, typical, margin: usual, .. } = *means;
    let side = |sign: f64| {
        let signed = |weld: &Vec<Option<f64>>| weld.iter().map(|value| Some(sign * (*value)?)).collect::<Vec<_>>();
        let mut extremes: Vec<f64> = welds.iter().filter_map(|weld| sustained(&signed(weld))).collect();
        extremes.sort_by(|a, b| b.total_cmp(a));
        let (extreme, beyond_others) = (*extremes.first()?, extremes[0] - extremes.get(1)?);
        // A weld that is unlike the rest is taken in, but does not show how far good welds stray.
        let margin = if beyond_others > usual { usual } else { usual.max(LEFT_OUT_FACTOR * beyond_others) };
        let floor = if feature == Feature::SpatterCount && sign > 0.0 { means.scaled(FEW_SPATTERS) } else { f64::MIN };
        let edge = floor.max(extreme.max(sign * typical) + margin);
        Some([edge, edge + margin].map(|value| means.unscaled(sign * value)))
    };
    let (low, high) = (side(-1.0)?, side(1.0)?);
    Some(Limit { feature, typical: means.usual(), range: [low[0], high[0]], far: [low[1], high[1]] })
}
