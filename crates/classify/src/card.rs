use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::{Architecture, Envelope, Feature, Habits, Reference, Rig, Scaling};

/// The most nets in a model. It is far more than training makes, and bounds what a damaged file can ask for.
const MAX_MEMBERS: usize = 64;
/// A frame rate outside these can only be damage.
const FRAME_RATES: Range<f64> = 1e-5..1e7;

/// How well a defect was predicted on welds that were held out of training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    /// Average precision over all held-out windows.
    pub average_precision: f64,
    /// The share of those windows with the defect, which is what a constant guess scores.
    pub constant_guess: f64,
    /// The area under the ROC curve.
    pub roc_auc: f64,
    /// Whether it beat the constant guess in at least 95% of resamplings of the welds.
    pub beats_guess: bool,
    /// Every held-out weld with a fault of this size or more was flagged.
    pub caught_from_mm: Option<f64>,
}

/// One thing that a model predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Defect {
    /// Its column in the labels.
    pub name: String,
    /// A window is flagged above this probability.
    pub threshold: f64,
    /// A weld cannot pass where the mean of a few windows in a row reaches this. Training finds it on held-out welds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub borderline: Option<f64>,
    /// In training, sizes up to this counted as sound.
    pub tolerance_mm: f64,
    /// Whether it fails a weld by default.
    pub fails_weld: bool,
    /// Its held-out skill. There is none if too few welds had the defect, or too few lacked it.
    pub skill: Option<Skill>,
}

impl Defect {
    /// Whether its predictions were shown to beat a constant guess. Without that, it never fails a weld.
    pub fn has_skill(&self) -> bool {
        self.skill.as_ref().is_some_and(|skill| skill.beats_guess)
    }
}

/// What a model file says about itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The network. A taught model has none.
    pub net: Option<Architecture>,
    /// How many such nets are averaged.
    pub members: usize,
    /// The share of a probability that comes from the forest. At 0 there is none.
    pub forest_share: f64,
    /// The one rig that the model knows.
    pub rig: Rig,
    /// The frames in a window. Windows start half of this apart.
    pub window: usize,
    /// The inputs.
    pub features: Vec<Feature>,
    /// How they are scaled.
    pub scaling: Scaling,
    /// For each input, the window means that the model may judge.
    pub feature_ranges: Vec<[f64; 2]>,
    /// The outputs.
    pub defects: Vec<Defect>,
    /// The number of welds that it was trained on.
    pub training_welds: usize,
    /// What a taught model has in place of a network and defects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub envelope: Option<Envelope>,
    /// What its good welds did.
    #[serde(default)]
    pub habits: Habits,
}

impl Card {
    /// The version of the model files that are written, and the newest that is read. Each only adds keys.
    pub const FORMAT_VERSION: u64 = 3;
    /// The window lengths that a model may have.
    pub const WINDOWS: RangeInclusive<usize> = 8..=1024;
    /// The most defects that a model may have.
    pub const MAX_DEFECTS: usize = 64;

    /// The card of a taught model.
    pub fn taught(rig: Rig, window: usize, envelope: Envelope, training_welds: usize) -> Self {
        Self {
            net: None,
            members: 0,
            forest_share: 0.0,
            rig,
            window,
            features: Vec::new(),
            scaling: Scaling::Raw,
            feature_ranges: Vec::new(),
            defects: Vec::new(),
            training_welds,
            envelope: Some(envelope),
            habits: Habits::default(),
        }
    }

    /// The usual course of a taught model's welds, if it has one.
    pub fn reference(&self) -> Option<&Reference> {
        self.envelope.as_ref()?.reference.as_ref()
    }

    /// The frames from one window's start to the next's.
    pub fn stride(&self) -> usize {
        self.window / 2
    }

    /// The frames that some windows in a row cover.
    pub fn frames_of(&self, windows: usize) -> usize {
        if windows == 0 { 0 } else { self.window + (windows - 1) * self.stride() }
    }

    /// Names the first part that no sound file could hold.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_share = |value: f64| (0.0..=1.0).contains(&value);
        let has_net = self.net.is_some();
        let has_limits = self.envelope.as_ref().is_some_and(Envelope::is_sound);
        // A net needs one or more of each part, and a taught model has none.
        let count_fits = |count: usize, most: usize| if has_net { (1..=most).contains(&count) } else { count == 0 };
        let checks = [
            ("window", Self::WINDOWS.contains(&self.window)),
            ("limits", if has_net { self.envelope.is_none() } else { has_limits }),
            ("members", count_fits(self.members, MAX_MEMBERS) && is_share(self.forest_share)),
            ("features", count_fits(self.features.len(), Feature::ALL.len())),
            ("feature ranges", self.feature_ranges.len() == self.features.len()),
            ("scaling", self.scaling.fits(self.features.len())),
            ("defects", count_fits(self.defects.len(), Self::MAX_DEFECTS)),
            (
                "thresholds",
                self.defects.iter().all(|defect| is_share(defect.threshold) && defect.borderline.is_none_or(is_share)),
            ),
            ("habits", is_share(self.habits.dropout_share)),
            ("setup", self.rig.settings.validate().is_ok()),
            ("frame rate", self.rig.fps.is_none_or(|fps| FRAME_RATES.contains(&fps))),
        ];
        checks.into_iter().find(|(_, sound)| !sound).map(|(part, _)| part)
    }
}
