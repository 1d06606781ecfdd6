//! The causal weld rule: one frame in, notices out, in constant memory.

use weldscope_detect::{Condition, Features};

use super::by_windows::WindowMonitor;
use super::taught::TaughtMonitor;
use super::{Judge, Notice, PartResult, WeldResult, Window};
use crate::error::Result;
use crate::measure::RecentFrames;

#[derive(Debug)]
enum Method<'a> {
    Windows(Box<WindowMonitor<'a>>),
    Reference(Box<TaughtMonitor<'a>>),
}

/// Finds welds and their windows in a stream of features, and judges each weld or part by itself.
#[derive(Debug)]
pub struct Monitor<'a> {
    method: Method<'a>,
    pub(crate) on_rig: bool,
    frames: usize,
    last: Features,
    recent: RecentFrames,
}

impl<'a> Monitor<'a> {
    /// Unless the frames come from the model's rig, windows get no probabilities.
    pub fn new(judge: &'a Judge, on_rig: bool) -> Self {
        let card = judge.model.card();
        let method = match card.reference() {
            // Another rig's levels mean nothing to a reference, but its welds can still be found by their zones.
            Some(reference) if on_rig => Method::Reference(TaughtMonitor::new(card, reference).into()),
            _ => Method::Windows(WindowMonitor::new(judge).into()),
        };
        Self { method, on_rig, frames: 0, last: Features::default(), recent: RecentFrames::default() }
    }

    /// Whether a weld is under way.
    pub fn is_welding(&self) -> bool {
        match &self.method {
            Method::Windows(monitor) => monitor.is_welding(),
            Method::Reference(monitor) => monitor.is_welding(),
        }
    }

    /// Whether the last frame that was not damaged showed the laser on.
    pub(crate) fn is_lit(&self) -> bool {
        match &self.method {
            Method::Windows(monitor) => monitor.is_lit(),
            Method::Reference(monitor) => monitor.is_lit(),
        }
    }

    /// Whether something has been seen that has no verdict yet.
    pub(crate) fn is_busy(&self) -> bool {
        match &self.method {
            Method::Windows(monitor) => monitor.is_busy(),
            Method::Reference(monitor) => monitor.is_busy(),
        }
    }

    /// A frame as windows hold it. A damaged one has the features of the one before.
    fn as_judged(&mut self, mut features: Features) -> Features {
        if features.condition.is_damaged() {
            features = Features { condition: features.condition, ..self.last };
        } else if self.recent.push(None, &features).is_some_and(|age| is_repeat(&features, age)) {
            features.condition = Condition::Repeated;
        }
        self.last = features;
        features
    }

    /// Takes the next frame.
    pub fn push(&mut self, features: Features) -> Result<Vec<Notice>> {
        let frame = self.frames;
        self.frames += 1;
        let features = self.as_judged(features);
        match &mut self.method {
            Method::Windows(monitor) => monitor.push(frame, features, self.on_rig),
            Method::Reference(monitor) => Ok(monitor.push(frame, features, self.on_rig)),
        }
    }

    /// The camera has stopped sending, as a triggered one does after each part. Ends the part, if the model can tell
    /// that from a stream that is only held up.
    pub(crate) fn pause(&mut self, is_long: bool) -> Option<Vec<Notice>> {
        let Method::Reference(monitor) = &mut self.method else { return None };
        monitor.pause(self.frames.checked_sub(1)?, is_long)
    }

    /// Ends the part, the weld or the flash that is under way, if there is one.
    pub fn finish(&mut self) -> Vec<Notice> {
        let now = self.frames.saturating_sub(1);
        match &mut self.method {
            Method::Windows(monitor) => monitor.finish(now),
            Method::Reference(monitor) => monitor.finish(now),
        }
    }
}

/// Whether features that were also those of `age` frames ago show a repeat. A table has no pixels to compare, but a
/// sensor's noise never gives the same features twice, unless they hang on few values: a zone that is saturated
/// throughout, or over many frames a zone alone.
fn is_repeat(features: &Features, age: usize) -> bool {
    features.has_zone() && features.zone_level != features.zone_peak && (age == 1 || features.spatter_count > 0.0)
}

/// All that a [`Monitor`] finds in a whole input.
#[derive(Default)]
pub(crate) struct Monitored {
    pub windows: Vec<Window>,
    pub welds: Vec<WeldResult>,
    /// Where a model's parts have several welds.
    pub parts: Vec<PartResult>,
    /// The first frame of each.
    pub flashes: Vec<usize>,
}

impl Monitored {
    pub fn new(features: &[Features], judge: &Judge, on_rig: bool) -> Result<Self> {
        let mut monitor = Monitor::new(judge, on_rig);
        if let Method::Reference(monitor) = &mut monitor.method {
            monitor.be_patient();
        }
        let mut monitored = Self::default();
        for &frame in features {
            monitored.take(monitor.push(frame)?);
        }
        monitored.take(monitor.finish());
        Ok(monitored)
    }

    fn take(&mut self, notices: Vec<Notice>) {
        for notice in notices {
            match notice {
                Notice::Window(window) => self.windows.push(window),
                Notice::WeldEnd { result, .. } => self.welds.push(result),
                Notice::PartEnd { result, .. } => {
                    self.welds.extend_from_slice(&result.welds);
                    self.parts.push(result);
                }
                Notice::Flash { frame } => self.flashes.push(frame),
                _ => {}
            }
        }
    }
}
