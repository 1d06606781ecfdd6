use serde::Serialize;

use crate::{Architecture, Feature};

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
        let epochs = if net == Architecture::Compact { 30 } else { 100 };
        Self { net, window: 64, features: Feature::ALL.into(), targets, epochs, seed: 0 }
    }

    /// Whether the net is one of the paper's.
    pub fn is_published(&self) -> bool {
        self.net != Architecture::Compact
    }

    /// The probability above which a window is flagged.
    pub fn threshold(&self) -> f64 {
        if self.is_published() { 0.55 } else { 0.7 }
    }
}
