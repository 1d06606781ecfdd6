//! From a recording to its features, on the back end that the options choose.

use std::path::Path;

use anyhow::{Context, Result};
use pollster::block_on;

use weldscope::detect::{Detector, Gpu};
use weldscope::frames::Info;
use weldscope::{Batch, Extraction, Input};

use crate::args::{Backend, Detection};
use crate::inputs::about;
use crate::setups::AutoSetup;
use crate::terminal::{Progress, file_name};

/// Below this many pixels a thread, the CPU takes about a second, which leaves a GPU little to gain.
const PIXELS_WORTH_A_GPU: u64 = 4_000_000_000;

/// Runs recordings through the chosen back end, which is opened once.
pub struct Extractor {
    pub detector: Detector,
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

    /// Hands each batch to `sink`, and gives what is known about the recording. With `auto`, the settings may change.
    pub fn run(
        &mut self,
        path: &Path,
        extraction: &mut Extraction,
        mut auto: Option<&mut AutoSetup<'_>>,
        mut sink: impl FnMut(Batch, &Input) -> Result<()>,
    ) -> Result<Input> {
        let name = file_name(path);
        let progress = Progress::new(&name);
        self.consider_gpu(extraction.info());
        loop {
            if let Some(setup) = &mut auto
                && about(path, || setup.calibrate_if_unsuited(extraction))?
            {
                auto = None;
            }
            if !about(path, || Ok(block_on(extraction.prepare())?))? {
                break;
            }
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
