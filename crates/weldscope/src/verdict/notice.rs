use serde::Serialize;

use super::{PartResult, Reasons, Verdict, WeldResult, Window};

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
    /// Verdicts given: one for each weld, or for each part where the model's have several.
    pub parts: usize,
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

/// Something that the frames so far have settled. As JSON, its `type` is its name in snake case.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "notices are few, and programs match on a weld's result by value")]
pub enum Notice {
    /// A zone has lasted for long enough to be a weld.
    WeldStart {
        /// The weld, counted from 1.
        weld: usize,
        /// Its first frame.
        frame: usize,
    },
    /// A window is complete.
    Window(Window),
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
    /// A zone came and went too soon to be a weld, and so was not judged.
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
    /// A part of several welds is over. Its welds have no [`Self::WeldEnd`] of their own.
    PartEnd {
        /// Its number.
        part: usize,
        /// Its verdict and its welds.
        #[serde(flatten)]
        result: PartResult,
    },
    /// The frames round an alarm are on the disk, or could not be saved.
    Saved {
        /// Their file.
        file: String,
        /// The first of them.
        first_frame: usize,
        /// Their number.
        frames: usize,
        /// Why they were not saved.
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    /// A stream is still being watched.
    Heartbeat {
        /// What it has shown so far.
        #[serde(flatten)]
        totals: Totals,
        /// Its rate since the last heartbeat.
        fps: f64,
        /// Whether a weld is under way.
        welding: bool,
        /// The alarms in force, but for those of defects.
        blind: Vec<AlarmKind>,
    },
    /// A stream is over.
    Summary {
        /// The verdict on all of it.
        verdict: Verdict,
        /// Why there is none.
        #[serde(flatten)]
        reasons: Reasons,
        /// What it showed.
        #[serde(flatten)]
        totals: Totals,
        /// `end_of_input`, `interrupted` or `error`.
        ended: &'static str,
        /// The bytes of a last frame that was not whole.
        bytes_left_over: usize,
        /// The alarms in force, but for those of defects.
        blind: Vec<AlarmKind>,
    },
}
