//! Finds the welding zone and the spatters in thermal frames, on the GPU or the CPU, bit for bit alike.
//!
//! [`Settings`] are what the user chose. A [`Survey`] and a [`RangeScan`] learn about one recording, and all three make
//! its [`Plan`]. A [`Detector`] runs a plan over batches of frames, and each [`Detection`] gives a row of [`Features`].

mod cpu;
mod detection;
mod detector;
mod error;
mod features;
mod filter;
mod gpu;
mod plan;
mod range;
mod setup;
mod stuck;
mod survey;

pub use cpu::Cpu;
pub use detection::{Blob, Detection, Rect};
pub use detector::Detector;
pub use error::{Error, Result};
pub use features::Features;
pub use filter::{Filter, Stages};
pub use gpu::{Adapter, Gpu};
pub use plan::{CountRange, Plan};
pub use range::RangeScan;
pub use setup::{Settings, Setup};
pub use survey::Survey;
