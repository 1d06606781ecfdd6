//! The automatic setup: a model's settings where they suit a recording, and otherwise a calibration.

use weldscope_classify::Rig;
use weldscope_detect::{Calibration, Settings};
use weldscope_frames::{Info, Sample, Size};

use super::{Options, Planner, Sampler};
use crate::error::Result;
use crate::input::{InputSource, Misfit, Misfits};

/// Recordings that differ in either come from different cameras.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Camera {
    size: Size,
    sample: Sample,
}

impl Camera {
    fn of(info: &Info) -> Self {
        Self { size: info.size, sample: info.sample }
    }
}

/// Calibrates once for each camera among a job's inputs, when the first of its recordings needs that.
#[derive(Debug)]
pub(crate) struct AutoSetup<'a> {
    options: &'a Options,
    rig: &'a Rig,
    inputs: &'a [InputSource],
    calibrations: Vec<(Camera, Calibration)>,
}

impl<'a> AutoSetup<'a> {
    pub fn new(options: &'a Options, rig: &'a Rig, inputs: &'a [InputSource]) -> Self {
        Self { options, rig, inputs, calibrations: Vec::new() }
    }

    /// Restarts a planner with calibrated settings, if it has shown by now that the rig's do not suit it.
    pub async fn calibrate_if_unsuited(&mut self, planner: &mut Planner) -> Result<()> {
        if !self.options.may_calibrate() || planner.findings().is_some() {
            return Ok(());
        }
        let because = match planner.misfits(self.rig, self.options.fps) {
            misfits if !misfits.is_empty() => misfits,
            _ if self.options.must_calibrate() => Misfits(vec![Misfit::CalibratedOnRequest]),
            _ => return Ok(()),
        };
        let camera = Camera::of(planner.info());
        let Calibration { settings, findings, .. } = match self.calibrations.iter().find(|(known, _)| *known == camera)
        {
            Some((_, calibration)) => calibration.clone(),
            None => {
                let calibration = self.sample(camera, planner).await?.calibrate().await?;
                self.calibrations.push((camera, calibration.clone()));
                calibration
            }
        };
        planner.restart_calibrated(self.options.overrides.apply(settings)?, findings, because)
    }

    /// Inputs that cannot be read are passed over here, and reported in their turn.
    async fn sample(&self, camera: Camera, planner: &mut Planner) -> Result<Sampler> {
        let is_alike = |input: &&InputSource| {
            input.recording_for_one_pass(self.options.raw_size).is_ok_and(|other| Camera::of(other.info()) == camera)
        };
        let mut alike = Vec::new();
        if self.inputs.len() > 1 {
            alike.extend(self.inputs.iter().filter(is_alike).cloned());
        }
        let mut sampler = Sampler::new(alike.len(), self.options.overrides.apply(Settings::default())?);
        if alike.len() > 1 {
            let _reported_later = sampler.take_from_each(&alike, self.options).await;
        }
        if sampler.is_empty() {
            sampler.take_from(planner.recording()).await?;
        }
        Ok(sampler)
    }
}
