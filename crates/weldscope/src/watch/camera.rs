//! The checks on a live camera that a file gets from a survey beforehand.

use weldscope_detect::{Detection, NoiseProfile, Settings};
use weldscope_frames::{Frame, Frames, Size};

/// While welding, samples are this far apart, so that no spatter stays on a pixel from one to the next.
const WELDING_STEP: usize = 16;
/// The frames from one survey's end to the next one's start.
const REST: usize = 4096;
const SHORT_REST: usize = 64;
/// About how many pixels tell one frame from the last.
const WATCHED_PIXELS: usize = 256;

/// Samples a stream, to survey it now and then.
#[derive(Debug, Default)]
pub(super) struct Surveyor {
    words: Vec<u16>,
    next_sample: usize,
}

impl Surveyor {
    fn lacking(&self, size: Size) -> usize {
        NoiseProfile::samples_wanted(size) - self.words.len() / size.pixels()
    }

    /// How many frames from `frame` on can be taken before a survey could change the plan.
    pub fn frames_under_this_plan(&self, frame: usize, size: Size) -> usize {
        self.next_sample.saturating_sub(frame) + self.lacking(size)
    }

    /// Puts off the next survey, though not for long if the last one was alarming.
    pub fn rest(&mut self, index: usize, was_alarming: bool) {
        self.next_sample = index + if was_alarming { SHORT_REST } else { REST };
    }

    pub fn push(
        &mut self,
        index: usize,
        frame: Frame<'_>,
        is_welding: bool,
        settings: &Settings,
    ) -> Option<NoiseProfile> {
        if index < self.next_sample || settings.literal {
            return None;
        }
        self.words.extend_from_slice(frame.words);
        self.next_sample = index + if is_welding { WELDING_STEP } else { 1 };
        (self.lacking(frame.size) == 0).then(|| {
            let survey = NoiseProfile::new(Frames::new(&self.words, frame.size, frame.encoding), settings);
            self.words.clear();

            survey
        })
    }
}

/// Counts frames that equal the one before. A live sensor's noise never does.
#[derive(Debug, Default)]
pub(super) struct Repeats {
    last: (Vec<u16>, Detection),
    count: usize,
}

impl Repeats {
    /// The first and last rows are left out, since cameras put counters there.
    pub fn push(&mut self, frame: Frame<'_>, found: Detection) -> usize {
        let edge = if frame.size.height() > 4 { 2 * frame.size.width() } else { 0 };
        let inner = &frame.words[edge..frame.words.len() - edge];
        let watched = inner.iter().step_by((inner.len() / WATCHED_PIXELS) | 1);
        self.count = if found == self.last.1 && watched.clone().eq(&self.last.0) { self.count + 1 } else { 0 };
        self.last.0.clear();
        self.last.0.extend(watched);
        self.last.1 = found;
        self.count
    }
}
