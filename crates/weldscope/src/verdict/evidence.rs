//! From one weld's windows to its alarms and its verdict, a window at a time and in bounded memory.

use std::collections::VecDeque;

use weldscope_classify::{Departure, OutOfRange};

use super::borderline::Signs;
use super::{
    AlarmKind, Course, Fault, Judge, Notice, Reason, Reasons, Span, Status, Stretch, Verdict, WeldResult, Window,
};

/// A defect is sustained where this many windows are flagged, with at most [`GAPS_ALLOWED`] others between them.
/// It was chosen by trial on the held-out verdicts of the paper's welds.
pub(crate) const SUSTAINED: usize = 4;
/// Three windows are enough when each is over halfway from the threshold to 1. Two are not: windows overlap by half,
/// so one stray moment can flag two.
const SUSTAINED_IF_SURE: usize = 3;
/// Far outside a taught limit, one is: a gross event fails a weld however short it is.
const SUSTAINED_IF_FAR: usize = 1;
/// One quiet moment within a fault can unflag two windows, for the same reason.
const GAPS_ALLOWED: usize = 2;
/// A weld with more unjudged windows than this cannot pass. The frames of a single one are seen by its neighbours.
const UNJUDGED_ALLOWED: usize = 1;
/// Under a taught model, this many last windows may lack a zone as the pool fades.
const FADING_WINDOWS: usize = 2;
/// An endless weld lists no more stretches of one kind than this. Later ones lengthen the last.
const MOST_STRETCHES: usize = 1000;

/// A window that shows a symptom.
#[derive(Clone, Copy, Debug)]
struct Flag {
    /// Its place among the weld's windows.
    window: usize,
    start_frame: usize,
    end_frame: usize,
    /// A probability, or the distance from what is typical.
    strength: f64,
    is_sure: bool,
    departure: Option<Departure>,
}

/// The latest flags of some kind: as many as it takes for a symptom to be sustained.
#[derive(Clone, Debug)]
struct Streak {
    flags: VecDeque<Flag>,
    needed: usize,
}

impl Streak {
    fn of(needed: usize) -> Self {
        Self { flags: VecDeque::new(), needed }
    }

    /// Gives the flags, if there are now enough of them close together.
    fn push(&mut self, flag: Flag) -> Option<Vec<Flag>> {
        if self.flags.len() == self.needed {
            self.flags.pop_front();
        }
        self.flags.push_back(flag);
        let is_close = flag.window - self.flags[0].window < self.needed + GAPS_ALLOWED;
        (self.flags.len() == self.needed && is_close).then(|| self.flags.iter().copied().collect())
    }
}

/// One defect, or one feature in one direction, along a weld.
#[derive(Clone, Debug)]
struct Symptom {
    name: String,
    decides: bool,
    any: Streak,
    sure: Streak,
    flagged_windows: usize,
    stretches: Vec<Stretch>,
    /// The greatest strength in the last stretch.
    strongest: f64,
    is_alarmed: bool,
}

impl Symptom {
    fn new(name: String, decides: bool, sustained_if_sure: usize) -> Self {
        Self {
            name,
            decides,
            any: Streak::of(SUSTAINED),
            sure: Streak::of(sustained_if_sure),
            flagged_windows: 0,
            stretches: Vec::new(),
            strongest: f64::MIN,
            is_alarmed: false,
        }
    }

    /// Gives an alarm if the symptom fails a weld, and has just become sustained.
    fn push(&mut self, flag: Flag, frame: usize) -> Option<Notice> {
        self.flagged_windows += 1;
        let of_any = self.any.push(flag);
        let of_sure = if flag.is_sure { self.sure.push(flag) } else { None };
        let is_sustained = of_any.is_some() || of_sure.is_some();
        for flags in of_any.iter().chain(&of_sure) {
            self.extend_stretch(flags);
        }
        if !is_sustained || !self.decides || self.is_alarmed {
            return None;
        }
        self.is_alarmed = true;
        Some(self.stretches.last()?.alarm(frame))
    }

    fn extend_stretch(&mut self, flags: &[Flag]) {
        let (start_frame, end_frame) = (flags[0].start_frame, flags[flags.len() - 1].end_frame);
        let goes_on = self.stretches.last().is_some_and(|last| start_frame <= last.end_frame + 1);
        if !goes_on && self.stretches.len() < MOST_STRETCHES {
            self.stretches.push(Stretch::new(
                self.name.clone(),
                self.decides,
                Span { first: start_frame, last: end_frame },
            ));
            self.strongest = f64::MIN;
        }
        let Some(stretch) = self.stretches.last_mut() else { return };
        stretch.start_frame = stretch.start_frame.min(start_frame);
        stretch.end_frame = end_frame;
        for flag in flags {
            if flag.strength > self.strongest {
                self.strongest = flag.strength;
                stretch.departure = flag.departure.map(Fault::Outside);
                stretch.peak_probability = flag.departure.is_none().then_some(flag.strength);
            }
        }
    }

    /// Whether it has been absent for too long to be sustained.
    fn is_over_by(&self, window: usize) -> bool {
        self.any.flags.back().is_none_or(|last| window - last.window > GAPS_ALLOWED)
    }

    fn clear_alarm(&mut self, frame: usize) -> Option<Notice> {
        let was_alarmed = std::mem::take(&mut self.is_alarmed);
        was_alarmed.then(|| Notice::Clear { kind: AlarmKind::Defect, defect: Some(self.name.clone()), frame })
    }
}

