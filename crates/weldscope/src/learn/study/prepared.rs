//! What training and evaluation both start with.

use std::path::{Path, PathBuf};

use weldscope_classify::Architecture;
use weldscope_classify::train::{Dataset, Folds, Recipe, Target};

use super::data_folder::DataFolder;
use super::defect_column::without_unit;
use super::side_tables::read_folds;
use crate::advice::Advice;
use crate::error::{About, Error, Result};
use crate::input::files;
use crate::input::table::plain;
use crate::learn::Teaching;
use crate::progress::{Progress, Warning};
use crate::setup::Options;
use crate::verdict::find_defect;

/// As many as the paper has.
const FOLDS: usize = 4;
/// The defect that scraps a pipe. Most sound welds have a trace of the paper's other three.
const FAILS_BY_DEFAULT: &str = "incomplete_penetration";

/// The options of training and evaluation. The default is the recipe of the built-in model.
#[derive(Clone, Debug)]
pub struct StudyOptions {
    /// The network.
    pub net: Architecture,
    /// Seeds the training, and the split into folds.
    pub seed: u64,
    /// The frames in a window.
    pub window: usize,
    /// The length of training, if not the net's own.
    pub epochs: Option<usize>,
    /// The defects that fail a weld. If none is named, incomplete penetration does, or all if there is no such column.
    pub fail_on: Vec<String>,
    /// The sizes that count as sound. One for a named defect wins over one for all.
    pub tolerances: Vec<Tolerance>,
    /// How welds are held out.
    pub hold_out: HoldOut,
    /// Where finished folds stay, to be used again. Without it they are kept only until the run ends.
    pub cache: Option<PathBuf>,
    /// How recordings are read.
    pub reading: Options,
}

impl Default for StudyOptions {
    fn default() -> Self {
        Self {
            net: Architecture::Compact,
            seed: 0,
            window: Teaching::USUAL_WINDOW,
            epochs: None,
            fail_on: Vec::new(),
            tolerances: Vec::new(),
            hold_out: HoldOut::default(),
            cache: None,
            reading: Options::default(),
        }
    }
}

/// Sizes up to this count as sound.
#[derive(Clone, Debug, PartialEq)]
pub struct Tolerance {
    /// The defect, or none for all.
    pub defect: Option<String>,
    /// The size.
    pub mm: f64,
}

/// How welds are held out.
#[derive(Clone, Debug, Default)]
pub enum HoldOut {
    /// In four folds, stratified on the failing defects.
    #[default]
    Stratified,
    /// One at a time.
    EachWeld,
    /// All of one speed and power at a time.
    EachProcess,
    /// As this table of `weld` and `fold` says.
    Table(PathBuf),
}

/// The labelled welds of a data folder, with their folds and a recipe.
#[derive(Debug)]
pub struct Study {
    /// The welds.
    pub data: Dataset,
    /// Which are held out together.
    pub folds: Folds,
    /// How models are trained on them.
    pub recipe: Recipe,
    /// Every file that was read, none of which an output may replace.
    pub files: Vec<PathBuf>,
    pub(crate) folder: PathBuf,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) progress: Progress,
}

impl Study {
    pub(crate) async fn read(path: &Path, options: &StudyOptions) -> Result<Self> {
        let progress = options.reading.progress.clone();
        let folder = DataFolder::open(path, &progress)?;
        let targets = targets(&folder.labels.defects, options)?;
        for (index, target) in targets.iter().enumerate() {
            match folder.labels.check_both_classes(index, target).about(folder.labels_path.display()) {
                Err(error) if target.fails_weld => return Err(error),
                Err(error) => progress.warn(Warning::Unlearnable(error)),
                Ok(()) => {}
            }
        }
        let usual = Recipe::new(options.net, targets);
        let epochs = options.epochs.unwrap_or(usual.epochs);
        let recipe = Recipe { window: options.window, seed: options.seed, epochs, ..usual };

        let data = folder.load(&options.reading).await?;
        if let Some(short) = data.welds.iter().find(|weld| weld.evaluation_samples(recipe.window).next().is_none()) {
            let cause = format!("{} has fewer than {} frames of welding for each cut.", short.name, recipe.window);
            return Err(Error::Advised { cause, advice: Advice::ShortenWindow }).about(path.display());
        }
        let mut files = folder.files;
        let folds = match &options.hold_out {
            HoldOut::Stratified => {
                Folds::stratified(&data, &recipe.targets, FOLDS, options.seed).about(path.display())?
            }
            HoldOut::EachWeld => Folds::by_key(&Vec::from_iter(0..data.welds.len())).about(path.display())?,
            HoldOut::EachProcess => Folds::by_process(&data).about(path.display())?,
            HoldOut::Table(table) => {
                files.push(table.clone());
                files::parse(table, |bytes| read_folds(bytes, &data))?
            }
        };
        Ok(Self { data, folds, recipe, files, folder: path.into(), cache: options.cache.clone(), progress })
    }
}

/// A remark in brackets, such as `(root)`, does not make it another defect.
fn failing_by_default(names: &[String]) -> Vec<usize> {
    let is_usual = |&index: &usize| names[index].split('(').next().is_some_and(|name| plain(name) == FAILS_BY_DEFAULT);
    let usual = Vec::from_iter((0..names.len()).filter(is_usual));
    if usual.is_empty() { (0..names.len()).collect() } else { usual }
}

/// What counts as each defect, and which fail a weld.
fn targets(defects: &[String], options: &StudyOptions) -> Result<Vec<Target>> {
    let names = Vec::from_iter(defects.iter().map(|name| without_unit(name)));
    let find = |name: &str| find_defect(names.iter(), &without_unit(name));
    let failing: Vec<usize> = match &options.fail_on[..] {
        [] => failing_by_default(&names),
        named => named.iter().map(|name| find(name)).collect::<Result<_>>()?,
    };
    let for_all = options.tolerances.iter().rfind(|tolerance| tolerance.defect.is_none());
    let tolerance_mm = for_all.map_or(0.0, |tolerance| tolerance.mm);
    let mut targets: Vec<_> =
        (0..defects.len()).map(|index| Target { tolerance_mm, fails_weld: failing.contains(&index) }).collect();
    for Tolerance { defect, mm } in &options.tolerances {
        if let Some(name) = defect {
            targets[find(name)?].tolerance_mm = *mm;
        }
    }
    Ok(targets)
}
