use std::collections::BTreeMap;

use candle_core::{DType, Device, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::grow::grow_forest;
use super::input_fit::{log_scaling, widened_range};
use super::learner::Learner;
use super::regime::{BATCH, Regime};
use super::{Dataset, Recipe, Sample, Target, Weld};
use crate::forest::Forest;
use crate::{Card, Defect, Error, Habits, Model, Result, Scaling, is_welding};

// Each part of a model draws from a random stream of its own, so that parts can train side by side.
const FOREST_STREAM: usize = 0;
const FIRST_NET_STREAM: usize = 1;

/// Fits one model, an epoch at a time. The same welds and recipe always give the same model.
pub struct Trainer<'a> {
    recipe: &'a Recipe,
    card: Card,
    samples: Vec<Sample<'a>>,
    learners: Vec<Learner>,
    forest: Option<Forest>,
    epochs_done: usize,
}

fn stream(seed: u64, part: usize) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(part as u64);
    random
}

impl<'a> Trainer<'a> {
    /// Prepares to train on some of a dataset's welds. Nothing is taken from the others.
    pub fn new(data: &Dataset, welds: &[&'a Weld], recipe: &'a Recipe) -> Result<Self> {
        recipe.check(data)?;
        welds.iter().try_for_each(|weld| weld.check_sizes(recipe.targets.len()))?;
        let published = recipe.is_published();
        let regime = Regime::of(recipe.net);
        // The paper trains on its evaluation windows, dark ones too. The shipped recipe takes welding at any offset.
        let stride = if published { recipe.window / 2 } else { 1 };
        let all: Vec<_> = welds.iter().flat_map(|weld| weld.samples(recipe.window, stride)).collect();
        let welding: Vec<_> = all.iter().copied().filter(|sample| is_welding(sample.frames)).collect();
        if welding.is_empty() {
            return Err(Error::Data(format!(
                "no training weld has {} frames of welding beside one cut",
                recipe.window
            )));
        }
        let defect = |(name, target): (&String, &Target)| Defect {
            name: name.clone(),
            threshold: recipe.threshold(),
            tolerance_mm: target.tolerance_mm,
            fails_weld: target.fails_weld,
            borderline: None,
            skill: None,
        };
        let card = Card {
            net: Some(recipe.net),
            envelope: None,
            habits: Habits::default(),
            members: regime.members,
            forest_share: regime.forest_share,
            rig: data.rig.clone(),
            window: recipe.window,
            features: recipe.features.clone(),
            scaling: if published { Scaling::Raw } else { log_scaling(welds, &recipe.features) },
            feature_ranges: recipe.features.iter().map(|&feature| widened_range(&welding, feature)).collect(),
            defects: data.defects.iter().zip(&recipe.targets).map(defect).collect(),
            training_welds: welds.len(),
        };
        let learner = |member| {
            let random = stream(recipe.seed, FIRST_NET_STREAM + member);
            Learner::new(recipe.net, card.sizes(), DType::F32, regime.weight_decay, random)
        };
        let learners = (0..card.members).map(learner).collect::<candle_core::Result<_>>()?;
        let forest =
            (card.forest_share > 0.0).then(|| grow_forest(&welding, recipe, stream(recipe.seed, FOREST_STREAM)));
        Ok(Self { recipe, card, samples: if published { all } else { welding }, learners, forest, epochs_done: 0 })
    }

    /// Trains for one more epoch, unless all are done. Says whether it trained.
    pub fn epoch(&mut self) -> Result<bool> {
        if self.epochs_done >= self.recipe.epochs {
            return Ok(false);
        }
        let Self { recipe, card, samples, .. } = self;
        let schedule = Regime::of(recipe.net).schedule;
        let rate = schedule.rate(self.epochs_done as f64 / recipe.epochs as f64);
        self.learners.par_iter_mut().try_for_each(|learner| -> Result<()> {
            for batch in schedule.draw(samples, &mut learner.random).chunks(BATCH) {
                let input = card.input(&batch.iter().map(|sample| sample.frames).collect::<Vec<_>>())?;
                let labels = batch.iter().flat_map(|sample| recipe.labels(sample)).map(f32::from);
                let labels = Tensor::from_iter(labels, &Device::Cpu)?.reshape((batch.len(), ()))?;
                learner.step(&input, &labels, rate)?;
            }
            Ok(())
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
