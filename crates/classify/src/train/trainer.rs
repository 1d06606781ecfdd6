use std::collections::BTreeMap;
use std::f64::consts::PI;

use candle_core::{DType, Device, Tensor};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::grow::TREES;
use super::learner::Learner;

use super::{Dataset, Recipe, Sample, Weld};
use crate::forest::Forest;
use crate::inputs::statistics;
use crate::{Card, Defect, Error, Feature, Model, Result, Scaling, is_welding};

const BATCH: usize = 64;
const PUBLISHED_LEARNING_RATE: f64 = 1e-4;
const PUBLISHED_WEIGHT_DECAY: f64 = 0.01;

// The shipped recipe, which draws its windows from every offset. `models/README.md` says how it was chosen.
const MEMBERS: usize = 2;
const FOREST_SHARE: f64 = 0.5;
const BATCHES_AN_EPOCH: usize = 10;
const PEAK_LEARNING_RATE: f64 = 3e-3;
const WEIGHT_DECAY: f64 = 0.05;

/// Fits one model, an epoch at a time. The same welds and recipe always give the same model.
pub struct Trainer<'a> {
    recipe: &'a Recipe,
    card: Card,
    samples: Vec<Sample<'a>>,
    learners: Vec<Learner>,
    forest: Option<Forest>,
    epochs_done: usize,
}

/// Each part of a model draws from a stream of its own.
fn stream(seed: u64, part: usize) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(part as u64);
    random
}

