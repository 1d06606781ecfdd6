use anyhow::Result;
use weldscope::study;

use super::study::{Prepared, prepare};
use crate::args::Train;
use crate::checkpoints::Checkpoints;
use crate::inputs::about;
use crate::outputs::PendingFile;
use crate::terminal;

pub fn run(args: &Train) -> Result<()> {
    let Prepared { data, folds, recipe, inputs } = prepare(&args.study)?;
    let out = PendingFile::new(&args.out, &inputs)?;
    let checkpoints = Checkpoints::new(args.study.cache.as_deref(), (folds.count() + 1) * recipe.epochs)?;
    let (model, welds) = about(&args.study.data, || Ok(study::train(&data, &folds, &recipe, &checkpoints)?))?;
    out.finish_with(&model.to_bytes()?)?;
    checkpoints.finish();
    for section in study::training_sections(model.card(), &welds) {
        terminal::print(&section.to_string())?;
    }
    terminal::print(&format!("Saved {}", args.out.display()))
}
