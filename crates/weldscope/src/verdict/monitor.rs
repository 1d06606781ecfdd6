//! The causal weld rule: one frame in, notices out, in constant memory.

use std::collections::VecDeque;

use weldscope_classify::is_welding;
use weldscope_detect::{Condition, Features};

use super::course::{CourseLog, Darkness, unusable_allowed};
use super::evidence::WeldEvidence;
use super::{Judge, Notice, Status, WeldResult, Window};
use crate::error::Result;
use crate::measure::RecentFrames;

/// A weld ends after this many frames without a zone: the paper's window, so that no shorter dropout splits a seam.
const DARK_FRAMES: usize = 64;

/// Frames with a zone, and the short dark gaps between them. It is a weld once it is a window long.
#[derive(Debug)]
struct Spell<'a> {
    course: CourseLog,
    next_window: usize,
    /// The frames from `next_window` on.
    frames: VecDeque<Features>,
    weld: Option<WeldEvidence<'a>>,
}

/// Finds welds and their windows in a stream of features, and judges each weld by itself.
#[derive(Debug)]
pub struct Monitor<'a> {
    judge: &'a Judge,
    pub(crate) on_rig: bool,
    frames: usize,
    welds: usize,
    spell: Option<Spell<'a>>,
    darkness: Darkness,
    last: Features,
    recent: RecentFrames,
}

impl<'a> Monitor<'a> {
    /// Unless the frames come from the model's rig, windows get no probabilities.
    pub fn new(judge: &'a Judge, on_rig: bool) -> Self {
        Self {
            judge,
            on_rig,
            frames: 0,
            welds: 0,
            spell: None,
            darkness: Darkness::default(),
            last: Features::default(),
            recent: RecentFrames::default(),
        }
    }

    /// Whether a weld is under way.
    pub fn is_welding(&self) -> bool {
        self.spell.as_ref().is_some_and(|spell| spell.weld.is_some())
    }

    /// Whether a zone has been seen that is, or may yet become, a weld.
    pub(crate) fn has_spell(&self) -> bool {
        self.spell.is_some()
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

    /// Takes the next frame. A window that ends in the dark waits for the next zone, and is dropped if none comes.
    pub fn push(&mut self, features: Features) -> Result<Vec<Notice>> {
        let frame = self.frames;
        self.frames += 1;
        let card = self.judge.model.card();
        let features = self.as_judged(features);
        let shows_zone = features.has_zone() && !features.condition.is_damaged();
        if shows_zone && self.spell.is_none() {
            let course = CourseLog::new(frame, self.darkness, card.window);
            self.spell = Some(Spell { course, next_window: frame, frames: VecDeque::new(), weld: None });
        }
        if shows_zone {
            self.darkness = Darkness::default();
        } else {
            self.darkness.push(frame, features.condition, card.window);
        }
        let Some(spell) = &mut self.spell else { return Ok(Vec::new()) };
        spell.frames.push_back(features);
        if !shows_zone {
            spell.course.push_dark(frame, features.condition);
            let is_over = frame - spell.course.span().last >= DARK_FRAMES;
            return Ok(if is_over { self.finish() } else { Vec::new() });
        }

        spell.course.push_zone(frame, features.condition);
        let mut notices = Vec::new();
        while spell.frames.len() >= card.window {
            let weld = spell.weld.get_or_insert_with(|| {
                self.welds += 1;
                notices.push(Notice::WeldStart { weld: self.welds, frame: spell.course.span().first });
                WeldEvidence::new(self.judge)
            });
            let frames = &spell.frames.make_contiguous()[..card.window];
            let window = judge_window(self.judge, self.on_rig, self.welds, spell.next_window, frames)?;
            let alarms = weld.push(&window, frame);
            notices.push(Notice::Window(window));
            notices.extend(alarms);
            spell.frames.drain(..card.stride());
            spell.next_window += card.stride();
        }
        Ok(notices)
    }

    /// Ends the weld or the flash that is under way, if there is one.
    pub fn finish(&mut self) -> Vec<Notice> {
        let Some(spell) = self.spell.take() else { return Vec::new() };
        let Some(mut weld) = spell.weld else { return vec![Notice::Flash { frame: spell.course.span().first }] };
        let mut notices = weld.clear_alarms(self.frames - 1);
        notices.push(Notice::WeldEnd { weld: self.welds, result: weld.finish(spell.course.finish()) });
        notices
    }
}

/// Whether features that were also those of `age` frames ago show a repeat. A table has no pixels to compare, but a
/// sensor's noise never gives the same features twice, unless they hang on few values: a zone that is saturated
/// throughout, or over many frames a zone alone.
fn is_repeat(features: &Features, age: usize) -> bool {
    features.has_zone() && features.zone_level != features.zone_peak && (age == 1 || features.spatter_count > 0.0)
}

fn judge_window(judge: &Judge, on_rig: bool, weld: usize, start_frame: usize, frames: &[Features]) -> Result<Window> {
    let mut window = Window {
        weld,
        start_frame,
        end_frame: start_frame + frames.len() - 1,
        status: Status::Ok,
        probabilities: Vec::new(),
        departures: Vec::new(),
        out_of_range: None,
    };
    if frames.iter().filter(|frame| frame.condition != Condition::Sound).count() > unusable_allowed(judge.model.card())
    {
        window.status = Status::Unseen;
    } else if !is_welding(frames) {
        window.status = Status::NoWeld;
    } else if !on_rig {
        window.status = Status::OtherRig;
    } else if let Some(out_of_range) = judge.model.out_of_range(frames) {
        window.status = Status::OutOfRange;
        window.out_of_range = Some(out_of_range);
    } else if let Some(envelope) = &judge.model.card().envelope {
        window.departures = envelope.departures(frames);
    } else {
        // One at a time, so that a window's digits do not depend on how the frames arrived.
        let probabilities = judge.model.predict(&[frames])?.into_iter().flat_map(|found| found.probabilities);
        window.probabilities = judge.rules.iter().map(|rule| rule.defect.name.clone()).zip(probabilities).collect();
    }
    Ok(window)
}

/// All that a [`Monitor`] finds in a whole input.
#[derive(Default)]
pub(crate) struct Monitored {
    pub windows: Vec<Window>,
    pub welds: Vec<WeldResult>,
    /// The first frame of each.
    pub flashes: Vec<usize>,
}

impl Monitored {
    pub fn new(features: &[Features], judge: &Judge, on_rig: bool) -> Result<Self> {
        let mut monitor = Monitor::new(judge, on_rig);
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
                Notice::Flash { frame } => self.flashes.push(frame),
                _ => {}
            }
        }
    }
}
