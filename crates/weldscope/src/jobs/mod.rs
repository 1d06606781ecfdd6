//! Each job from its inputs to its result, as a [`Job`](crate::Job) that the caller steps, for progress and to cancel.
//! The functions of the same names at the top of the crate run them to their end.
//!
//! ```
//! use weldscope::{Judge, Options, Scene, Simulation, Step, jobs};
//!
//! let (judge, options) = (Judge::open("builtin")?, Options::default());
//! let mut job = jobs::analyze(Simulation::new(Scene::Sound), &judge, &options);
//! let results = loop {
//!     match job.run_step()? {
//!         Step::Working(share) => println!("{:.0}%", 100.0 * share),
//!         Step::Done(results) => break results,
//!     }
//! };
//! assert_eq!(results.verdict(), weldscope::Verdict::Pass);
//! # Ok::<(), weldscope::Error>(())
//! ```

mod analyze;
#[cfg(feature = "native")]
mod batch;
#[cfg(feature = "native")]
pub(crate) mod blocking;
mod calibrate;
#[cfg(feature = "native")]
mod convert;
mod features;
mod info;
#[cfg(feature = "train")]
mod study;
mod teach;

pub use analyze::{analyze, judge};
#[cfg(feature = "native")]
pub use batch::{Written, analyze_all, analyze_into};
pub use calibrate::calibrate;
#[cfg(feature = "native")]
pub use convert::{convert, stream_counts};
pub use features::{features, stream_features};
pub use info::info;
#[cfg(feature = "native")]
pub use info::model_info;
#[cfg(feature = "train")]
pub use study::{Evaluated, Trained, read_study};
pub use teach::teach;

use crate::input::InputSource;
use crate::setup::Options;

/// The inputs that a job on several takes: a folder of recordings or tables stands for those, and a folder of single
/// frames for itself.
pub fn sources(inputs: impl IntoIterator<Item = impl Into<InputSource>>, options: &Options) -> Vec<InputSource> {
    inputs.into_iter().flat_map(|input| input.into().members(options.raw_size)).collect()
}
