//! How far from where it was expected a spatter may turn up.

use std::f32::consts::LN_2;

/// A spot is looked for up to this many times the mean squared miss away. A normal miss is larger once in 22,000.
pub(super) const SEARCH_LIMIT: f32 = 10.0;

/// The scatter starts at a square pixel, and stays between half a pixel and three pixels, squared.
const FIRST_SCATTER: f32 = 1.0;
const LEAST_SCATTER: f32 = 0.25;
const MOST_SCATTER: f32 = 9.0;
/// Each miss moves it by one of these factors. Equal steps either way settle at the median.
const STEP_UP: f32 = 1.01;
const STEP_DOWN: f32 = 0.99;

/// The spread that a velocity from few sightings adds, for each frame ahead.
const SPREAD_OF_YOUTH: f32 = 6.0;
/// The spread that each frame unseen adds.
const SPREAD_PER_MISSED_FRAME: f32 = 0.4;
/// At this many pixels a frame, the spread is doubled.
const DOUBLING_SPEED: f32 = 20.0;
/// So it is at this width, in pixels.
const DOUBLING_WIDTH: f32 = 12.0;

/// The mean squared miss of a slow, old flight that was just seen. It is learnt, since it follows the
/// spots' size and noise.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scatter(f32);

impl Default for Scatter {
    fn default() -> Self {
        Self(FIRST_SCATTER)
    }
}

impl Scatter {
    /// In square pixels. Times a flight's [`spread`], it is that flight's mean squared miss.
    pub fn get(self) -> f32 {
        self.0
    }

    /// Takes in a squared miss over its flight's [`spread`].
    pub fn learn(&mut self, miss: f32) {
        // Wrong matches cannot drag up a median as they would a mean. For normal misses, it is ln 2 of the mean.
        let step = if miss > LN_2 * self.0 { STEP_UP } else { STEP_DOWN };
        self.0 = (self.0 * step).clamp(LEAST_SCATTER, MOST_SCATTER);
    }
}

/// How many times the [`Scatter`] a flight's next squared miss is expected to be.
pub(super) fn spread(sightings: u32, missed: usize, speed: f32, width: f32) -> f32 {
    let of_youth = 1.0 + SPREAD_OF_YOUTH / (sightings * sightings) as f32 * (1 + missed) as f32;
    let of_gap = 1.0 + SPREAD_PER_MISSED_FRAME * missed as f32;
    let of_speed = 1.0 + (speed / DOUBLING_SPEED).powi(2);
    let of_width = 1.0 + (width / DOUBLING_WIDTH).powi(2);
    of_youth * of_gap * of_speed * of_width
}
