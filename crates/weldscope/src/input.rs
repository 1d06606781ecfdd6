use serde::Serialize;
use weldscope_frames::Planck;

use crate::Origin;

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
    pub origin: Option<Origin>,
    /// Why it does not hold the whole recording, if it does not.
    pub incomplete: Option<String>,
    /// How detection ran, unless the features came from a CSV.
    pub detection: Option<Detected>,
}

/// How detection ran on a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Detected {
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
    /// The number of pixels that were replaced by their neighbours.
    pub stuck_pixels: usize,
    /// Whether the thresholds had to be raised above the noise.
    pub raised_for_noise: bool,
    /// Why the model's setup was not used, if one was calibrated in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibrated_because: Option<String>,
    /// What a pixel spans on the workpiece, if the user said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mm_per_pixel: Option<f64>,
}

impl Input {
    /// Whether the frames were coloured pictures, and not counts.
    pub fn is_false_colour(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.false_colour)
    }

    /// Marks it as a simulation.
    pub fn into_simulated(self) -> Self {
        Self { simulated: true, ..self }.at_rate(Some(crate::Simulation::FPS))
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
