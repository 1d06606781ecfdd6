//! Finds the welding zone and the spatters in thermal frames, on the GPU or the CPU, bit for bit alike.
//!
//! [`Settings`] are what the user chose. A [`NoiseProfile`] and a [`RangeScan`] learn about one recording, and all
//! three make its [`Plan`]. A [`Detector`] runs a plan over batches of frames, and each [`Detection`] gives a row of
//! [`Features`]. A [`Calibration`] finds the settings for a camera, a [`Sifter`] keeps the spatters that
//! fly, and a [`Tracker`] links them into tracks.

// Imports flow one way. `method` needs none of the other folders. `cpu`, `gpu`, `sifting` and `tracking` need only `method`.
// `sensor` needs `cpu` too, on which calibration runs its trials.

mod cpu;
mod detector;
mod distance;
mod error;
#[cfg(feature = "gpu")]
mod gpu;
mod method;
mod quantile;
mod sensor;
mod sifting;
mod tracking;

pub use cpu::Cpu;
pub use detector::Detector;
pub use error::{Error, Result};
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
pub use gpu::Resident;
#[cfg(feature = "gpu")]
pub use gpu::{Adapter, Gpu};
pub use method::{
    Blob, Condition, CountRange, Detection, Features, Filter, Inspection, Plan, Pool, Rect, Seam, Sensor, Settings,
    Setup, Shape, Stages,
};
pub use quantile::{median, quantile};
pub use sensor::{Calibration, Findings, HeatGauge, NoiseProfile, RangeScan};
pub use sifting::Sifter;
pub use tracking::{Sighting, Track, Tracker};
