//! Predicts weld defects from windows of per-frame features.
//!
//! A [`Model`] is one file: its nets, its optional forest, and a [`Card`] that says which rig and which feature ranges
//! it knows. A taught one has an [`Envelope`] in place of nets and forest. With the `train` feature, the `train` module
//! fits and scores models.

mod card;
mod departure;
mod envelope;
mod error;
mod feature;
mod file;
mod forest;
mod habits;
mod inputs;
mod measure;
mod model;
mod nets;
mod ops;
mod reference;
mod rig;
#[cfg(feature = "train")]
pub mod train;

pub use card::{Card, Defect, Skill};
pub use departure::{Departure, digits};
pub use envelope::{Envelope, Limit, Provenance};
pub use error::{Error, Result};
pub use feature::{Feature, is_welding};
pub use habits::Habits;
pub use inputs::Scaling;
pub use measure::{Measure, Scale};
pub use model::{Model, OutOfRange, Prediction};
pub use nets::Architecture;
pub use reference::{Band, Cue, Curve, Extent, Margin, Point, Position, Reference, Separation};
pub use rig::Rig;
