//! What `train` and `evaluate` both start with.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use weldscope::classify::train::{Dataset, Folds, Recipe};
use weldscope::study;

use crate::args::{HoldOut, Study};
use crate::data_folder::DataFolder;
use crate::inputs::{self, about};
use crate::terminal;

/// As many as the paper has.
const FOLDS: usize = 4;

pub struct Prepared {
    pub data: Dataset,
    pub folds: Folds,
    pub recipe: Recipe,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

pub fn prepare(args: &Study) -> Result<Prepared> {
    let folder = DataFolder::open(&args.data)?;
    let targets = study::targets(&folder.labels.defects, &args.fail_on, &args.tolerance)?;
    for (index, target) in targets.iter().enumerate() {
        if let Err(error) = folder.labels.check_both_classes(index, target) {
            let message = format!("{}: {error}", folder.labels_path.display());
            if target.fails_weld {
                bail!(message);
            }
            terminal::message(&format!("warning: {message}"));
        }
    }
    let usual = Recipe::new(args.net, targets);
    let recipe = Recipe {
        window: args.window.into(),
        seed: args.seed,
        epochs: args.epochs.map_or(usual.epochs, usize::from),
        ..usual
    };

    let data = folder.load(args)?;
    for weld in &data.welds {
        ensure!(
            weld.evaluation_samples(recipe.window).next().is_some(),
            "{}: {} has fewer than {} frames of welding for each cut. Choose a shorter --window",
            args.data.display(),
            weld.name,
            recipe.window
        );
    }
    let folds = match (&args.folds, args.hold_out) {
        (Some(path), _) => inputs::parse(path, |bytes| study::read_folds(bytes, &data))?,
        (_, hold_out) => about(&args.data, || {
            Ok(match hold_out {
                Some(HoldOut::Weld) => Folds::by_key(&Vec::from_iter(0..data.welds.len())),
                Some(HoldOut::Process) => Folds::by_process(&data),
                None => Folds::stratified(&data, &recipe.targets, FOLDS, args.seed),
            }?)
        })?,
    };
    Ok(Prepared { data, folds, recipe, inputs: folder.files.into_iter().chain(args.folds.clone()).collect() })
}
