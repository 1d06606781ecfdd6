use weldscope_detect::{CountRange, Detection, Detector, Features, Plan, RangeScan, Settings, Survey};
use weldscope_frames::{Encoding, Frames, Recording, Source};

use crate::{Detected, Error, Input, Origin, Result, counted};

/// The bytes of frames that one step works on.
const BATCH_BYTES: usize = 32 << 20;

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

#[derive(Debug)]
enum Phase {
    Survey,
    Scan(Option<Survey>, RangeScan),
    Detect(Plan),
}

/// Turns a recording into features: it surveys the sensor, scans for the range, and then detects.
///
/// The caller drives it a step at a time, and so can show progress, stop, or change the back end.
#[derive(Debug)]
pub struct Extraction<S> {
    recording: Recording<S>,
    settings: Settings,
    phase: Phase,
    /// The first frame that this phase has not seen.
    next: usize,
    own_range: Option<CountRange>,
}

impl<S: Source> Extraction<S> {
    /// Checks the settings. No frame is read yet.
    pub fn new(recording: Recording<S>, settings: Settings) -> Result<Self> {
        settings.validate()?;
        Ok(Self { recording, settings, phase: Phase::Survey, next: 0, own_range: None })
    }

    /// The recording.
    pub fn recording(&mut self) -> &mut Recording<S> {
        &mut self.recording
    }

    /// The plan, once the range is known.
    pub fn plan(&self) -> Option<&Plan> {
        if let Phase::Detect(plan) = &self.phase { Some(plan) } else { None }
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let scan_share = if self.settings.range.is_some() { 0.0 } else { 0.4 };
        let of_phase = self.next as f64 / self.recording.info().frames as f64;
        if self.plan().is_some() { scan_share + (1.0 - scan_share) * of_phase } else { scan_share * of_phase }
    }

    /// Starts again from the first frame, with other settings.
    pub fn restart(&mut self, settings: Settings) -> Result<()> {
        settings.validate()?;
        (self.settings, self.phase, self.next) = (settings, Phase::Survey, 0);
        Ok(())
    }

    /// The plan that other settings would give, without a pass over the recording. Unless they fix the range, it is the
    /// last one that was scanned, or else the one in force.
    pub async fn preview(&mut self, settings: Settings) -> Result<Plan> {
        settings.validate()?;
        let range = match self.fixed_range(&settings)?.or(self.own_range) {
            Some(range) => range,
            None => self.plan().map(Plan::range).ok_or_else(|| Error::Invalid("the range is not known yet".into()))?,
        };
        let survey = self.survey(&settings).await?;
        self.plan_of(&settings, range, survey)
    }

    /// Does one step towards the plan, and says whether there was one left to do.
    pub async fn prepare(&mut self) -> Result<bool> {
        let settings = self.settings;
        let (survey, range) = match &mut self.phase {
            Phase::Detect(_) => return Ok(false),
            Phase::Survey => {
                let survey = self.survey(&settings).await?;
                let Some(range) = self.fixed_range(&settings)? else {
                    self.phase = Phase::Scan(survey, RangeScan::default());
                    return Ok(true);
                };
                (survey, range)
            }
            Phase::Scan(survey, scan) => {
                let batch = self.recording.batch_from(self.next, BATCH_BYTES);
                scan.push(self.recording.part(batch.clone()), survey.as_ref()).await?;
                self.next = batch.end;
                if batch.end < self.recording.info().frames {
                    return Ok(true);
                }
                (survey.take(), *self.own_range.insert(scan.range()))
            }
        };
        (self.phase, self.next) = (Phase::Detect(self.plan_of(&settings, range, survey)?), 0);
        Ok(true)
    }

    fn fixed_range(&self, settings: &Settings) -> Result<Option<CountRange>> {
        Ok(settings.range.map(|range| CountRange::of_values(range, self.recording.encoding())).transpose()?)
    }

    fn plan_of(&self, settings: &Settings, range: CountRange, survey: Option<Survey>) -> Result<Plan> {
        let plan = Plan::literal(settings.setup, self.recording.info().size, self.recording.encoding(), range)?;
        Ok(if let Some(survey) = &survey { plan.guarded_by(survey) } else { plan })
    }

    /// The literal method makes none.
    async fn survey(&mut self, settings: &Settings) -> Result<Option<Survey>> {
        if settings.literal {
            return Ok(None);
        }
        let (size, samples) = (self.recording.info().size, Survey::frames_to_sample(self.recording.info().frames));
        let mut words = Vec::with_capacity(samples.len() * size.pixels());
        for frame in samples {
            words.extend_from_slice(self.recording.frames(frame..frame + 1).await?.get(0).words);
        }
        Ok(Some(Survey::new(Frames::new(&words, size, self.recording.encoding()), &settings.setup)))
    }

    /// Does one step. Batches are empty until the plan is made, and there is none after the last frame.
    /// A step that failed can be tried again, on another back end too.
    pub async fn step(&mut self, detector: &mut Detector) -> Result<Option<Batch>> {
        let Phase::Detect(plan) = &self.phase else {
            return self.prepare().await.map(|_| Some(Batch::new(0, Vec::new(), self.recording.encoding())));
        };
        let batch = self.recording.batch_from(self.next, BATCH_BYTES);
        if batch.is_empty() {
            return Ok(None);
        }
        let detections = detector.detect(plan, self.recording.part(batch.clone())).await?;
        self.next = batch.end;
        Ok(Some(Batch::new(batch.start, detections, plan.encoding())))
    }

    /// What is known about the recording. How its features are made is known only once there is a plan.
    pub fn describe(&self, name: &str, detector: &Detector) -> Input {
        let info = self.recording.info();
        let range = |plan: &Plan| plan.range().values(plan.encoding());
        let cut_off = info.missing_frames > 0;
        let missing = || counted(info.missing_frames.try_into().unwrap_or(usize::MAX), "frame");
        Input {
            name: name.into(),
            format: info.format.name(),
            simulated: false,
            fps: info.fps,
            origin: self.plan().map(|plan| Origin {
                setup: *plan.setup(),
                fixed_range: self.settings.range.map(|_| range(plan)),
                size: info.size,
                fps: info.fps,
                frames: info.frames,
                cut_off,
            }),
            incomplete: cut_off.then(|| format!("The file was cut off, with {} missing.", missing())),
            detection: self.plan().map(|plan| Detected {
                backend: detector.backend(),
                adapter: detector.adapter(),
                range: range(plan),
                stuck_pixels: plan.stuck_pixels().len(),
                raised_for_noise: plan.raised_for_noise(),
            }),
        }
    }
}
