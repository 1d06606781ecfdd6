//! Why there is no verdict.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use weldscope_classify::OutOfRange;

use super::AlarmKind;
use crate::input::{Gap, Misfit};

/// One reason why a weld or an input has no verdict.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reason {
    /// Nobody vouched that the input comes from the model's rig.
    NoModelNamed,
    /// No model was named, and the built-in one does not know the camera. So the input is only measured.
    OnlyMeasured,
    /// No defect that may fail a weld has proven skill.
    NoSkill,
    /// The input is not what the model's rig gives.
    OtherRig(Misfit),
    /// The model expects each recording's own range, and the fixed one is far from that.
    MisleadingRange {
        /// The fixed range.
        range: [f64; 2],
        /// The zone's highest peak.
        hottest: f64,
    },
    /// The model is from a version that read this kind of video as other values.
    LearntFromStretchedVideo,
    /// The input is shorter than a window.
    TooFewFrames {
        /// Its frames.
        frames: usize,
        /// A window's.
        window: usize,
    },
    /// No zone lasts for a window.
    NoWeld {
        /// A window's frames.
        window: usize,
    },
    /// No frame has a zone.
    NoPool,
    /// The input lacks frames.
    Incomplete(Gap),
    /// There are more welds than expected.
    MoreWelds {
        /// Their number.
        found: usize,
        /// The number expected.
        expected: usize,
        /// The first weld's last frame, and the second's first.
        first_break: [usize; 2],
    },
    /// There are fewer welds than expected.
    FewerWelds {
        /// Their number.
        found: usize,
        /// The number expected.
        expected: usize,
    },
    /// The weld has too few windows for a fault to be sustained in it.
    WeldTooShort {
        /// The windows that were judged.
        judged: usize,
    },
    /// Too many of the weld's windows could not be judged.
    UnjudgedWindows {
        /// Their number.
        unjudged: usize,
        /// The number of all its windows.
        windows: usize,
        /// The first frame of the first that is out of range, and how it is.
        first_out_of_range: Option<(usize, OutOfRange)>,
        /// The first and last frame of the first that lacks a zone.
        first_without_zone: Option<[usize; 2]>,
    },
    /// The camera sent the same frame again and again.
    Frozen {
        /// The first and last of the repeats.
        frames: [usize; 2],
    },
    /// Too many frames are damaged.
    Damaged {
        /// The first and last of them.
        frames: [usize; 2],
    },
    /// The literal method took the range from this damaged frame too.
    RangeOfDamage(usize),
    /// The zone is gone for longer, or more often, than in the model's good welds.
    Dropout {
        /// The first and last frame of the longest spell without it.
        frames: [usize; 2],
    },
    /// The laser is on for too short a time to make a weld, as it was not in the model's good welds.
    Flash {
        /// The first frame of the first such spell.
        frame: usize,
    },
    /// The input starts or ends with the laser on, and holds less than the model's own welds did.
    EndUnseen {
        /// The end of the weld that it lacks.
        end: WeldEnd,
        /// The weld's frames that it holds.
        frames: usize,
        /// Those of the model's shortest weld, if it knows them.
        shortest_weld: Option<usize>,
    },
    /// The input starts with the laser on, so it is not known which part of the taught course it shows.
    Unaligned,
    /// The input starts or ends within a part.
    PartCutShort {
        /// The welds that it holds.
        found: usize,
        /// Those of a part.
        expected: usize,
    },
    /// The weld has too much spatter, but that may all come from the weld before.
    EarlierSpatter,
    /// A table lacks this column, which the model watches.
    LacksColumn(&'static str),
    /// There are signs of a fault, too weak or too short to fail the weld.
    Borderline {
        /// The defect or the departure, in words.
        sign: String,
        /// The first and last frame of where it first shows.
        frames: [usize; 2],
    },
    /// The stream ended within a frame, or with an error.
    StreamBroken,
    /// The stream was broken off with the laser on.
    StreamEnded,
    /// An alarm about the camera was raised while the laser was on.
    AlarmWhileWelding {
        /// What it was about.
        kind: AlarmKind,
        /// Its message.
        message: String,
    },
    /// The laser came on while an alarm about the camera was in force.
    WeldingDuringAlarm(AlarmKind),
    /// The stream ended with this alarm in force.
    EndedDuringAlarm(AlarmKind),
    /// A reason that holds for one of several welds.
    OfWeld {
        /// The weld, counted from 1.
        number: usize,
        /// The reason.
        reason: Box<Reason>,
    },
}

