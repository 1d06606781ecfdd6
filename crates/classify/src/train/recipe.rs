use serde::Serialize;

use super::Sample;
use super::regime::Regime;
use crate::{Architecture, Feature};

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

    /// Whether a window has each defect.
    pub(super) fn labels(&self, sample: &Sample<'_>) -> impl Iterator<Item = bool> {
        self.targets.iter().zip(sample.sizes).map(|(target, &size)| target.is_present(size))
    }
}
