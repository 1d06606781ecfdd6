//! What frames tell about their camera: its noise, its stuck pixels, its background, and the settings that suit it.

mod background;
mod calibration;
mod noise;
mod range_scan;
mod stuck;
mod thresholds;

pub use self::calibration::{Calibration, Findings};
pub use self::noise::NoiseProfile;
pub use self::range_scan::RangeScan;
