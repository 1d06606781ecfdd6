//! Finds the welds in a stream as a reference tells them apart, and has each checked against its position.

use weldscope_classify::{Card, Position, Reference};
use weldscope_detect::Features;

use super::alignment::Made;
use super::parts::Parts;
use super::weld_check::{WeldCheck, tail_frames};
use super::{Gauge, Reading, WEAK_WELD_FRAMES};
use crate::verdict::course::{CourseLog, Darkness};
use crate::verdict::windowing::Windowing;
use crate::verdict::{Notice, Reason, Status, Verdict, WeldResult};

/// A weld of a part is kept, to be judged again, up to this many times the longest weld's usual length.
const KEPT_LENGTHS: usize = 4;

/// Lit frames and the gaps between them. It is a weld once it is long enough, and a flash if it never is.
#[derive(Debug)]
struct Spell<'a> {
    course: CourseLog,
    has_zone: bool,
    is_cued: bool,
    windowing: Windowing,
    /// All its readings until it is a weld, and in a part of several welds also after that.
    readings: Vec<Reading>,
    weld: Option<Weld<'a>>,
}

#[derive(Debug)]
struct Weld<'a> {
    /// In its part, from 0.
    index: usize,
    /// An extra weld has neither.
    position: Option<&'a Position>,
    check: Option<WeldCheck<'a>>,
    windows: usize,
    judged_windows: usize,
    was_off_rig: bool,
}

#[derive(Debug)]
pub(in crate::verdict) struct TaughtMonitor<'a> {
    card: &'a Card,
    reference: &'a Reference,
    gauge: Gauge,
    darkness: Darkness,
    spell: Option<Spell<'a>>,
    is_lit: bool,
    last_lit: usize,
    welds: usize,
    /// A seam is a part by itself, and needs none.
    parts: Option<Parts<'a>>,
    kept_frames: usize,
}

impl<'a> TaughtMonitor<'a> {
    pub fn new(card: &'a Card, reference: &'a Reference) -> Self {
        let longest = reference.positions.iter().map(|position| position.usual_frames).max().unwrap_or(0);
        Self {
            card,
            reference,
            gauge: Gauge::new(reference.separation),
            darkness: Darkness::default(),
            spell: None,
            is_lit: false,
            last_lit: 0,
            welds: 0,
            parts: reference.has_several_welds().then(|| Parts::new(card, reference)),
            kept_frames: if reference.has_several_welds() { KEPT_LENGTHS * longest } else { 0 },
        }
    }

    /// Lets a whole part wait for the input's end, so that any later weld is named as extra.
    pub fn be_patient(&mut self) {
        self.parts.iter_mut().for_each(|parts| parts.is_patient = true);
    }

    pub fn is_lit(&self) -> bool {
        self.is_lit
    }

    pub fn is_welding(&self) -> bool {
        self.spell.as_ref().is_some_and(|spell| spell.weld.is_some())
    }

    pub fn is_busy(&self) -> bool {
        self.spell.is_some() || self.parts.as_ref().is_some_and(Parts::is_open)
    }

    pub fn push(&mut self, frame: usize, features: Features, on_rig: bool) -> Vec<Notice> {
        let reading = self.gauge.push(&features);
        if !features.condition.is_damaged() {
            self.is_lit = reading.is_lit;
        }
        if reading.is_lit {
            self.last_lit = frame;
            self.spell.get_or_insert_with(|| Spell {
                course: CourseLog::new(frame, self.darkness, self.card.window),
                has_zone: false,
                is_cued: false,
                windowing: Windowing::new(frame),
                readings: Vec::new(),
                weld: None,
            });
            self.darkness = Darkness::default();
        } else {
            self.darkness.push(frame, features.condition, self.card.window);
        }
        let mut notices = Vec::new();
        if let Some(mut spell) = self.spell.take() {
            spell.windowing.push(features);
            self.follow(&mut spell, frame, reading, &mut notices);
            if reading.is_lit {
                self.cut_windows(&mut spell, on_rig, &mut notices);
            }
            if self.is_over(&spell, frame) {
                self.end(spell, frame, &mut notices);
            } else {
                self.spell = Some(spell);
            }
        }
        if let Some(parts) = self.parts.as_mut().filter(|_| self.spell.is_none()) {
            parts.stay_dark(frame);
            notices.extend(parts.take_notices());
        }
        notices
    }

    fn follow(&mut self, spell: &mut Spell<'a>, frame: usize, reading: Reading, notices: &mut Vec<Notice>) {
        if reading.is_lit {
            spell.course.push_zone(frame, reading.condition);
            spell.has_zone |= reading.has_zone;
            spell.is_cued |= reading.is_cued;
        } else {
            spell.course.push_dark(frame, reading.condition);
        }
        if let Some(weld) = &mut spell.weld {
            notices.extend(weld.check.iter_mut().flat_map(|check| check.push(reading, frame)));
            if spell.readings.len() < self.kept_frames {
                spell.readings.push(reading);
            }
            return;
        }
        spell.readings.push(reading);
        let span = spell.course.span();
        let is_laser = spell.is_cued || (spell.has_zone && span.frames() >= WEAK_WELD_FRAMES);
        if is_laser && span.frames() >= self.reference.separation.least_weld {
            let mut weld = self.start_weld(span.first, frame, notices);
            if let Some(check) = &mut weld.check {
                notices.extend(spell.readings.iter().flat_map(|&reading| check.push(reading, frame)));
            }
            spell.weld = Some(weld);
        }
    }

