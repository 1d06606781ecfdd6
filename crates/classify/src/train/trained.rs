//! One whole run of training, which can peek and resume.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::metrics::Confusion;
use super::{Dataset, Recipe, Sample, Target, Trainer, Weld};
use crate::{Model, Prediction, Result};

/// The paper's program picks its epoch by F1 at this threshold, and not at the one that it reports.
const PEEKING_THRESHOLD: f64 = 0.5;
/// Bounds the memory that a long weld takes. A prediction's last digits can depend on it.
const WINDOWS_AT_ONCE: usize = 64;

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
        peek_at.iter().try_for_each(|weld| weld.check_sizes(recipe.targets.len()))?;
        let peeks = !peek_at.is_empty();
        let (clean_key, peeking_key) = (key(data, welds, &[], recipe), key(data, welds, peek_at, recipe));
        let recall = |key| Model::from_bytes(&observer.recall(key)?).ok();
        if let Some(clean) = recall(clean_key) {
            let peeking = if peeks { recall(peeking_key) } else { None };
            if !peeks || peeking.is_some() {
                observer.advance(recipe.epochs);
                return Ok(Self { clean, peeking });
            }
        }

        let mut trainer = Trainer::new(data, welds, recipe)?;
        let (mut best, mut peeking) = (f64::MIN, None);
        while trainer.epoch()? {
            if peeks {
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

/// A hash of everything that decides a model.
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
pub(super) fn predict<'a>(model: &Model, weld: &'a Weld) -> Result<Vec<(Sample<'a>, Prediction)>> {
    let samples: Vec<_> = weld.evaluation_samples(model.card().window).collect();
    let windows: Vec<_> = samples.iter().map(|sample| sample.frames).collect();
    let batches = windows.chunks(WINDOWS_AT_ONCE).map(|batch| model.predict(batch)).collect::<Result<Vec<_>>>()?;
    Ok(samples.into_iter().zip(batches.into_iter().flatten()).collect())
}

fn macro_f1(model: &Model, welds: &[&Weld], recipe: &Recipe) -> Result<f64> {
    let windows = welds.iter().map(|weld| predict(model, weld)).collect::<Result<Vec<_>>>()?.concat();
    let f1 = |(defect, target): (usize, &Target)| {
        let pairs = windows
            .iter()
            .map(|(sample, found)| (found.probabilities[defect], target.is_present(sample.sizes[defect])));
        Confusion::at(PEEKING_THRESHOLD, pairs).f1()
    };
    Ok(recipe.targets.iter().enumerate().map(f1).sum::<f64>() / recipe.targets.len() as f64)
}
