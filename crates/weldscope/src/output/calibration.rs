//! What calibration found, in words and as a setup file.

use std::path::PathBuf;

use weldscope_detect::{Findings, Settings};
use weldscope_frames::{Encoding, Frames, Size};

use crate::words::counted;

/// Settings for one camera, with the evidence for them.
#[derive(Clone, Debug)]
pub struct Calibrated {
    /// The settings.
    pub settings: Settings,
    /// What they rest on.
    pub findings: Findings,
    pub(crate) size: Size,
    pub(crate) samples: Vec<u16>,
    pub(crate) encoding: Encoding,
    /// The files that it was made from, which saving never replaces.
    pub inputs: Vec<PathBuf>,
}

impl Calibrated {
    /// The frames that it was calibrated on.
    pub fn samples(&self) -> Frames<'_> {
        Frames::new(&self.samples, self.size, self.encoding)
    }

    /// The setup file.
    pub fn toml(&self) -> String {
        setup_toml(&self.settings, Some(&self.findings))
    }
}

#[cfg(feature = "native")]
mod saving {
    use std::path::{Path, PathBuf};

    use super::Calibrated;
    use crate::error::Result;
    use crate::output::calibration_picture;
    use crate::output::pending::PendingFile;

    impl Calibrated {
        /// Where the picture goes that belongs to a setup file.
        pub fn picture_path(setup_path: &Path) -> PathBuf {
            setup_path.with_added_extension("png")
        }

        /// A PNG of what the settings find in the samples.
        pub fn picture(&self) -> Result<Vec<u8>> {
            calibration_picture::png(&self.settings, self.samples())
        }

        /// Writes the setup file, and its picture beside it.
        pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
            let setup = PendingFile::new(path.as_ref(), &self.inputs)?;
            PendingFile::new(&Self::picture_path(path.as_ref()), &self.inputs)?.finish_with(&self.picture()?)?;
            setup.finish_with(self.toml().as_bytes())
        }
    }
}

/// What calibration found, as lines of a label and a text.
pub fn findings_lines(findings: &Findings) -> Vec<(&'static str, String)> {
    let level = |value: f64| format!("{value:.*}", if value.abs() < 100.0 { 2 } else { 0 });
    let pattern = findings.noise_with_pattern.map(|noise| format!("taken off. With it the noise would be {noise}"));
    let pool = findings.pool_peak.map(|peak| format!("peaks at about {}", level(peak)));
    let pool = if findings.outside_light && pool.is_some() {
        Some("not measured, since the scene is lit from outside. The zone is its brightest part".into())
    } else {
        pool
    };
    let covered = format!(
        "{} of text and {}",
        counted(findings.text_lines, "line"),
        counted(findings.fixtures, "bright fixture")
    );
    let spatter = findings.spatter_width.map(|width| format!("about {width:.1} pixels across"));
    vec![
        ("Looked at", counted(findings.frames, "frame")),
        ("Background", format!("{}, with noise of {}", level(findings.background), findings.noise)),
        ("Stuck", counted(findings.stuck_pixels, "pixel")),
        ("Covered", covered),
        ("Pattern", pattern.unwrap_or("none found".into())),
        ("Melt pool", pool.unwrap_or("none seen. Calibrate on a recording of a weld before you rely on this".into())),
        ("Spatter", spatter.unwrap_or("none seen".into())),
    ]
}

/// A setup file, with the findings of its calibration on top.
pub fn setup_toml(settings: &Settings, findings: Option<&Findings>) -> String {
    let lines = findings.map(findings_lines).unwrap_or_default();
    settings.to_toml(&lines.iter().map(|(label, text)| format!("{label}: {text}\n")).collect::<String>())
}
