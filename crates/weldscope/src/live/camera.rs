//! The checks on a live camera that a file gets beforehand.

use weldscope_detect::{Detection, NoiseProfile, Plan, Settings};
use weldscope_frames::{Frame, Frames};

/// While welding, samples are this far apart, so that no spatter stays on a pixel from one to the next.
const WELDING_STEP: usize = 16;
/// The frames from one measurement's end to the next one's start. A sensor changes slowly.
const REST: usize = 4096;
/// The same after one that found too much noise, which must be confirmed or cleared soon.
const SHORT_REST: usize = 64;
/// About how many pixels tell one frame from the last.
const WATCHED_PIXELS: usize = 256;
/// Cameras put counters in up to this many rows at the top or the bottom.
const TELEMETRY_ROWS: usize = 2;

/// Measures a stream's noise and stuck pixels now and then, and adapts the plan to them.
#[derive(Debug)]
pub(super) struct NoiseWatch {
    settings: Settings,
    as_set: Plan,
    in_force: Plan,
    samples: Vec<u16>,
    next_sample: usize,
    was_noisy: bool,
}

impl NoiseWatch {
    pub fn new(settings: Settings, plan: Plan) -> Self {
        Self { settings, as_set: plan.clone(), in_force: plan, samples: Vec::new(), next_sample: 0, was_noisy: false }
    }

    pub fn plan(&self) -> &Plan {
        &self.in_force
    }

    fn samples_lacking(&self) -> usize {
        let size = self.as_set.size();
        NoiseProfile::samples_wanted(size) - self.samples.len() / size.pixels()
    }

    /// How many frames from `frame` on can be taken before the plan could change.
    pub fn frames_under_this_plan(&self, frame: usize) -> usize {
        self.next_sample.saturating_sub(frame) + self.samples_lacking()
    }

    /// Takes a frame, and says whether the plan has been renewed.
    pub fn push(&mut self, index: usize, frame: Frame<'_>, is_welding: bool) -> bool {
        if index < self.next_sample || self.settings.literal {
            return false;
        }
        self.samples.extend_from_slice(frame.words);
        self.next_sample = index + if is_welding { WELDING_STEP } else { 1 };
        if self.samples_lacking() > 0 {
            return false;
        }
        let noise = NoiseProfile::new(Frames::new(&self.samples, frame.size, frame.encoding), &self.settings);
        self.samples.clear();
        let plan = self.as_set.clone().adapted_to(&noise);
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

/// Counts frames that equal the one before. A live sensor's noise never does.
#[derive(Debug, Default)]
pub(super) struct Repeats {
    last_pixels: Vec<u16>,
    last_found: Detection,
    count: usize,
}

impl Repeats {
    pub fn push(&mut self, frame: Frame<'_>, found: Detection) -> usize {
        let edge = if frame.size.height() > 2 * TELEMETRY_ROWS { TELEMETRY_ROWS * frame.size.width() } else { 0 };
        let inner = &frame.words[edge..frame.words.len() - edge];
        let watched = inner.iter().step_by((inner.len() / WATCHED_PIXELS) | 1);
        let is_repeat = found == self.last_found && watched.clone().eq(&self.last_pixels);
        self.count = if is_repeat { self.count + 1 } else { 0 };
        self.last_pixels.clear();
        self.last_pixels.extend(watched);
        self.last_found = found;
        self.count
    }
}
