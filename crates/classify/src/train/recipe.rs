use serde::Serialize;

use super::regime::Regime;
use super::{Dataset, Sample};
use crate::{Architecture, Card, Error, Feature, Result};

/// The paper's frames in a window.
const USUAL_WINDOW: usize = 64;

/// What counts as a defect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Target {
    /// Sizes up to this are sound.
    pub tolerance_mm: f64,
    /// Whether the defect is meant to fail a weld.
    pub fails_weld: bool,
}

impl Target {
    /// Whether a measured size counts as the defect.
    pub fn is_present(&self, size_mm: f64) -> bool {
        size_mm > self.tolerance_mm
    }
}

/// Everything but the welds that decides a trained model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recipe {
    /// The network. The compact one is trained as the shipped model is, and the others as in the paper.
    pub net: Architecture,
    /// The frames in a window.
    pub window: usize,
    /// The inputs.
    pub features: Vec<Feature>,
    /// One for each defect of the data.
    pub targets: Vec<Target>,
    /// The length of training.
    pub epochs: usize,
    /// Seeds the weights, the order of windows, dropout and the forest.
    pub seed: u64,
}

impl Recipe {
    /// A net's usual recipe.
    pub fn new(net: Architecture, targets: Vec<Target>) -> Self {
        let epochs = Regime::of(net).epochs;
        Self { net, window: USUAL_WINDOW, features: Feature::ALL.into(), targets, epochs, seed: 0 }
    }

    /// Whether the net is one of the paper's.
    pub fn is_published(&self) -> bool {
        self.net != Architecture::Compact
    }

    /// The probability above which a window is flagged.
    pub fn threshold(&self) -> f64 {
        Regime::of(self.net).threshold
    }

    /// Checks that a model can be built to this recipe, with the data's defects as its outputs.
    pub(super) fn check(&self, data: &Dataset) -> Result<()> {
        for (what, count, allowed) in [
            ("frames in a window", self.window, Card::WINDOWS),
            ("features", self.features.len(), 1..=Feature::ALL.len()),
            ("defects", data.defects.len(), 1..=Card::MAX_DEFECTS),
        ] {
            if !allowed.contains(&count) {
                let (least, most) = allowed.into_inner();
                return Err(Error::Data(format!("a model has {least} to {most} {what}, not {count}")));
            }
        }
        if self.epochs == 0 {
            return Err(Error::Data("training takes at least one epoch".into()));
        }
        let (targets, defects) = (self.targets.len(), data.defects.len());
        if targets != defects {
            return Err(Error::Data(format!("the recipe has {targets} targets, but the data has {defects} defects")));
        }
        Ok(())
    }

    /// Whether a window has each defect.
    pub(super) fn labels(&self, sample: &Sample<'_>) -> impl Iterator<Item = bool> {
        self.targets.iter().zip(sample.sizes).map(|(target, &size)| target.is_present(size))
    }
}
