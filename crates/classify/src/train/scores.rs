//! Scores over folds, with intervals from resampling whole welds.

use serde::Serialize;

use super::metrics::Curve;
use super::resampling::{Ranked, countings};
use super::statistics::mean_and_deviation;

/// The ends of the middle 95%, in thousandths.
const INTERVAL_PER_MILLE: [usize; 2] = [25, 975];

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

/// One defect's scores in one fold.
#[derive(Default)]
struct FoldScores {
    ap: Option<f64>,
    roc_auc: Option<f64>,
    precision: Option<f64>,
    recall: Option<f64>,
    f1: Option<f64>,
}

impl FoldScores {
    fn new(curve: &Curve, threshold: f64) -> Self {
        // A fold without the defect has no score: any would be arbitrary.
        let Some(ap) = curve.average_precision() else { return Self::default() };
        let flagged = curve.flagged_above(threshold);
        Self {
            ap: Some(ap),
            roc_auc: curve.roc_auc(),
            precision: Some(flagged.precision()),
            recall: Some(flagged.recall()),
            f1: Some(flagged.f1()),
        }
    }
}

/// The scores under one counting of the welds, by fold and then by defect.
type Table = Vec<Vec<FoldScores>>;

/// The mean and deviation of those values that are defined, if any is.
fn mean_and_deviation_of_defined(values: impl Iterator<Item = Option<f64>>) -> Option<(f64, f64)> {
    let values: Vec<f64> = values.flatten().collect();
    (!values.is_empty()).then(|| mean_and_deviation(&values))
}

/// The spread of a score of each fold. The first table is the measured one, and the rest are resampled.
fn spread(tables: &[Table], score: impl Fn(&[FoldScores]) -> Option<f64>) -> Option<Spread> {
    let over_folds = |table: &Table| mean_and_deviation_of_defined(table.iter().map(|fold| score(fold)));
    let (measured, resampled) = tables.split_first()?;
    let (mean, deviation) = over_folds(measured)?;
    let mut means: Vec<f64> = resampled.iter().filter_map(over_folds).map(|(mean, _)| mean).collect();
    means.sort_by(f64::total_cmp);
    let interval = INTERVAL_PER_MILLE.map(|end| means.get(means.len() * end / 1000).copied().unwrap_or(mean));
    Some(Spread { mean, deviation, interval })
}

impl Scores {
    /// Scores each defect's outcomes, which are all of the same windows.
    pub fn new(outcomes: &[Vec<Outcome>], threshold: f64) -> Self {
        let Some(first_defect) = outcomes.first() else { return Self { map: None, defects: Vec::new() } };
        let folds = first_defect.iter().map(|outcome| outcome.fold + 1).max().unwrap_or(0);
        let in_fold = |fold| -> Vec<Ranked> {
            outcomes.iter().map(|all| Ranked::new(all.iter().copied().filter(|o| o.fold == fold))).collect()
        };
        let ranked: Vec<_> = (0..folds).map(in_fold).collect();
        let table = |times: Vec<f64>| -> Table {
            let score = |defect: &Ranked| FoldScores::new(&defect.curve(&times), threshold);
            ranked.iter().map(|fold| fold.iter().map(score).collect()).collect()
        };
        let tables: Vec<Table> = countings(first_defect).map(table).collect();
        let of_defect = |defect: usize| DefectScores {
            ap: spread(&tables, |fold| fold[defect].ap),
            roc_auc: spread(&tables, |fold| fold[defect].roc_auc),
            precision: spread(&tables, |fold| fold[defect].precision),
            recall: spread(&tables, |fold| fold[defect].recall),
            f1: spread(&tables, |fold| fold[defect].f1),
        };
        let mean_ap = |fold: &[FoldScores]| {
            mean_and_deviation_of_defined(fold.iter().map(|defect| defect.ap)).map(|(mean, _)| mean)
        };
        Self { map: spread(&tables, mean_ap), defects: (0..outcomes.len()).map(of_defect).collect() }
    }
}
