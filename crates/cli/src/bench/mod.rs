//! The `bench` command: every path on the same frames, checked against each other.

mod cpu;
mod gpu;
mod results;

use std::time::{Duration, Instant};

use pollster::block_on;
use weldscope::classify::Rig;
use weldscope::detect::{Detection, Detector, Plan};
use weldscope::frames::{Buffer, Frames, Size};
use weldscope::{
    Backend, BackendChoice, Error, InputSource, Judge, JudgeOptions, Measurer, Result, Scene, Simulation, output,
};

use self::results::{Hardware, Rate, Results, Workload};
use crate::args::Bench;
use crate::terminal;

/// Far more than a processor's cache holds, as a real recording is.
const USUAL_BYTES: usize = 240 << 20;
/// As many as the demo's weld has.
const USUAL_FRAMES: usize = 1500;
/// The fewest that have a median and a spread.
const LEAST_ROUNDS: usize = 3;
/// Single frames are timed this far apart, so that none is still in the cache.
const LATENCY_STEP: usize = 37;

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
            let (index, start) = (times.len() * LATENCY_STEP % self.frames.len(), Instant::now());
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

fn frames_wanted(args: &Bench, size: Size) -> usize {
    args.frames.map_or((USUAL_BYTES / (2 * size.pixels())).clamp(1, USUAL_FRAMES), |frames| frames as usize)
}

fn simulated(args: &Bench) -> InputSource {
    let size = args.detection.size.unwrap_or(Size::PUBLISHED);
    let (frames, spatter) = (frames_wanted(args, size), f32::from(args.spatter) / 100.0);
    Simulation { size, frames, spatter, ..Simulation::new(Scene::Sound) }.into()
}

pub fn run(args: &Bench) -> Result<()> {
    let input = args.input.as_ref().map_or_else(|| simulated(args), InputSource::from);
    let (options, rig, mut cpu) =
        (args.detection.options()?, Rig::PUBLISHED, block_on(Backend::open(BackendChoice::Cpu))?);
    let recording = input.recording(options.raw_size)?;
    let mut planner = block_on(Measurer::new(&options, &rig, &mut cpu)?.plan(&input, recording))?;
    terminal::clear_progress();
    let in_input = |error: Error| Error::In(input.to_string(), Box::new(error));
    let plan = planner.plan().cloned().ok_or_else(|| in_input(Error::Invalid("it has no frames".into())))?;

    let (size, scans) = (plan.size(), planner.settings().range.is_none());
    let count = planner.info().frames.min(frames_wanted(args, size));
    // On cache lines, as a reader's frames are.
    let mut buffer = Buffer::default();
    let words: &mut [u16] = bytemuck::cast_slice_mut(buffer.bytes(2 * count * size.pixels()));
    words.copy_from_slice(&block_on(planner.recording().gather(0..count)).map_err(|error| in_input(error.into()))?);
    let frames = Frames::new(words, size, plan.encoding());
    let work = Work {
        expected: block_on(Detector::cpu().detect(&plan, frames))?,
        judge: Judge::open_with(None, JudgeOptions::default())?,
        budget: Duration::from_secs_f64(args.seconds),
        plan: &plan,
        frames,
        scans,
    };

    let (read_once, mut paths) = (cpu::read_once(&work)?, cpu::paths(&work)?);
    paths.extend(gpu::paths(&work, args)?);
    let spatters = work.expected.iter().map(|found| found.spatters.len()).sum();
    let workload = Workload {
        name: input.name().into(),
        simulated: input.is_simulated(),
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
        Some(path) => {
            Err(Error::Invalid(format!("{} found other boxes than the CPU's SIMD path. Please report this", path.name)))
        }
        None => Ok(()),
    }
}
