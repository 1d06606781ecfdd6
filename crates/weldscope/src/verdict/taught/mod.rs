//! Holds welds and parts to a taught model's reference.

mod alignment;
mod drawing;
mod follower;
mod gauge;
mod means;
mod monitor;
mod parts;
mod schedule;
mod weld_check;

pub use drawing::DrawnBand;
pub(crate) use drawing::drawn_bands;
pub(crate) use follower::{Phase, sample};
pub(crate) use gauge::{Gauge, Reading, WEAK_WELD_FRAMES, lacking_column};
pub(crate) use means::{RunningMeans, Sample};
pub(super) use monitor::TaughtMonitor;
pub(crate) use weld_check::tail_frames;