impl<'a> Trainer<'a> {
    /// Prepares to train on some of a dataset's welds. Nothing is taken from the others.
    pub fn new(data: &Dataset, welds: &[&'a Weld], recipe: &'a Recipe) -> Result<Self> {
        let published = recipe.is_published();
        let stride = if published { recipe.window / 2 } else { 1 };
        let all: Vec<_> = welds.iter().flat_map(|weld| weld.samples(recipe.window, stride)).collect();
        let welding: Vec<_> = all.iter().copied().filter(|sample| is_welding(sample.frames)).collect();
        if welding.is_empty() {
            return Err(Error::Data(format!(
                "no training weld has {} frames of welding beside one cut",
                recipe.window
            )));
        }
        let defect = |(name, target): (&String, &super::Target)| Defect {
            name: name.clone(),
            threshold: recipe.threshold(),
            tolerance_mm: target.tolerance_mm,
            fails_weld: target.fails_weld,
            skill: None,
        };
        let card = Card {
            net: Some(recipe.net),
            envelope: None,
            members: if published { 1 } else { MEMBERS },
            forest_share: if published { 0.0 } else { FOREST_SHARE },
            rig: data.rig.clone(),
            window: recipe.window,
            features: recipe.features.clone(),
            scaling: if published { Scaling::Raw } else { log_scaling(welds, &recipe.features) },
            feature_ranges: recipe.features.iter().map(|&feature| widened_range(&welding, feature)).collect(),
            defects: data.defects.iter().zip(&recipe.targets).map(defect).collect(),
            training_welds: welds.len(),
        };
        let decay = if published { PUBLISHED_WEIGHT_DECAY } else { WEIGHT_DECAY };
        let learner =
            |member| Learner::new(recipe.net, card.sizes(), DType::F32, decay, stream(recipe.seed, member + 1));
        let learners = (0..card.members).map(learner).collect::<candle_core::Result<_>>()?;
        let forest = (!published).then(|| grow_forest(&welding, recipe));
        Ok(Self { recipe, card, samples: if published { all } else { welding }, learners, forest, epochs_done: 0 })
    }

    /// Trains for one more epoch, unless all are done.
    pub fn epoch(&mut self) -> Result<bool> {
        if self.epochs_done >= self.recipe.epochs {
            return Ok(false);
        }
        let Self { recipe, card, samples, .. } = self;
        let progress = self.epochs_done as f64 / recipe.epochs as f64;
        self.learners.par_iter_mut().try_for_each(|learner| {
            let (drawn, rate) = if recipe.is_published() {
                let mut order = samples.clone();
                order.shuffle(&mut learner.random);
                (order, PUBLISHED_LEARNING_RATE)
            } else {
                let draws =
                    (0..BATCHES_AN_EPOCH * BATCH).map(|_| samples[learner.random.random_range(0..samples.len())]);
                (draws.collect(), PEAK_LEARNING_RATE * (1.0 + (PI * progress).cos()) / 2.0)
            };
            drawn.chunks(BATCH).try_for_each(|batch| {
                let input = card.input(&batch.iter().map(|sample| sample.frames).collect::<Vec<_>>())?;

                let labels = batch.iter().flat_map(|sample| labels(sample, recipe));
                let labels = Tensor::from_iter(labels, &Device::Cpu)?.reshape((batch.len(), ()))?;
                Ok::<_, Error>(learner.step(&input, &labels, rate)?)
            })
        })?;
        self.epochs_done += 1;
        Ok(true)
    }

    /// The model as it stands. Its defects have no measured skill yet.
    pub fn model(&self) -> Result<Model> {
        let mut tensors = BTreeMap::new();
        for (member, learner) in self.learners.iter().enumerate() {
            for (name, tensor) in learner.tensors() {
                tensors.insert(Model::tensor_name(member, name), tensor.detach().copy()?);
            }
        }
        if let Some(forest) = &self.forest {
            tensors.extend(forest.tensors()?);
        }
        Model::new(self.card.clone(), tensors)
    }
}

fn labels<'a>(sample: &Sample<'a>, recipe: &'a Recipe) -> impl Iterator<Item = f32> + use<'a> {
    recipe.targets.iter().zip(sample.sizes).map(|(target, &size)| f32::from(target.is_present(size)))
}

fn grow_forest(samples: &[Sample<'_>], recipe: &Recipe) -> Forest {
    // Windows a frame apart are nearly the same.
    let spaced: Vec<_> = samples.iter().step_by((recipe.window / 8).max(samples.len() / 4000)).collect();
    let rows: Vec<_> = spaced.iter().map(|sample| statistics(&recipe.features, sample.frames)).collect();
    let (mut forest, mut random) = (Forest::default(), stream(recipe.seed, 0));
    for defect in 0..recipe.targets.len() {
        let targets: Vec<f32> = spaced.iter().filter_map(|sample| labels(sample, recipe).nth(defect)).collect();
        (0..TREES).for_each(|_| forest.grow(&rows, &targets, &mut random));
    }
    forest
}

/// The span of the training windows' means, and a quarter of it on each side.
fn widened_range(samples: &[Sample<'_>], feature: Feature) -> [f64; 2] {
    let means = samples.iter().map(|sample| feature.mean(sample.frames));
    let (lo, hi) = means.fold((f64::MAX, f64::MIN), |(lo, hi), mean| (lo.min(mean), hi.max(mean)));
    [lo - (hi - lo) / 4.0, hi + (hi - lo) / 4.0]
}

fn log_scaling(welds: &[&Weld], features: &[Feature]) -> Scaling {
    // A feature that never varies must not divide by zero.
    const LEAST: f32 = 1e-3;
    let average = |values: &mut dyn Iterator<Item = f32>| {
        let (sum, count) = values.fold((0.0, 0u32), |(sum, count), value| (sum + f64::from(value), count + 1));
        (sum / f64::from(count.max(1))) as f32
    };
    let (mut mean, mut deviation, mut step) = (Vec::new(), Vec::new(), Vec::new());
    for feature in features {
        let frames = welds.iter().flat_map(|weld| &weld.frames).filter(|frame| frame.has_zone());
        let logs: Vec<f32> = frames.filter_map(|frame| feature.log(frame)).collect();
        let centre = average(&mut logs.iter().copied());
        mean.push(centre);
        deviation.push(average(&mut logs.iter().map(|log| (log - centre).powi(2))).sqrt().max(LEAST));
        step.push(average(&mut logs.windows(2).map(|pair| (pair[1] - pair[0]).abs())).max(LEAST));
    }
    Scaling::Log { mean, deviation, step }
}
