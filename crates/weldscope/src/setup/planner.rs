use std::ops::Range;

use weldscope_classify::Rig;
use weldscope_detect::{CountRange, Detector, Findings, NoiseProfile, Plan, RangeScan, Settings, median};
use weldscope_frames::{Frames, Info, Recording, evenly_spaced};

use super::Options;
use crate::error::{Error, Result};
use crate::input::{Misfit, Misfits};

/// The bytes of frames that one step works on. Threads wait for each other after each, and a browser holds it whole.
const BATCH_BYTES: usize = if cfg!(target_arch = "wasm32") { 32 << 20 } else { 64 << 20 };

#[derive(Debug)]
enum Phase {
    /// Finds what the words of floats and long integers mean.
    Encoding {
        share_done: f64,
    },
    /// Finds the recording's own range.
    Range {
        noise: NoiseProfile,
        scan: RangeScan,
        next_frame: usize,
    },
    Planned(Box<Plan>),
}

/// Why settings were calibrated, and what was found.
#[derive(Debug)]
struct Calibrated {
    because: Misfits,
    findings: Findings,
}

/// Makes settings exact for one recording, a step at a time: it measures the noise, and scans for the range.
#[derive(Debug)]
pub struct Planner {
    recording: Recording,
    settings: Settings,
    phase: Phase,
    /// The last that was scanned, under any settings.
    own_range: Option<CountRange>,
    calibrated: Option<Calibrated>,
    /// The last other settings that a plan was asked for, and their plan.
    preview: Option<(Settings, Plan)>,
}

impl Planner {
    /// Checks the settings. No frame is read yet.
    pub fn new(recording: Recording, settings: Settings) -> Result<Self> {
        settings.validate()?;
        let phase = Phase::Encoding { share_done: 0.0 };
        Ok(Self { recording, settings, phase, own_range: None, calibrated: None, preview: None })
    }

    pub(crate) fn restart(&mut self, settings: Settings) -> Result<()> {
        settings.validate()?;
        self.settings = settings;
        self.phase = Phase::Encoding { share_done: 0.0 };
        self.calibrated = None;
        self.preview = None;
        Ok(())
    }

    pub(super) fn restart_calibrated(
        &mut self,
        settings: Settings,
        findings: Findings,
        because: Misfits,
    ) -> Result<()> {
        self.restart(settings)?;
        self.calibrated = Some(Calibrated { because, findings });
        Ok(())
    }

    /// Why a rig's setup does not suit the recording. Until there is a plan, only the frame size and rate are known.
    pub(super) async fn misfits(&mut self, rig: &Rig, options: &Options) -> Result<Misfits> {
        let mut misfits = Misfits::of_camera(Some(self.info().size), options.fps.or(self.info().fps), rig);
        if self.plan().is_some_and(Plan::raised_for_noise) {
            misfits.0.push(Misfit::TooNoisy);
        }
        // Many cameras have the paper's frame size, and few files tell their rate.
        let is_assumed = !options.names_model && rig.settings == Settings::default();
        if misfits.is_empty() && is_assumed && self.outgrows_circle().await? {
            misfits.0.push(Misfit::ZoneTooLarge);
        }
        Ok(misfits)
    }

    /// Whether most zones reach past the circle that is meant to hide the pool.
    async fn outgrows_circle(&mut self) -> Result<bool> {
        let Some((plan, recording)) = self.planned() else { return Ok(false) };
        let words = samples(recording).await?;
        let found = Detector::cpu().detect(plan, Frames::new(&words, plan.size(), plan.encoding())).await?;
        let sides = found.iter().filter_map(|found| found.zone).map(|zone| zone.rect.w.max(zone.rect.h).into());
        Ok(median(sides).is_some_and(|side| side > 2.0 * f64::from(plan.setup().exclusion_radius)))
    }

    /// The recording, ready to be read under the settings.
    pub fn recording(&mut self) -> &mut Recording {
        self.recording.make_room_for(self.settings.range);
        &mut self.recording
    }

