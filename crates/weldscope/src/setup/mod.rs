//! Which settings apply: the model's, a file's, the options', or a calibration's.

mod auto;
mod common_rig;
mod options;
mod planner;
mod sampler;
mod shared;

pub(crate) use auto::calibrate_if_unsuited;
pub use common_rig::{assumed_rig, common_rig};
pub(crate) use options::check_positive;
pub use options::{BackendChoice, Options, Overrides, SetupChoice};
pub use planner::Planner;
pub use sampler::Sampler;
pub(crate) use shared::settings_for_all;
