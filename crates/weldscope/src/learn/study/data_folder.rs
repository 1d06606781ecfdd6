//! Finds and reads the files of a data folder.

use std::fs;
use std::path::{Path, PathBuf};

use weldscope_classify::train::Dataset;
use weldscope_detect::Settings;

use super::labels::same_weld;
use super::side_tables::read_process;
use super::{LabelledWeld, Labels, read_authors_features, read_authors_labels};
use crate::error::{About, Error, Result};
use crate::input::files::{self, file_name};
use crate::input::{Input, InputSource};
use crate::learn::Welds;
use crate::progress::{Progress, Warning};
use crate::setup::{Options, SetupChoice, assumed_rig, common_rig};

/// Searched in this order, and then the data folder itself.
const WELD_FOLDERS: [&str; 2] = ["features", "recordings"];
/// A CSV that lies beside a workbook was exported from it to be read, so it comes first.
const LABELS: [&str; 2] = ["labels.csv", "labels.xlsx"];
const PROCESS: [&str; 2] = ["process.csv", "process.xlsx"];
const FOLDS: [&str; 2] = ["folds.csv", "folds.xlsx"];
const SETUP: &str = "setup.toml";
const AUTHORS_LABELS: &str = "markup.json";
const AUTHORS_FEATURES: &str = "without_tracker.json";

enum Layout {
    /// Each weld's file, in the order of the labels.
    FileAWeld(Vec<PathBuf>),
    /// The paper's authors keep all features in one file.
    Authors,
}

pub(super) struct DataFolder {
    path: PathBuf,
    layout: Layout,
    pub labels: Labels,
    pub labels_path: PathBuf,
    process: Option<PathBuf>,
    setup: Option<PathBuf>,
    /// Every file that is read, none of which an output may replace.
    pub files: Vec<PathBuf>,
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries: Vec<_> = fs::read_dir(folder).and_then(Iterator::collect).about(folder.display())?;
    let mut files: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
    files.retain(|path| (path.is_file() || path.is_dir()) && !file_name(path).starts_with('.'));
    files.sort();
    Ok(files)
}

/// The file with the first of some names that any has, in any letter case.
fn named(files: &[PathBuf], names: &[&str]) -> Result<Option<PathBuf>> {
    for name in names {
        let found = Vec::from_iter(files.iter().filter(|path| file_name(path).eq_ignore_ascii_case(name)));
        match (found.iter().find(|path| file_name(path) == *name), &found[..]) {
            (Some(only), _) | (None, [only]) => return Ok(Some((*only).clone())),
            (None, [first, second, ..]) => {
                return Err(Error::Invalid(format!("{} is also there. Keep one of them", file_name(second))))
                    .about(first.display());
            }
            (None, []) => {}
        }
    }
    Ok(None)
}

fn file_of(weld: &LabelledWeld, folders: &[Vec<PathBuf>]) -> Result<PathBuf> {
    let matches = |path: &&PathBuf| {
        [path.file_stem(), path.file_name()].iter().flatten().any(|name| same_weld(&name.to_string_lossy(), &weld.name))
    };
    let mut found = folders.iter().map(|files| files.iter().filter(matches).collect::<Vec<_>>());
    match found.find(|files| !files.is_empty()).as_deref() {
        Some([only]) => Ok((*only).clone()),
        Some([first, second, ..]) => Err(weld.error(format!(
            "{} could be {} or {}. Name the file with its extension",
            weld.name,
            file_name(first),
            file_name(second)
        ))),
        _ => Err(weld.error(format!("there is no features CSV or recording named {}", weld.name))),
    }
}

