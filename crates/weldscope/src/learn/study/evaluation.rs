//! The paper's analyses, on welds that are held out.

use serde::Serialize;
use weldscope_classify::train::metrics::Confusion;
use weldscope_classify::train::statistics::{Test, kolmogorov_smirnov, mean_and_deviation, spearman};
use weldscope_classify::train::{CrossValidation, Observer, Outcome, Recipe, Scores, Spread, predict_from_settings};
use weldscope_classify::{Feature, Skill};

use super::trial::Trial;
use super::{HeldOutWeld, Study};
use crate::error::{Error, Result};

/// The window lengths of the paper's Table 6.
const SWEPT_WINDOWS: [usize; 6] = [8, 16, 32, 64, 96, 128];
/// The threshold is swept from 0 to 1 in this many steps.
const THRESHOLD_STEPS: u32 = 20;

/// What to evaluate beside the clean score.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvaluationOptions {
    /// Also score each fold's best epoch on that same fold, as the paper's program does.
    pub peek: bool,
    /// Also train for each window length and each subset of the features.
    pub sweep: bool,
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
    pub(crate) outcomes: Vec<Vec<Outcome>>,
    /// Every window, in the order of its outcomes.
    #[serde(skip)]
    pub(crate) labelled_windows: Vec<LabelledWindow>,
}

#[derive(Clone, Debug)]
pub(crate) struct LabelledWindow {
    pub start_frame: usize,
    /// Each defect's, as measured at its cut.
    pub sizes: Vec<f64>,
}

/// The recipes that a sweep trains.
#[derive(Default)]
struct Variations {
    windows: Vec<Recipe>,
    subsets: Vec<Recipe>,
}

impl EvaluationOptions {
    fn variations(self, recipe: &Recipe) -> Variations {
        if !self.sweep {
            return Variations::default();
        }
        let subset =
            |bits: usize| Feature::ALL.into_iter().filter(|&feature| bits >> feature as usize & 1 == 1).collect();
        let mut subsets: Vec<_> =
            (1..1 << Feature::ALL.len()).map(|bits| Recipe { features: subset(bits), ..recipe.clone() }).collect();
        subsets.sort_by_key(|subset| subset.features.len());
        Variations { windows: SWEPT_WINDOWS.map(|window| Recipe { window, ..recipe.clone() }).into(), subsets }
    }

    /// The number of epochs that an evaluation trains in all.
    pub(crate) fn epochs(self, study: &Study) -> usize {
        let Variations { windows, subsets } = self.variations(&study.recipe);
        let others = windows.iter().chain(&subsets).filter(|other| **other != study.recipe).count();
        (1 + others) * study.folds.count() * study.recipe.epochs
    }
}

#[derive(Clone)]
struct Scored {
    clean: Scores,
    peeking: Option<Scores>,
}

impl Scored {
    fn new(trial: &CrossValidation<'_>, recipe: &Recipe, peek: bool) -> Self {
        let peeking = || {
            trial.outcomes(|_, window, defect| window.peeking.as_ref().unwrap_or(&window.clean).probabilities[defect])
        };
        Self {
            clean: Scores::new(&trial.clean_outcomes(), recipe.threshold()),
            peeking: peek.then(|| Scores::new(&peeking(), recipe.threshold())),
        }
    }
}

impl Swept {
    fn new(recipe: &Recipe, scored: Option<Scored>) -> Self {
        Self {
            window: recipe.window,
            features: recipe.features.clone(),
            clean: scored.as_ref().and_then(|scored| scored.clean.map),
            peeking: scored.and_then(|scored| scored.peeking?.map),
        }
    }
}

impl Evaluation {
    /// Trains once for each fold, and for each variation of a sweep.
    pub(crate) fn run(study: &Study, options: EvaluationOptions, observer: &dyn Observer) -> Result<Self> {
        let Study { data, folds, recipe, .. } = study;
        let trial = CrossValidation::run(data, folds, recipe, options.peek, observer)?;
        let scored = Scored::new(&trial, recipe, options.peek);
        let sweep = |other: &Recipe| {
            if other == recipe {
                return Ok(Swept::new(other, Some(scored.clone())));
            }
            match CrossValidation::run(data, folds, other, options.peek, observer) {
                Ok(trial) => Ok(Swept::new(other, Some(Scored::new(&trial, other, options.peek)))),
                // The welds are too short for this window.
                Err(weldscope_classify::Error::Data(_)) => Ok(Swept::new(other, None)),
                Err(error) => Err(Error::from(error)),
            }
        };
        let variations = options.variations(recipe);
        let window_sweep = variations.windows.iter().map(sweep).collect::<Result<_>>()?;
        let feature_sweep = variations.subsets.iter().map(sweep).collect::<Result<_>>()?;
        let Scored { clean, peeking } = scored;

        let (outcomes, threshold) = (trial.clean_outcomes(), recipe.threshold());
        let score = |outcomes: Vec<Vec<Outcome>>| Scores::new(&outcomes, threshold);
        let guess = |defect: &Vec<Outcome>, fold: usize| {
            let training: Vec<f64> = defect.iter().filter(|o| o.fold != fold).map(|o| f64::from(o.present)).collect();
            mean_and_deviation(&training).0
        };
        let guesses: Vec<Vec<f64>> =
            outcomes.iter().map(|defect| (0..folds.count()).map(|fold| guess(defect, fold)).collect()).collect();
        let from_settings = predict_from_settings(data, &trial.windows);
        let welds = Trial::new(study, &trial.models)?.verdicts(&trial.models)?;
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
            threshold_sweep: (1..THRESHOLD_STEPS)
                .map(|step| ThresholdStep::new(f64::from(step) / f64::from(THRESHOLD_STEPS), &outcomes))
                .collect(),
            correlations: correlations(&trial, data.defects.len()),
            labelled_windows: trial
                .windows
                .iter()
                .map(|window| LabelledWindow { start_frame: window.sample.start, sizes: window.sample.sizes.to_vec() })
                .collect(),
            welds,
            window_sweep,
            feature_sweep,
            clean,
            peeking,
            outcomes,
        })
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
