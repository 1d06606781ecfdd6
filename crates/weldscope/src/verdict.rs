//! What is said of a weld, and how many windows it takes.

use std::fmt;

use serde::Serialize;

use crate::spoken;

/// A defect is sustained where this many windows are flagged, with at most [`GAPS_ALLOWED`] others between them.
pub(crate) const SUSTAINED: usize = 4;
/// Fewer suffice if each is over halfway from the threshold to 1. Not two: windows overlap by half, so one stray moment
/// can flag two.
pub(crate) const SUSTAINED_IF_SURE: usize = 3;
pub(crate) const GAPS_ALLOWED: usize = 2;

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
        f.pad(["pass", "none", "fail"][*self as usize])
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
    /// The greatest departure in words, under a taught model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub departure: Option<String>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The number of its windows.
    pub windows: usize,
    /// The number of them that were judged.
    pub judged_windows: usize,
    /// The number above the threshold, for each defect.
    pub flagged_windows: Vec<usize>,
    /// Where each defect is sustained.
    pub flagged: Vec<Stretch>,
}

impl Stretch {
    /// The defect or the departure, in words.
    pub fn what(&self) -> String {
        self.departure.clone().unwrap_or_else(|| spoken(&self.defect))
    }
}

impl fmt::Display for Stretch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in frames {} to {}", self.what(), self.start_frame, self.end_frame)
    }
}
