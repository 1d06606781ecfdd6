//! Scores of `(probability, present)` pairs, as scikit-learn computes them.

use serde::Serialize;

/// What a threshold gets right and wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Confusion {
    /// Flagged, with the defect.
    pub hits: f64,
    /// Flagged, without it.
    pub false_alarms: f64,
    /// Not flagged, with it.
    pub misses: f64,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

impl Confusion {
    /// Flags what is above a threshold.
    pub fn at(threshold: f64, pairs: impl IntoIterator<Item = (f64, bool)>) -> Self {
        let mut confusion = Self::default();
        for (probability, present) in pairs {
            let flagged = probability > threshold;
            match (flagged, present) {
                (true, true) => confusion.hits += 1.0,
                (true, false) => confusion.false_alarms += 1.0,
                (false, true) => confusion.misses += 1.0,
                (false, false) => {}
            }
        }
        confusion
    }

    /// The share of flags that are right, or 0 without any.
    pub fn precision(self) -> f64 {
        ratio(self.hits, self.hits + self.false_alarms)
    }

    /// The share of defects that are flagged, or 0 without any.
    pub fn recall(self) -> f64 {
        ratio(self.hits, self.hits + self.misses)
    }

    /// The harmonic mean of the two.
    pub fn f1(self) -> f64 {
        ratio(2.0 * self.hits, 2.0 * self.hits + self.false_alarms + self.misses)
    }
}

/// A pair that counts some number of times, as in a resampling.
pub(super) struct Counted {
    pub probability: f64,
    pub present: bool,
    pub times: f64,
}

/// The confusion when each distinct probability in turn is the lowest flagged, from the highest down.
#[derive(Clone, Debug)]
pub struct Curve(pub Vec<(f64, Confusion)>);

impl Curve {
    /// Sorts the pairs, and steps over ties together.
    pub fn new(pairs: impl IntoIterator<Item = (f64, bool)>) -> Self {
        let mut pairs: Vec<_> =
            pairs.into_iter().map(|(probability, present)| Counted { probability, present, times: 1.0 }).collect();
        pairs.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        Self::of_sorted(&pairs)
    }

    /// From pairs with the highest probability first.
    pub(super) fn of_sorted(pairs: &[Counted]) -> Self {
        let count = |pairs: &[Counted], present| {
            pairs.iter().filter(|pair| pair.present == present).map(|pair| pair.times).sum::<f64>()
        };
        let start = Confusion { misses: count(pairs, true), ..Confusion::default() };
        let steps = pairs.chunk_by(|a, b| a.probability == b.probability).scan(start, |sum, tied| {
            let (hits, false_alarms) = (count(tied, true), count(tied, false));
            *sum = Confusion {
                hits: sum.hits + hits,
                false_alarms: sum.false_alarms + false_alarms,
                misses: sum.misses - hits,
            };
            Some((tied[0].probability, *sum))
        });
        Self(steps.collect())
    }

    /// Adds up a term of each step's confusion before and after it.
    fn sum_steps(&self, term: impl Fn(Confusion, Confusion) -> f64) -> f64 {
        let after = self.0.iter().map(|&(_, confusion)| confusion);
        let before = [Confusion::default()].into_iter().chain(after.clone());
        before.zip(after).map(|(before, after)| term(before, after)).sum()
    }

    fn all_flagged(&self) -> Confusion {
        self.0.last().map_or_else(Confusion::default, |&(_, confusion)| confusion)
    }

    /// The confusion at a threshold. If nothing is flagged it is all zeros, which scores the same.
    pub(super) fn flagged_above(&self, threshold: f64) -> Confusion {
        let flagged = self.0.iter().take_while(|&&(probability, _)| probability > threshold);
        flagged.last().map_or_else(Confusion::default, |&(_, confusion)| confusion)
    }

    /// The share with the defect, which is a constant guess's average precision.
    pub fn prevalence(&self) -> f64 {
        self.all_flagged().precision()
    }

    /// The step-wise area under precision against recall. Without any defect there is none.
    pub fn average_precision(&self) -> Option<f64> {
        let present = self.all_flagged().hits;
        (present > 0.0).then(|| self.sum_steps(|before, now| (now.hits - before.hits) * now.precision()) / present)
    }

    /// The area under the ROC curve, which needs both classes.
    pub fn roc_auc(&self) -> Option<f64> {
        let pairs = self.all_flagged().hits * self.all_flagged().false_alarms;
        let area =
            self.sum_steps(|before, now| (now.false_alarms - before.false_alarms) * now.hits.midpoint(before.hits));
        (pairs > 0.0).then(|| area / pairs)
    }
}
