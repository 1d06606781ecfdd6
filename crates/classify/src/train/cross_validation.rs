use rayon::prelude::*;

use super::trained::predict;
use super::{Dataset, Folds, Observer, Outcome, Recipe, Sample, Trained};
use crate::{Prediction, Result};

/// A window that its model never saw.
#[derive(Clone, Debug)]
pub struct HeldOut<'a> {
    /// The index of its weld.
    pub weld: usize,
    /// Its weld's fold.
    pub fold: usize,
    /// Its frames and sizes.
    pub sample: Sample<'a>,
    /// Whether it has each defect.
    pub present: Vec<bool>,
    /// The clean model's prediction.
    pub clean: Prediction,
    /// The peeking model's.
    pub peeking: Option<Prediction>,
}

/// One model for each fold, with its predictions for that fold.
#[derive(Debug)]
pub struct CrossValidation<'a> {
    /// The models, by fold.
    pub models: Vec<Trained>,
    /// Every evaluation window, weld by weld.
    pub windows: Vec<HeldOut<'a>>,
}

impl<'a> CrossValidation<'a> {
    /// Trains once for each fold.
    pub fn run(data: &'a Dataset, folds: &Folds, recipe: &Recipe, peek: bool, observer: &dyn Observer) -> Result<Self> {
        folds.check(data)?;
        let train = |fold: usize| {
            let (mut training, mut peek_at) = (Vec::new(), Vec::new());
            for (index, weld) in data.welds.iter().enumerate() {
                if folds.of(index) != fold {
                    training.push(weld);
                } else if peek {
                    peek_at.push(weld);
                }
            }
            Trained::new(data, &training, &peek_at, recipe, observer)
        };
        let models: Vec<Trained> = (0..folds.count()).into_par_iter().map(train).collect::<Result<_>>()?;

        let mut windows = Vec::new();
        for (index, weld) in data.welds.iter().enumerate() {
            let fold = folds.of(index);
            let peeking = models[fold].peeking.as_ref().map(|model| predict(model, weld)).transpose()?;
            let mut peeking = peeking.into_iter().flatten().map(|(_, prediction)| prediction);
            for (sample, clean) in predict(&models[fold].clean, weld)? {
                let present = recipe.labels(&sample).collect();
                windows.push(HeldOut { weld: index, fold, sample, present, clean, peeking: peeking.next() });
            }
        }
        Ok(Self { models, windows })
    }

    /// For each defect, every window's label beside a probability of the caller's choice.
    /// `probability` is given the window's index, the window and the defect's index.
    pub fn outcomes(&self, probability: impl Fn(usize, &HeldOut<'_>, usize) -> f64) -> Vec<Vec<Outcome>> {
        let of_defect = |defect: usize| {
            let outcome = |(index, window): (usize, &HeldOut<'_>)| Outcome {
                weld: window.weld,
                fold: window.fold,
                probability: probability(index, window, defect),
                present: window.present[defect],
            };
            self.windows.iter().enumerate().map(outcome).collect()
        };
        (0..self.models[0].clean.card().defects.len()).map(of_defect).collect()
    }

    /// [`Self::outcomes`] of the clean models.
    pub fn clean_outcomes(&self) -> Vec<Vec<Outcome>> {
        self.outcomes(|_, window, defect| window.clean.probabilities[defect])
    }
}
