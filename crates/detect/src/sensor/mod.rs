//! What frames tell about their camera: its noise, its stuck pixels, its background, and the settings that suit it.
//!
//! A constant that gives no other reason for its value was chosen by trial on simulated recordings.

mod background;
mod calibration;
mod noise;
mod peak_noise;
mod probes;
mod range_scan;
mod stuck;
mod telemetry;
mod thresholds;

pub use self::calibration::{Calibration, Findings, HeatGauge};
pub use self::noise::NoiseProfile;
pub use self::range_scan::RangeScan;
