//! All that the analysis of one input gives, and its files.

use std::path::PathBuf;

use weldscope_detect::{Findings, Settings};

use super::report::report_html;
use super::tables::windows_csv;
use super::tracks::tracks_csv;
use super::{FEATURES_HEADER, KeyFrame, SPATTERS_HEADER, features_rows, json, setup_toml, spatters_rows};
use crate::measure::Sightings;
use crate::verdict::{Analysis, Summary, Verdict};

/// One input, measured and judged.
#[derive(Clone, Debug)]
pub struct Results {
    /// The features, the windows, the tracks and the summary.
    pub analysis: Analysis,
    /// Every spatter in every frame, unless they were handed out on the way.
    pub sightings: Sightings,
    /// What a recording was measured with. A table has none.
    pub setup: Option<UsedSetup>,
    pub(crate) key_frames: Vec<KeyFrame>,
    pub(crate) speed_mm_s: Option<f64>,
    /// The files that it was made from, which writing never replaces.
    pub inputs: Vec<PathBuf>,
}

/// The settings behind some results.
#[derive(Clone, Debug)]
pub struct UsedSetup {
    /// The settings.
    pub settings: Settings,
    /// What calibration found, if they are its.
    pub findings: Option<Findings>,
    /// The setup file that they came from, if they did.
    pub file: Option<PathBuf>,
}

impl UsedSetup {
    /// As a setup file.
    pub fn toml(&self) -> String {
        setup_toml(&self.settings, self.findings.as_ref())
    }
}

impl Results {
    /// The name of the table of sightings.
    pub const SPATTERS_FILE: &str = "spatters.csv";
    /// The name of the report.
    pub const REPORT_FILE: &str = "report.html";
    /// The name of the setup file.
    pub const SETUP_FILE: &str = "setup.toml";

    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        self.summary().verdict
    }

    /// The verdict with its reasons, and each weld's.
    pub fn summary(&self) -> &Summary {
        &self.analysis.summary
    }

    /// The name and content of each file but the setup.
    pub fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        let mut files = self.files_but_spatters();
        files.push((Self::SPATTERS_FILE, [SPATTERS_HEADER, &spatters_rows(&self.sightings)].concat()));
        files
    }

    fn files_but_spatters(&self) -> Vec<(&'static str, Vec<u8>)> {
        let analysis = &self.analysis;
        let rows = features_rows(0, &analysis.features, analysis.summary.input.origin.as_ref());
        vec![
            (Self::REPORT_FILE, report_html(analysis, &self.key_frames, self.speed_mm_s)),
            ("features.csv", [FEATURES_HEADER, &rows].concat()),
            ("windows.csv", windows_csv(analysis)),
            ("tracks.csv", tracks_csv(analysis)),
            ("summary.json", json(&analysis.summary)),
        ]
    }
}

#[cfg(feature = "native")]
pub(crate) use writing::ResultsFolder;

#[cfg(feature = "native")]
mod writing {
    use std::path::{Path, PathBuf};

    use super::{Results, SPATTERS_HEADER, Sightings, UsedSetup, spatters_rows};
    use crate::error::Result;
    use crate::output::pending::PendingFolder;

    impl Results {
        /// Writes the files into a folder, all together or not at all.
        pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
            let mut folder = ResultsFolder::new(folder.as_ref(), &self.inputs)?;
            folder.add(&self.sightings)?;
            folder.finish(self)
        }
    }

    /// One input's folder, which takes sightings before the rest is known.
    pub(crate) struct ResultsFolder<'a>(PendingFolder<'a>);

    impl<'a> ResultsFolder<'a> {
        pub fn new(path: &Path, inputs: &'a [PathBuf]) -> Result<Self> {
            let mut folder = PendingFolder::new(path, inputs)?;
            folder.append(Results::SPATTERS_FILE, SPATTERS_HEADER)?;
            Ok(Self(folder))
        }

        pub fn add(&mut self, sightings: &Sightings) -> Result<()> {
            self.0.append(Results::SPATTERS_FILE, &spatters_rows(sightings))
        }

        pub fn finish(mut self, results: &Results) -> Result<()> {
            if let Some(setup) = &results.setup
                && (setup.findings.is_some() || self.has_stale_setup(setup))
            {
                self.0.append(Results::SETUP_FILE, setup.toml().as_bytes())?;
            }
            for (name, bytes) in results.files_but_spatters() {
                self.0.append(name, &bytes)?;
            }
            self.0.finish()
        }

        /// An earlier run's setup must not stand beside these results, unless it is the one that made them.
        fn has_stale_setup(&self, used: &UsedSetup) -> bool {
            let earlier = self.0.path().join(Results::SETUP_FILE);
            let is_used = |file: &PathBuf| same_file::is_same_file(file, &earlier).unwrap_or(false);
            earlier.exists() && !used.file.as_ref().is_some_and(is_used)
        }
    }
}