/// What the windows of one weld have shown so far.
#[derive(Debug)]
pub(super) struct WeldEvidence<'a> {
    judge: &'a Judge,
    windows: usize,
    unjudged: usize,
    /// The windows without a zone since the last with one.
    fading: usize,
    first_out_of_range: Option<(usize, OutOfRange)>,
    first_without_zone: Option<[usize; 2]>,
    /// One for each of the judge's rules, or under a taught model for each feature, low and then high.
    symptoms: Vec<Symptom>,
    signs: Signs,
}

impl<'a> WeldEvidence<'a> {
    pub fn new(judge: &'a Judge) -> Self {
        let symptoms = if let Some(envelope) = &judge.model.card().envelope {
            let names = envelope
                .limits
                .iter()
                .flat_map(|limit| [false, true].map(|is_high| limit.feature.name_of_side(is_high)));
            names.map(|name| Symptom::new(name, true, SUSTAINED_IF_FAR)).collect()
        } else {
            judge
                .rules
                .iter()
                .map(|rule| Symptom::new(rule.defect.name.clone(), rule.decides, SUSTAINED_IF_SURE))
                .collect()
        };
        Self {
            judge,
            windows: 0,
            unjudged: 0,
            fading: 0,
            first_out_of_range: None,
            first_without_zone: None,
            symptoms,
            signs: Signs::new(judge),
        }
    }

    /// Takes a window that was complete at `frame`, and gives the alarms that it raises or clears.
    pub fn push(&mut self, window: &Window, frame: usize) -> Vec<Notice> {
        let Window { start_frame, end_frame, status, .. } = *window;
        self.unjudged += usize::from(status != Status::Ok);
        self.fading = if status == Status::NoWeld { self.fading + 1 } else { 0 };
        if let Some(out_of_range) = window.out_of_range {
            self.first_out_of_range.get_or_insert((start_frame, out_of_range));
        } else if status == Status::NoWeld {
            self.first_without_zone.get_or_insert([start_frame, end_frame]);
        }

        self.signs.push(window, self.judge);

        let index = self.windows;
        let flag =
            |strength, is_sure, departure| Flag { window: index, start_frame, end_frame, strength, is_sure, departure };
        let mut notices = Vec::new();
        for ((&(_, probability), rule), symptom) in
            window.probabilities.iter().zip(&self.judge.rules).zip(&mut self.symptoms)
        {
            if probability > rule.defect.threshold {
                let is_sure = probability > rule.sure();
                notices.extend(symptom.push(flag(probability, is_sure, None), frame));
            }
        }
        for departure in &window.departures {
            let name = departure.name();
            let flag = flag((departure.mean - departure.typical).abs(), departure.far, Some(*departure));
            let symptom = self.symptoms.iter_mut().find(|symptom| symptom.name == name);
            notices.extend(symptom.and_then(|symptom| symptom.push(flag, frame)));
        }
        let over = self.symptoms.iter_mut().filter(|symptom| symptom.is_over_by(index));
        notices.extend(over.filter_map(|symptom| symptom.clear_alarm(frame)));
        self.windows += 1;
        notices
    }

    pub fn clear_alarms(&mut self, frame: usize) -> Vec<Notice> {
        self.symptoms.iter_mut().filter_map(|symptom| symptom.clear_alarm(frame)).collect()
    }

    /// Judges the weld by itself, without regard to what else its input holds.
    pub fn finish(self, course: Course) -> WeldResult {
        let flagged: Vec<Stretch> = self.symptoms.iter().flat_map(|symptom| symptom.stretches.clone()).collect();
        let (verdict, reasons) = if flagged.iter().any(|stretch| stretch.decides) {
            (Verdict::Fail, Vec::new())
        } else if let Some(doubt) = self.doubt(&course) {
            (Verdict::None, vec![doubt])
        } else {
            (Verdict::Pass, Vec::new())
        };
        let of_rules = &self.symptoms[..self.judge.rules.len()];
        WeldResult {
            reasons: Reasons(reasons),
            windows: self.windows,
            judged_windows: self.windows - self.unjudged,
            flagged_windows: of_rules.iter().map(|symptom| symptom.flagged_windows).collect(),
            highest_means: self.signs.highest_means,
            ..WeldResult::new(course, verdict, flagged)
        }
    }

    /// The weightiest reason why the weld cannot pass.
    fn doubt(&self, course: &Course) -> Option<Reason> {
        let card = self.judge.model.card();
        let unseen = course.doubt_about_camera(card).or_else(|| self.doubt_about_windows());
        unseen.or_else(|| course.doubt_about_weld(card)).or_else(|| self.signs.borderline.clone())
    }

    fn doubt_about_windows(&self) -> Option<Reason> {
        let Self { windows, unjudged, first_out_of_range, first_without_zone, .. } = *self;
        let faded = if self.judge.is_taught() && self.fading <= FADING_WINDOWS { self.fading } else { 0 };
        if unjudged - faded > UNJUDGED_ALLOWED {
            Some(Reason::UnjudgedWindows { unjudged, windows, first_out_of_range, first_without_zone })
        } else if windows - unjudged < SUSTAINED {
            Some(Reason::WeldTooShort { judged: windows - unjudged })
        } else {
            None
        }
    }
}
