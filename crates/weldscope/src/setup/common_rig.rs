//! A model knows one rig, so all that it learns from must come from that one.

use weldscope_classify::Rig;
use weldscope_detect::Settings;
use weldscope_frames::Size;

use crate::advice::Advice;
use crate::error::{About, Error, Result};
use crate::input::{Input, Misfit};

/// The rig of tables that do not say: the paper's, but for what the user gave.
pub fn assumed_rig(settings: &Settings, size: Option<Size>, fps: Option<f64>) -> Rig {
    let size = size.or(settings.sensor.as_ref().map(|sensor| sensor.size())).unwrap_or(Rig::PUBLISHED.size);
    let usual_fps = if size == Rig::PUBLISHED.size { Rig::PUBLISHED.fps } else { None };
    Rig::new(size, fps.or(usual_fps), settings.clone())
}

/// An input's rig. A table has only the checksum of its fixed pattern, and so that is given apart.
struct InputRig {
    rig: Rig,
    pattern: Option<u32>,
}

impl InputRig {
    fn new(input: &Input, assumed: &Rig) -> Self {
        let Some(tag) = &input.origin else {
            let rig = Rig { fps: input.fps.or(assumed.fps), ..assumed.clone() };
            return Self { rig, pattern: assumed.settings.pattern_checksum() };
        };
        let sensor = assumed.settings.sensor.clone().filter(|sensor| sensor.size() == tag.size);
        let settings = Settings { setup: tag.setup, range: tag.fixed_range, sensor, ..assumed.settings };
        Self { rig: Rig::new(tag.size, input.fps, settings), pattern: tag.pattern }
    }

    /// The first thing in which another differs, and the sentence that says what to do about it, if any.
    fn difference(&self, other: &Self) -> Option<(&'static str, &'static str)> {
        const REMEDY: &str = ". Give the recordings themselves, or make all their features with one setup file";
        if other.rig.size != self.rig.size {
            Some(("frame size", ""))
        } else if !self.rig.has_rate(other.rig.fps) {
            Some(("frame rate", ""))
        } else if other.rig.settings.setup != self.rig.settings.setup || other.pattern != self.pattern {
            Some(("setup", REMEDY))
        } else if other.rig.settings.range != self.rig.settings.range {
            Some(("range", REMEDY))
        } else {
            None
        }
    }
}

/// The one rig that all inputs come from. Tables that do not say are taken to come from `assumed`, whose sensor is also
/// the only one at hand.
pub fn common_rig(inputs: &[Input], assumed: &Rig) -> Result<Rig> {
    let first = inputs.iter().find(|input| input.fps.is_some()).or(inputs.first());
    let first = first.ok_or_else(|| Error::invalid("there are no welds"))?;
    let common = InputRig::new(first, assumed);
    for input in inputs {
        if input.is_false_colour() {
            return Err(Error::Invalid(Misfit::FalseColour.to_string())).about(&input.name);
        }
        if let Some((what, remedy)) = common.difference(&InputRig::new(input, assumed)) {
            let (a, b) = (&first.name, &input.name);
            return Err(Error::Invalid(format!(
                "{a} and {b} differ in their {what}, but a model knows only one rig{remedy}"
            )));
        }
    }
    if common.pattern != common.rig.settings.pattern_checksum() {
        let cause = "the model must hold the fixed pattern that these features were made with.".into();
        return Err(Error::Advised { cause, advice: Advice::NameSetupFile }).about(&first.name);
    }
    Ok(common.rig)
}
