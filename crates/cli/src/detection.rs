//! From the detection options to settings and a back end, and from a recording to its features.

use std::path::Path;

use anyhow::{Context, Result};
use pollster::block_on;
use weldscope::classify::Model;
use weldscope::detect::{Detector, Gpu, Settings};
use weldscope::frames::Info;
use weldscope::{Batch, Extraction, Input};

use crate::args::{Backend, Detection};
use crate::inputs::{self, about};
use crate::terminal::{Progress, file_name};

/// Below this many pixels a thread, the CPU takes about a second, which leaves a GPU little to gain.
const PIXELS_WORTH_A_GPU: u64 = 4_000_000_000;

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
    /// `auto` is what `--setup auto` stands for.
    pub fn settings(&self, auto: Settings) -> Result<Settings> {
        let mut settings = match self.setup.as_deref().filter(|name| *name != Path::new("auto")) {
            None => auto,
            Some(name) if name == Path::new("published") => Settings::PUBLISHED,
            Some(path) => load_setup(path)?,
        };
        settings.range = self.range.as_ref().map(|ends| [ends[0], ends[1]]).or(settings.range).or(auto.range);
        let setup = &mut settings.setup;
        setup.sigma = self.sigma.unwrap_or(setup.sigma);
        setup.spatter_threshold = self.spatter_threshold.unwrap_or(setup.spatter_threshold);
        setup.spatter_max_side = self.max_side.unwrap_or(setup.spatter_max_side);
        setup.zone_threshold = self.zone_threshold.unwrap_or(setup.zone_threshold);
        setup.zone_min_area = self.zone_min_area.unwrap_or(setup.zone_min_area);
        setup.exclusion_radius = self.radius.unwrap_or(setup.exclusion_radius);
        settings.validate()?;
        Ok(settings)
    }
}

/// Runs recordings through the chosen back end, which is opened once.
pub struct Extractor {
    detector: Detector,
    /// Whether `auto` may still move to a GPU.
    undecided: bool,
    fps: Option<f64>,
}

impl Extractor {
    pub fn new(options: &Detection) -> Result<Self> {
        let detector = match options.backend {
            Backend::Gpu => block_on(Detector::gpu()).context("--backend gpu")?,
            Backend::Auto | Backend::Cpu => Detector::cpu(),
        };
        Ok(Self { detector, undecided: options.backend == Backend::Auto, fps: options.fps })
    }

    /// Makes `auto` take a hardware GPU if there is one, however short the work.
    pub fn prefer_gpu(&mut self) {
        if std::mem::take(&mut self.undecided) {
            self.detector = block_on(Detector::hardware_gpu_or_cpu());
        }
    }

    fn consider_gpu(&mut self, info: &Info) {
        let pixels = info.frames as u64 * info.size.pixels() as u64;
        if pixels / rayon::current_num_threads() as u64 >= PIXELS_WORTH_A_GPU && Gpu::fits(info.size) {
            self.prefer_gpu();
        }
    }

    /// Hands each batch to `sink`, and gives what is known about the recording.
    pub fn run(
        &mut self,
        path: &Path,
        extraction: &mut Extraction,
        mut sink: impl FnMut(Batch, &Input) -> Result<()>,
    ) -> Result<Input> {
        let name = file_name(path);
        let progress = Progress::new(&name);
        self.consider_gpu(extraction.info());
        while about(path, || Ok(block_on(extraction.prepare())?))? {
            progress.set(extraction.progress());
        }
        let input = extraction.describe(&name, &self.detector).at_rate(self.fps);

        while let Some(batch) = about(path, || Ok(block_on(extraction.step(&mut self.detector))?))? {
            sink(batch, &input)?;
            progress.set(extraction.progress());
        }
        Ok(input)
    }
}
