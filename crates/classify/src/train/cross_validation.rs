use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;

use super::metrics::Confusion;
use super::{Dataset, Folds, Outcome, Recipe, Sample, Trainer, Weld};
use crate::{Model, Prediction, Result};

/// Watches a long run, and keeps finished models so that it can resume.
pub trait Observer: Sync {
    /// Some more epochs are done.
    fn advance(&self, _epochs: usize) {}

    /// The model file that was kept under a key.
    fn recall(&self, _key: u64) -> Option<Vec<u8>> {
        None
    }

    /// Offers a model file for keeping.
    fn keep(&self, _key: u64, _model: &[u8]) {}
}

impl Observer for () {}

/// A model after its last epoch.
#[derive(Debug)]
pub struct Trained {
    /// It has seen only its training welds.
    pub clean: Model,
    /// The epoch with the best macro F1 on the welds that it peeked at, as the paper's program chooses.
    pub peeking: Option<Model>,
}

impl Trained {
    /// Trains on some welds, and peeks at others if given any.
    pub fn new(
        data: &Dataset,
        welds: &[&Weld],
        peek_at: &[&Weld],
        recipe: &Recipe,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (clean_key, peeking_key) = (key(data, welds, &[], recipe), key(data, welds, peek_at, recipe));
        let recall = |key| Model::from_bytes(&observer.recall(key)?).ok();
        let peeking = if peek_at.is_empty() { Some(None) } else { recall(peeking_key).map(Some) };
        if let Some((clean, peeking)) = recall(clean_key).zip(peeking) {
            observer.advance(recipe.epochs);
            return Ok(Self { clean, peeking });
        }

        let mut trainer = Trainer::new(data, welds, recipe)?;
        let (mut best, mut peeking) = (f64::MIN, None);
        while trainer.epoch()? {
            if !peek_at.is_empty() {
                let model = trainer.model()?;
                let score = macro_f1(&model, peek_at, recipe)?;
                if score > best {
                    (best, peeking) = (score, Some(model));
                }
            }
            observer.advance(1);
        }
        let clean = trainer.model()?;
        observer.keep(clean_key, &clean.to_bytes()?);
        if let Some(model) = &peeking {
            observer.keep(peeking_key, &model.to_bytes()?);
        }
        Ok(Self { clean, peeking })
    }
}

fn key(data: &Dataset, welds: &[&Weld], peek_at: &[&Weld], recipe: &Recipe) -> u64 {
    let mut hasher = DefaultHasher::new();
    format!("{} {:?} {:?} {recipe:?} {}", env!("CARGO_PKG_VERSION"), data.rig, data.defects, welds.len())
        .hash(&mut hasher);
    for weld in welds.iter().chain(peek_at) {
        format!("{:?} {}", weld.cuts, weld.frames.len()).hash(&mut hasher);
        weld.frames.iter().for_each(|frame| frame.to_array().map(f64::to_bits).hash(&mut hasher));
    }
    hasher.finish()
}

/// A weld's windows go through alone, so that no other weld can move even their last digit.
fn predict<'a>(model: &Model, weld: &'a Weld) -> Result<Vec<(Sample<'a>, Prediction)>> {
    let samples: Vec<_> = weld.evaluation_samples(model.card().window).collect();
    let windows: Vec<_> = samples.iter().map(|sample| sample.frames).collect();
    let batches = windows.chunks(64).map(|batch| model.predict(batch)).collect::<Result<Vec<_>>>()?;
    Ok(samples.into_iter().zip(batches.into_iter().flatten()).collect())
}

fn macro_f1(model: &Model, welds: &[&Weld], recipe: &Recipe) -> Result<f64> {
    let windows = welds.iter().map(|weld| predict(model, weld)).collect::<Result<Vec<_>>>()?.concat();
    let f1 = |(defect, target): (usize, &super::Target)| {
        let pairs = windows
            .iter()
            .map(|(sample, found)| (found.probabilities[defect], target.is_present(sample.sizes[defect])));
        Confusion::at(0.5, pairs).f1()
    };
    Ok(recipe.targets.iter().enumerate().map(f1).sum::<f64>() / recipe.targets.len() as f64)
}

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
        let train = |fold: usize| {
            let welds = |held_out: bool| {
                let chosen = data.welds.iter().enumerate().filter(|&(weld, _)| (folds.of(weld) == fold) == held_out);
                chosen.map(|(_, weld)| weld).collect::<Vec<_>>()
            };
            Trained::new(data, &welds(false), &if peek { welds(true) } else { Vec::new() }, recipe, observer)
        };
        let models: Vec<Trained> = (0..folds.count()).into_par_iter().map(train).collect::<Result<_>>()?;

        let mut windows = Vec::new();
        for (index, weld) in data.welds.iter().enumerate() {
            let fold = folds.of(index);
            let peeking = models[fold].peeking.as_ref().map(|model| predict(model, weld)).transpose()?;
            let mut peeking = peeking.into_iter().flatten().map(|(_, prediction)| prediction);
            for (sample, clean) in predict(&models[fold].clean, weld)? {
                let present =
                    recipe.targets.iter().zip(sample.sizes).map(|(target, &size)| target.is_present(size)).collect();
                windows.push(HeldOut { weld: index, fold, sample, present, clean, peeking: peeking.next() });
            }
        }
        Ok(Self { models, windows })
    }

    /// For each defect, every window's label beside a probability of the caller's choice.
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
