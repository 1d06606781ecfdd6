//! What is said of a weld.

use std::fmt;

use serde::Serialize;
use weldscope_classify::Departure;

use super::{Course, Reason, Reasons};
use crate::words::as_optional_text;

/// The outcome for a weld or a file. Later ones are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No failing defect was found, and enough was seen to say so.
    Pass,
    /// It could not be judged.
    None,
    /// A failing defect was found.
    Fail,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::None => "none",
            Self::Fail => "fail",
        })
    }
}

/// Frames over which one defect is sustained.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    /// The defect's name, or under a taught model a feature and a direction, such as `zone_level_high`.
    pub defect: String,
    /// Whether it fails the weld.
    pub decides: bool,
    /// The first frame.
    pub start_frame: usize,
    /// The last frame.
    pub end_frame: usize,
    /// The highest probability, under a trained model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_probability: Option<f64>,
    /// The greatest departure, under a taught model.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_optional_text")]
    pub departure: Option<Departure>,
}

/// What was found in one weld.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WeldResult {
    /// Its first frame with a zone.
    pub start_frame: usize,
    /// Its last frame with a zone.
    pub end_frame: usize,
    /// Its verdict.
    pub verdict: Verdict,
    /// Why it has none.
    #[serde(flatten)]
    pub reasons: Reasons,
    /// The number of its windows.
    pub windows: usize,
    /// The number of them that were judged.
    pub judged_windows: usize,
    /// The number above the threshold, for each defect.
    pub flagged_windows: Vec<usize>,
    /// Where each defect is sustained.
    pub flagged: Vec<Stretch>,
    /// For each defect, the highest mean probability of four windows in a row.
    pub highest_means: Vec<f64>,
    #[serde(skip)]
    pub(crate) course: Course,
}

impl WeldResult {
    /// The stretches that fail it.
    pub fn faults(&self) -> impl Iterator<Item = &Stretch> {
        self.flagged.iter().filter(|stretch| stretch.decides)
    }

    /// Takes its verdict away, if there is any reason to.
    pub(crate) fn withhold(&mut self, reasons: &[Reason]) {
        if !reasons.is_empty() {
            self.verdict = Verdict::None;
            self.reasons = Reasons(reasons.into());
        }
    }
}
