//! Resamples whole welds, since windows of one weld are far from independent.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Outcome;
use super::metrics::{Counted, Curve};

/// It leaves ten resamplings in each tail of a 95% interval.
const RESAMPLINGS: usize = 400;
/// Fixed, so that every predictor is scored on the same resamplings.
const SEED: u64 = 0;

/// How often each weld is counted: first once each, and then as drawn in each resampling.
pub(super) fn countings(outcomes: &[Outcome]) -> impl Iterator<Item = Vec<f64>> + use<> {
    let welds = outcomes.iter().map(|outcome| outcome.weld + 1).max().unwrap_or(0);
    let mut random = ChaCha8Rng::seed_from_u64(SEED);
    let resample = move |_| {
        let mut times = vec![0.0; welds];
        for _ in 0..welds {
            times[random.random_range(0..welds)] += 1.0;
        }
        times
    };
    [vec![1.0; welds]].into_iter().chain((0..RESAMPLINGS).map(resample))
}

/// Outcomes in falling order, ready to be counted in many ways.
pub(super) struct Ranked(Vec<Outcome>);

impl Ranked {
    pub fn new(outcomes: impl Iterator<Item = Outcome>) -> Self {
        let mut outcomes: Vec<_> = outcomes.collect();
        outcomes.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        Self(outcomes)
    }

    /// The curve when each weld is counted some number of times.
    pub fn curve(&self, times: &[f64]) -> Curve {
        let counted =
            |&Outcome { weld, probability, present, .. }| Counted { probability, present, times: times[weld] };
        Curve::of_sorted(&self.0.iter().map(counted).collect::<Vec<_>>())
    }
}
