//! Scores over folds, with intervals from resampling whole welds: windows of one weld are far from independent.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::metrics::{Confusion, Curve};
use super::statistics::mean_and_deviation;
use crate::Skill;

const RESAMPLINGS: usize = 400;
/// Skill is judged only with this many welds that have a defect, and as many that lack it somewhere.
const WELDS_TO_JUDGE: usize = 3;

/// One held-out window's probability of one defect, and the truth.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The index of its weld.
    pub weld: usize,
    /// Its fold.
    pub fold: usize,
    /// The prediction.
    pub probability: f64,
    /// The truth.
    pub present: bool,
}

impl Outcome {
    /// The form that metrics take.
    pub fn pair(&self) -> (f64, bool) {
        (self.probability, self.present)
    }
}

/// A score over the folds in which it is defined.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// The mean over folds.
    pub mean: f64,
    /// The population deviation over folds.
    pub deviation: f64,
    /// The middle 95% of that mean when the welds are resampled.
    pub interval: [f64; 2],
}

/// One defect's scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DefectScores {
    /// Average precision.
    pub ap: Option<Spread>,
    /// The area under the ROC curve.
    pub roc_auc: Option<Spread>,
    /// Precision at the threshold.
    pub precision: Option<Spread>,
    /// Recall at the threshold.
    pub recall: Option<Spread>,
    /// F1 at the threshold.
    pub f1: Option<Spread>,
}

/// A predictor's scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// Average precision, averaged over defects and then over folds.
    pub map: Option<Spread>,
    /// By defect.
    pub defects: Vec<DefectScores>,
}

/// Those of [`DefectScores`], in order.
type Metrics = [Option<f64>; 5];

/// How often each weld is counted: once, and then in each resampling.
fn countings(outcomes: &[Outcome]) -> impl Iterator<Item = Vec<f64>> + use<> {
    let welds = outcomes.iter().map(|outcome| outcome.weld + 1).max().unwrap_or(0);
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let resample = move |_| {
        let mut times = vec![0.0; welds];
        (0..welds).for_each(|_| times[random.random_range(0..welds)] += 1.0);
        times
    };
    [vec![1.0; welds]].into_iter().chain((0..RESAMPLINGS).map(resample))
}

/// Outcomes in falling order, ready to be counted in many ways.
struct Ranked(Vec<Outcome>);

impl Ranked {
    fn new(outcomes: impl Iterator<Item = Outcome>) -> Self {
        let mut outcomes: Vec<_> = outcomes.collect();
        outcomes.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        Self(outcomes)
    }

    fn curve(&self, times: &[f64]) -> Curve {
        Curve::of_sorted(&self.0.iter().map(|o| (o.probability, o.present, times[o.weld])).collect::<Vec<_>>())
    }

    /// A fold without the defect has no score: any would be arbitrary.
    fn metrics(&self, times: &[f64], threshold: f64) -> Metrics {
        let curve = self.curve(times);
        let flagged =
            curve.0.iter().take_while(|step| step.0 > threshold).last().map_or_else(Confusion::default, |step| step.1);
        let ap = curve.average_precision();
        [
            ap,
            curve.roc_auc(),
            ap.and(Some(flagged.precision())),
            ap.and(Some(flagged.recall())),
            ap.and(Some(flagged.f1())),
        ]
    }
}

fn summary(values: impl Iterator<Item = Option<f64>>) -> Option<(f64, f64)> {
    let values: Vec<f64> = values.flatten().collect();
    (!values.is_empty()).then(|| mean_and_deviation(&values))
}

impl Scores {
    /// Scores each defect's outcomes.
    pub fn new(outcomes: &[Vec<Outcome>], threshold: f64) -> Self {
        let folds = outcomes[0].iter().map(|outcome| outcome.fold + 1).max().unwrap_or(0);
        let in_fold = |fold| -> Vec<Ranked> {
            outcomes.iter().map(|all| Ranked::new(all.iter().copied().filter(|o| o.fold == fold))).collect()
        };
        let ranked: Vec<_> = (0..folds).map(in_fold).collect();
        // By counting, fold and defect.
        let tables: Vec<Vec<Vec<Metrics>>> = countings(&outcomes[0])
            .map(|times| {
                ranked.iter().map(|fold| fold.iter().map(|r| r.metrics(&times, threshold)).collect()).collect()
            })
            .collect();
        let spread = |of_fold: &dyn Fn(&[Metrics]) -> Option<f64>| {
            let mut summaries = tables.iter().map(|table| summary(table.iter().map(|fold| of_fold(fold))));
            let (mean, deviation) = summaries.next()??;
            let mut means: Vec<f64> = summaries.flatten().map(|(mean, _)| mean).collect();
            means.sort_by(f64::total_cmp);
            let interval = [1, 39].map(|fortieths| means.get(means.len() * fortieths / 40).copied().unwrap_or(mean));
            Some(Spread { mean, deviation, interval })
        };
        let of_defect = |defect: usize| {
            let [ap, roc_auc, precision, recall, f1] =
                std::array::from_fn(|metric| spread(&|fold| fold[defect][metric]));
            DefectScores { ap, roc_auc, precision, recall, f1 }
        };
        Self {
            map: spread(&|fold| summary(fold.iter().map(|metrics| metrics[0])).map(|(mean, _)| mean)),
            defects: (0..outcomes.len()).map(of_defect).collect(),
        }
    }
}

/// One defect's skill, over the windows of all folds together, if there are enough welds to judge it.
pub fn skill(outcomes: &[Outcome]) -> Option<Skill> {
    let welds_with = |present: bool| {
        outcomes.chunk_by(|a, b| a.weld == b.weld).filter(|weld| weld.iter().any(|o| o.present == present)).count()
    };
    if welds_with(true).min(welds_with(false)) < WELDS_TO_JUDGE {
        return None;
    }
    let ranked = Ranked::new(outcomes.iter().copied());
    let mut scores = countings(outcomes).filter_map(|times| {
        let curve = ranked.curve(&times);
        Some((curve.average_precision()?, curve.prevalence(), curve.roc_auc()?))
    });
    let (average_precision, constant_guess, roc_auc) = scores.next()?;
    let wins: Vec<bool> = scores.map(|(ap, guess, auc)| ap > guess && auc > 0.5).collect();
    let beats_guess = 20 * wins.iter().filter(|&&won| won).count() >= 19 * wins.len();
    Some(Skill { average_precision, constant_guess, roc_auc, beats_guess, caught_from_mm: None })
}
