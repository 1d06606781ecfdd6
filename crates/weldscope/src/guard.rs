//! The reasons why a model does not apply to an input, each in words that an engineer can act on.

use weldscope_classify::Rig;

use crate::Input;

/// Why a coloured picture cannot be judged.
pub const FALSE_COLOUR: &str =
    "The frames are false-colour pictures, which hold no counts. Export the radiometric data, as SEQ or 16-bit TIFF.";

/// How far a fixed range's top may be from the hottest zone, as a ratio, and still be like the recording's own.
const RANGE_TOLERANCE: f64 = 1.3;

/// Every way in which an input is not from a rig.
pub(crate) fn other_rig(input: &Input, rig: &Rig) -> Vec<String> {
    if input.is_false_colour() {
        return vec![FALSE_COLOUR.into()];
    }
    let mut reasons = Vec::new();
    if let Some(origin) = input.origin.as_ref().filter(|origin| origin.size != rig.size) {
        reasons.push(format!(
            "The frames are {} pixels, but the model knows only a {} camera. Train a model on this camera's welds.",
            origin.size, rig.size
        ));
    }
    if let Some((fps, own)) = input.fps.zip(rig.fps).filter(|_| !rig.has_rate(input.fps)) {
        reasons.push(format!(
            "The frame rate is {fps:.1} frames/s, but the model knows only {own:.1}. Record at that rate, or train a model at this one."
        ));
    }
    let Some(origin) = &input.origin else { return reasons };
    if input.detection.as_ref().is_some_and(|detection| detection.raised_for_noise) {
        reasons.push(
            "The signal is too weak against the sensor's noise for the model's thresholds, so they were raised. \
             Check the exposure, aperture and focus."
                .into(),
        );
    } else if origin.setup != rig.setup {
        reasons.push(format!(
            "The features were made with the setup {}, but the model knows only {}. Analyse the recording with the model's own.",
            origin.setup, rig.setup
        ));
    }
    if let Some([lo, hi]) = rig.range.filter(|&range| origin.fixed_range != Some(range)) {
        reasons.push(format!(
            "The features were not made with the model's grey range, {lo} to {hi}. Analyse the recording with the model's own."
        ));
    }
    reasons
}

/// A model that was trained on each recording's own range is misled by a fixed one far from it: too wide a range looks
/// just like incomplete penetration.
pub(crate) fn misleading_range(input: &Input, rig: &Rig, hottest: Option<f64>) -> Option<String> {
    let [lo, hi] = input.origin.as_ref()?.fixed_range.filter(|_| rig.range.is_none())?;
    let hottest = hottest?;
    let ratio = (hottest - lo) / (hi - lo);
    (!(RANGE_TOLERANCE.recip()..=RANGE_TOLERANCE).contains(&ratio)).then(|| {
        format!("The range was fixed at {lo} to {hi}, but the weld peaks at {hottest}, and the model expects the recording's own range. Leave the range unset.")
    })
}
