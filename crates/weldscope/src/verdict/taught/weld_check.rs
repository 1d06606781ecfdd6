//! From one weld's readings to its alarms and its verdict, a frame at a time and in bounded memory.
//!
//! A pool that dies looks like a fault. So a frame that could belong to the weld's fade waits until the weld has gone
//! on for that long, or has ended.

use std::collections::{BTreeMap, VecDeque};

use weldscope_classify::{Card, Departure, Measure, Position, Separation};

use super::follower::{Excursion, Follower};
use super::{Phase, Reading};
use crate::verdict::{AlarmKind, Course, Fault, Notice, Reason, Reasons, Span, Stretch, Verdict, WeldResult};

/// Spatter is watched for this long after a weld, since the drops of its last moments are only then clear of the pool.
const TAIL_FRAMES: usize = 16;
/// An endless weld lists no more dropouts than this. Later ones lengthen the last.
const MOST_DROPOUTS: usize = 100;
/// A seam has resumed after a gap if it goes on for this long.
const RESUMED_FRAMES: usize = 8;
/// Where a weld's start was not seen, a measure must be this many margins off to fail it.
const GROSS_SHARE: f32 = 3.0;
/// A finding is not explained by repeated or damaged frames if it lasts this many times as long.
const LASTING_FACTOR: usize = 4;

/// The frames after a weld that count as its own.
pub(crate) fn tail_frames(separation: &Separation) -> usize {
    TAIL_FRAMES.min(separation.least_gap)
}

#[derive(Debug)]
pub(super) struct WeldCheck<'a> {
    card: &'a Card,
    position: &'a Position,
    /// Its number, if its part has several welds.
    number: Option<usize>,
    /// The input's frame at which it starts.
    start: usize,
    /// From there to its last lit frame.
    frames: usize,
    /// The frames that have been judged. The others wait.
    settled: usize,
    waiting: VecDeque<Reading>,
    followers: Vec<Follower<'a>>,
    /// The dark frames up to the last that was judged.
    gap: Option<Span>,
    dropouts: Vec<Span>,
    /// Each alarm in force, with the last frame that showed its cause.
    alarms: BTreeMap<String, usize>,
    /// For the windows: the furthest that each measure has lain outside since one was last taken, and in the one before.
    recent: [BTreeMap<usize, Excursion>; 2],
    notices: Vec<Notice>,
}

impl<'a> WeldCheck<'a> {
    pub fn new(card: &'a Card, position: &'a Position, number: Option<usize>, start: usize) -> Self {
        Self {
            card,
            position,
            number,
            start,
            frames: 0,
            settled: 0,
            waiting: VecDeque::new(),
            followers: position.bands.iter().map(Follower::new).collect(),
            gap: None,
            dropouts: Vec::new(),
            alarms: BTreeMap::new(),
            recent: Default::default(),
            notices: Vec::new(),
        }
    }

    /// Takes the next frame, and gives the alarms that it raises or clears. They are stamped with the frame `now`.
    pub fn push(&mut self, reading: Reading, now: usize) -> Vec<Notice> {
        self.waiting.push_back(reading);
        if reading.is_lit {
            self.frames = self.settled + self.waiting.len();
        }
        let Position { least_frames, most_frames, usual_frames, fade, .. } = *self.position;
        let body = self.frames.max(least_frames.unwrap_or(0)).saturating_sub(fade);
        while self.settled < body
            && let Some(reading) = self.waiting.pop_front()
        {
            self.settle(&reading, Phase::Body(self.settled), now);
        }
        if reading.is_lit && most_frames.is_some_and(|most| self.frames > most) {
            let fault = Fault::Duration { frames: self.frames, usual: usual_frames };
            self.raise(fault, Span { first: self.start, last: now }, now);
        }
        let over = self.alarms.extract_if(.., |_, last| now - *last > self.card.window);
        self.notices.extend(over.map(|(defect, _)| clear(defect, now)));
        std::mem::take(&mut self.notices)
    }

