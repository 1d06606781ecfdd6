//! Whether a model applies to an input at all.

use weldscope_classify::{Card, Rig};

use super::Reason;
use crate::input::{Gap, Input, Misfit, Misfits, SourceTag};

/// How far a fixed range's top may be from the hottest zone, as a ratio, and still be like the recording's own.
const RANGE_TOLERANCE: f64 = 1.3;
/// This many lost frames put a weld no further out of step than its own start may be.
const LOST_FRAMES_ALLOWED: u64 = 2;

/// Every way in which an input is not from a rig.
pub(crate) fn other_rig(input: &Input, rig: &Rig) -> Vec<Reason> {
    misfits(input, rig).0.into_iter().map(Reason::OtherRig).collect()
}

fn misfits(input: &Input, rig: &Rig) -> Misfits {
    if input.is_false_colour() {
        return Misfits(vec![Misfit::FalseColour]);
    }
    if let Some(detection) = &input.detection
        && input.is_calibrated()
    {
        return detection.calibrated_because.clone();
    }
    let of_camera = Misfits::of_camera(input.origin.as_ref().map(|tag| tag.size), input.fps, rig);
    match &input.origin {
        // Another camera needs other settings in any case, so only its own differences are told.
        Some(tag) if of_camera.is_empty() => other_settings(input, tag, rig),
        _ => of_camera,
    }
}

fn other_settings(input: &Input, tag: &SourceTag, rig: &Rig) -> Misfits {
    let mut misfits = Vec::new();
    if input.is_noisy() {
        misfits.push(Misfit::TooNoisy);
    } else if tag.setup != rig.settings.setup {
        misfits.push(Misfit::Setup { found: tag.setup.into(), known: rig.settings.setup.into() });
    } else if tag.pattern != rig.settings.pattern_checksum() {
        misfits.push(Misfit::FixedPattern);
    }
    if let Some(range) = rig.settings.range
        && tag.fixed_range != Some(range)
    {
        misfits.push(Misfit::Range(range));
    }
    Misfits(misfits)
}

/// A model that was trained on each recording's own range is misled by a fixed one far from it: too wide a range looks
/// just like incomplete penetration.
pub(crate) fn misleading_range(input: &Input, rig: &Rig, hottest: Option<f64>) -> Option<Reason> {
    if rig.settings.range.is_some() {
        return None;
    }
    let (range @ [lo, hi], hottest) = (input.origin.as_ref()?.fixed_range?, hottest?);
    let is_like_own = (RANGE_TOLERANCE.recip()..=RANGE_TOLERANCE).contains(&((hottest - lo) / (hi - lo)));
    (!is_like_own).then_some(Reason::MisleadingRange { range, hottest })
}

/// A model without habits has format version 1 or 2, and so learnt from a video's values as a player stretches them.
pub(crate) fn stretched_when_learnt(input: &Input, card: &Card) -> Option<Reason> {
    let is_old = card.habits.shortest_weld.is_none() && card.rig.settings.range.is_some();
    (is_old && input.detection.as_ref()?.is_stretched_in_players).then_some(Reason::LearntFromStretchedVideo)
}

/// After a hole, a weld would be held to the wrong part of a taught course, and would seem too short.
pub(crate) fn out_of_step(input: &Input, card: &Card) -> Option<Reason> {
    card.reference()?;
    let is_large = |gap: &Gap| match *gap {
        Gap::Holes { missing, .. } => missing > LOST_FRAMES_ALLOWED,
        Gap::SkippedRows { .. } => true,
        Gap::MissingFrames(_) | Gap::TableOfCutOff | Gap::MissingRows { .. } => false,
    };
    input.incomplete.clone().filter(is_large).map(Reason::Incomplete)
}
