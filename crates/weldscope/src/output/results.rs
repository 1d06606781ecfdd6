//! All that the analysis of one input gives, and its files.

use std::path::PathBuf;

use serde::Serialize;
use weldscope_detect::{Findings, Settings};

use super::report::report_html;
use super::tables::windows_csv;
use super::tracks::tracks_csv;
use super::{FEATURES_HEADER, KeyFrame, Run, SPATTERS_HEADER, features_rows, json, setup_toml, spatters_rows};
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
    /// When, by what and in which units it was judged.
    pub run: Run,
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
    /// The name of the summary.
    pub const SUMMARY_FILE: &str = "summary.json";
    /// The name of the table of features.
    pub const FEATURES_FILE: &str = "features.csv";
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

    /// The summary comes last, since a folder that has it counts as a result.
    pub(super) fn files_but_spatters(&self) -> Vec<(&'static str, Vec<u8>)> {
        #[derive(Serialize)]
        struct SummaryFile<'a> {
            #[serde(flatten)]
            summary: &'a Summary,
            run: &'a Run,
        }
        let analysis = &self.analysis;
        let rows = features_rows(0, &analysis.features, analysis.summary.input.origin.as_ref());
        vec![
            (Self::REPORT_FILE, report_html(analysis, &self.key_frames, self.run.speed_mm_s.map(|speed| speed.value))),
            (Self::FEATURES_FILE, [FEATURES_HEADER, &rows].concat()),
            ("windows.csv", windows_csv(analysis)),
            ("tracks.csv", tracks_csv(analysis)),
            (Self::SUMMARY_FILE, json(&SummaryFile { summary: &analysis.summary, run: &self.run })),
        ]
    }
}
