//! The paper's analyses, on welds that are held out.

use rayon::prelude::*;
use serde::Serialize;
use weldscope_classify::train::metrics::Confusion;
use weldscope_classify::train::statistics::{Test, kolmogorov_smirnov, mean_and_deviation, spearman};
use weldscope_classify::train::{
    CrossValidation, Dataset, Folds, Observer, Outcome, Recipe, Scores, Spread, Trained, predict_from_settings, skill,
};
use weldscope_classify::{Feature, Skill};

use crate::output::{text_cell, text_table};
use crate::{Analysis, Error, Input, Judge, Result, Status, Verdict, spoken};

const SWEPT_WINDOWS: [usize; 6] = [8, 16, 32, 64, 96, 128];

/// What to evaluate beside the clean score.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvaluationOptions {
    /// Also score each fold's best epoch on that same fold, as the paper's program does.
    pub peek: bool,
    /// Also train for each window length and each subset of the features.
    pub sweep: bool,
}

/// A weld's verdict from a model that never saw it.
#[derive(Clone, Debug, Serialize)]
pub struct HeldOutWeld {
    /// Its name.
    pub weld: String,
    /// Its fold.
    pub fold: usize,
    /// Its verdict.
    pub verdict: Verdict,
    /// The reason for none, or the finding.
    pub explanation: String,
    /// Whether a cut shows a defect that fails a weld.
    pub faulty: bool,
    /// Each defect's largest measured size.
    pub measured_mm: Vec<f64>,
    /// Whether each defect was flagged for long enough to count.
    pub flagged: Vec<bool>,
    /// The number of its windows with a weld in them.
    pub windows: usize,
    /// The number of those that lie in the model's range.
    pub windows_in_range: usize,
}

impl HeldOutWeld {
    pub(super) fn judge_all(data: &Dataset, folds: &Folds, models: &[Trained]) -> Result<Vec<Self>> {
        let judges: Vec<_> = models.iter().map(|trained| Judge::on_trial(trained.clean.clone())).collect();
        let judge = |(index, weld): (usize, &weldscope_classify::train::Weld)| {
            let (fold, judge) = (folds.of(index), &judges[folds.of(index)]);
            let Analysis { windows, summary, .. } = Analysis::new(Input::default(), weld.frames.clone(), judge)?;
            let measured_mm: Vec<f64> = (0..data.defects.len()).map(|defect| weld.worst(defect)).collect();
            let stretches = || summary.welds.iter().flat_map(|weld| &weld.flagged);
            Ok(Self {
                weld: weld.name.clone(),
                fold,
                verdict: summary.verdict,
                explanation: summary.explanation().into(),
                faulty: judge
                    .rules
                    .iter()
                    .zip(&measured_mm)
                    .any(|(rule, &mm)| rule.decides && mm > rule.defect.tolerance_mm),
                flagged: data.defects.iter().map(|name| stretches().any(|stretch| stretch.defect == *name)).collect(),
                measured_mm,
                windows: windows.iter().filter(|window| window.status != Status::NoWeld).count(),
                windows_in_range: windows.iter().filter(|window| window.status == Status::Ok).count(),
            })
        };
        data.welds.par_iter().enumerate().map(judge).collect()
    }

    /// Each defect's skill.
    pub(super) fn skills(welds: &[Self], outcomes: &[Vec<Outcome>], recipe: &Recipe) -> Vec<Option<Skill>> {
        let of_defect = |defect: usize| {
            let skill = skill(&outcomes[defect])?;
            let caught_from_mm = Self::caught_from_mm(welds, defect, recipe.targets[defect].tolerance_mm);
            Some(Skill { caught_from_mm: caught_from_mm.filter(|_| skill.beats_guess), ..skill })
        };
        (0..outcomes.len()).map(of_defect).collect()
    }

    /// The least measured size from which every weld's defect was flagged.
    fn caught_from_mm(welds: &[Self], defect: usize, tolerance_mm: f64) -> Option<f64> {
        let missed = welds.iter().filter(|weld| !weld.flagged[defect]).map(|weld| weld.measured_mm[defect]);
        let largest_missed = missed.fold(tolerance_mm, f64::max);
        welds.iter().map(|weld| weld.measured_mm[defect]).filter(|&mm| mm > largest_missed).reduce(f64::min)
    }
}

/// One statistic of one feature over the windows, against each defect.
#[derive(Clone, Debug, Serialize)]
pub struct Correlation {
    /// The feature.
    pub feature: Feature,
    /// `mean` or `deviation`.
    pub statistic: &'static str,
    /// Spearman's correlation with each defect's measured size.
    pub spearman: Vec<Option<Test>>,
    /// The Kolmogorov-Smirnov test for normality.
    pub normality: Option<Test>,
}

