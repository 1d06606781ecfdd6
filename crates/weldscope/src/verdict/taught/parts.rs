//! Gathers welds into parts, and finds those that are missing or extra.

use weldscope_classify::{Card, Measure, Reference};

use super::alignment::{Aligner, Made};
use super::schedule::{Schedule, is_enough, is_like};
use crate::verdict::{AlarmKind, Fault, Notice, PartResult, Reason, Reasons, Span, Stretch, Verdict, WeldResult};

/// A whole part is over once the laser has stayed off for this many of its longest jumps.
const RESTING_JUMPS: usize = 2;

/// A part that has no verdict yet. It has at least one weld, or one is under way.
#[derive(Debug, Default)]
struct Part {
    welds: Vec<Made>,
    /// The dark frames before it.
    lead: usize,
    first_flash: Option<usize>,
    flashes: usize,
    is_missing_told: bool,
}

/// What the input shows after a part's last weld.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum After {
    /// All that the camera had to show of the part.
    Seen,
    /// This many dark frames, and then the input's end.
    EndOfInput(usize),
}

#[derive(Debug)]
pub(super) struct Parts<'a> {
    card: &'a Card,
    schedule: Schedule<'a>,
    /// Whether a part may wait long for more welds, as it can in a file.
    pub is_patient: bool,
    open: Option<Part>,
    /// A whole part that more welds followed at once. They are either the next part, or extra.
    held: Option<Part>,
    /// The frame from which the next part's lead counts.
    origin: usize,
    told: usize,
    notices: Vec<Notice>,
}

