//! Training and evaluation run on every thread, and so are not stepped. They tell a listener of each epoch, and a run
//! that is killed resumes from its finished folds.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use crate::error::{About, Error, Result};
use crate::learn::study::{Evaluation, EvaluationOptions, Study, StudyOptions, Training};
use crate::output::checkpoints::{Checkpoints, SpentFolds};
use crate::output::pending::{PendingFile, PendingFolder};
use crate::progress::Job;

/// An LSTM's backward pass recurses once for each of its operations.
const STACK_BYTES: usize = 64 << 20;

/// Reads a data folder: its labels, and each weld's features or recording.
pub fn read_study(folder: impl Into<PathBuf>, options: &StudyOptions) -> Job<'_, Study> {
    let folder = folder.into();
    Job::new(&options.reading.progress, async move { Study::read(&folder, options).await })
}

/// A [`Training`] that can be saved.
#[derive(Debug)]
pub struct Trained {
    training: Training,
    files: Vec<PathBuf>,
    folds: SpentFolds,
}

/// An [`Evaluation`] that can be written.
#[derive(Debug)]
pub struct Evaluated {
    evaluation: Evaluation,
    files: Vec<PathBuf>,
    folds: SpentFolds,
}

impl Study {
    /// Trains on all welds, and once for each fold to learn how far the model can be trusted.
    pub fn train(&self) -> Result<Trained> {
        let (training, folds) = self.run(Training::epochs(self), |checkpoints| Training::run(self, checkpoints))?;
        Ok(Trained { training, files: self.files.clone(), folds })
    }

    /// Scores the recipe on welds that are held out of its training.
    pub fn evaluate(&self, options: EvaluationOptions) -> Result<Evaluated> {
        let (evaluation, folds) =
            self.run(options.epochs(self), |checkpoints| Evaluation::run(self, options, checkpoints))?;
        Ok(Evaluated { evaluation, files: self.files.clone(), folds })
    }

    fn run<T: Send>(
        &self,
        epochs: usize,
        work: impl FnOnce(&Checkpoints<'_>) -> Result<T> + Send,
    ) -> Result<(T, SpentFolds)> {
        let checkpoints = Checkpoints::new(self, epochs)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).stack_size(STACK_BYTES);
        let pool = pool.build().map_err(|error| Error::Invalid(error.to_string()))?;
        let result = pool.install(|| work(&checkpoints)).about(self.folder.display())?;
        Ok((result, checkpoints.finish()))
    }
}

impl Trained {
    /// Writes the model file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let save = || PendingFile::new(path.as_ref(), &self.files)?.finish_with(&self.model.to_bytes()?);
        self.folds.kept_if_failed(save())
    }
}

impl Deref for Trained {
    type Target = Training;

    fn deref(&self) -> &Training {
        &self.training
    }
}

impl Evaluated {
    /// Writes the report, the JSON, the predictions and each plot into a folder.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let write = || {
            let mut folder = PendingFolder::new(folder.as_ref(), &self.files)?;
            self.evaluation.files()?.iter().try_for_each(|(name, bytes)| folder.append(name, bytes))?;
            folder.finish()
        };
        self.folds.kept_if_failed(write())
    }

    /// Writes every held-out window's probabilities, as a CSV.
    pub fn write_predictions(&self, path: impl AsRef<Path>) -> Result<()> {
        let write = || PendingFile::new(path.as_ref(), &self.files)?.finish_with(&self.predictions_csv());
        self.folds.kept_if_failed(write())
    }
}

impl Deref for Evaluated {
    type Target = Evaluation;

    fn deref(&self) -> &Evaluation {
        &self.evaluation
    }
}