/// One of a weld's two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeldEnd {
    /// Where the laser comes on.
    Start,
    /// Where it goes off.
    Finish,
}

impl Reason {
    /// Its `reason_code`. Sentences may be reworded, but a code keeps its meaning in every release.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoModelNamed | Self::OnlyMeasured => "no_model_named",
            Self::NoSkill => "no_skill",
            Self::OtherRig(Misfit::FalseColour) => "false_colour",
            Self::OtherRig(Misfit::FrameSize { .. }) => "other_frame_size",
            Self::OtherRig(Misfit::FrameRate { .. }) => "other_frame_rate",
            Self::OtherRig(Misfit::TooNoisy) => "too_noisy",
            Self::OtherRig(
                Misfit::Setup { .. } | Misfit::FixedPattern | Misfit::CalibratedOnRequest | Misfit::ZoneTooLarge,
            ) => "other_setup",
            Self::OtherRig(Misfit::Range(_)) | Self::MisleadingRange { .. } | Self::LearntFromStretchedVideo => {
                "other_range"
            }
            Self::LacksColumn(_) => "measures_missing",
            Self::TooFewFrames { .. } => "too_few_frames",
            Self::NoWeld { .. } | Self::NoPool => "no_weld",
            Self::Incomplete(_) | Self::StreamBroken => "frames_missing",
            Self::MoreWelds { .. } => "more_welds",
            Self::FewerWelds { .. } | Self::PartCutShort { .. } => "fewer_welds",
            Self::WeldTooShort { .. } => "weld_too_short",
            Self::UnjudgedWindows { first_out_of_range: Some(_), .. } => "out_of_range",
            Self::UnjudgedWindows { first_without_zone: Some(_), .. } => "zone_lost",
            Self::UnjudgedWindows { .. } => "windows_unjudged",
            Self::Frozen { .. } => "camera_frozen",
            Self::Damaged { .. } | Self::RangeOfDamage(_) => "frames_damaged",
            Self::Dropout { .. } => "zone_lost",
            Self::Flash { .. } => "stray_flash",
            Self::EndUnseen { end: WeldEnd::Start, .. } | Self::Unaligned => "started_while_welding",
            Self::EndUnseen { end: WeldEnd::Finish, .. } | Self::StreamEnded => "ended_while_welding",
            Self::Borderline { .. } | Self::EarlierSpatter => "borderline",
            Self::AlarmWhileWelding { kind, .. } | Self::WeldingDuringAlarm(kind) | Self::EndedDuringAlarm(kind) => {
                match kind {
                    AlarmKind::Stalled => "camera_stalled",
                    AlarmKind::Slow => "camera_slow",
                    AlarmKind::Frozen => "camera_frozen",
                    AlarmKind::Noisy => "too_noisy",
                    AlarmKind::Defect | AlarmKind::Unjudged => "windows_unjudged",
                }
            }
            Self::OfWeld { reason, .. } => reason.code(),
        }
    }
}

/// All the reasons why there is no verdict, the weightiest first. In JSON they are a `reason` in words and the first
/// one's `reason_code`, or nothing if there are none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reasons(pub Vec<Reason>);

impl Reasons {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first one's [`Reason::code`].
    pub fn code(&self) -> Option<&'static str> {
        self.0.first().map(Reason::code)
    }
}

impl Serialize for Reasons {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Some(code) = self.code() {
            map.serialize_entry("reason", &self.to_string())?;
            map.serialize_entry("reason_code", code)?;
        }
        map.end()
    }
}
