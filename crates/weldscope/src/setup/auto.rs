//! The automatic setup: a model's settings where they suit a recording, and otherwise a calibration.

use weldscope_classify::Rig;
use weldscope_detect::{Calibration, Settings};

use super::{Options, Planner, Sampler};
use crate::error::Result;
use crate::input::{Misfit, Misfits};

/// Restarts a planner with calibrated settings, if it has shown by now that a rig's do not suit it.
///
/// Each recording is calibrated alone, so that its numbers do not depend on what else is in its batch.
pub(crate) async fn calibrate_if_unsuited(planner: &mut Planner, rig: &Rig, options: &Options) -> Result<()> {
    if !options.may_calibrate() || planner.findings().is_some() {
        return Ok(());
    }
    let because = match planner.misfits(rig, options).await? {
        misfits if !misfits.is_empty() => misfits,
        _ if options.must_calibrate() => Misfits(vec![Misfit::CalibratedOnRequest]),
        _ => return Ok(()),
    };
    let mut sampler = Sampler::new(1, options.overrides.apply(Settings::default())?);
    sampler.take_from(planner.recording()).await?;
    let Calibration { settings, findings, .. } = sampler.calibrate().await?;
    planner.restart_calibrated(options.overrides.apply(settings)?, findings, because)
}