    fn settle(&mut self, reading: &Reading, phase: Phase, now: usize) {
        let frame = self.start + self.settled;
        self.settled += 1;
        for index in 0..self.followers.len() {
            let Some(excursion) = self.followers[index].push(frame, reading, phase) else { continue };
            let furthest = self.recent[0].entry(index).or_insert(excursion);
            if excursion.share > furthest.share {
                *furthest = excursion;
            }
            self.raise(Fault::Outside(excursion.departure(self.followers[index].band)), excursion.span, now);
        }
        let is_fading = matches!(phase, Phase::Ending { .. });
        if reading.is_lit {
            self.gap = None;
        } else if reading.is_dark() && (!is_fading || self.settled < self.frames) {
            let gap = Span { first: self.gap.map_or(frame, |gap| gap.first), last: frame };
            self.gap = Some(gap);
            let is_near_end = is_fading || gap.first - self.start <= self.card.window / 2;
            let allowed = if is_near_end { self.position.longest_flicker } else { self.position.longest_gap };
            if gap.frames() > allowed || self.dropouts.last().is_some_and(|last| last.first == gap.first) {
                self.note_dropout(gap);
                self.raise(Fault::Dropout, gap, now);
            }
        }
    }

    fn note_dropout(&mut self, gap: Span) {
        let is_full = self.dropouts.len() == MOST_DROPOUTS;
        match self.dropouts.last_mut() {
            Some(last) if is_full || last.first == gap.first => last.last = gap.last,
            _ => self.dropouts.push(gap),
        }
    }

    fn raise(&mut self, fault: Fault, span: Span, now: usize) {
        if self.alarms.insert(fault.name(), now).is_none() {
            self.notices.push(Stretch { weld: self.number, ..Stretch::of(fault, span) }.alarm(now));
        }
    }

    /// What has lain outside in the window that has just become complete. Windows overlap by half.
    pub fn take_departures(&mut self) -> Vec<Departure> {
        let [latest, earlier] = &mut self.recent;
        let mut furthest = std::mem::replace(earlier, std::mem::take(latest));
        for (&index, &excursion) in earlier.iter() {
            if furthest.get(&index).is_none_or(|other| excursion.share > other.share) {
                furthest.insert(index, excursion);
            }
        }
        furthest.into_iter().map(|(index, excursion)| excursion.departure(self.followers[index].band)).collect()
    }

    /// Judges the weld by itself, and gives its last alarms.
    pub fn finish(mut self, course: Course, tail: usize, now: usize) -> (WeldResult, Vec<Notice>) {
        // Without its end, its last frames could as well be its middle. So they are judged only where that is usual.
        if course.after.is_dark || self.card.reference().is_some_and(|reference| reference.trail.least == 0) {
            while self.settled < self.frames + tail
                && let Some(reading) = self.waiting.pop_front()
            {
                self.settle(&reading, Phase::of(self.settled, self.frames, self.position.fade), now);
            }
        }
        let duration = self.duration_fault(&course);
        if let Some(fault @ Fault::Duration { frames, usual }) = duration
            && frames < usual
        {
            self.raise(fault, course.span, now);
        }
        // A gap that it never came back from is its early end. A seam of any length may as well have ended before a flash.
        let least_after = if self.position.least_frames.is_some() { 1 } else { RESUMED_FRAMES };
        let next_starts = self.dropouts.iter().skip(1).map(|gap| gap.first).chain([course.span.last + 1]);
        let dropouts = self.dropouts.iter().zip(next_starts);
        let dropouts = dropouts.filter(|(gap, next)| *next > gap.last + least_after).map(|(gap, _)| gap);
        let mut flagged = Vec::from_iter(duration.map(|fault| Stretch::of(fault, course.span)));
        flagged.extend(dropouts.map(|&gap| Stretch::of(Fault::Dropout, gap)));
        flagged.extend(self.followers.iter().flat_map(Follower::stretches));
        for stretch in &mut flagged {
            // The last means reach into the dark.
            stretch.end_frame = stretch.end_frame.min(course.span.last).max(stretch.start_frame);
            stretch.weld = self.number;
        }

        let doubt = self.doubt(&course, &mut flagged);
        let verdict = match doubt {
            _ if !flagged.is_empty() => Verdict::Fail,
            Some(_) => Verdict::None,
            None => Verdict::Pass,
        };
        let nearest = self.followers.iter().filter_map(|follower| Some((follower.nearest()?, follower.band)));
        let nearest = nearest.max_by(|(a, _), (b, _)| a.share.total_cmp(&b.share));
        let result = WeldResult {
            reasons: Reasons(doubt.into_iter().filter(|_| verdict == Verdict::None).collect()),
            position: self.number,
            band_used: Some(nearest.map_or(0.0, |(excursion, _)| excursion.share)),
            nearest: nearest.map(|(excursion, band)| excursion.departure(band)),
            ..WeldResult::new(course, verdict, flagged)
        };
        self.notices.extend(self.alarms.into_keys().map(|defect| clear(defect, now)));
        (result, self.notices)
    }

