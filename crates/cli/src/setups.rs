//! From the detection options to settings, and what `--setup auto` does where a model's do not suit.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pollster::block_on;
use weldscope::classify::{Model, Rig};
use weldscope::detect::{Findings, Settings, Setup};
use weldscope::frames::{Info, Sample, Size};
use weldscope::{Extraction, Sampler, setup_toml};

use crate::args::Detection;
use crate::inputs;

pub fn load_model(name: Option<&Path>) -> Result<Model> {
    match name.filter(|name| *name != Path::new("builtin")) {
        Some(path) => inputs::parse(path, Model::from_bytes),
        None => Ok(Model::builtin()?),
    }
}

pub fn load_setup(path: &Path) -> Result<Settings> {
    inputs::parse(path, |bytes| Settings::from_toml(&String::from_utf8_lossy(bytes)))
}

impl Detection {
    fn named_setup(&self) -> Option<&Path> {
        self.setup.as_deref().filter(|name| *name != Path::new("auto"))
    }

    /// Thresholds are in grey levels, so one that is given holds only for a range that calibration leaves alone.
    pub fn may_calibrate(&self) -> bool {
        self.named_setup().is_none() && self.spatter_threshold.is_none() && self.zone_threshold.is_none()
    }

    /// `auto` is what `--setup auto` stands for.
    pub fn settings(&self, auto: Settings) -> Result<Settings> {
        let Settings { range, mm_per_pixel, .. } = auto;
        let settings = match self.named_setup() {
            None => auto,
            Some(name) if name == Path::new("published") => Settings::PUBLISHED,
            Some(path) => load_setup(path)?,
        };
        self.overriding(Settings {
            range: settings.range.or(range),
            mm_per_pixel: settings.mm_per_pixel.or(mm_per_pixel),
            ..settings
        })
    }

    /// Some settings, changed by the options for single values.
    pub fn overriding(&self, settings: Settings) -> Result<Settings> {
        let setup = settings.setup;
        let settings = Settings {
            setup: Setup {
                sigma: self.sigma.unwrap_or(setup.sigma),
                spatter_threshold: self.spatter_threshold.unwrap_or(setup.spatter_threshold),
                spatter_max_side: self.max_side.unwrap_or(setup.spatter_max_side),
                zone_threshold: self.zone_threshold.unwrap_or(setup.zone_threshold),
                zone_min_area: self.zone_min_area.unwrap_or(setup.zone_min_area),
                exclusion_radius: self.radius.unwrap_or(setup.exclusion_radius),
                region: self.region.as_deref().and_then(|region| region.try_into().ok()).or(setup.region),
                ..setup
            },
            range: self.range.as_ref().map(|ends| [ends[0], ends[1]]).or(settings.range),
            mm_per_pixel: self.scale.or(settings.mm_per_pixel),
            ..settings
        };
        settings.validate()?;
        Ok(settings)
    }
}

/// Recordings that differ in either come from different cameras.
type Camera = (Size, Sample);

fn camera_of(info: &Info) -> Camera {
    (info.size, info.sample)
}

/// Calibrates once for each camera among a command's inputs, when the first of its recordings needs that.
pub struct AutoSetup<'a> {
    options: &'a Detection,
    rig: Rig,
    inputs: &'a [PathBuf],
    calibrated: Vec<(Camera, Settings, Findings)>,
}

impl<'a> AutoSetup<'a> {
    pub fn new(options: &'a Detection, rig: &Rig, inputs: &'a [PathBuf]) -> Option<Self> {
        options.may_calibrate().then(|| Self { options, rig: rig.clone(), inputs, calibrated: Vec::new() })
    }

    /// Restarts an extraction with calibrated settings if it has shown that the rig's do not suit it, and says so.
    pub fn calibrate_if_unsuited(&mut self, extraction: &mut Extraction) -> Result<bool> {
        let Some(cause) = extraction.misfit(&self.rig, self.options.fps) else { return Ok(false) };
        let camera = camera_of(extraction.info());
        let index = self.calibrated.iter().position(|known| known.0 == camera).unwrap_or(self.calibrated.len());
        if index == self.calibrated.len() {
            let calibration = block_on(self.sample(extraction)?.calibrate())?;
            self.calibrated.push((camera, self.options.overriding(calibration.settings)?, calibration.findings));
        }
        extraction.restart_calibrated(self.calibrated[index].1.clone(), cause)?;
        Ok(true)
    }

    /// Inputs that cannot be read are passed over here, and reported in their turn.
    fn sample(&self, extraction: &mut Extraction) -> Result<Sampler> {
        let (camera, given) = (camera_of(extraction.info()), self.options.overriding(Settings::default())?);
        let open = |path: &Path| inputs::open_recording(path, self.options.size).ok();
        let others = if self.inputs.len() > 1 { self.inputs } else { &[] };
        let alike: Vec<_> =
            others.iter().filter(|path| open(path).is_some_and(|other| camera_of(other.info()) == camera)).collect();
        let (mut sampler, mut taken) = (Sampler::new(alike.len(), given), false);
        for index in sampler.chosen().into_iter().filter(|_| alike.len() > 1) {
            taken |=
                open(alike[index]).is_some_and(|mut recording| block_on(sampler.take_from(&mut recording)).is_ok());
        }
        if !taken {
            block_on(sampler.take_from(extraction.recording()))?;
        }
        Ok(sampler)
    }

    /// The setup file of an extraction's settings, if they were calibrated here.
    pub fn file_for(&self, extraction: &Extraction) -> Option<String> {
        let (_, settings, findings) = self.calibrated.iter().find(|known| known.1 == *extraction.settings())?;
        Some(setup_toml(settings, Some(findings)))
    }
}
