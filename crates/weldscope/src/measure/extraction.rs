use weldscope_detect::{Detection, Detector, Features, Plan, Settings};
use weldscope_frames::{Encoding, Frame, Frames, Info, Recording};

use super::FrameChecker;
use super::sifted::SiftLog;
use crate::error::Result;
use crate::input::{DetectionFacts, Gap, Input, SourceTag};
use crate::setup::Planner;

/// A preview looks at this many earlier frames, to tell nearly as well as a whole pass which spots fly.
const PREVIEW_HISTORY: usize = 12;

/// The boxes and features of consecutive frames.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The number of the first frame.
    pub first: usize,
    /// Each frame's boxes.
    pub detections: Vec<Detection>,
    /// Each frame's features.
    pub features: Vec<Features>,
    /// What the boxes' counts mean.
    pub encoding: Encoding,
}

impl Batch {
    /// Sums up the boxes of frames from `first` on.
    pub fn new(first: usize, detections: Vec<Detection>, encoding: Encoding) -> Self {
        let features = detections.iter().map(|detection| Features::new(detection, encoding)).collect();
        Self { first, detections, features, encoding }
    }
}

/// One frame with its boxes, for a person to look at.
#[derive(Debug)]
pub struct Snapshot<'a> {
    /// Its number.
    pub index: usize,
    /// Its pixels.
    pub frame: Frame<'a>,
    /// Its boxes.
    pub detection: Detection,
    /// What found them.
    pub plan: Plan,
    /// What its recording holds.
    pub info: Info,
}

/// Turns one recording into features under given settings, a batch a step.
#[derive(Debug)]
pub struct Extraction {
    planner: Planner,
    next_frame: usize,
    checker: FrameChecker,
    sifted: SiftLog,
}

impl From<Planner> for Extraction {
    fn from(planner: Planner) -> Self {
        Self { planner, next_frame: 0, checker: FrameChecker::default(), sifted: SiftLog::default() }
    }
}

impl Extraction {
    /// Checks the settings. No frame is read yet.
    pub fn new(recording: Recording, settings: Settings) -> Result<Self> {
        Planner::new(recording, settings).map(Self::from)
    }

    /// What holds the recording, its settings and its plan.
    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    pub(super) fn into_planner(self) -> Planner {
        self.planner
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.planner.progress(self.next_frame as f64 / self.planner.info().frames as f64)
    }

    /// Does one step. Batches are empty until the plan is made, and there is none after the last frame.
    /// A step that failed can be tried again, on another back end too.
    pub async fn step(&mut self, detector: &mut Detector) -> Result<Option<Batch>> {
        let frames = self.planner.batch_from(self.next_frame);
        let settings = self.planner.settings().clone();
        let Some((plan, recording)) = self.planner.planned() else {
            self.planner.step().await?;
            return Ok(Some(Batch::new(0, Vec::new(), Encoding::UNSIGNED)));
        };
        if frames.is_empty() {
            return Ok(None);
        }
        let measured = self.checker.measure(detector, (&settings, plan), recording.part(frames.clone())).await?;
        self.next_frame = frames.end;
        if plan.setup().drop_thresholds.is_some() {
            measured.iter().for_each(|frame| self.sifted.push(&frame.flies));
        }
        let (detections, features) = measured.into_iter().map(|frame| (frame.detection, frame.features)).unzip();
        Ok(Some(Batch { first: frames.start, detections, features, encoding: plan.encoding() }))
    }

    /// One frame under the settings in force, or under others. Those cost no pass over the recording.
    pub async fn snapshot(&mut self, index: usize, other: Option<Settings>) -> Result<Snapshot<'_>> {
        let settings = other.unwrap_or_else(|| self.planner.settings().clone());
        let is_logged = settings == *self.planner.settings() && self.sifted.has(index);
        let (plan, recording) = self.planner.preview(settings.clone()).await?;
        let (mut checker, mut cpu, info) = (FrameChecker::default(), Detector::cpu(), recording.info().clone());
        if plan.setup().drop_thresholds.is_some() && !is_logged && (1..info.frames).contains(&index) {
            let before = index.saturating_sub(PREVIEW_HISTORY)..index;
            checker.measure(&mut cpu, (&settings, &plan), recording.part(before)).await?;
        }
        let frame = recording.frames(index..index.saturating_add(1)).await?.get(0);
        let mut measured = checker.measure(&mut cpu, (&settings, &plan), Frames::from(frame)).await?;
        let mut detection = measured.pop().map(|frame| frame.detection).unwrap_or_default();
        if is_logged {
            detection.keep(&self.sifted.of(index));
        }
        Ok(Snapshot { index, frame, detection, plan, info })
    }

    /// What is known about the recording. How its features are made is known only once there is a plan.
    pub fn describe(&self, name: &str, detector: &Detector) -> Input {
        let (info, settings, plan) = (self.planner.info(), self.planner.settings(), self.planner.plan());
        let cut_off = info.missing_frames > 0;
        Input {
            name: name.into(),
            format: info.format.name(),
            simulated: false,
            fps: info.fps,
            origin: plan.map(|plan| SourceTag {
                setup: *plan.setup(),
                fps: info.fps,
                frames: info.frames,
                cut_off,
                false_colour: info.false_colour,
                ..SourceTag::new(settings, info.size)
            }),
            incomplete: Gap::of(info),
            detection: plan.map(|plan| DetectionFacts {
                backend: detector.backend(),
                adapter: detector.adapter(),
                unit: info.unit(),
                planck: info.planck,
                range: plan.range().values(plan.encoding()),
                is_stretched_in_players: info.is_stretched_in_players,
                stuck_pixels: plan.stuck_pixels().len(),
                telemetry_rows: plan.telemetry_rows(),
                covered_boxes: settings.sensor.as_ref().map_or(0, |sensor| sensor.covered().len()),
                raised_for_noise: plan.raised_for_noise(),
                calibrated_because: self.planner.calibrated_because(),
                mm_per_pixel: settings.mm_per_pixel,
            }),
        }
    }
}