    fn duration_fault(&self, course: &Course) -> Option<Fault> {
        let Position { least_frames, most_frames, usual_frames: usual, is_start_seen, .. } = *self.position;
        let is_whole = course.after.is_dark && (course.before.is_dark || !is_start_seen);
        let is_short = is_whole && least_frames.is_some_and(|least| self.frames < least);
        let is_long = most_frames.is_some_and(|most| self.frames > most);
        (is_short || is_long).then_some(Fault::Duration { frames: self.frames, usual })
    }

    /// The weightiest reason why the weld cannot pass. It also drops the findings that what is unseen may explain.
    fn doubt(&self, course: &Course, flagged: &mut Vec<Stretch>) -> Option<Reason> {
        let least_frames = self.position.least_frames;
        let is_full_length = least_frames.map_or(course.is_full_length(self.card), |least| self.frames >= least);
        let may_be_late = self.position.is_start_seen && !course.before.is_dark;
        let is_aligned = least_frames.is_some() && is_full_length && self.duration_fault(course).is_none();
        let mut unaligned = None;
        if may_be_late && !is_aligned && !flagged.is_empty() {
            flagged.retain(|stretch| self.holds_anywhere(stretch));
            unaligned = Some(Reason::Unaligned);
        }
        let of_camera = course.doubt_about_camera(self.card);
        if let Some(Reason::Frozen { frames } | Reason::Damaged { frames }) = of_camera {
            flagged.retain(|stretch| !self.may_be_due_to(stretch, frames));
        }
        let shortest_weld = least_frames.or(self.card.habits.shortest_weld);
        let of_weld = || {
            course.doubt_about_gaps(self.card).or_else(|| {
                let end = course.unseen_end(self.card).filter(|_| !is_full_length)?;
                Some(Reason::EndUnseen { end, frames: self.frames, shortest_weld })
            })
        };
        let is_judged = self.followers.iter().any(|follower| follower.nearest().is_some());
        let too_short = (!is_judged).then_some(Reason::TooFewFrames { frames: self.frames, window: self.card.window });
        of_camera.or_else(of_weld).or(unaligned).or(too_short)
    }

    /// Whether a finding lies at some frames that show nothing new, and does not reach far beyond them.
    fn may_be_due_to(&self, stretch: &Stretch, [first, last]: [usize; 2]) -> bool {
        let is_near = stretch.start_frame <= last + self.card.window && first <= stretch.end_frame + self.card.window;
        let is_lasting =
            stretch.end_frame - stretch.start_frame > LASTING_FACTOR * (last + 1 - first) + self.card.window;
        is_near && !(is_lasting && stretch.mean_of_frames.is_some())
    }

    /// Whether a finding would stand at whatever part of the weld the input began.
    fn holds_anywhere(&self, stretch: &Stretch) -> bool {
        let Some(Fault::Outside(Departure { feature, .. })) = stretch.departure else {
            return stretch.departure == Some(Fault::Dropout);
        };
        let is_steady = feature == Measure::ZoneLevel || feature.is_of_spatter();
        is_steady && stretch.end_frame > self.start + 2 * self.card.window && stretch.band_used > Some(GROSS_SHARE)
    }
}

fn clear(defect: String, frame: usize) -> Notice {
    Notice::Clear { kind: AlarmKind::Defect, defect: Some(defect), frame }
}
