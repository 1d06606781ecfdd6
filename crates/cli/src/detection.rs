//! From a recording to its features, on the back end that the options choose.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use pollster::block_on;
use weldscope::detect::{self, Detector, Gpu};
use weldscope::{Batch, Error, Extraction, Input};

use crate::args::{Backend, Detection};
use crate::inputs::about;
use crate::race::{Race, Turn};
use crate::setups::AutoSetup;
use crate::terminal::{Progress, file_name};

/// Makes an extraction's plan. With `auto`, the settings may change on the way.
pub fn prepare(
    extraction: &mut Extraction,
    mut auto: Option<&mut AutoSetup<'_>>,
    progress: impl Fn(f64),
) -> Result<()> {
    loop {
        if let Some(setup) = &mut auto
            && setup.calibrate_if_unsuited(extraction)?
        {
            auto = None;
        }
        if !block_on(extraction.prepare())? {
            return Ok(());
        }
        progress(extraction.progress());
    }
}

/// Runs recordings through the chosen back end, which is opened once.
pub struct Extractor {
    pub detector: Detector,
    /// Only under `auto`.
    race: Option<Race>,
    fps: Option<f64>,
}

impl Extractor {
    pub fn new(options: &Detection) -> Result<Self> {
        let detector = match options.backend {
            Backend::Gpu => block_on(Detector::gpu()).context("--backend gpu")?,
            Backend::Auto | Backend::Cpu => Detector::cpu(),
        };
        Ok(Self { detector, race: (options.backend == Backend::Auto).then(Race::default), fps: options.fps })
    }

    /// Hands each batch to `sink`, and gives what is known about the recording.
    pub fn run(
        &mut self,
        path: &Path,
        extraction: &mut Extraction,
        auto: Option<&mut AutoSetup<'_>>,
        mut sink: impl FnMut(Batch, &Input) -> Result<()>,
    ) -> Result<Input> {
        let name = file_name(path);
        let progress = Progress::new(&name);
        about(path, || prepare(extraction, auto, |share| progress.set(share)))?;
        let input = extraction.describe(&name, &self.detector).at_rate(self.fps);
        while let Some(batch) = about(path, || self.step(extraction))? {
            sink(batch, &input)?;
            progress.set(extraction.progress());
        }
        Ok(extraction.describe(&name, &self.detector).at_rate(self.fps))
    }

    fn step(&mut self, extraction: &mut Extraction) -> Result<Option<Batch>> {
        let started = Instant::now();
        let batch = match block_on(extraction.step(&mut self.detector)) {
            // Nobody asked for the GPU, so its failure is no reason to stop.
            Err(Error::Detect(detect::Error::Gpu(_))) if self.race.take().is_some() => {
                self.detector = Detector::cpu();
                return self.step(extraction);
            }
            outcome => outcome?,
        };
        let info = extraction.info();
        if let Some((race, batch)) = self.race.as_mut().zip(batch.as_ref()).filter(|_| Gpu::fits(info.size)) {
            let frames = batch.features.len();
            match race.after_batch(started.elapsed(), frames, info.frames - batch.first - frames) {
                Turn::Stay => {}
                Turn::TryGpu => self.detector = block_on(Detector::hardware_gpu_or_cpu()),
                Turn::BackToCpu => self.detector = Detector::cpu(),
            }
        }
        Ok(batch)
    }
}
