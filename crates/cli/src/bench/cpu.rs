//! The CPU's paths, and the stages after detection, which every path shares.

use std::time::Instant;

use pollster::block_on;
use weldscope::detect::{Cpu, Detection, Detector, RangeScan, Sifter};
use weldscope::frames::Frames;
use weldscope::{Analysis, Batch, Input, Result, Tracking};

use super::Work;
use super::results::{Path, Rate, Stage};

/// What the plain path gets, about a tenth of a second's work.
const PLAIN_PIXELS: usize = 8 << 20;

/// Adds up the time from one call to the next, by name.
struct Laps {
    last: Instant,
    totals: Vec<(&'static str, f64)>,
}

impl Laps {
    fn lap(&mut self, name: &'static str) {
        let seconds = std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64();
        match self.totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += seconds,
            None => self.totals.push((name, seconds)),
        }
    }
}

impl Work<'_> {
    /// From frames in memory to a verdict, with any way to detect. `lap` hears of each stage's end.
    pub(super) fn end_to_end(
        &self,
        frames: Frames<'_>,
        detect: impl FnOnce(&mut dyn FnMut(&'static str)) -> weldscope::detect::Result<Vec<Detection>>,
        lap: &mut dyn FnMut(&'static str),
    ) -> Result<Analysis> {
        if self.scans {
            block_on(RangeScan::default().push(frames, None))?;
            lap("range");
        }
        let mut detections = detect(lap)?;
        if self.plan.setup().drop_thresholds.is_some() {
            let mut sifter = Sifter::new(frames.size());
            detections.iter_mut().for_each(|found| found.keep(&sifter.sift(&found.spatters)));
            lap("sifting");
        }
        let batch = Batch::new(0, detections, frames.encoding());
        lap("features");
        let mut tracking = Tracking::new(frames.size());
        std::hint::black_box(tracking.push(&batch));
        let (_, tracks) = tracking.finish();
        lap("tracking");
        let analysis = Analysis::new(Input::default(), batch.features, &self.judge)?.with_tracks(tracks);
        lap("model");
        Ok(analysis)
    }

    /// A path that any [`Detector`] runs.
    pub(super) fn path(
        &self,
        name: String,
        detector: &mut Detector,
        (frames, expected): (Frames<'_>, &[Detection]),
    ) -> Result<Path> {
        let mut detect = |frames: Frames<'_>| block_on(detector.detect(self.plan, frames));
        self.path_of(name, (frames, expected), &mut detect)
    }

    fn path_of(
        &self,
        name: String,
        (frames, expected): (Frames<'_>, &[Detection]),
        detect: &mut dyn FnMut(Frames<'_>) -> weldscope::detect::Result<Vec<Detection>>,
    ) -> Result<Path> {
        Ok(Path {
            name,
            agrees: detect(frames)? == expected,
            detection: self.rate(frames.len(), || Ok(detect(frames)?))?,
            end_to_end: self.rate(frames.len(), || self.end_to_end(frames, |_| detect(frames), &mut |_| {}))?,
            latency_us: self.latency(|frame| Ok(detect(frame)?))?,
            stages: Vec::new(),
            gpu: None,
        })
    }
}

fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(std::io::Error::other)?.install(work)
}

/// The limit for one thread: a range scan does next to nothing but load each pixel.
pub fn read_once(work: &Work<'_>) -> Result<Rate> {
    let mut scan = RangeScan::default();
    on_one_thread(|| work.rate(work.frames.len(), || Ok(block_on(scan.push(work.frames, None))?)))
}

pub fn paths(work: &Work<'_>) -> Result<Vec<Path>> {
    let all = (work.frames, &work.expected[..]);
    let mut paths = on_one_thread(|| {
        let mut plainly = |frames: Frames<'_>| Cpu::detect_plainly(work.plan, frames);
        let plain = work.path_of("Plain, 1 thread".into(), work.part(PLAIN_PIXELS), &mut plainly)?;
        let simd = work.path(Cpu::default().to_string(), &mut Detector::cpu(), all)?;
        Ok(vec![plain, Path { stages: stages(work)?, ..simd }])
    })?;
    if rayon::current_num_threads() > 1 {
        paths.push(work.path(Cpu::default().to_string(), &mut Detector::cpu(), all)?);
    }
    Ok(paths)
}

fn stages(work: &Work<'_>) -> Result<Vec<Stage>> {
    let (mut laps, mut frames) = (Laps { last: Instant::now(), totals: Vec::new() }, 0);
    work.rate(work.frames.len(), || {
        (laps.last, frames) = (Instant::now(), frames + work.frames.len());
        let detect = |lap: &mut dyn FnMut(&'static str)| Cpu::default().detect_in_laps(work.plan, work.frames, lap);
        work.end_to_end(work.frames, detect, &mut |name| laps.lap(name))
    })?;
    Ok(laps
        .totals
        .into_iter()
        .map(|(name, seconds)| Stage { name, us_per_frame: 1e6 * seconds / frames as f64 })
        .collect())
}
