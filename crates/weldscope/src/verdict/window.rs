use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use weldscope_classify::{Departure, OutOfRange};

/// Whether a window was judged, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It was judged.
    Ok,
    /// Over 10% of its frames have no zone.
    NoWeld,
    /// A feature lies outside the training range.
    OutOfRange,
    /// The frame size, the frame rate or the setup is not the model's.
    OtherRig,
    /// Too many of its frames are repeated or damaged.
    Unseen,
}

impl Status {
    /// Its name in a CSV and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NoWeld => "no_weld",
            Self::OutOfRange => "out_of_range",
            Self::OtherRig => "other_rig",
            Self::Unseen => "unseen",
        }
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Consecutive frames of one weld, judged together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Window {
    /// Its weld, counted from 1.
    pub weld: usize,
    /// Its first frame.
    pub start_frame: usize,
    /// Its last frame.
    pub end_frame: usize,
    /// Whether it was judged.
    pub status: Status,
    /// Each defect with its probability, in the model's order. Empty unless a trained model judged it.
    #[serde(serialize_with = "by_name")]
    pub probabilities: Vec<(String, f64)>,
    /// Where it lies outside what a taught model knows.
    pub departures: Vec<Departure>,
    /// The feature that put it out of range.
    pub out_of_range: Option<OutOfRange>,
}

fn by_name<S: Serializer>(probabilities: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(probabilities.iter().map(|(defect, probability)| (defect, probability))).serialize(serializer)
}

/// What kept a window from being judged.
#[derive(Clone, Copy, Debug)]
pub(crate) enum WhyUnjudged {
    NoZone,
    OutOfRange(OutOfRange),
    OtherRig,
    Unseen,
}

impl Window {
    pub(crate) fn why_unjudged(&self) -> Option<WhyUnjudged> {
        match self.status {
            Status::Ok => None,
            Status::NoWeld => Some(WhyUnjudged::NoZone),
            Status::OutOfRange => self.out_of_range.map(WhyUnjudged::OutOfRange),
            Status::OtherRig => Some(WhyUnjudged::OtherRig),
            Status::Unseen => Some(WhyUnjudged::Unseen),
        }
    }
}
