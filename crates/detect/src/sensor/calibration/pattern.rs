use weldscope_frames::Encoding;

use super::tidy::tidy;
use crate::method::{Pattern, nearest};
use crate::sensor::background::spread;

/// The scene as a pattern, unless it is no more than what is left of the noise.
pub(super) fn worth_keeping(scene: &[i16], noise: f64, encoding: Encoding) -> Option<Pattern> {
    let stands_out = scene.iter().any(|&offset| f64::from(offset).abs() > 3.0 * noise);
    let step = (noise / 2.0).floor().max(1.0);
    let steps = || scene.iter().map(|&offset| nearest(f32::from(offset) / step as f32)).collect();
    let in_units = if encoding.scale == 1.0 { step } else { tidy(step * encoding.scale) };
    (stands_out || spread(scene) > noise / 2.0).then(|| Pattern::new(in_units, steps()))
}
