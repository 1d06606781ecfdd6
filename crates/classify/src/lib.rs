//! Predicts weld defects from windows of per-frame features.
//!
//! A [`Model`] is one file: its nets, its optional forest, and a [`Card`] that says which rig and which feature ranges
//! it knows. A taught one has an [`Envelope`] in place of nets and forest. With the `train` feature, the `train` module
//! fits and scores models.

mod card;
mod envelope;
mod error;
mod feature;
mod file;
mod forest;
mod habits;
mod inputs;
mod model;
mod nets;
mod ops;
mod rig;
#[cfg(feature = "train")]
pub mod train;

pub use card::{Card, Defect, Skill};
pub use envelope::{Departure, Envelope, Limit};
pub use error::{Error, Result};
pub use feature::{Feature, is_welding};
pub use habits::Habits;
pub use inputs::Scaling;
pub use model::{Model, OutOfRange, Prediction};
pub use nets::Architecture;
pub use rig::Rig;
