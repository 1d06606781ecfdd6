//! Finds and reads the files of a `DATA` folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use weldscope::classify::train::Dataset;
use weldscope::detect::Features;
use weldscope::study::{self, LabelledWeld, Labels, same_weld};
use weldscope::{Input, assumed_rig, common_rig};

use crate::args::Study;
use crate::inputs::{self, about};
use crate::setups::load_setup;
use crate::terminal::{self, file_name};
use crate::welds;

/// Searched in this order.
const WELD_FOLDERS: [&str; 3] = ["features", "recordings", ""];
const AUTHORS_LABELS: &str = "markup.json";
const AUTHORS_FEATURES: &str = "without_tracker.json";

pub struct DataFolder {
    pub labels: Labels,
    pub labels_path: PathBuf,
    /// Every file that is read, none of which an output may replace.
    pub files: Vec<PathBuf>,
    /// Each weld's file, unless the authors' one file holds them all.
    weld_files: Option<Vec<PathBuf>>,
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = about(folder, || Ok(fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?))?;
    let mut files: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
    files.retain(|path| (path.is_file() || path.is_dir()) && !file_name(path).starts_with('.'));
    files.sort();
    Ok(files)
}

fn file_of(weld: &LabelledWeld, folders: &[Vec<PathBuf>]) -> weldscope::Result<PathBuf> {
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
    pub fn open(folder: &Path) -> Result<Self> {
        let top = files_in(folder)?;
        if !folder.join("labels.csv").exists() && folder.join(AUTHORS_LABELS).exists() {
            let labels_path = folder.join(AUTHORS_LABELS);
            let labels = inputs::parse(&labels_path, study::read_authors_labels)?;
            return Ok(Self { labels, labels_path, files: top, weld_files: None });
        }
        let labels_path = folder.join("labels.csv");
        let labels = inputs::parse(&labels_path, Labels::parse)?;
        let present = WELD_FOLDERS.map(|name| folder.join(name)).into_iter().filter(|folder| folder.is_dir());
        let folders = present.map(|folder| files_in(&folder)).collect::<Result<Vec<_>>>()?;
        let weld_files = labels.welds.iter().map(|weld| file_of(weld, &folders)).collect::<Result<Vec<_>, _>>();
        let weld_files = about(&labels_path, || Ok(weld_files?))?;

        let unlabelled = folders[..folders.len() - 1].iter().flatten();
        let is_used = |path: &PathBuf| weld_files.iter().any(|used| used.file_stem() == path.file_stem());
        let unlabelled: Vec<_> = unlabelled.filter(|path| !is_used(path)).map(|path| file_name(path)).collect();
        if !unlabelled.is_empty() {
            terminal::message(&format!("warning: left out, since they have no labels: {}", unlabelled.join(", ")));
        }
        let tables = ["labels.csv", "process.csv", "folds.csv", "setup.toml"].map(|name| folder.join(name));
        Ok(Self { labels, labels_path, files: [&weld_files[..], &tables].concat(), weld_files: Some(weld_files) })
    }

    /// Reads or extracts every weld's features.
    pub fn load(&self, args: &Study) -> Result<Dataset> {
        let setup_file = args.data.join("setup.toml");
        let own = setup_file.exists().then(|| load_setup(&setup_file)).transpose()?;
        let settings = args.detection.settings(own.clone().unwrap_or_default())?;
        let (assumed, welds) = match &self.weld_files {
            Some(paths) => welds::read(paths, settings, own.is_none(), &args.detection)?,
            None => (
                assumed_rig(&settings, args.detection.size, args.detection.fps),
                self.read_authors(&args.data.join(AUTHORS_FEATURES))?,
            ),
        };
        let (inputs, features): (Vec<_>, Vec<_>) = welds.into_iter().unzip();
        for input in &inputs {
            ensure!(
                input.incomplete.is_none(),
                "{}: {} Its labels would be misplaced.",
                input.name,
                input.incomplete.as_deref().unwrap_or("")
            );
        }
        let welds = self.labels.welds.iter().zip(features).map(|(weld, frames)| weld.with_frames(frames));
        let welds = about(&self.labels_path, || Ok(welds.collect::<Result<_, _>>()?))?;
        let rig = about(&args.data, || Ok(common_rig(&inputs, &assumed)?))?;
        let mut data = Dataset { rig, defects: self.labels.defects.clone(), welds };
        let process = args.data.join("process.csv");
        if process.exists() {
            inputs::parse(&process, |bytes| study::read_process(bytes, &mut data))?;
        }
        Ok(data)
    }

    fn read_authors(&self, path: &Path) -> Result<Vec<(Input, Vec<Features>)>> {
        let mut all = inputs::parse(path, study::read_authors_features)?;
        let take = |weld: &LabelledWeld| {
            let frames =
                all.remove(&weld.name).ok_or_else(|| anyhow!("{}: it has no {}", path.display(), weld.name))?;
            Ok((Input { name: weld.name.clone(), ..Input::default() }, frames))
        };
        self.labels.welds.iter().map(take).collect()
    }
}
