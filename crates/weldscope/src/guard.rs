//! The reasons why a model does not apply to an input, each in words that an engineer can act on.

use weldscope_classify::Rig;
use weldscope_frames::Size;

use crate::Input;

/// Why a coloured picture cannot be judged.
pub const FALSE_COLOUR: &str =
    "The frames are false-colour pictures, which hold no counts. Export the radiometric data, as SEQ or 16-bit TIFF.";

pub(crate) const NO_SKILL: &str = "No defect that may fail a weld was predicted better than a guess on held-out welds. Train on more welds, or choose another defect.";
pub(crate) const TOO_NOISY: &str = "The signal is too weak against the sensor's noise for the model's thresholds. Check the exposure, aperture and focus.";

/// How far a fixed range's top may be from the hottest zone, as a ratio, and still be like the recording's own.
const RANGE_TOLERANCE: f64 = 1.3;

/// How a camera differs from a rig's.
pub(crate) fn other_camera(size: Option<Size>, fps: Option<f64>, rig: &Rig) -> Vec<String> {
    let size = size.filter(|&size| size != rig.size).map(|size| {
        format!("The frames are {size} pixels, but the model knows only a {} camera. Teach or train a model on this camera's welds.", rig.size)
    });
    let rate = fps.zip(rig.fps).filter(|_| !rig.has_rate(fps)).map(|(fps, own)| {
        format!("The frame rate is {fps:.1} frames/s, but the model knows only {own:.1}. Record at that rate, or teach or train a model at this one.")
    });
    size.into_iter().chain(rate).collect()
}

/// Every way in which an input is not from a rig.
pub(crate) fn other_rig(input: &Input, rig: &Rig) -> Vec<String> {
    if input.is_false_colour() {
        return vec![FALSE_COLOUR.into()];
    }
    if let Some(cause) = input.detection.as_ref().and_then(|detection| detection.calibrated_because.clone()) {
        return vec![cause];
    }
    let mut reasons = other_camera(input.origin.as_ref().map(|origin| origin.size), input.fps, rig);
    // Another camera needs another setup in any case.
    let Some(origin) = input.origin.as_ref().filter(|_| reasons.is_empty()) else { return reasons };
    if input.detection.as_ref().is_some_and(|detection| detection.raised_for_noise) {
        reasons.push(TOO_NOISY.into());
    } else if origin.setup != rig.settings.setup {
        reasons.push(format!(
            "The features were made with the setup {}, but the model knows only {}. Use the model's own.",
            origin.setup, rig.settings.setup
        ));
    } else if origin.pattern != rig.settings().pattern_checksum() {
        reasons.push(
            "The features were not made with the fixed pattern of the model's setup. Use the model's own.".into(),
        );
    }
    if let Some([lo, hi]) = rig.settings.range.filter(|&range| origin.fixed_range != Some(range)) {
        reasons.push(format!(
            "The features were not made with the model's grey range, {lo} to {hi}. Use the model's own."
        ));
    }
    reasons
}

/// A model that was trained on each recording's own range is misled by a fixed one far from it: too wide a range looks
/// just like incomplete penetration.
pub(crate) fn misleading_range(input: &Input, rig: &Rig, hottest: Option<f64>) -> Option<String> {
    let [lo, hi] = input.origin.as_ref()?.fixed_range.filter(|_| rig.settings.range.is_none())?;
    let hottest = hottest?;
    let ratio = (hottest - lo) / (hi - lo);
    (!(RANGE_TOLERANCE.recip()..=RANGE_TOLERANCE).contains(&ratio)).then(|| {
        format!("The range was fixed at {lo} to {hi}, but the weld peaks at {hottest}, and the model expects the recording's own range. Leave the range unset, or for a stream give that of a recorded weld.")
    })
}
