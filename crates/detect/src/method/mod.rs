//! What is computed, for every back end alike. Nothing here knows how a sensor is measured, or which back end runs.

mod corrected;
mod detection;
mod features;
mod filter;
mod flaws;
mod inspection;
pub(crate) mod peaks;
mod plan;
mod range;
mod region;
mod repair;
mod rise_test;
mod saved_sensor;
mod settings;
mod setup;
mod setup_file;
mod stages;

pub(crate) use self::corrected::Corrected;
pub use self::detection::{Blob, Detection, Rect};
pub use self::features::{Condition, Features};
pub use self::filter::Filter;
pub use self::flaws::Sensor;
pub(crate) use self::flaws::{Pattern, nearest};
pub use self::inspection::Inspection;
pub(crate) use self::inspection::{Inspector, Probe, ends_sharply};
pub use self::plan::Plan;
pub use self::range::CountRange;
pub(crate) use self::region::Region;
pub(crate) use self::repair::{REPAIR_REACH, Ring, StuckPixels, neighbours};
pub(crate) use self::rise_test::RiseTest;
pub use self::settings::Settings;
pub use self::setup::Setup;
pub use self::stages::Stages;
