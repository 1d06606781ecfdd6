//! A file's noise is measured beforehand, and a live camera's as its frames come.

use weldscope_detect::{NoiseProfile, Plan, Settings};
use weldscope_frames::{Frame, Frames};

/// While welding, samples are this far apart, so that no spatter stays on a pixel from one to the next.
const WELDING_STEP: usize = 16;
/// The frames from one measurement's end to the next one's start. A sensor changes slowly.
const REST: usize = 4096;
/// The same after one that found too much noise, which must be confirmed or cleared soon.
const SHORT_REST: usize = 64;

/// Measures a stream's noise and stuck pixels now and then, and adapts the plan to them.
#[derive(Debug)]
pub(super) struct NoiseWatch {
    settings: Settings,
    as_set: Plan,
    in_force: Plan,
    samples: Vec<u16>,
    next_sample: usize,
    was_noisy: bool,
    has_seen_picture: bool,
}

impl NoiseWatch {
    pub fn new(settings: Settings, plan: Plan) -> Self {
        Self {
            settings,
            as_set: plan.clone(),
            in_force: plan,
            samples: Vec::new(),
            next_sample: 0,
            was_noisy: false,
            has_seen_picture: false,
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.in_force
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// One frame shows the camera's telemetry, and what a later one that is damaged differs from.
    pub fn glance_at(&mut self, frame: Frame<'_>) {
        // A camera whose dark frames are all black may send them for hours.
        let is_blank = frame.is_blank();
        if self.has_seen_picture || (is_blank && self.in_force != self.as_set) {
            return;
        }
        let noise = NoiseProfile::new(frame.into(), &self.settings);
        self.has_seen_picture = !is_blank;
        let plan = self.as_set.clone();
        self.in_force = if self.settings.literal { plan.inspecting_by(&noise) } else { plan.repairing_by(&noise) };
    }

    fn samples_lacking(&self) -> usize {
        let size = self.as_set.size();
        NoiseProfile::samples_wanted(size) - self.samples.len() / size.pixels()
    }

    /// How many frames from `frame` on can be taken before the plan could change.
    pub fn frames_under_this_plan(&self, frame: usize) -> usize {
        if self.has_seen_picture { self.next_sample.saturating_sub(frame) + self.samples_lacking() } else { 1 }
    }

    /// Takes a frame, and says whether the plan has been renewed.
    pub fn push(&mut self, index: usize, frame: Frame<'_>, is_welding: bool) -> bool {
        if index < self.next_sample || !self.has_seen_picture {
            return false;
        }
        self.samples.extend_from_slice(frame.words);
        self.next_sample = index + if is_welding { WELDING_STEP } else { 1 };
        if self.samples_lacking() > 0 {
            return false;
        }
        let noise = NoiseProfile::new(Frames::new(&self.samples, frame.size, frame.encoding), &self.settings);
        self.samples.clear();
        let plan = self.as_set.clone();
        let plan = if self.settings.literal { plan.inspecting_by(&noise) } else { plan.adapted_to(&noise) };
        let is_noisy = plan.raised_for_noise();
        // One measurement sees one moment, and a burst of spatter can fill it.
        let is_unconfirmed = is_noisy && !self.was_noisy;
        self.was_noisy = is_noisy;
        self.next_sample = index + if is_noisy { SHORT_REST } else { REST };
        if !is_unconfirmed {
            self.in_force = plan;
        }
        !is_unconfirmed
    }
}