/// The score of one variation of the recipe.
#[derive(Clone, Debug, Serialize)]
pub struct Swept {
    /// The frames in a window.
    pub window: usize,
    /// The inputs.
    pub features: Vec<Feature>,
    /// The clean mAP, unless no window of that length fits.
    pub clean: Option<Spread>,
    /// The peeking mAP, if it was asked for.
    pub peeking: Option<Spread>,
}

impl Swept {
    pub(super) fn feature_names(&self) -> String {
        self.features.iter().map(|feature| spoken(feature.name())).collect::<Vec<_>>().join(" + ")
    }
}

/// One defect's scores at one threshold.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct OperatingPoint {
    /// The share of flags that are right.
    pub precision: f64,
    /// The share of defects that are flagged.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
}

/// The clean scores at one threshold, over all folds together.
#[derive(Clone, Debug, Serialize)]
pub struct ThresholdStep {
    /// The threshold.
    pub threshold: f64,
    /// By defect.
    pub defects: Vec<OperatingPoint>,
}

impl ThresholdStep {
    fn new(threshold: f64, outcomes: &[Vec<Outcome>]) -> Self {
        let confusions = outcomes.iter().map(|defect| Confusion::at(threshold, defect.iter().map(Outcome::pair)));
        let point = |at: Confusion| OperatingPoint { precision: at.precision(), recall: at.recall(), f1: at.f1() };
        Self { threshold, defects: confusions.map(point).collect() }
    }
}

/// Everything that `evaluate` finds.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The clean mean average precision.
    pub map: Option<f64>,
    /// The recipe.
    pub recipe: Recipe,
    /// The number of folds.
    pub folds: usize,
    /// The number of evaluation windows.
    pub windows: usize,
    /// The defects' names, in the order of every list here.
    pub defects: Vec<String>,
    /// The threshold of precision, recall and F1.
    pub threshold: f64,
    /// Nothing from a held-out fold went into these.
    pub clean: Scores,
    /// Each fold's epoch was chosen by looking at that fold, so these are too good.
    pub peeking: Option<Scores>,
    /// The clean scores of an ensemble's nets, without its forest.
    pub nets_alone: Option<Scores>,
    /// Always guessing the training folds' share of the defect.
    pub constant_guess: Scores,
    /// Logistic regression on the laser's speed and power.
    pub laser_settings: Option<Scores>,
    /// Each defect's skill over all folds together.
    pub skill: Vec<Option<Skill>>,
    /// Each weld's verdict.
    pub welds: Vec<HeldOutWeld>,
    /// Thresholds in steps of 0.05.
    pub threshold_sweep: Vec<ThresholdStep>,
    /// The window statistics against the defects.
    pub correlations: Vec<Correlation>,
    /// One score for each window length.
    pub window_sweep: Vec<Swept>,
    /// One score for each subset of the features.
    pub feature_sweep: Vec<Swept>,
    /// By defect, every window's clean outcome.
    #[serde(skip)]
    pub(super) outcomes: Vec<Vec<Outcome>>,
    /// Every window's first frame and measured sizes.
    #[serde(skip)]
    pub(super) samples: Vec<(usize, Vec<f64>)>,
}

impl EvaluationOptions {
    fn variations(self, recipe: &Recipe) -> [Vec<Recipe>; 2] {
        if !self.sweep {
            return Default::default();
        }
        let subset =
            |bits: usize| Feature::ALL.into_iter().filter(|&feature| bits >> feature as usize & 1 == 1).collect();
        let mut subsets: Vec<_> = (1..16).map(|bits| Recipe { features: subset(bits), ..recipe.clone() }).collect();
        subsets.sort_by_key(|subset| subset.features.len());
        [SWEPT_WINDOWS.map(|window| Recipe { window, ..recipe.clone() }).into(), subsets]
    }

    /// The number of epochs that an evaluation trains in all.
    pub fn epochs(self, recipe: &Recipe, folds: &Folds) -> usize {
        let others = self.variations(recipe).concat().into_iter().filter(|other| other != recipe).count();
        (1 + others) * folds.count() * recipe.epochs
    }
}

/// The clean and the peeking scores.
fn scores(trial: &CrossValidation<'_>, recipe: &Recipe, peek: bool) -> (Scores, Option<Scores>) {
    let peeking =
        || trial.outcomes(|_, window, defect| window.peeking.as_ref().unwrap_or(&window.clean).probabilities[defect]);
    (
        Scores::new(&trial.clean_outcomes(), recipe.threshold()),
        peek.then(|| Scores::new(&peeking(), recipe.threshold())),
    )
}

