//! Finds the welding zone and the spatters in thermal frames, on the GPU or the CPU, bit for bit alike.
//!
//! [`Settings`] are what the user chose. A [`Survey`] and a [`RangeScan`] learn about one recording, and all three make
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
mod gpu;
mod peaks;
mod plan;
mod quantile;
mod range;
mod sensor;
mod setup;
mod setup_file;
mod stuck;
mod survey;
mod tracking;

pub use calibration::{Calibration, Findings};
pub use cpu::Cpu;
pub use detection::{Blob, Detection, Rect};
pub use detector::Detector;
pub use error::{Error, Result};
pub use features::Features;
pub use filter::{Filter, Stages};
#[cfg(not(target_arch = "wasm32"))]
pub use gpu::Resident;
pub use gpu::{Adapter, Gpu};
pub use plan::{CountRange, Plan};
pub use quantile::median;
pub use range::RangeScan;
pub use sensor::Sensor;
pub use setup::{Settings, Setup};
pub use survey::Survey;
pub use tracking::{Link, Track, Tracker};