impl<'a> Parts<'a> {
    pub fn new(card: &'a Card, reference: &'a Reference) -> Self {
        let schedule = Schedule(reference);
        Self { card, schedule, is_patient: false, open: None, held: None, origin: 0, told: 0, notices: Vec::new() }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn last_weld(&self) -> Option<&Made> {
        self.open.as_ref()?.welds.last()
    }

    fn is_last(&self, weld: &Made) -> bool {
        weld.position() + 1 >= self.schedule.welds()
    }

    /// The position of a weld that starts at a frame, from 0. An extra one's lies past the reference's.
    pub fn start_weld(&mut self, start: usize, now: usize) -> usize {
        if let Some(position) = self.position_in_open_part(start) {
            if position >= self.schedule.welds() {
                self.alarm(Fault::Extra, position, Span { first: start, last: now }, now);
            } else {
                self.tell_missing(Some(position), now);
            }
            return position;
        }
        if let Some(last) = self.last_weld() {
            let (may_be_extra, end) = (self.is_last(last), last.result.end_frame);
            if may_be_extra && self.held.is_none() && self.open.as_ref().is_some_and(|part| !self.is_stub(part)) {
                self.held = self.open.take();
            } else {
                self.close(After::Seen, now);
            }
            self.origin = self.origin_after(end);
        }
        self.open = Some(Part { lead: start.saturating_sub(self.origin), ..Part::default() });
        0
    }

    /// Where the next recording would begin, if recordings are played one after the other.
    fn origin_after(&self, last_lit: usize) -> usize {
        last_lit + 1 + self.schedule.0.trail.least
    }

    fn position_in_open_part(&self, start: usize) -> Option<usize> {
        let last = self.last_weld()?;
        let (delay, gap) = (start - last.result.start_frame, start - last.result.end_frame - 1);
        let may_be_next_part = is_like(gap, self.schedule.between_parts());
        if self.is_last(last) {
            let is_endless = last.position() + 1 >= 2 * self.schedule.welds();
            let is_extra = is_like(gap, self.schedule.jumps()) && !may_be_next_part && !is_endless;
            return is_extra.then_some(last.position() + 1);
        }
        // A file holds one part as a rule, so there even a weld that is overdue is one of its own.
        let overdue = self.is_patient.then_some(last.position() + 1);
        let position = self.schedule.position_after(last.position(), delay).or(overdue)?;
        let may_be_over = may_be_next_part && !self.is_patient && !self.is_stub(self.open.as_ref()?);
        (!may_be_over || is_like(delay, self.schedule.delay(last.position(), position))).then_some(position)
    }

    /// The most frames that a weld may be waited for through a gap. While it is not sure which weld it is, that must
    /// not reach into any next one.
    pub fn longest_wait(&self) -> usize {
        let is_odd =
            |weld: &Made| weld.result.faults().any(|fault| matches!(fault.departure, Some(Fault::Duration { .. })));
        let is_sure = self.open.as_ref().is_some_and(|part| !part.welds.is_empty() && !part.welds.iter().any(is_odd));
        if is_sure { usize::MAX } else { self.schedule.shortest_delay() - self.schedule.shortest_delay() / 8 }
    }

    /// Whether it has so few welds that they are rather extra ones of the part before.
    fn is_stub(&self, part: &Part) -> bool {
        2 * part.welds.len() <= self.schedule.welds()
    }

    pub fn end_weld(&mut self, weld: Made, now: usize) {
        self.open.get_or_insert_default().welds.push(weld);
        if self.open.as_ref().is_some_and(|part| !self.is_stub(part))
            && let Some(held) = self.held.take()
        {
            self.tell(held, After::Seen, now);
        }
    }

    pub fn add_flash(&mut self, frame: usize) {
        if let Some(part) = &mut self.open {
            part.first_flash.get_or_insert(frame);
            part.flashes += 1;
        }
    }

    /// The laser has been off up to a frame.
    pub fn stay_dark(&mut self, now: usize) {
        let Some(last) = self.last_weld() else { return };
        let (start, end) = (last.result.start_frame, last.result.end_frame);
        let is_over = if self.is_last(last) {
            !self.is_patient && now - end > RESTING_JUMPS * self.schedule.jumps().most
        } else {
            let next = self.schedule.position_after(last.position(), now - start);
            self.tell_missing(next, now);
            next.is_none() && (!self.is_patient || now - end > self.schedule.delay(0, self.schedule.welds() - 1).most)
        };
        if is_over {
            self.close(After::Seen, now);
            self.origin = self.origin_after(end);
        }
    }

    /// Raises the alarm, once for a part, if the `next` weld that can still come is not the one after the last.
    fn tell_missing(&mut self, next: Option<usize>, now: usize) {
        let Some(last) = self.last_weld() else { return };
        let due = last.position() + 1;
        let slot = self.slot(last, due, now);
        // Those that are held against the part before may not be a part at all.
        if next != Some(due)
            && self.held.is_none()
            && let Some(part) = &mut self.open
            && !std::mem::replace(&mut part.is_missing_told, true)
        {
            self.alarm(Fault::Missing { may_be_first: false }, due, slot, now);
        }
    }

    fn alarm(&mut self, fault: Fault, position: usize, span: Span, now: usize) {
        self.tell_moment(&Stretch { weld: Some(position + 1), ..Stretch::of(fault, span) }, now);
    }

    /// An alarm about a moment is over as soon as it is told.
    fn tell_moment(&mut self, fault: &Stretch, now: usize) {
        let clear = Notice::Clear { kind: AlarmKind::Defect, defect: Some(fault.defect.clone()), frame: now };
        self.notices.extend([fault.alarm(now), clear]);
    }

    /// The frames up to `now` that a weld should have taken, going by another of its part.
    fn slot(&self, known: &Made, position: usize, now: usize) -> Span {
        let (from, start) = (known.position(), known.result.start_frame);
        let first = if position > from {
            start + self.schedule.delay(from, position).least
        } else {
            start.saturating_sub(self.schedule.delay(position, from).least)
        };
        let last = first + self.schedule.0.positions[position].usual_frames.saturating_sub(1);
        Span { first: first.min(now), last: last.min(now) }
    }

    /// Whether a weld at this position, and so many dark frames after it, are how a taught recording ends.
    pub fn may_end_after(&self, position: Option<usize>, dark_frames: usize) -> bool {
        let position = position.or(self.last_weld().map(Made::position));
        position.is_none_or(|position| position + 1 >= self.schedule.welds())
            || is_enough(dark_frames, self.schedule.0.trail)
    }

    /// The camera has stopped after the frame `now`, and will go on with another part.
    pub fn pause(&mut self, now: usize) {
        self.close(After::Seen, now);
        self.origin = now + 1;
    }

    /// Nothing comes after the frame `now`.
    pub fn finish(&mut self, now: usize) {
        let dark_frames = self.last_weld().map_or(0, |last| now - last.result.end_frame);
        self.close(After::EndOfInput(dark_frames), now);
    }

    fn close(&mut self, after: After, now: usize) {
        let Some(mut part) = self.open.take() else { return };
        if let Some(mut held) = self.held.take() {
            let first = held.welds.last().map_or(0, Made::position) + 1;
            let extras = (first..).zip(part.welds).map(|(position, weld)| Made {
                result: WeldResult::extra(weld.result.course, position + 1),
                readings: Vec::new(),
            });
            held.welds.extend(extras);
            if let Some(extra) = held.welds.iter().find(|weld| weld.position() == first) {
                self.alarm(Fault::Extra, first, extra.result.course.span, now);
            }
            part = held;
        }
        self.tell(part, after, now);
    }

    fn tell(&mut self, mut part: Part, after: After, now: usize) {
        let trail = part.welds.last().map_or(0, |last| now - last.result.end_frame);
        let aligner = Aligner { card: self.card, schedule: self.schedule, lead: part.lead, trail };
        let may_be_first = aligner.realign(&mut part.welds, now);
        aligner.check_timing(&mut part.welds).iter().for_each(|fault| self.tell_moment(fault, now));
        let (Some(first), Some(last)) = (part.welds.first(), part.welds.last()) else { return };
        // A recording shows a part's ends if it has the dark frames that the taught ones had, or more than a jump.
        let shows_end =
            |dark_frames, taught| is_enough(dark_frames, taught) || self.schedule.exceeds_jumps(dark_frames);
        let is_start_seen = self.told > 0 || shows_end(part.lead, self.schedule.0.lead);
        let is_end_seen = match after {
            After::Seen => true,
            After::EndOfInput(dark_frames) => shows_end(dark_frames, self.schedule.0.trail),
        };
        let is_absent = |position: &usize| part.welds.binary_search_by_key(position, Made::position).is_err();
        let absent = Vec::from_iter((0..self.schedule.welds()).filter(is_absent));
        // Welds beyond the ends of a recording that was cut short are unseen, and not missing.
        let is_missing = |position: &usize| {
            let is_within = (first.position()..last.position()).contains(position);
            is_within || (is_start_seen && is_end_seen)
        };
        let missing = Vec::from_iter(absent.iter().copied().filter(is_missing).map(|position| {
            let nearest = part.welds.iter().rfind(|weld| weld.position() < position).unwrap_or(first);
            let fault = Fault::Missing { may_be_first: may_be_first && position + 1 == self.schedule.welds() };
            Stretch { weld: Some(position + 1), ..Stretch::of(fault, self.slot(nearest, position, now)) }
        }));
        if let Some(stretch) = missing.first().filter(|_| !part.is_missing_told) {
            self.tell_moment(stretch, now);
        }

        let mut doubts = Vec::new();
        if missing.len() < absent.len() {
            doubts.push(Reason::PartCutShort { found: part.welds.len(), expected: self.schedule.welds() });
        }
        if part.flashes > self.card.habits.flashes.saturating_mul(part.welds.len()) {
            doubts.extend(part.first_flash.map(|frame| Reason::Flash { frame }));
        }
        let mut welds = Vec::from_iter(part.welds.into_iter().map(|weld| weld.result));
        excuse_earlier_spatter(&mut welds);
        if !is_start_seen && !absent.is_empty() {
            // Which weld is which is then a guess.
            for weld in &mut welds {
                weld.withhold(&doubts[..doubts.len().min(1)]);
                weld.flagged.retain(|_| weld.verdict == Verdict::Fail);
            }
        }
        self.told += 1;
        self.notices
            .push(Notice::PartEnd { part: self.told, result: PartResult::new(welds, missing, Reasons(doubts)) });
    }
}

/// Drops fly on into the next weld. So one that only has much spatter after another that had too, and no burst of its
/// own, is not named as faulty.
fn excuse_earlier_spatter(welds: &mut [WeldResult]) {
    let measure = |stretch: &Stretch| match stretch.departure {
        Some(Fault::Outside(departure)) if departure.is_high() && departure.feature.is_of_spatter() => {
            Some(departure.feature)
        }
        _ => None,
    };
    for later in 1..welds.len() {
        let is_explained = welds[later].verdict == Verdict::Fail
            && welds[later - 1].faults().any(|stretch| measure(stretch).is_some())
            && welds[later]
                .faults()
                .all(|stretch| measure(stretch).is_some_and(|measure| measure != Measure::SpatterSurge));
        if is_explained {
            welds[later].withhold(&[Reason::EarlierSpatter]);
            welds[later].flagged.clear();
        }
    }
}
