//! From arguments to the library's options.

use std::path::Path;

use weldscope::study::{self, StudyOptions};
use weldscope::{BackendChoice, Judge, JudgeOptions, Options, Overrides, Result, SetupChoice};

use super::{Backend, Detection, HoldOut, Rules, Study, Verdicts};
use crate::terminal;

impl Detection {
    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            setup: self.setup.as_ref().map(SetupChoice::open).transpose()?.unwrap_or_default(),
            names_model: false,
            overrides: Overrides {
                range: self.range.as_deref().and_then(|range| range.try_into().ok()),
                region: self.region.as_deref().and_then(|region| region.try_into().ok()),
                mm_per_pixel: self.scale,
                sigma: self.sigma,
                spatter_threshold: self.spatter_threshold,
                spatter_max_side: self.max_side,
                zone_threshold: self.zone_threshold,
                zone_min_area: self.zone_min_area,
                exclusion_radius: self.radius,
            },
            raw_size: self.size,
            fps: self.fps,
            speed_mm_s: None,
            backend: match self.backend {
                Backend::Auto => BackendChoice::Auto,
                Backend::Gpu => BackendChoice::Gpu,
                Backend::Cpu => BackendChoice::Cpu,
            },
            progress: terminal::progress(),
        })
    }
}

impl Rules {
    pub fn judge(&self, model: Option<&Path>, welds: Option<usize>) -> Result<Judge> {
        let options =
            JudgeOptions { threshold: self.threshold, fail_on: self.fail_on.clone(), welds, model_name: None };
        Judge::open_with(model, options)
    }
}

impl Verdicts {
    pub fn judge(&self, model: Option<&Path>) -> Result<Judge> {
        self.rules.judge(model, self.welds)
    }

    pub fn options(&self, detection: &Detection) -> Result<Options> {
        Ok(Options { speed_mm_s: self.speed, ..detection.options()? })
    }
}

impl Study {
    pub fn options(&self) -> Result<StudyOptions> {
        Ok(StudyOptions {
            net: self.net,
            seed: self.seed,
            window: self.window.into(),
            epochs: self.epochs.map(usize::from),
            fail_on: self.fail_on.clone(),
            tolerances: self.tolerance.clone(),
            hold_out: match (&self.folds, self.hold_out) {
                (Some(table), _) => study::HoldOut::Table(table.clone()),
                (None, Some(HoldOut::Weld)) => study::HoldOut::EachWeld,
                (None, Some(HoldOut::Process)) => study::HoldOut::EachProcess,
                (None, None) => study::HoldOut::Stratified,
            },
            cache: self.cache.clone(),
            reading: self.detection.options()?,
        })
    }
}
