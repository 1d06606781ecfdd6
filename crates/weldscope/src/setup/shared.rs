//! Features compare only under one setup and one range, so the recordings that a model learns from share theirs.

use weldscope_classify::Rig;
use weldscope_detect::{Plan, Settings};

use super::{Options, Planner, Sampler};
use crate::error::{About, Result};
use crate::input::InputSource;
use crate::progress::Warning;

/// The one set of settings for some recordings. They are `given`, with a range that spans all the recordings and
/// thresholds above all their noise, unless `may_calibrate` and the recordings are unlike the paper's.
pub(crate) async fn settings_for_all(
    recordings: &[InputSource],
    given: &Settings,
    may_calibrate: bool,
    options: &Options,
) -> Result<Settings> {
    let settings = if may_calibrate && options.must_calibrate() {
        calibrated(recordings, given, options).await?
    } else if may_calibrate || given.range.is_none() {
        let paper = Rig::PUBLISHED;
        match plans(recordings, given, may_calibrate.then_some(&paper), options).await? {
            Some(plans) => Settings { range: given.range.or(joint_range(&plans)), ..given.clone() },
            None => calibrated(recordings, given, options).await?,
        }
    } else {
        given.clone()
    };

    let mut settings = options.overrides.apply(settings)?;
    for plan in plans(recordings, &settings, None, options).await?.unwrap_or_default() {
        settings.setup.spatter_threshold = settings.setup.spatter_threshold.max(plan.setup().spatter_threshold);
        settings.setup.zone_threshold = settings.setup.zone_threshold.max(plan.setup().zone_threshold);
    }
    Ok(settings)
}

async fn calibrated(recordings: &[InputSource], given: &Settings, options: &Options) -> Result<Settings> {
    let mut sampler = Sampler::new(recordings.len(), given.clone());
    sampler.take_from_each(recordings, options).await?;
    let calibration = sampler.calibrate().await?;
    options.progress.warn(Warning::CalibratedForAll(calibration.findings));
    Ok(calibration.settings)
}

fn joint_range(plans: &[Plan]) -> Option<[f64; 2]> {
    let ranges = plans.iter().map(|plan| plan.range().values(plan.encoding()));
    ranges.reduce(|[lo, hi], [other_lo, other_hi]| [lo.min(other_lo), hi.max(other_hi)])
}

/// Each recording's plan, or none as soon as one is unlike `rig`.
async fn plans(
    recordings: &[InputSource],
    settings: &Settings,
    rig: Option<&Rig>,
    options: &Options,
) -> Result<Option<Vec<Plan>>> {
    let mut plans = Vec::new();
    for source in recordings {
        let mut planner = Planner::new(source.recording(options.raw_size)?, settings.clone()).about(source)?;
        loop {
            if let Some(rig) = rig
                && !planner.misfits(rig, options).await.about(source)?.is_empty()
            {
                return Ok(None);
            }
            if !planner.step().await.about(source)? {
                break;
            }
            options.progress.pause(source.name(), 0.0).await;
        }
        plans.extend(planner.plan().cloned());
    }
    Ok(Some(plans))
}
