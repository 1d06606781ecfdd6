//! Fitting models to labelled welds, and scoring them on welds that they never saw.

mod cross_validation;
mod data;
mod folds;
mod grow;
mod input_fit;
mod learner;
pub mod metrics;
mod recipe;
mod regime;
mod resampling;
mod scores;
mod settings_model;
mod skill;
pub mod statistics;
mod trained;
mod trainer;

pub use cross_validation::{CrossValidation, HeldOut};
pub use data::{Cut, Dataset, Process, Sample, Weld};
pub use folds::Folds;
pub use recipe::{Recipe, Target};
pub use scores::{DefectScores, Outcome, Scores, Spread};
pub use settings_model::predict_from_settings;
pub use skill::skill;
pub use trained::{Observer, Trained};
pub use trainer::Trainer;
