use weldscope_detect::{Calibration, Settings};

use crate::error::Error;
use crate::input::{InputSource, paths_of};
use crate::output::Calibrated;
use crate::progress::Job;
use crate::setup::{Options, Sampler};

/// Finds the settings for the camera of some recordings. The best show a weld, and begin with the laser off.
pub fn calibrate<'a>(
    inputs: impl IntoIterator<Item = impl Into<InputSource>>,
    options: &'a Options,
) -> Job<'a, Calibrated> {
    let inputs = Vec::from_iter(inputs.into_iter().flat_map(|input| recordings_in(input.into(), options)));
    Job::new(&options.progress, async move {
        if !options.may_calibrate() {
            return Err(Error::invalid(
                "calibrate finds the thresholds itself. To change them, edit the file that it writes",
            ));
        }
        let mut sampler = Sampler::new(inputs.len(), options.overrides.apply(Settings::default())?);
        sampler.take_from_each(&inputs, options).await?;
        let Calibration { settings, findings, size } = sampler.calibrate().await?;
        let (samples, encoding) = sampler.samples();
        let settings = options.overrides.apply(settings)?;
        Ok(Calibrated { settings, findings, size, samples, encoding, inputs: paths_of(&inputs) })
    })
}

/// Tables that lie among a folder's recordings show nothing of the camera.
fn recordings_in(input: InputSource, options: &Options) -> Vec<InputSource> {
    let members = input.members(options.raw_size);
    let recordings = Vec::from_iter(members.iter().filter(|member| !member.is_table_file()).cloned());
    if recordings.is_empty() { members } else { recordings }
}
