//! Finds the welds in a stream by their zones, and judges each a window at a time.

use weldscope_classify::is_welding;
use weldscope_detect::Features;

use super::course::{CourseLog, Darkness};
use super::evidence::WeldEvidence;
use super::windowing::Windowing;
use super::{Judge, Notice, Status, Window};
use crate::error::Result;

/// A weld ends after this many frames without a zone: the paper's window, so that no shorter dropout splits a seam.
pub(crate) const DARK_FRAMES: usize = 64;

/// Frames with a zone, and the short dark gaps between them. It is a weld once it is a window long.
#[derive(Debug)]
struct Spell<'a> {
    course: CourseLog,
    windowing: Windowing,
    weld: Option<WeldEvidence<'a>>,
}

#[derive(Debug)]
pub(super) struct WindowMonitor<'a> {
    judge: &'a Judge,
    welds: usize,
    spell: Option<Spell<'a>>,
    darkness: Darkness,
    is_lit: bool,
}

impl<'a> WindowMonitor<'a> {
    pub fn new(judge: &'a Judge) -> Self {
        Self { judge, welds: 0, spell: None, darkness: Darkness::default(), is_lit: false }
    }

    pub fn is_lit(&self) -> bool {
        self.is_lit
    }

    pub fn is_welding(&self) -> bool {
        self.spell.as_ref().is_some_and(|spell| spell.weld.is_some())
    }

    pub fn is_busy(&self) -> bool {
        self.spell.is_some()
    }

    /// A window that ends in the dark waits for the next zone, and is dropped if none comes.
    pub fn push(&mut self, frame: usize, features: Features, on_rig: bool) -> Result<Vec<Notice>> {
        let card = self.judge.model.card();
        let shows_zone = features.has_zone() && !features.condition.is_damaged();
        // A damaged frame does not show that the laser is off.
        self.is_lit = shows_zone || (self.is_lit && features.condition.is_damaged());
        if shows_zone && self.spell.is_none() {
            let course = CourseLog::new(frame, self.darkness, card.window);
            self.spell = Some(Spell { course, windowing: Windowing::new(frame), weld: None });
        }
        if shows_zone {
            self.darkness = Darkness::default();
        } else {
            self.darkness.push(frame, features.condition, card.window);
        }
        let Some(spell) = &mut self.spell else { return Ok(Vec::new()) };
        spell.windowing.push(features);
        if !shows_zone {
            spell.course.push_dark(frame, features.condition);
            let is_over = frame - spell.course.span().last >= DARK_FRAMES;
            return Ok(if is_over { self.finish(frame) } else { Vec::new() });
        }

        spell.course.push_zone(frame, features.condition);
        let mut notices = Vec::new();
        while spell.windowing.has_window(card) {
            let weld = spell.weld.get_or_insert_with(|| {
                self.welds += 1;
                notices.push(Notice::WeldStart { weld: self.welds, frame: spell.course.span().first });
                WeldEvidence::new(self.judge)
            });
            let (window, frames) = spell.windowing.window(card, self.welds);
            let window = judged(self.judge, on_rig, window, frames)?;
            let alarms = weld.push(&window, frame);
            notices.push(Notice::Window(window));
            notices.extend(alarms);
            spell.windowing.advance(card);
        }
        Ok(notices)
    }

    /// Ends the weld or the flash that is under way after the frame `now`, if there is one.
    pub fn finish(&mut self, now: usize) -> Vec<Notice> {
        let Some(spell) = self.spell.take() else { return Vec::new() };
        let Some(mut weld) = spell.weld else { return vec![Notice::Flash { frame: spell.course.span().first }] };
        let mut notices = weld.clear_alarms(now);
        notices.push(Notice::WeldEnd { weld: self.welds, result: weld.finish(spell.course.finish()) });
        notices
    }
}

fn judged(judge: &Judge, on_rig: bool, mut window: Window, frames: &[Features]) -> Result<Window> {
    if window.status != Status::Ok {
        return Ok(window);
    }
    if !is_welding(frames) {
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
