//! From frames to features and tracks, on the back end that the options choose.

mod backend;
mod conditions;
mod extraction;
mod measurer;
mod pool_summary;
#[cfg(all(feature = "native", feature = "gpu"))]
mod race;
mod sifted;
mod track_summary;
mod tracking;

pub use backend::Backend;
pub(crate) use conditions::{FrameChecker, Measured, RecentFrames};
pub use extraction::{Batch, Extraction, Snapshot};
pub use measurer::{Filmed, Measurement, Measurer};
pub use pool_summary::{PoolSummary, Spread};
pub use track_summary::{TrackMeasures, TrackSummary, TrackUnits};
pub use tracking::{Sightings, Tracking};
