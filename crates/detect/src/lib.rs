//! Finds the welding zone and the spatters in thermal frames, on the GPU or the CPU, bit for bit alike.
//!
//! [`Settings`] are what the user chose. A [`NoiseProfile`] and a [`RangeScan`] learn about one recording, and all three make
//! its [`Plan`]. A [`Detector`] runs a plan over batches of frames, and each [`Detection`] gives a row of [`Features`].
//! A [`Calibration`] finds the settings for a camera, and a [`Tracker`] links spatters from frame to frame.

mod calibration;
mod cpu;
mod detection;
mod detector;
mod error;
mod features;
mod filter;
mod gate;
#[cfg(feature = "gpu")]
mod gpu;
mod noise_profile;
mod peaks;
mod plan;
mod quantile;
mod range;
mod sensor;
mod setup;
mod setup_file;
mod stuck;
mod tracking;

pub use calibration::{Calibration, Findings};
pub use cpu::Cpu;
pub use detection::{Blob, Detection, Rect};
pub use detector::Detector;
pub use error::{Error, Result};
pub use features::Features;
pub use filter::{Filter, Stages};
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
pub use gpu::Resident;
#[cfg(feature = "gpu")]
pub use gpu::{Adapter, Gpu};
pub use noise_profile::NoiseProfile;
pub use plan::{CountRange, Plan};
pub use quantile::median;
pub use range::RangeScan;
pub use sensor::Sensor;
pub use setup::{Settings, Setup};
pub use tracking::{Sighting, Track, Tracker};
