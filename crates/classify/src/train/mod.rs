//! Fitting models to labelled welds, and scoring them on welds that they never saw.

mod cross_validation;
mod data;
mod folds;
mod grow;
mod learner;
pub mod metrics;
mod recipe;
mod scores;
mod settings_model;
pub mod statistics;
mod trainer;

pub use cross_validation::{CrossValidation, HeldOut, Observer, Trained};
pub use data::{Cut, Dataset, Process, Sample, Weld};
pub use folds::Folds;
pub use recipe::{Recipe, Target};
pub use scores::{DefectScores, Outcome, Scores, Spread, skill};
pub use settings_model::predict_from_settings;
pub use trainer::Trainer;
