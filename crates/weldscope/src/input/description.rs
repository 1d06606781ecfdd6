use serde::Serialize;
use weldscope_frames::{Hole, Info, Planck};

use super::{Misfits, Simulation, SourceTag};
use crate::words::{as_optional_text, as_text};

/// What is known about an input, beside its features.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Input {
    /// Its file's name.
    pub name: String,
    /// Its format's name, or `csv` for a table of features.
    pub format: &'static str,
    /// Whether it is a simulation, and so no evidence of anything.
    pub simulated: bool,
    /// Frames a second, if the file or the user tells.
    pub fps: Option<f64>,
    /// How its features were made. A CSV from elsewhere does not say.
    pub origin: Option<SourceTag>,
    /// Why it does not hold the whole recording, if it does not.
    #[serde(serialize_with = "as_optional_text")]
    pub incomplete: Option<Gap>,
    /// How detection ran, unless the features came from a CSV.
    pub detection: Option<DetectionFacts>,
}

/// How detection ran on a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DetectionFacts {
    /// `cpu` or `gpu`.
    pub backend: &'static str,
    /// What the back end ran on.
    pub adapter: String,
    /// What the values are called.
    pub unit: &'static str,
    /// What turns them into temperatures.
    pub planck: Option<Planck>,
    /// The values that became grey 0 and 255.
    pub range: [f64; 2],
    /// Whether it is a video whose values a player stretches.
    #[serde(skip)]
    pub is_stretched_in_players: bool,
    /// The number of pixels that were replaced by their neighbours.
    pub stuck_pixels: usize,
    /// The rows at the frame's top and bottom that hold the camera's own data, and were left out.
    pub telemetry_rows: usize,
    /// The boxes of burnt-in text and bright fixtures, which were painted black.
    pub covered_boxes: usize,
    /// Whether the thresholds had to be raised above the noise.
    pub raised_for_noise: bool,
    /// Why a setup was calibrated in place of the model's. It is empty if none was.
    #[serde(skip_serializing_if = "Misfits::is_empty", serialize_with = "as_text")]
    pub calibrated_because: Misfits,
    /// What a pixel spans on the workpiece, if the user said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mm_per_pixel: Option<f64>,
}

/// How an input is known to lack frames.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gap {
    /// The recording lacks at least this many.
    MissingFrames(u64),
    /// The recording's times or names show holes between its frames.
    Holes {
        /// The first of them.
        first: Hole,
        /// The least number of frames that the recording lacks in all.
        missing: u64,
    },
    /// The recording behind a table was cut off, or had holes.
    TableOfCutOff,
    /// A table has fewer rows than its recording had frames.
    MissingRows {
        /// The table's rows.
        rows: usize,
        /// The recording's frames.
        frames: usize,
    },
    /// A table's frame numbers jump.
    SkippedRows {
        /// The number before the first jump.
        from: f64,
        /// The number after it.
        to: f64,
    },
}

impl Gap {
    /// What a recording lacks, if anything.
    pub fn of(info: &Info) -> Option<Self> {
        match (info.gaps.first(), info.missing_frames) {
            (Some(&first), missing) => Some(Self::Holes { first, missing }),
            (None, 0) => None,
            (None, missing) => Some(Self::MissingFrames(missing)),
        }
    }
}

impl Input {
    /// Whether a setup was calibrated for it, in place of the model's.
    pub fn is_calibrated(&self) -> bool {
        self.detection.as_ref().is_some_and(|detection| !detection.calibrated_because.is_empty())
    }

    /// The number of stuck pixels that were repaired.
    pub fn stuck_pixels(&self) -> usize {
        self.detection.as_ref().map_or(0, |detection| detection.stuck_pixels)
    }

    /// Whether the thresholds had to be raised above the noise.
    pub fn is_noisy(&self) -> bool {
        self.detection.as_ref().is_some_and(|detection| detection.raised_for_noise)
    }

    /// Whether the frames were coloured pictures, and not counts.
    pub fn is_false_colour(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.false_colour)
    }

    /// Marks it as a simulation.
    pub fn into_simulated(self) -> Self {
        Self { simulated: true, ..self }.at_rate(Some(Simulation::FPS))
    }

    /// Replaces the frame rate with one that the user gave.
    pub fn at_rate(mut self, fps: Option<f64>) -> Self {
        self.fps = fps.or(self.fps);
        if let Some(origin) = &mut self.origin {
            origin.fps = self.fps;
        }
        self
    }
}
