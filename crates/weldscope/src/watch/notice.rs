use std::collections::BTreeMap;

use serde::Serialize;
use weldscope_classify::{Departure, OutOfRange};

use crate::{Status, WeldResult};

/// What an alarm is about. All but the first mean that welds are not being seen or judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AlarmKind {
    /// A failing defect is sustained, or a feature stays outside what was taught.
    Defect,
    /// Windows in a row, or a whole weld, could not be judged.
    Unjudged,
    /// No frame has come for a while.
    Stalled,
    /// Frames come, but more slowly than the camera makes them.
    Slow,
    /// Frames come, but they are all the same.
    Frozen,
    /// The sensor's noise has reached the thresholds.
    Noisy,
}

/// What a stream has shown so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// Frames taken.
    pub frames: usize,
    /// Welds that have ended.
    pub welds: usize,
    /// Of those, the ones that passed.
    pub passed: usize,
    /// The ones that failed.
    pub failed: usize,
    /// The ones with no verdict.
    pub unjudged: usize,
    /// Bright spells that were too short to be welds.
    pub flashes: usize,
    /// Alarms raised.
    pub alarms: usize,
}

/// Something that a [`super::Watch`] has to tell. As JSON, its `type` is its name in snake case.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Notice {
    /// A zone has lasted for one window.
    WeldStart {
        /// The weld, counted from 1.
        weld: usize,
        /// Its first frame.
        frame: usize,
    },
    /// A window is complete.
    Window {
        /// Its weld.
        weld: usize,
        /// Its first frame.
        start_frame: usize,
        /// Its last frame.
        end_frame: usize,
        /// Whether it was judged.
        status: Status,
        /// By defect. Empty unless a trained model judged it.
        probabilities: BTreeMap<String, f64>,
        /// Where it lies outside what was taught.
        departures: Vec<Departure>,
        /// The feature that put it out of range.
        out_of_range: Option<OutOfRange>,
    },
    /// Something has gone wrong. It is told once, until it is cleared.
    Alarm {
        /// What it is about.
        kind: AlarmKind,
        /// The defect, or the feature and direction, if that is its kind.
        #[serde(skip_serializing_if = "Option::is_none")]
        defect: Option<String>,
        /// The last frame taken.
        frame: usize,
        /// For a person.
        message: String,
    },
    /// An alarm is over.
    Clear {
        /// The alarm's kind.
        kind: AlarmKind,
        /// Its defect.
        #[serde(skip_serializing_if = "Option::is_none")]
        defect: Option<String>,
        /// The last frame taken.
        frame: usize,
    },
    /// A zone came and went in less than one window, and so was not judged.
    Flash {
        /// Its first frame.
        frame: usize,
    },
    /// A weld is over.
    WeldEnd {
        /// Its number.
        weld: usize,
        /// Its frames and its verdict.
        #[serde(flatten)]
        result: WeldResult,
    },
}
