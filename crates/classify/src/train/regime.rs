//! The two ways to train: the paper's, and the shipped model's.

use std::f64::consts::PI;

use rand::Rng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Sample;
use crate::Architecture;

/// The paper's windows in a batch, which the shipped recipe keeps.
pub(super) const BATCH: usize = 64;

/// What follows from the choice of net.
pub(super) struct Regime {
    /// The nets that are averaged.
    pub members: usize,
    pub forest_share: f64,
    pub epochs: usize,
    pub weight_decay: f64,
    pub threshold: f64,
    pub schedule: Schedule,
}

pub(super) enum Schedule {
    /// Every window once an epoch, at one learning rate.
    Constant { rate: f64 },
    /// Some batches of windows drawn at random, at a rate that falls along a cosine from epoch to epoch.
    Cosine { peak_rate: f64, batches_an_epoch: usize },
}

impl Regime {
    /// Every value is the paper's.
    const PUBLISHED: Self = Self {
        members: 1,
        forest_share: 0.0,
        epochs: 100,
        weight_decay: 0.01,
        threshold: 0.55,
        schedule: Schedule::Constant { rate: 1e-4 },
    };

    /// The blend, length, rate, decay and threshold were chosen by trial on the paper's welds: see `models/README.md`.
    const SHIPPED: Self = Self {
        members: 2,
        forest_share: 0.5,
        epochs: 30,
        weight_decay: 0.05,
        threshold: 0.7,
        schedule: Schedule::Cosine { peak_rate: 3e-3, batches_an_epoch: 10 },
    };

    pub fn of(net: Architecture) -> Self {
        if net == Architecture::Compact { Self::SHIPPED } else { Self::PUBLISHED }
    }
}

impl Schedule {
    /// One epoch's windows, in order.
    pub fn draw<'a>(&self, samples: &[Sample<'a>], random: &mut ChaCha8Rng) -> Vec<Sample<'a>> {
        match *self {
            Self::Constant { .. } => {
                let mut order = samples.to_vec();
                order.shuffle(random);
                order
            }
            Self::Cosine { batches_an_epoch, .. } => {
                (0..batches_an_epoch * BATCH).map(|_| samples[random.random_range(0..samples.len())]).collect()
            }
        }
    }

    /// The learning rate when a share of the epochs is done.
    pub fn rate(&self, progress: f64) -> f64 {
        match *self {
            Self::Constant { rate } => rate,
            Self::Cosine { peak_rate, .. } => peak_rate * (1.0 + (PI * progress).cos()) / 2.0,
        }
    }
}
