//! What is said of a weld.

use std::fmt;

use serde::Serialize;
use weldscope_classify::Departure;

use super::{AlarmKind, Course, Fault, Notice, Reason, Reasons, Span};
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
    /// How it differs at its worst, under a taught model.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_optional_text")]
    pub departure: Option<Fault>,
    /// The weld's number in its part, where parts have several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weld: Option<usize>,
    /// How far the measure lies from its usual course, as a share of the way to its band's edge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub band_used: Option<f32>,
    /// That is of its means over this many frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_of_frames: Option<usize>,
}

impl Stretch {
    pub(crate) fn new(defect: String, decides: bool, Span { first: start_frame, last: end_frame }: Span) -> Self {
        Self {
            defect,
            decides,
            start_frame,
            end_frame,
            peak_probability: None,
            departure: None,
            weld: None,
            band_used: None,
            mean_of_frames: None,
        }
    }

    pub(crate) fn of(fault: Fault, span: Span) -> Self {
        Self { departure: Some(fault), ..Self::new(fault.name(), true, span) }
    }

    pub(crate) fn alarm(&self, frame: usize) -> Notice {
        Notice::Alarm { kind: AlarmKind::Defect, defect: Some(self.defect.clone()), frame, message: self.to_string() }
    }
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
    /// Its number in its part, where parts have several welds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    /// Under a taught model, the most that any measure used of its band. Over 1 it fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub band_used: Option<f32>,
    /// How that measure differed.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_optional_text")]
    pub nearest: Option<Departure>,
    #[serde(skip)]
    pub(crate) course: Course,
}

impl WeldResult {
    pub(crate) fn new(course: Course, verdict: Verdict, flagged: Vec<Stretch>) -> Self {
        Self {
            start_frame: course.span.first,
            end_frame: course.span.last,
            verdict,
            reasons: Reasons::default(),
            windows: 0,
            judged_windows: 0,
            flagged_windows: Vec::new(),
            flagged,
            highest_means: Vec::new(),
            position: None,
            band_used: None,
            nearest: None,
            course,
        }
    }

    /// Of a weld that its part should not have.
    pub(crate) fn extra(course: Course, number: usize) -> Self {
        let extra = Stretch { weld: Some(number), ..Stretch::of(Fault::Extra, course.span) };
        Self { position: Some(number), ..Self::new(course, Verdict::Fail, vec![extra]) }
    }

    /// The stretches that fail it.
    pub fn faults(&self) -> impl Iterator<Item = &Stretch> {
        self.flagged.iter().filter(|stretch| stretch.decides)
    }

    pub(crate) fn fail_for(&mut self, fault: Stretch) {
        (self.verdict, self.reasons) = (Verdict::Fail, Reasons::default());
        self.flagged.push(fault);
    }

    /// Takes its verdict away, if there is any reason to.
    pub(crate) fn withhold(&mut self, reasons: &[Reason]) {
        if !reasons.is_empty() {
            self.verdict = Verdict::None;
            self.reasons = Reasons(reasons.into());
        }
    }
}