impl Evaluation {
    /// Trains once for each fold, and for each variation of a sweep.
    pub fn run(
        data: &Dataset,
        folds: &Folds,
        recipe: &Recipe,
        options: EvaluationOptions,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let trial = CrossValidation::run(data, folds, recipe, options.peek, observer)?;
        let (clean, peeking) = scores(&trial, recipe, options.peek);
        let sweep = |other: &Recipe| {
            let (clean, peeking) = match other == recipe {
                true => (clean.clone(), peeking.clone()),
                false => match CrossValidation::run(data, folds, other, options.peek, observer) {
                    Ok(trial) => scores(&trial, other, options.peek),
                    // The welds are too short for this window.
                    Err(weldscope_classify::Error::Data(_)) => (Scores { map: None, defects: Vec::new() }, None),
                    Err(error) => return Err(Error::from(error)),
                },
            };
            let (window, features) = (other.window, other.features.clone());
            Ok(Swept { window, features, clean: clean.map, peeking: peeking.and_then(|scores| scores.map) })
        };
        let [window_sweep, feature_sweep] =
            options.variations(recipe).map(|all| all.iter().map(sweep).collect::<Result<_>>());

        let (outcomes, threshold) = (trial.clean_outcomes(), recipe.threshold());
        let score = |outcomes: Vec<Vec<Outcome>>| Scores::new(&outcomes, threshold);
        let guess = |defect: &Vec<Outcome>, fold: usize| {
            let training: Vec<f64> = defect.iter().filter(|o| o.fold != fold).map(|o| f64::from(o.present)).collect();
            mean_and_deviation(&training).0
        };
        let guesses: Vec<Vec<f64>> =
            outcomes.iter().map(|defect| (0..folds.count()).map(|fold| guess(defect, fold)).collect()).collect();
        let from_settings = predict_from_settings(data, &trial.windows);
        let welds = HeldOutWeld::judge_all(data, folds, &trial.models)?;
        Ok(Self {
            map: clean.map.map(|map| map.mean),
            recipe: recipe.clone(),
            folds: folds.count(),
            windows: trial.windows.len(),
            defects: data.defects.clone(),
            threshold,
            nets_alone: (!recipe.is_published())
                .then(|| score(trial.outcomes(|_, window, defect| window.clean.of_nets[defect]))),
            constant_guess: score(trial.outcomes(|_, window, defect| guesses[defect][window.fold])),
            laser_settings: from_settings.map(|found| score(trial.outcomes(|window, _, defect| found[window][defect]))),
            skill: HeldOutWeld::skills(&welds, &outcomes, recipe),
            threshold_sweep: (1..20).map(|step| ThresholdStep::new(f64::from(step) / 20.0, &outcomes)).collect(),
            correlations: correlations(&trial, data.defects.len()),
            samples: trial.windows.iter().map(|window| (window.sample.start, window.sample.sizes.to_vec())).collect(),
            welds,
            window_sweep: window_sweep?,
            feature_sweep: feature_sweep?,
            clean,
            peeking,
            outcomes,
        })
    }

    /// Every evaluation window's clean probabilities, with no guard, as a CSV.
    pub fn predictions_csv(&self) -> Vec<u8> {
        let row = |(index, (start, _)): (usize, &(usize, Vec<f64>))| {
            let weld = text_cell(&self.welds[self.outcomes[0][index].weld].weld);
            let probabilities = self.outcomes.iter().map(|defect| defect[index].probability.to_string());
            [weld, start.to_string()].into_iter().chain(probabilities).collect()
        };
        let header = ["weld", "start_frame"].into_iter().chain(self.defects.iter().map(String::as_str));
        text_table(header, self.samples.iter().enumerate().map(row))
    }
}

fn correlations(trial: &CrossValidation<'_>, defects: usize) -> Vec<Correlation> {
    let samples = || trial.windows.iter().map(|window| window.sample);
    let sizes: Vec<Vec<f64>> =
        (0..defects).map(|defect| samples().map(|sample| sample.sizes[defect]).collect()).collect();
    let of_feature = |feature: Feature| {
        let moments =
            |frames: &[_]| mean_and_deviation(&frames.iter().map(|frame| feature.of(frame)).collect::<Vec<_>>());
        let (means, deviations): (Vec<f64>, Vec<f64>) = samples().map(|sample| moments(sample.frames)).unzip();
        [("mean", means), ("deviation", deviations)].map(|(statistic, values)| Correlation {
            feature,
            statistic,
            spearman: sizes.iter().map(|sizes| spearman(&values, sizes)).collect(),
            normality: kolmogorov_smirnov(&values),
        })
    };
    Feature::ALL.into_iter().flat_map(of_feature).collect()
}
