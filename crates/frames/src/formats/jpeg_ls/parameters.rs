//! A scan's coding parameters: those that its header gives, and the standard's defaults for the rest.

use super::Outcome;

const DEFAULT_RESET: i32 = 64;
const MIN_RESET: i32 = 3;

/// What a segment of presets gives.
#[derive(Clone, Copy, Default)]
pub(super) struct Presets {
    pub most: Option<i32>,
    pub t1: Option<i32>,
    pub t2: Option<i32>,
    pub t3: Option<i32>,
    pub reset: Option<i32>,
}

/// MAXVAL, NEAR and RESET, and T1 to T3, which divide gradients into classes.
#[derive(Clone, Copy)]
pub(super) struct Parameters {
    pub most: i32,
    pub near: i32,
    pub thresholds: [i32; 3],
    pub reset: i32,
}

/// The terms of the standard's formula for a default threshold.
struct DefaultThreshold {
    /// For lossless pixels of 8 bits.
    basic: i32,
    least: i32,
    per_near: i32,
}

const T1: DefaultThreshold = DefaultThreshold { basic: 3, least: 2, per_near: 3 };
const T2: DefaultThreshold = DefaultThreshold { basic: 7, least: 3, per_near: 5 };
const T3: DefaultThreshold = DefaultThreshold { basic: 21, least: 4, per_near: 7 };

impl DefaultThreshold {
    fn value(self, most: i32, near: i32, floor: i32) -> i32 {
        let Self { basic, least, per_near } = self;
        let value = match most {
            128.. => (most.min(4095) + 128) / 256 * (basic - least) + least + per_near * near,
            _ => least.max(basic / (256 / (most + 1)) + per_near * near),
        };
        if (floor..=most).contains(&value) { value } else { floor }
    }
}

impl Parameters {
    /// `precision` is the bits of a pixel.
    pub fn new(precision: i32, near: i32, presets: Presets) -> Outcome<Self> {
        const IMPOSSIBLE: &str = "its JPEG-LS parameters are impossible";
        if !(2..=16).contains(&precision) {
            return Err(IMPOSSIBLE);
        }
        let most = presets.most.unwrap_or((1 << precision) - 1);
        let reset = presets.reset.unwrap_or(DEFAULT_RESET);
        if near > most / 2 || reset < MIN_RESET {
            return Err(IMPOSSIBLE);
        }
        let t1 = presets.t1.unwrap_or(T1.value(most, near, near + 1));
        let t2 = presets.t2.unwrap_or(T2.value(most, near, t1));
        let t3 = presets.t3.unwrap_or(T3.value(most, near, t2));
        Ok(Self { most, near, thresholds: [t1, t2, t3], reset })
    }
}
