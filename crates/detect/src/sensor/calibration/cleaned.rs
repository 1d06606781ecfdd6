//! The samples without what the camera or an editor put into them.

use std::sync::Arc;

use weldscope_frames::Frames;

use super::{bars, text};
use crate::Result;
use crate::method::{Rect, Sensor, Settings, Setup};
use crate::quantile::quantile;
use crate::sensor::NoiseProfile;
use crate::sensor::background::level_in;

/// Black is the level of a sample this far up from the darkest.
const DARK_SAMPLES: f64 = 0.1;

pub(super) struct Cleaned {
    /// With stuck pixels and telemetry repaired, and the overlays painted black.
    pub words: Vec<u16>,
    /// The boxes of text and of black bars.
    pub overlays: Vec<Rect>,
    pub text_lines: usize,
    /// The given one, whose region lies within any bars unless it had its own.
    pub setup: Setup,
    pub profile: NoiseProfile,
    /// The count of the picture's dark parts.
    pub black: f64,
}

impl Cleaned {
    pub fn new(samples: Frames<'_>, setup: Setup) -> Result<Self> {
        let size = samples.size();
        let mut profile = NoiseProfile::new(samples, &Settings { setup, ..Settings::default() });
        let picture = bars::picture_within(samples, profile.step);
        let setup = Setup { region: setup.region.or(picture.map(|Rect { x, y, w, h }| [x, y, w, h])), ..setup };
        let region = setup.region_in(size)?;
        let black = quantile(samples.iter().map(|frame| level_in(frame, &region)).collect(), DARK_SAMPLES);

        let mut overlays = text::find(samples);
        let text_lines = overlays.len();
        overlays.extend(picture.into_iter().flat_map(|picture| bars::round(picture, samples)));
        if !overlays.is_empty() {
            // Their edges have passed for stuck pixels.
            let sensor = Sensor { size, stuck: Vec::new(), pattern: None, covered: overlays.clone() };
            profile =
                NoiseProfile::new(samples, &Settings { setup, sensor: Some(Arc::new(sensor)), ..Settings::default() });
        }
        let mut repairs = profile.stuck.clone();
        repairs.cover(&overlays, black as u16);
        Ok(Self { words: repairs.all_repaired(samples), overlays, text_lines, setup, profile, black })
    }
}
