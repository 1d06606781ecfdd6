//! What is said of a whole input.

use serde::Serialize;
use weldscope_classify::{Architecture, Envelope, Habits, Measure, Rig};
use weldscope_detect::Settings;

use super::{Judge, PartResult, Reason, Reasons, Rule, Stretch, Verdict, WeldResult};
use crate::error::Result;
use crate::input::{Gap, Input};
use crate::measure::{PoolSummary, TrackSummary};
use crate::words::{as_text, as_texts};

/// The content of `summary.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The worst verdict of the file's welds.
    pub verdict: Verdict,
    /// How it came about.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// What was assumed or left out on the way.
    #[serde(serialize_with = "as_texts")]
    pub notes: Vec<Note>,
    /// The number of frames.
    pub frames: usize,
    /// The number of spatters, summed over the frames.
    pub spatters: u64,
    /// The zone's highest apparent temperature, where the file has its calibration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone_peak_apparent_celsius: Option<f64>,
    /// The melt pool, if any frame has one that could be measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<PoolSummary>,
    /// The spatters' flights, if they were tracked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracks: Option<TrackSummary>,
    /// Each weld.
    pub welds: Vec<WeldResult>,
    /// Each part, where the model's have several welds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartResult>,
    /// The input.
    pub input: Input,
    /// The model.
    pub model: ModelSummary,
}

impl Summary {
    /// The `reason_code`, if there is no verdict.
    pub fn reason_code(&self) -> Option<&'static str> {
        self.explanation.reason_code()
    }

    /// Whether no model was asked for a verdict and none applies, so that the measurements are the whole result.
    pub fn is_only_measured(&self) -> bool {
        matches!(&self.explanation, Explanation::Reasons(reasons) if reasons.0.contains(&Reason::OnlyMeasured))
    }
}

/// How a verdict came about. It displays as in a saved file, and [`Self::worded`] takes other advice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Explanation {
    /// Why there is none.
    Reasons(Reasons),
    /// There is one.
    Finding {
        /// What it rests on.
        #[serde(serialize_with = "as_text")]
        finding: Finding,
    },
}

impl Explanation {
    /// The `reason_code`, if there is no verdict.
    pub fn reason_code(&self) -> Option<&'static str> {
        match self {
            Self::Reasons(reasons) => reasons.code(),
            Self::Finding { .. } => None,
        }
    }
}

/// What a pass or a fail rests on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// These fail the input.
    Faults(Vec<Stretch>),
    /// A trained model found no failing defect.
    NoDefect {
        /// Each defect that it looked for, with the size in mm from which it always caught it, if there is one.
        checked: Vec<(String, Option<f64>)>,
    },
    /// The input stays within a taught model's limits.
    WithinLimits {
        /// The welds that were taught.
        taught_welds: usize,
        /// The welds in each of its parts.
        welds_in_part: usize,
        /// The most that any measure used of its band, if the model has bands.
        band_used: Option<f32>,
        /// What the model does not watch.
        lacks: Vec<Measure>,
    },
}

/// Something that was assumed or left out on the way to a verdict.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// The input is a simulation.
    Simulated,
    /// It lacks frames.
    Incomplete(Gap),
    /// A setup was calibrated for it.
    Calibrated,
    /// Its rate is taken to be this, the model's.
    RateAssumed(f64),
    /// It is a table without a source tag.
    Untagged,
    /// This many stuck pixels were repaired.
    StuckPixels(usize),
    /// This many rows of each frame hold the camera's own data.
    Telemetry(usize),
    /// This many boxes of burnt-in text or bright fixtures were painted black.
    Covered(usize),
    /// The scene is lit from outside, so the pool was not measured.
    OutsideLight,
    /// The camera is too slow to follow the spatter.
    TooSlowForPaths,
    /// Frames are damaged.
    Damaged {
        /// Their number.
        count: usize,
        /// The first of them.
        first_frame: usize,
    },
    /// Frames repeat the one before.
    Repeated {
        /// Their number.
        count: usize,
        /// The first of them.
        first_frame: usize,
    },
    /// Bright spells were too short to be welds.
    Flashes {
        /// Their number.
        count: usize,
        /// The first frame of the first.
        first_frame: usize,
    },
    /// This defect should fail a weld, but has no proven skill.
    NoSkillFor(String),
}

/// The model behind a summary.
#[derive(Clone, Debug, Serialize)]
pub struct ModelSummary {
    /// The name that the user gave.
    pub name: Option<String>,
    /// The CRC-32 of its file, in hexadecimal.
    pub checksum: String,
    /// Whether the probabilities are only indications, since nobody vouched for the rig.
    pub indications_only: bool,
    /// The network, unless the model was taught.
    pub net: Option<Architecture>,
    /// The limits, if it was, without the reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub envelope: Option<Envelope>,
    /// The welds in each of its parts, if it has a reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub welds_in_part: Option<usize>,
    /// The frames in a window.
    pub window: usize,
    /// The number of welds that it was trained on.
    pub training_welds: usize,
    /// The rig that it knows, without its sensor's pixels.
    pub rig: Rig,
    /// What its good welds did.
    pub habits: Habits,
    /// Its defects, as they were judged.
    pub defects: Vec<Rule>,
}

impl ModelSummary {
    pub(super) fn new(judge: &Judge) -> Result<Self> {
        let card = judge.model.card();
        Ok(Self {
            checksum: format!("{:08x}", judge.model.checksum()?),
            habits: card.habits.clone(),
            name: judge.model_name.clone(),
            indications_only: judge.model_name.is_none(),
            net: card.net,
            envelope: card.envelope.as_ref().map(|envelope| Envelope {
                limits: envelope.limits.clone(),
                left_out_failures: envelope.left_out_failures,
                reference: None,
                provenance: envelope.provenance.clone(),
            }),
            welds_in_part: card.reference().map(|reference| reference.positions.len()),
            window: card.window,
            training_welds: card.training_welds,
            rig: Rig { settings: Settings { sensor: None, ..card.rig.settings }, ..card.rig },
            defects: judge.rules.clone(),
        })
    }
}
