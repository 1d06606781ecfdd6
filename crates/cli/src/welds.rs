//! Reads the welds that a model learns from, all under one setup.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pollster::block_on;
use weldscope::classify::Rig;
use weldscope::detect::{Features, Settings};
use weldscope::output::labelled;
use weldscope::{Extraction, Input, Recordings, assumed_rig, findings_lines, read_features};

use crate::args::Detection;
use crate::detection::Extractor;
use crate::inputs;
use crate::terminal::{self, file_name};

pub type Welds = Vec<(Input, Vec<Features>)>;

/// Lends some files to the library, which opens them as it needs them.
pub fn with_recordings<T>(
    paths: &[&Path],
    options: &Detection,
    work: impl FnOnce(&Recordings<'_>) -> Result<T>,
) -> Result<T> {
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    let open = |index: usize| {
        inputs::open_recording(paths[index], options.size)
            .map_err(|error| weldscope::Error::Invalid(terminal::cause(&error)))
    };
    work(&Recordings { names: &names, open: &open, fps: options.fps })
}

/// Gives the rig of tables that do not say, and each file's features. Unless `is_default`, the settings are a user's.
pub fn read(paths: &[PathBuf], settings: Settings, is_default: bool, options: &Detection) -> Result<(Rig, Welds)> {
    let mut recordings = Vec::new();
    for path in paths {
        recordings.extend(inputs::open_unless_table(path, options.size)?.map(|_| path.as_path()));
    }
    let mut assumed = assumed_rig(&settings, options.size, options.fps);
    let shared = with_recordings(&recordings, options, |recordings| {
        let rig = Some(&Rig::PUBLISHED).filter(|_| is_default && options.may_calibrate());
        let (settings, findings) = block_on(recordings.settings_or_calibration(&settings, rig))?;
        if let Some(findings) = findings {
            let lines = labelled(&findings_lines(&findings));
            terminal::message(&format!("Calibrated once for all recordings. The model keeps this setup.\n{lines}"));
        }
        Ok(block_on(recordings.above_all_noise(options.overriding(settings)?))?)
    })?;
    assumed.settings.sensor = shared.sensor.clone();

    let mut extractor = Extractor::new(options)?;
    let read = |path: &PathBuf| {
        if !recordings.contains(&path.as_path()) {
            let (input, features) = inputs::parse(path, |bytes| read_features(&file_name(path), bytes))?;
            return Ok((input.at_rate(options.fps), features));
        }
        let (mut extraction, mut features) =
            (Extraction::new(inputs::open_recording(path, options.size)?, shared.clone())?, Vec::new());
        let input = extractor.run(path, &mut extraction, None, |batch, _| {
            features.extend(batch.features);
            Ok(())
        })?;
        Ok((input, features))
    };
    Ok((assumed, paths.iter().map(read).collect::<Result<_>>()?))
}
