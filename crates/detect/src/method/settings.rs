use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Sensor, Setup};
use crate::{Error, Result};

/// A setup with its range, sensor and scale: what a setup file holds.
///
/// The default is the paper's constants, adapted to each recording's noise and stuck pixels.
///
/// ```
/// use weldscope_detect::Settings;
///
/// let settings = Settings::from_toml("format_version = 2\nrange = [500, 9000]\n[detection]\nsigma = 2.5")?;
/// assert_eq!((settings.setup.sigma, settings.setup.exclusion_radius), (2.5, 30));
/// assert_eq!(Settings::from_toml(&settings.to_toml(""))?, settings);
/// # Ok::<(), weldscope_detect::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The method's constants.
    pub setup: Setup,
    /// The values that become grey 0 and 255, in the file's units. Without it, the recording's own range is used.
    pub range: Option<[f64; 2]>,
    /// Runs the method exactly as published, whatever stuck pixels or noise a recording has.
    pub literal: bool,
    /// What a pixel spans on the workpiece. It changes no feature, and only gives spatters' paths in millimetres.
    #[serde(default)]
    pub mm_per_pixel: Option<f64>,
    /// The flaws of one camera, as calibration found them.
    #[serde(skip)]
    pub sensor: Option<Arc<Sensor>>,
}

impl Settings {
    /// The method exactly as published.
    pub const PUBLISHED: Self =
        Self { setup: Setup::PUBLISHED, range: None, literal: true, mm_per_pixel: None, sensor: None };

    /// Checks the constants, the range and the scale.
    pub fn validate(&self) -> Result<()> {
        if let Some([lo, hi]) = self.range
            && !(lo.is_finite() && hi.is_finite() && lo < hi)
        {
            return Err(Error::Setup(format!("the range is {lo} to {hi}, but must go from a lower value to a higher")));
        }
        if let Some(mm) = self.mm_per_pixel
            && !(mm > 0.0 && mm.is_finite())
        {
            return Err(Error::Setup(format!("mm_per_pixel is {mm}, but must be above 0")));
        }
        self.setup.validate()
    }

    /// What tells its fixed pattern from any other, if it has one.
    pub fn pattern_checksum(&self) -> Option<u32> {
        self.sensor.as_ref()?.pattern_checksum()
    }
}
