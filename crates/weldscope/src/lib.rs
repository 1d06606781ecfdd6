//! Defect predictions from high-speed infrared recordings of laser welding.
//!
//! An [`Extraction`] turns a recording into per-frame features, one batch a step. An [`Analysis`] runs a [`Monitor`]
//! over them and gives the verdict. A [`Watch`] does both for a live stream. A [`Sampler`] calibrates a new camera, and
//! [`Teaching`] makes a model of its good welds. Nothing here blocks or touches a file, so it runs the same in a browser.
//!
//! ```
//! use weldscope::detect::{Detector, Settings};
//! use weldscope::{Analysis, Extraction, Judge, JudgeOptions, Scene, Simulation, Verdict};
//!
//! # pollster::block_on(async {
//! let recording = Simulation::new(Scene::Faulty).into_recording()?;
//! let mut extraction = Extraction::new(recording, Settings::default())?;
//! let (mut detector, mut features) = (Detector::cpu(), Vec::new());
//! while let Some(batch) = extraction.step(&mut detector).await? {
//!     features.extend(batch.features);
//! }
//!
//! // Naming the model says that the recording comes from its rig.
//! let options = JudgeOptions { model_name: Some("builtin".into()), ..Default::default() };
//! let judge = Judge::new(weldscope::classify::Model::builtin()?, &options)?;
//! let analysis = Analysis::new(extraction.describe("simulated weld", &detector), features, &judge)?;
//! assert_eq!(analysis.summary.verdict, Verdict::Fail);
//! # Ok::<(), weldscope::Error>(())
//! # }).unwrap();
//! ```

mod analysis;
mod error;
mod extraction;
mod features_csv;
mod guard;
mod input;
mod judge;
mod monitor;
mod one_rig;
mod origin;
pub mod output;
mod picture;
mod sampler;
mod simulate;
#[cfg(feature = "train")]
pub mod study;
mod table;
mod tally;
mod teaching;
mod tracking;
mod verdict;
mod watch;

pub use analysis::{Analysis, ModelSummary, Summary};
pub use error::{Error, Result};
pub use extraction::{Batch, Extraction};
pub use features_csv::read_features;
pub use guard::FALSE_COLOUR;
pub use input::{Detected, Input};
pub use judge::{Judge, JudgeOptions, Rule};
pub use monitor::{Event, Monitor, Status, Window};
pub use one_rig::{Recordings, assumed_rig, common_rig};
pub use origin::Origin;
pub use picture::{Overlay, Picture};
pub use sampler::{Sampler, findings_lines, setup_toml};
pub use simulate::{Scene, Simulation};
pub use teaching::Teaching;
pub use tracking::{TrackSummary, TrackUnits, Tracking};
pub use verdict::{Stretch, Verdict, WeldResult};
pub use watch::{AlarmKind, Notice, Totals, Watch};
pub use {weldscope_classify as classify, weldscope_detect as detect, weldscope_frames as frames};

/// A column's name as words for a person.
pub fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

/// A number of things, such as `1 weld` or `2 welds`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
