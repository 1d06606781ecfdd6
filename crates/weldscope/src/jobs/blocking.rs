//! The front door: each job as one call, which returns when it is done.

use weldscope_classify::Rig;
use weldscope_detect::Features;

use crate::error::Result;
use crate::input::{Input, InputSource};
use crate::jobs;
#[cfg(feature = "train")]
use crate::learn::study::{EvaluationOptions, StudyOptions};
use crate::learn::{TeachOptions, Teaching};
use crate::output::{Calibrated, Results};
use crate::setup::Options;
use crate::verdict::Judge;

/// Measures and judges a recording, a folder of frames or a table of features.
pub fn analyze(input: impl Into<InputSource>, judge: &Judge, options: &Options) -> Result<Results> {
    jobs::analyze(input, judge, options).run()
}

/// Every frame's features, with what is known about the input. `rig` is a model's, or [`Rig::PUBLISHED`].
pub fn features(input: impl Into<InputSource>, rig: &Rig, options: &Options) -> Result<(Input, Vec<Features>)> {
    jobs::features(input, rig, options).run()
}

/// Finds the settings for the camera of some recordings.
pub fn calibrate(inputs: impl IntoIterator<Item = impl Into<InputSource>>, options: &Options) -> Result<Calibrated> {
    jobs::calibrate(inputs, options).run()
}

/// Makes a model of about ten good welds or parts.
pub fn teach(
    inputs: impl IntoIterator<Item = impl Into<InputSource>>,
    teach_options: impl Into<TeachOptions>,
    options: &Options,
) -> Result<Teaching> {
    jobs::teach(inputs, teach_options, options).run()
}

/// Fits a model to the labelled welds of a data folder.
///
/// For one of the paper's nets, set the environment variable `CANDLE_NUM_THREADS` to 1, or candle's threads will spin
/// against those that train the folds.
#[cfg(feature = "train")]
pub fn train(folder: impl Into<std::path::PathBuf>, options: &StudyOptions) -> Result<jobs::Trained> {
    jobs::read_study(folder, options).run()?.train()
}

/// Scores a recipe on the labelled welds of a data folder, each held out of the training that judges it.
#[cfg(feature = "train")]
pub fn evaluate(
    folder: impl Into<std::path::PathBuf>,
    options: &StudyOptions,
    evaluation: EvaluationOptions,
) -> Result<jobs::Evaluated> {
    jobs::read_study(folder, options).run()?.evaluate(evaluation)
}
