use weldscope_classify::Rig;
use weldscope_detect::{CountRange, Detection, Detector, Features, NoiseProfile, Plan, RangeScan, Settings};
use weldscope_frames::{Encoding, Frame, Frames, Info, Recording};

use crate::guard::{TOO_NOISY, other_camera};
use crate::{Detected, Error, Input, Origin, Result, counted};

/// The bytes of frames that one step works on. Threads wait for each other after each, and a browser holds it whole.
const BATCH_BYTES: usize = if cfg!(target_arch = "wasm32") { 32 << 20 } else { 64 << 20 };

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
    /// With the share that is done.
    Measure(f64),
    Scan(Option<NoiseProfile>, RangeScan),
    Detect(Plan),
}

/// Turns a recording into features: it surveys the sensor, scans for the range, and then detects.
///
/// The caller drives it a step at a time, and so can show progress, stop, or change the back end.
#[derive(Debug)]
pub struct Extraction {
    recording: Recording,
    settings: Settings,
    phase: Phase,
    /// The first frame that this phase has not seen.
    next: usize,
    own_range: Option<CountRange>,
    calibrated_because: Option<String>,
    /// The last other settings that a frame was shown with, and their plan.
    preview: Option<(Settings, Plan)>,
}

impl Extraction {
    /// Checks the settings. No frame is read yet.
    pub fn new(recording: Recording, settings: Settings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            recording,
            settings,
            phase: Phase::Measure(0.0),
            next: 0,
            own_range: None,
            calibrated_because: None,
            preview: None,
        })
    }

    /// Starts again from the first frame, with other settings.
    pub fn restart(&mut self, settings: Settings) -> Result<()> {
        settings.validate()?;
        (self.settings, self.phase, self.next, self.preview) = (settings, Phase::Measure(0.0), 0, None);
        self.calibrated_because = None;
        Ok(())
    }

    /// Why a rig's setup does not suit the recording. Until there is a plan, only the frame size and rate are known.
    /// `fps` replaces the file's rate.
    pub fn misfit(&self, rig: &Rig, fps: Option<f64>) -> Option<String> {
        let mut reasons = other_camera(Some(self.info().size), fps.or(self.info().fps), rig);
        reasons.extend(self.plan().is_some_and(Plan::raised_for_noise).then(|| TOO_NOISY.into()));
        (!reasons.is_empty()).then(|| reasons.join(" "))
    }

    /// Starts again with settings that were calibrated because of a [`Self::misfit`].
    pub fn restart_calibrated(&mut self, settings: Settings, because: String) -> Result<()> {
        self.restart(settings).map(|()| self.calibrated_because = Some(because))
    }

    /// The recording, to take samples from.
    pub fn recording(&mut self) -> &mut Recording {
        &mut self.recording
    }

    /// The settings that it runs with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What the recording holds.
    pub fn info(&self) -> &Info {
        self.recording.info()
    }

    /// The plan, once the range is known.
    pub fn plan(&self) -> Option<&Plan> {
        if let Phase::Detect(plan) = &self.phase { Some(plan) } else { None }
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        let measures = f64::from(self.info().sample.own_encoding().is_none());
        let (scans, of_pass) = (f64::from(self.settings.range.is_none()), self.next as f64 / self.info().frames as f64);
        let passes_done = match self.phase {
            Phase::Measure(share) => share,
            Phase::Scan(..) => measures + of_pass,
            Phase::Detect(_) => measures + scans + of_pass,
        };
        passes_done / (measures + scans + 1.0)
    }

    /// Does one step towards the plan, and says whether there was one left to do.
    pub async fn prepare(&mut self) -> Result<bool> {
        let settings = self.settings.clone();
        self.recording.make_room_for(settings.range);
        let plan = match &mut self.phase {
            Phase::Detect(_) => return Ok(false),
            Phase::Measure(done) => {
                if let Some(share) = self.recording.measure(BATCH_BYTES).await? {
                    *done = share;
                    return Ok(true);
                }
                let survey = self.survey(&settings).await?;
                if settings.range.is_none() {
                    self.phase = Phase::Scan(survey, RangeScan::default());
                    return Ok(true);
                }
                self.plan_of(&settings, survey).await?
            }
            Phase::Scan(survey, scan) => {
                let batch = self.recording.batch_from(self.next, BATCH_BYTES);
                scan.push(self.recording.part(batch.clone()), survey.as_ref()).await?;
                self.next = batch.end;
                if batch.end < self.recording.info().frames {
                    return Ok(true);
                }
                self.own_range = Some(scan.range());
                let survey = survey.take();
                self.plan_of(&settings, survey).await?
            }
        };
        (self.phase, self.next) = (Phase::Detect(plan), 0);
        Ok(true)
    }

    async fn plan_of(&mut self, settings: &Settings, survey: Option<NoiseProfile>) -> Result<Plan> {
        let encoding = self.recording.encoding().await?;
        let fixed = settings.range.map(|range| CountRange::of_values(range, encoding)).transpose()?;
        let range = fixed.or(self.own_range).ok_or_else(|| Error::Invalid("the range is not known yet".into()))?;
        let plan = Plan::new(settings, self.info().size, encoding, range)?;
        Ok(if let Some(survey) = &survey { plan.adapted_to(survey) } else { plan })
    }

    /// The literal method makes none.
    async fn survey(&mut self, settings: &Settings) -> Result<Option<NoiseProfile>> {
        if settings.literal {
            return Ok(None);
        }
        let Info { size, frames, .. } = *self.info();
        let samples = weldscope_frames::evenly_spaced(frames, NoiseProfile::samples_wanted(size));
        let mut words = Vec::with_capacity(samples.len() * size.pixels());
        for frame in samples {
            words.extend_from_slice(self.recording.frames(frame..frame + 1).await?.get(0).words);
        }
        Ok(Some(NoiseProfile::new(Frames::new(&words, size, self.recording.encoding().await?), settings)))
    }

    /// Does one step. Batches are empty until the plan is made, and there is none after the last frame.
    /// A step that failed can be tried again, on another back end too.
    pub async fn step(&mut self, detector: &mut Detector) -> Result<Option<Batch>> {
        let Phase::Detect(plan) = &self.phase else {
            return self.prepare().await.map(|_| Some(Batch::new(0, Vec::new(), Encoding::UNSIGNED)));
        };
        let batch = self.recording.batch_from(self.next, BATCH_BYTES);
        if batch.is_empty() {
            return Ok(None);
        }
        self.recording.make_room_for(self.settings.range);
        let detections = detector.detect(plan, self.recording.part(batch.clone())).await?;
        self.next = batch.end;
        Ok(Some(Batch::new(batch.start, detections, plan.encoding())))
    }

    /// One frame to look at, with the plan in force or with that of other settings. Those cost no pass over the
    /// recording: unless they fix the range, it is the last one that was scanned, or else the one in force.
    pub async fn frame(&mut self, index: usize, other: Option<Settings>) -> Result<(Plan, Frame<'_>)> {
        let mut settings = other.unwrap_or_else(|| self.settings.clone());
        settings.validate()?;
        settings.range = settings.range.or(self.settings.range.filter(|_| self.own_range.is_none()));
        self.recording.make_room_for(settings.range);
        let previewed = self.preview.as_ref().filter(|(known, _)| *known == settings).map(|(_, plan)| plan);
        let plan = match self.plan().filter(|_| settings == self.settings).or(previewed) {
            Some(plan) => plan.clone(),
            None => {
                let survey = self.survey(&settings).await?;
                let plan = self.plan_of(&settings, survey).await?;
                self.preview.insert((settings, plan)).1.clone()
            }
        };
        Ok((plan, self.recording.frames(index..index.saturating_add(1)).await?.get(0)))
    }

    /// What is known about the recording. How its features are made is known only once there is a plan.
    pub fn describe(&self, name: &str, detector: &Detector) -> Input {
        let info = self.info();
        let cut_off = info.missing_frames > 0;
        let missing = || counted(info.missing_frames.try_into().unwrap_or(usize::MAX), "frame");
        Input {
            name: name.into(),
            format: info.format.name(),
            simulated: false,
            fps: info.fps,
            origin: self.plan().map(|plan| Origin {
                setup: *plan.setup(),

                fps: info.fps,
                frames: info.frames,
                cut_off,
                false_colour: info.false_colour,
                ..Origin::new(&self.settings, info.size)
            }),
            incomplete: cut_off
                .then(|| format!("The recording was cut off or has gaps, with at least {} missing.", missing())),
            detection: self.plan().map(|plan| Detected {
                backend: detector.backend(),
                adapter: detector.adapter(),
                unit: info.unit(),
                planck: info.planck,
                range: plan.range().values(plan.encoding()),
                stuck_pixels: plan.stuck_pixels().len(),
                raised_for_noise: plan.raised_for_noise(),
                calibrated_because: self.calibrated_because.clone(),
                mm_per_pixel: self.settings.mm_per_pixel,
            }),
        }
    }
}