    fn start_weld(&mut self, start: usize, now: usize, notices: &mut Vec<Notice>) -> Weld<'a> {
        let index = self.parts.as_mut().map(|parts| parts.start_weld(start, now));
        notices.extend(self.parts.iter_mut().flat_map(Parts::take_notices));
        self.welds += 1;
        notices.push(Notice::WeldStart { weld: self.welds, frame: start });
        let position = self.reference.positions.get(index.unwrap_or(0));
        let check = position.map(|position| WeldCheck::new(self.card, position, index.map(|index| index + 1), start));
        Weld { index: index.unwrap_or(0), position, check, windows: 0, judged_windows: 0, was_off_rig: false }
    }

    fn cut_windows(&self, spell: &mut Spell<'a>, on_rig: bool, notices: &mut Vec<Notice>) {
        let Some(weld) = &mut spell.weld else { return };
        weld.was_off_rig |= !on_rig;
        while spell.windowing.has_window(self.card) {
            let (mut window, _) = spell.windowing.window(self.card, self.welds);
            let departures = weld.check.as_mut().map(WeldCheck::take_departures).unwrap_or_default();
            if window.status == Status::Ok && !on_rig {
                window.status = Status::OtherRig;
            } else if window.status == Status::Ok {
                window.departures = departures;
                weld.judged_windows += 1;
            }
            weld.windows += 1;
            notices.push(Notice::Window(window));
            spell.windowing.advance(self.card);
        }
    }

    /// Within the time that a weld should take, no gap ends it: that is a dropout.
    fn is_over(&self, spell: &Spell<'a>, frame: usize) -> bool {
        let span = spell.course.span();
        if spell.weld.is_none() && !spell.is_cued {
            return !self.is_lit;
        }
        let wait = least_frames(spell).min(self.parts.as_ref().map_or(usize::MAX, Parts::longest_wait));
        frame - span.last >= self.reference.separation.least_gap && frame + 1 - span.first >= wait
    }

    fn end(&mut self, spell: Spell<'a>, now: usize, notices: &mut Vec<Notice>) {
        let Some(weld) = spell.weld else {
            // A drop is no flash, nor are surroundings that light up without a zone.
            if spell.is_cued {
                let frame = spell.course.span().first;
                self.parts.iter_mut().for_each(|parts| parts.add_flash(frame));
                notices.push(Notice::Flash { frame });
            }
            return;
        };
        let course = spell.course.finish();
        let mut result = match weld.check {
            Some(check) => {
                let (result, last_alarms) = check.finish(course, tail_frames(&self.reference.separation), now);
                notices.extend(last_alarms);
                result
            }
            None => WeldResult::extra(course, weld.index + 1),
        };
        (result.windows, result.judged_windows) = (weld.windows, weld.judged_windows);
        if weld.was_off_rig {
            let (windows, unjudged) = (weld.windows, weld.windows - weld.judged_windows);
            result.withhold(&[Reason::UnjudgedWindows {
                unjudged,
                windows,
                first_out_of_range: None,
                first_without_zone: None,
            }]);
            result.flagged.retain(|_| result.verdict == Verdict::Fail);
        }
        match &mut self.parts {
            Some(parts) => parts.end_weld(Made { result, readings: spell.readings }, now),
            None => notices.push(Notice::WeldEnd { weld: self.welds, result }),
        }
        notices.extend(self.parts.iter_mut().flat_map(Parts::take_notices));
    }

    /// The camera has sent nothing since the frame `now`. Ends the part, unless the stream seems only to be held up.
    pub fn pause(&mut self, now: usize, is_long: bool) -> Option<Vec<Notice>> {
        let has_had_its_time =
            self.spell.as_ref().is_none_or(|spell| spell.course.span().frames() >= least_frames(spell));
        let ends_lit = self.reference.trail.least == 0 && self.reference.positions[0].least_frames.is_some();
        if self.is_lit && !(ends_lit && has_had_its_time) {
            return None;
        }
        let index = self.spell.as_ref().and_then(|spell| spell.weld.as_ref()).map(|weld| weld.index);
        if !is_long && self.parts.as_ref().is_some_and(|parts| !parts.may_end_after(index, now - self.last_lit)) {
            return None;
        }
        let notices = self.end_all(now, Parts::pause);
        (self.gauge, self.darkness, self.is_lit) = (Gauge::new(self.reference.separation), Darkness::default(), false);
        Some(notices)
    }

    /// Nothing comes after the frame `now`.
    pub fn finish(&mut self, now: usize) -> Vec<Notice> {
        self.end_all(now, Parts::finish)
    }

    fn end_all(&mut self, now: usize, end_part: fn(&mut Parts<'a>, usize)) -> Vec<Notice> {
        let mut notices = Vec::new();
        if let Some(spell) = self.spell.take() {
            self.end(spell, now, &mut notices);
        }
        if let Some(parts) = &mut self.parts {
            end_part(parts, now);
            notices.extend(parts.take_notices());
        }
        notices
    }
}

fn least_frames(spell: &Spell<'_>) -> usize {
    spell.weld.as_ref().and_then(|weld| weld.position?.least_frames).unwrap_or(0)
}
