//! The `bench` command: every path on the same frames, checked against each other.

mod cpu;
mod gpu;
mod results;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use pollster::block_on;
use weldscope::classify::Rig;
use weldscope::detect::{Detection, Plan};
use weldscope::frames::{Buffer, Frames, Recording, Size};
use weldscope::{Extraction, Judge, JudgeOptions, Scene, Simulation, output};

use self::results::{Hardware, Rate, Results, Workload};
use crate::args::Bench;
use crate::inputs::{self, about};
use crate::setups::{AutoSetup, load_model};
use crate::terminal::{self, file_name};

/// Far more than a processor's cache holds, as a real recording is.
const USUAL_BYTES: usize = 240 << 20;
const LEAST_ROUNDS: usize = 3;

/// The frames and what every path must make of them.
struct Work<'a> {
    frames: Frames<'a>,
    plan: &'a Plan,
    /// Whether the whole pipeline has a range to find.
    scans: bool,
    judge: Judge,
    expected: Vec<Detection>,
    budget: Duration,
}

impl Work<'_> {
    /// Runs once to warm up, and then for the time that each measurement is given.
    fn rate<T>(&self, frames: usize, mut round: impl FnMut() -> Result<T>) -> Result<Rate> {
        round()?;
        let (started, mut rates) = (Instant::now(), Vec::new());
        while rates.len() < LEAST_ROUNDS || started.elapsed() < self.budget {
            let start = Instant::now();
            std::hint::black_box(round()?);
            rates.push(frames as f64 / start.elapsed().as_secs_f64());
        }
        Ok(Rate::of(rates))
    }

    /// The median and the 99th percentile of the microseconds for one frame alone.
    fn latency<T>(&self, mut detect: impl FnMut(Frames<'_>) -> Result<T>) -> Result<[f64; 2]> {
        let (started, mut times) = (Instant::now(), Vec::new());
        while times.len() < LEAST_ROUNDS || started.elapsed() < self.budget / 2 {
            let (index, start) = (times.len() * 37 % self.frames.len(), Instant::now());
            std::hint::black_box(detect(self.frames.slice(index..index + 1))?);
            times.push(1e6 * start.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        Ok([times[times.len() / 2], times[times.len() * 99 / 100]])
    }

    /// The middle of the frames, for a path too slow for all of them, with what is expected there.
    fn part(&self, pixels: usize) -> (Frames<'_>, &[Detection]) {
        let count = (pixels / self.frames.size().pixels()).clamp(1, self.frames.len());
        let range = (self.frames.len() - count) / 2..(self.frames.len() + count) / 2;
        (self.frames.slice(range.clone()), &self.expected[range])
    }
}

fn open(args: &Bench, frames: impl Fn(Size) -> usize) -> Result<Recording> {
    let Some(path) = &args.input else {
        let size = args.detection.size.unwrap_or(Size::PUBLISHED);
        let spatter = f32::from(args.spatter) / 100.0;
        return Ok(
            Simulation { size, frames: frames(size), spatter, ..Simulation::new(Scene::Sound) }.into_recording()?
        );
    };
    inputs::open_recording(path, args.detection.size)
}

pub fn run(args: &Bench) -> Result<()> {
    let wanted = |size: Size| args.frames.map_or((USUAL_BYTES / (2 * size.pixels())).clamp(1, 1500), |n| n as usize);
    let name = args.input.as_deref().unwrap_or(Path::new("simulated weld"));
    let mut extraction = Extraction::new(open(args, wanted)?, args.detection.settings(Rig::PUBLISHED.settings())?)?;
    let mut auto = AutoSetup::new(&args.detection, &Rig::PUBLISHED, &[]);
    about(name, || crate::detection::prepare(&mut extraction, auto.as_mut(), |_| {}))?;
    let Some(plan) = extraction.plan().cloned() else { bail!("{}: it has no frames", name.display()) };

    let (size, scans) = (plan.size(), extraction.settings().range.is_none());
    let (count, mut buffer) = (extraction.info().frames.min(wanted(size)), Buffer::default());
    let words: &mut [u16] = bytemuck::cast_slice_mut(buffer.bytes(2 * count * size.pixels()));
    for (index, target) in words.chunks_mut(size.pixels()).enumerate() {
        target.copy_from_slice(
            about(name, || Ok(block_on(extraction.recording().frames(index..index + 1))?))?.get(0).words,
        );
    }
    let frames = Frames::new(words, size, plan.encoding());
    let work = Work {
        expected: block_on(weldscope::detect::Detector::cpu().detect(&plan, frames))?,
        judge: Judge::new(load_model(None)?, &JudgeOptions::default())?,
        budget: Duration::from_secs_f64(args.seconds),
        plan: &plan,
        frames,
        scans,
    };

    let (read_once, mut paths) = (cpu::read_once(&work)?, cpu::paths(&work)?);
    paths.extend(gpu::paths(&work, args)?);
    let spatters = work.expected.iter().map(|found| found.spatters.len()).sum();
    let workload = Workload {
        name: file_name(name),
        simulated: args.input.is_none(),
        size,
        frames: count,
        setup: plan.setup().to_string(),
        spatters,
    };
    let results = Results {
        hardware: Hardware::find(),
        input: workload,
        read_once,
        agree: paths.iter().all(|path| path.agrees),
        paths,
    };
    if args.json { terminal::write(&output::json(&results)) } else { terminal::print(&results.to_string()) }?;
    match results.paths.iter().find(|path| !path.agrees) {
        Some(path) => bail!("{} found other boxes than the CPU's SIMD path. Please report this", path.name),
        None => Ok(()),
    }
}
