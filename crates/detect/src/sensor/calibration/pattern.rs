//! Whether the still scene is kept as a fixed pattern, and the noise that is left.

use weldscope_frames::{Encoding, Frame, Frames, Size};

use super::tidy::tidy;
use crate::method::flood::Flood;
use crate::method::{Pattern, Rect, Region, Setup, nearest};
use crate::sensor::NoiseProfile;
use crate::sensor::background::{spread, still_scene};
use crate::sensor::peak_noise::peak_noise;

/// A pattern from fewer frames can add more noise than it takes off.
const MANY_FRAMES: usize = 8;
/// A pattern is worth keeping if any offset exceeds this many deviations of the noise.
const TALL_OFFSET: f64 = 3.0;
/// It is also worth keeping if its own deviation exceeds this share of the noise's.
const WIDE_SPREAD: f64 = 0.5;
/// Offsets are rounded to steps of this share of the noise, which adds about 1% to it.
const STEP_SHARE: f64 = 0.5;

/// The pool's glow ends where it has faded to this many deviations of the offsets and the noise.
const GLOW_DEVIATIONS: f64 = 4.0;

/// In counts.
pub(super) struct PatternFit {
    /// Each pixel's offset, if that is worth taking off.
    scene: Option<Vec<i16>>,
    /// The noise of the frames as they are.
    pub raw_noise: f64,
    /// The noise once the pattern, if any, is taken off.
    pub noise: f64,
}

impl PatternFit {
    /// `recordings` says how many samples in a row come from each recording.
    pub fn new(samples: Frames<'_>, recordings: &[usize], setup: &Setup, profile: &NoiseProfile) -> Self {
        // The noisiest recording sets the thresholds for all.
        let noise_under = |offsets: Option<&[i16]>| {
            let (mut start, mut most) = (0, 0.0f64);
            for &frames in recordings.iter().filter(|&&frames| frames > 0) {
                most = most.max(peak_noise(samples.slice(start..start + frames), offsets, setup, profile.step));
                start += frames;
            }
            most
        };
        let raw_noise = noise_under(None);
        if let Some(scene) = still_scene(samples, profile.jump) {
            // A pattern fits the frames that it came from a little better than any others.
            let on_others = ((samples.len() + 1) as f64 / (samples.len() - 1) as f64).sqrt();
            let noise = on_others * noise_under(Some(&scene));
            let helps = samples.len() >= MANY_FRAMES || noise < raw_noise;
            if helps && stands_out(&scene, noise) {
                return Self { scene: Some(scene), raw_noise, noise };
            }
        }
        Self { scene: None, raw_noise, noise: raw_noise }
    }

    /// A pool that never moves is in every sample, with its plume and its seam. Were they taken off, their flicker
    /// would be left as spots that close. So all that glows round the zones is no part of the pattern.
    pub fn leave_out_glow(&mut self, zones: &[Rect], size: Size) {
        let (Some(noise), Some(scene)) = (self.noise_with_pattern(), &mut self.scene) else { return };
        let words: Vec<u16> = scene.iter().map(|&offset| offset.max(0) as u16).collect();
        let (picture, mut scratch, mut runs) =
            (Frame { words: &words, size, encoding: Encoding::UNSIGNED }, Vec::new(), Vec::new());
        let mut flood = Flood::new(picture, (GLOW_DEVIATIONS * noise).ceil() as u16, Region::whole(size), &mut scratch);
        for Region { columns, rows } in zones.iter().copied().map(Region::of) {
            let middle = rows.start.midpoint(rows.end - 1);
            while flood.take(middle, columns.clone(), &mut runs) {
                runs.iter().for_each(|run| scene[run.indexes(size.width())].fill(0));
            }
        }
    }

    /// The scene, if it is worth taking off.
    pub fn pattern(&self, encoding: Encoding) -> Option<Pattern> {
        Some(in_steps(self.scene.as_ref()?, self.noise, encoding))
    }

    /// The deviation of one pixel with the pattern left in, if there is one.
    pub fn noise_with_pattern(&self) -> Option<f64> {
        Some(spread(self.scene.as_ref()?).hypot(self.noise))
    }
}

/// Whether a scene is more than what is left of the noise.
fn stands_out(scene: &[i16], noise: f64) -> bool {
    scene.iter().any(|&offset| f64::from(offset).abs() > TALL_OFFSET * noise) || spread(scene) > WIDE_SPREAD * noise
}

fn in_steps(scene: &[i16], noise: f64, encoding: Encoding) -> Pattern {
    let step = (STEP_SHARE * noise).floor().max(1.0);
    let steps = scene.iter().map(|&offset| nearest(f32::from(offset) / step as f32)).collect();
    let in_units = if encoding.scale == 1.0 { step } else { tidy(step * encoding.scale) };
    Pattern::new(in_units, steps)
}
