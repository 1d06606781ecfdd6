//! What `summary.json` records of the run that made it.

use serde::Serialize;

use crate::setup::{Options, SetupChoice};
use crate::verdict::{Analysis, Judge};

/// When, by what and in which units an input was judged.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Run {
    /// In UTC, as `2027-01-31T09:30:00.000Z`. Without the feature `native` there is no clock, and the caller sets it.
    pub time: Option<String>,
    /// The version of weldscope.
    pub version: &'static str,
    /// The input's whole path, if it is a file or a folder.
    pub input_path: Option<String>,
    /// Frames a second.
    pub fps: Option<Given>,
    /// What a pixel spans on the workpiece.
    pub mm_per_pixel: Option<Given>,
    /// The welding speed.
    pub speed_mm_s: Option<Given>,
}

/// A value that units rest on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Given {
    /// The value.
    pub value: f64,
    /// Where it came from.
    pub from: GivenBy,
}

/// Where a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GivenBy {
    /// The user gave it for this run.
    Option,
    /// The recording or the table holds it.
    Input,
    /// The setup holds it.
    Setup,
    /// The model holds it.
    Model,
}

impl Run {
    /// Of an analysis that has just been made. It has no path yet.
    pub(crate) fn new(analysis: &Analysis, judge: &Judge, options: &Options) -> Self {
        let units = analysis.track_units();
        let rate_from = if options.fps.is_some() { GivenBy::Option } else { GivenBy::Input };
        Self {
            time: now(),
            version: env!("CARGO_PKG_VERSION"),
            input_path: None,
            fps: units.fps.map(|value| Given { value, from: rate_from }),
            mm_per_pixel: units.mm_per_pixel.map(|value| Given { value, from: scale_from(value, judge, options) }),
            speed_mm_s: options.speed_mm_s.map(|value| Given { value, from: GivenBy::Option }),
        }
    }
}

fn scale_from(scale: f64, judge: &Judge, options: &Options) -> GivenBy {
    let setup_has_one = match &options.setup {
        SetupChoice::File { settings, .. } | SetupChoice::Exact(settings) => settings.mm_per_pixel.is_some(),
        _ => false,
    };
    if options.overrides.mm_per_pixel.is_some() {
        GivenBy::Option
    } else if !setup_has_one && judge.rig().settings.mm_per_pixel == Some(scale) {
        GivenBy::Model
    } else {
        GivenBy::Setup
    }
}

/// In UTC, as `2027-01-31`.
pub(crate) fn today() -> Option<String> {
    Some(now()?.split_once('T')?.0.into())
}

pub(super) fn now() -> Option<String> {
    #[cfg(feature = "native")]
    return Some(format!("{:.3}", jiff::Timestamp::now()));
    #[cfg(not(feature = "native"))]
    None
}