    /// What the recording holds.
    pub fn info(&self) -> &Info {
        self.recording.info()
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What calibration found, if the settings are its.
    pub fn findings(&self) -> Option<&Findings> {
        self.calibrated.as_ref().map(|calibrated| &calibrated.findings)
    }

    pub(crate) fn calibrated_because(&self) -> Misfits {
        self.calibrated.as_ref().map(|calibrated| calibrated.because.clone()).unwrap_or_default()
    }

    /// The plan, once it is made.
    pub fn plan(&self) -> Option<&Plan> {
        match &self.phase {
            Phase::Planned(plan) => Some(plan),
            _ => None,
        }
    }

    /// The plan with its recording, once it is made.
    pub(crate) fn planned(&mut self) -> Option<(&Plan, &mut Recording)> {
        let Phase::Planned(plan) = &self.phase else { return None };
        self.recording.make_room_for(self.settings.range);
        Some((plan, &mut self.recording))
    }

    /// The frames that a step from `first` on works on.
    pub(crate) fn batch_from(&self, first: usize) -> Range<usize> {
        self.recording.batch_from(first, BATCH_BYTES)
    }

    /// The share of all passes over the recording that is done, where this much of the detection is.
    pub(crate) fn progress(&self, share_detected: f64) -> f64 {
        let encoding_passes = f64::from(self.info().sample.own_encoding().is_none());
        let range_passes = f64::from(self.settings.range.is_none());
        let passes_done = match self.phase {
            Phase::Encoding { share_done } => share_done,
            Phase::Range { next_frame, .. } => encoding_passes + next_frame as f64 / self.info().frames as f64,
            Phase::Planned(_) => encoding_passes + range_passes + share_detected,
        };
        passes_done / (encoding_passes + range_passes + 1.0)
    }

    /// Does one step towards the plan, and says whether there was one left to do.
    pub async fn step(&mut self) -> Result<bool> {
        let settings = self.settings.clone();
        self.recording.make_room_for(settings.range);
        let noise = match &mut self.phase {
            Phase::Planned(_) => return Ok(false),
            Phase::Encoding { share_done } => {
                if let Some(share) = self.recording.measure(BATCH_BYTES).await? {
                    *share_done = share;
                    return Ok(true);
                }
                let noise = noise_profile(&mut self.recording, &settings).await?;
                if settings.range.is_none() {
                    self.phase = Phase::Range { noise, scan: RangeScan::default(), next_frame: 0 };
                    return Ok(true);
                }
                noise
            }
            Phase::Range { noise, scan, next_frame } => {
                let batch = self.recording.batch_from(*next_frame, BATCH_BYTES);
                scan.push(self.recording.part(batch.clone()), (!settings.literal).then_some(&*noise)).await?;
                *next_frame = batch.end;
                if batch.end < self.recording.info().frames {
                    return Ok(true);
                }
                self.own_range = Some(scan.range());
                noise.clone()
            }
        };
        self.phase = Phase::Planned(self.plan_of(&settings, noise).await?.into());
        Ok(true)
    }

    async fn plan_of(&mut self, settings: &Settings, noise: NoiseProfile) -> Result<Plan> {
        let encoding = self.recording.encoding().await?;
        let fixed = settings.range.map(|range| CountRange::of_values(range, encoding)).transpose()?;
        let range = fixed.or(self.own_range).ok_or_else(|| Error::invalid("the range is not known yet"))?;
        let plan = Plan::new(settings, self.info().size, encoding, range)?;
        Ok(if settings.literal { plan.inspecting_by(&noise) } else { plan.adapted_to(&noise) })
    }

    /// The plan of any settings, with the recording ready to be read under it. That costs no pass over the recording:
    /// unless they fix the range, it is the last one that was scanned, or else the one in force.
    pub(crate) async fn preview(&mut self, mut settings: Settings) -> Result<(Plan, &mut Recording)> {
        settings.validate()?;
        if settings.range.is_none() && self.own_range.is_none() {
            settings.range = self.settings.range;
        }
        self.recording.make_room_for(settings.range);
        let plan = match (self.plan(), &self.preview) {
            (Some(plan), _) if settings == self.settings => plan.clone(),
            (_, Some((previewed, plan))) if settings == *previewed => plan.clone(),
            _ => {
                let noise = noise_profile(&mut self.recording, &settings).await?;
                let plan = self.plan_of(&settings, noise).await?;
                self.preview = Some((settings, plan.clone()));
                plan
            }
        };
        Ok((plan, &mut self.recording))
    }
}

/// The words of a few frames that are spread over a recording.
async fn samples(recording: &mut Recording) -> Result<Vec<u16>> {
    let Info { size, frames, .. } = *recording.info();
    Ok(recording.gather(evenly_spaced(frames, NoiseProfile::samples_wanted(size))).await?)
}

async fn noise_profile(recording: &mut Recording, settings: &Settings) -> Result<NoiseProfile> {
    let words = samples(recording).await?;
    Ok(NoiseProfile::new(Frames::new(&words, recording.info().size, recording.encoding().await?), settings))
}
