use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weldscope_detect::{Sensor, Settings, Setup};
use weldscope_frames::Size;

/// A rate may be off by this share and still be the rig's, which allows for a few dropped frames.
const RATE_TOLERANCE: f64 = 0.05;

/// The camera that a model's features came from, and the settings that made them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "SavedRig", into = "SavedRig")]
pub struct Rig {
    /// The frame size.
    pub size: Size,
    /// Frames a second, if known.
    pub fps: Option<f64>,
    /// The detection. It is never literal, since a model must not judge noise or a stuck pixel.
    pub settings: Settings,
}

impl Rig {
    /// The paper's rig.
    pub const PUBLISHED: Self = Self {
        size: Size::PUBLISHED,
        fps: Some(150.0),
        settings: Settings { setup: Setup::PUBLISHED, range: None, literal: false, mm_per_pixel: None, sensor: None },
    };

    /// A camera with its settings.
    pub fn new(size: Size, fps: Option<f64>, settings: Settings) -> Self {
        Self { size, fps, settings: Settings { literal: false, ..settings } }
    }

    /// A copy of the settings, to change or to run with.
    pub fn settings(&self) -> Settings {
        self.settings.clone()
    }

    /// Whether a frame rate is the rig's. An unknown rate is taken to be.
    pub fn has_rate(&self, fps: Option<f64>) -> bool {
        self.fps.zip(fps).is_none_or(|(own, other)| (other / own - 1.0).abs() <= RATE_TOLERANCE)
    }
}

/// A [`Rig`] as it stands in a model file and in a summary.
#[derive(Serialize, Deserialize)]
struct SavedRig {
    size: Size,
    fps: Option<f64>,
    setup: Setup,
    range: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sensor: Option<Arc<Sensor>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mm_per_pixel: Option<f64>,
}

impl From<Rig> for SavedRig {
    fn from(Rig { size, fps, settings }: Rig) -> Self {
        let Settings { setup, range, sensor, mm_per_pixel, .. } = settings;
        Self { size, fps, setup, range, sensor, mm_per_pixel }
    }
}

impl From<SavedRig> for Rig {
    fn from(SavedRig { size, fps, setup, range, sensor, mm_per_pixel }: SavedRig) -> Self {
        Self { size, fps, settings: Settings { setup, range, sensor, mm_per_pixel, literal: false } }
    }
}
