use anyhow::Result;
use weldscope::output;
use weldscope::study::{Evaluation, EvaluationOptions};

use super::study::{Prepared, prepare};
use crate::args::Evaluate;
use crate::checkpoints::Checkpoints;
use crate::inputs::about;
use crate::outputs::{PendingFile, PendingFolder};
use crate::terminal;

pub fn run(args: &Evaluate) -> Result<()> {
    let Prepared { data, folds, recipe, inputs } = prepare(&args.study)?;
    let predictions = args.predictions.as_deref().map(|path| PendingFile::new(path, &inputs)).transpose()?;
    let folder = args.out.as_deref().map(|path| PendingFolder::new(path, &inputs)).transpose()?;
    let options = EvaluationOptions { peek: args.peek, sweep: args.sweep };
    let checkpoints = Checkpoints::new(args.study.cache.as_deref(), options.epochs(&recipe, &folds))?;
    let evaluation = about(&args.study.data, || Ok(Evaluation::run(&data, &folds, &recipe, options, &checkpoints)?))?;

    predictions.map(|file| file.finish_with(&evaluation.predictions_csv())).transpose()?;
    if let Some(mut folder) = folder {
        evaluation.files()?.iter().try_for_each(|(name, bytes)| folder.append(name, bytes))?;
        folder.finish()?;
    }
    checkpoints.finish();
    if args.json {
        return terminal::write(&output::json(&evaluation));
    }
    evaluation.sections().iter().try_for_each(|section| terminal::print(&section.to_string()))
}