impl DataFolder {
    /// Reads the labels and finds each weld's file.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        let top = files_in(path)?;
        let (process, setup) = (named(&top, &PROCESS)?, named(&top, &[SETUP])?);
        let Some(labels_path) = named(&top, &LABELS)? else {
            let lacks_labels = || Error::Invalid(format!("it has no {}", LABELS.join(" or ")));
            let labels_path = named(&top, &[AUTHORS_LABELS])?.ok_or_else(lacks_labels).about(path.display())?;
            let labels = files::parse(&labels_path, read_authors_labels)?;
            return Ok(Self {
                path: path.into(),
                layout: Layout::Authors,
                labels,
                labels_path,
                process,
                setup,
                files: top,
            });
        };
        let labels = files::parse(&labels_path, Labels::parse)?;
        let mut in_weld_folders = Vec::new();
        for name in WELD_FOLDERS {
            if let Some(folder) = named(&top, &[name])?.filter(|folder| folder.is_dir()) {
                in_weld_folders.push(files_in(&folder)?);
            }
        }
        let searched = [&in_weld_folders[..], std::slice::from_ref(&top)].concat();
        let weld_files = labels.welds.iter().map(|weld| file_of(weld, &searched)).collect::<Result<Vec<_>>>();
        let weld_files = weld_files.about(labels_path.display())?;

        let is_used = |path: &PathBuf| weld_files.iter().any(|used| used.file_stem() == path.file_stem());
        let unlabelled = in_weld_folders.iter().flatten().filter(|path| !is_used(path));
        let unlabelled: Vec<_> = unlabelled.map(|path| file_name(path)).collect();
        if !unlabelled.is_empty() {
            progress.warn(Warning::Unlabelled(unlabelled));
        }
        let describing = [&LABELS[..], &PROCESS, &FOLDS, &[SETUP]].concat();
        let describes = |path: &PathBuf| describing.contains(&file_name(path).to_lowercase().as_str());
        let files = weld_files.iter().cloned().chain(top.into_iter().filter(describes)).collect();
        Ok(Self {
            path: path.into(),
            layout: Layout::FileAWeld(weld_files),
            labels,
            labels_path,
            process,
            setup,
            files,
        })
    }

    /// Reads or extracts every weld's features.
    pub async fn load(&self, options: &Options) -> Result<Dataset> {
        let mut own_setup = None;
        if let Some(setup_file) = &self.setup {
            own_setup = Some(SetupChoice::open(setup_file)?.settings(&Settings::default()));
        }
        let Welds { assumed, measured } = match &self.layout {
            Layout::FileAWeld(paths) => {
                Welds::read(&Vec::from_iter(paths.iter().map(InputSource::from)), own_setup.as_ref(), options).await?
            }
            Layout::Authors => self.read_authors(&options.settings(&own_setup.unwrap_or_default())?, options)?,
        };
        let (inputs, features): (Vec<_>, Vec<_>) = measured.into_iter().unzip();
        for input in &inputs {
            if let Some(gap) = &input.incomplete {
                return Err(Error::Invalid(format!("{gap} Its labels would be misplaced."))).about(&input.name);
            }
        }
        let welds = self.labels.welds.iter().zip(features).map(|(weld, frames)| weld.with_frames(frames));
        let welds = welds.collect::<Result<_>>().about(self.labels_path.display())?;
        let rig = common_rig(&inputs, &assumed).about(self.path.display())?;
        let mut data = Dataset { rig, defects: self.labels.defects.clone(), welds };
        if let Some(process) = &self.process {
            files::parse(process, |bytes| read_process(bytes, &mut data))?;
        }
        Ok(data)
    }

    fn read_authors(&self, settings: &Settings, options: &Options) -> Result<Welds> {
        let path = named(&self.files, &[AUTHORS_FEATURES])?.unwrap_or_else(|| self.path.join(AUTHORS_FEATURES));
        let mut all = files::parse(&path, read_authors_features)?;
        let take = |weld: &LabelledWeld| {
            let frames = all.remove(&weld.name).ok_or_else(|| Error::Invalid(format!("it has no {}", weld.name)))?;
            Ok((Input { name: weld.name.clone(), ..Input::default() }, frames))
        };
        let measured = self.labels.welds.iter().map(take).collect::<Result<_>>().about(path.display())?;
        Ok(Welds { assumed: assumed_rig(settings, options.raw_size, options.fps), measured })
    }
}
