//! From one weld's windows to its alarms and its verdict, a window at a time and in bounded memory.

use std::collections::VecDeque;

use weldscope_classify::{Departure, Feature};

use crate::verdict::{GAPS_ALLOWED, SUSTAINED, SUSTAINED_IF_SURE};
use crate::{Judge, Status, Stretch, Verdict, WeldResult, Window, counted};

/// A weld with more windows than this unjudged cannot pass.
const UNJUDGED_ALLOWED: usize = 1;
/// Under a taught model, this many last windows may lack a zone as the pool fades.
const FADING_WINDOWS: usize = 2;
/// An endless weld lists no more stretches of one kind than this. Later ones lengthen the last.
const MOST_STRETCHES: usize = 1000;

#[derive(Clone, Copy, Debug)]
struct Flag {
    window: usize,
    start_frame: usize,
    /// A probability, or the distance from what is typical.
    strength: f64,
    departure: Option<Departure>,
}

/// One defect, or one feature in one direction.
#[derive(Clone, Debug, Default)]
struct Channel {
    /// The last flags, and the last that were sure.
    recent: [VecDeque<Flag>; 2],
    flags: usize,
    stretches: Vec<(f64, Stretch)>,
    is_alarmed: bool,
}

/// A failing defect has become sustained, or has been absent for too long to be so.
#[derive(Debug)]
pub(crate) enum Change {
    Raised(Stretch),
    Cleared(String),
}

#[derive(Debug)]
pub(crate) struct Tally<'a> {
    judge: &'a Judge,
    start_frame: usize,
    windows: usize,
    unjudged: usize,
    /// The windows without a zone since the last with one.
    fading: usize,
    first_out_of_range: Option<Window>,
    first_without_zone: Option<[usize; 2]>,
    channels: Vec<Channel>,
}

impl<'a> Tally<'a> {
    pub fn new(judge: &'a Judge, start_frame: usize) -> Self {
        let channels = if judge.is_taught() { 2 * Feature::ALL.len() } else { judge.rules.len() };
        Self {
            judge,
            start_frame,
            windows: 0,
            unjudged: 0,
            fading: 0,
            first_out_of_range: None,
            first_without_zone: None,
            channels: vec![Channel::default(); channels],
        }
    }

    pub fn push(&mut self, window: &Window) -> Vec<Change> {
        self.unjudged += usize::from(window.status != Status::Ok);
        self.fading = if window.status == Status::NoWeld { self.fading + 1 } else { 0 };
        if window.out_of_range.is_some() {
            self.first_out_of_range.get_or_insert_with(|| window.clone());
        } else if window.status == Status::NoWeld {
            self.first_without_zone.get_or_insert([window.start_frame, window.end_frame]);
        }
        let flag =
            |strength, departure| Flag { window: self.windows, start_frame: window.start_frame, strength, departure };
        let mut changes = Vec::new();
        for (index, (&probability, rule)) in window.probabilities.iter().zip(&self.judge.rules).enumerate() {
            if probability > rule.defect.threshold {
                let is_sure = probability > rule.defect.threshold.midpoint(1.0);
                let kind = (rule.defect.name.as_str(), rule.decides);
                changes.extend(self.channels[index].push(flag(probability, None), is_sure, kind, window.end_frame));
            }
        }
        for departure in &window.departures {
            let channel = &mut self.channels[2 * departure.feature as usize + usize::from(departure.is_high())];
            let flag = flag((departure.mean - departure.typical).abs(), Some(*departure));
            changes.extend(channel.push(flag, departure.far, (&departure.name(), true), window.end_frame));
        }
        let is_over =
            |channel: &Channel| channel.recent[0].back().is_none_or(|last| self.windows - last.window > GAPS_ALLOWED);
        changes.extend(self.channels.iter_mut().filter(|channel| is_over(channel)).filter_map(Channel::clear));
        self.windows += 1;
        changes
    }

    /// Ends every alarm, and judges the weld by its windows alone.
    pub fn finish(mut self, end_frame: usize) -> (Vec<Change>, WeldResult) {
        let changes = self.channels.iter_mut().filter_map(Channel::clear).collect();
        let stretches = self.channels.iter_mut().flat_map(|channel| channel.stretches.drain(..));
        let flagged: Vec<Stretch> = stretches.map(|(_, stretch)| stretch).collect();
        let (verdict, reason) = match self.doubt() {
            _ if flagged.iter().any(|stretch| stretch.decides) => (Verdict::Fail, None),
            None => (Verdict::Pass, None),
            reason => (Verdict::None, reason),
        };
        let result = WeldResult {
            start_frame: self.start_frame,
            end_frame,
            verdict,
            reason,
            windows: self.windows,
            judged_windows: self.windows - self.unjudged,
            flagged_windows: self.channels[..self.judge.rules.len()].iter().map(|channel| channel.flags).collect(),
            flagged,
        };
        (changes, result)
    }

    /// Why too little of a weld was seen for it to pass.
    fn doubt(&self) -> Option<String> {
        let faded = if self.judge.is_taught() && self.fading <= FADING_WINDOWS { self.fading } else { 0 };
        if self.unjudged - faded <= UNJUDGED_ALLOWED {
            let judged = self.windows - self.unjudged;
            let too_short = || {
                format!(
                    "The weld is too short: {} could be judged, and a verdict needs {SUSTAINED}.",
                    counted(judged, "window")
                )
            };
            return (judged < SUSTAINED).then(too_short);
        }
        let mut reason = format!("{} of the weld's {} windows could not be judged.", self.unjudged, self.windows);
        if let Some(Window { start_frame, out_of_range: Some(cause), .. }) = &self.first_out_of_range {
            reason += &format!(
                " From frame {start_frame}, {cause}. Check the lens, filter, exposure and material, or train a model on this process."
            );
        }
        if let Some([start, end]) = self.first_without_zone {
            reason += &format!(
                " The welding zone vanishes between frames {start} and {end}. Check that part of the seam for a laser dropout or a blocked view."
            );
        }
        Some(reason)
    }
}

impl Channel {
    fn push(&mut self, flag: Flag, is_sure: bool, (name, decides): (&str, bool), end_frame: usize) -> Option<Change> {
        self.flags += 1;
        let mut is_sustained = false;
        for (recent, needed) in
            self.recent.iter_mut().zip([SUSTAINED, SUSTAINED_IF_SURE]).take(1 + usize::from(is_sure))
        {
            recent.push_back(flag);
            recent.drain(..recent.len().saturating_sub(needed));
            if recent.len() < needed || flag.window - recent[0].window >= needed + GAPS_ALLOWED {
                continue;
            }
            is_sustained = true;
            let start_frame = recent[0].start_frame;
            let goes_on = |(_, last): &(f64, Stretch)| start_frame <= last.end_frame + 1;
            if !self.stretches.last().is_some_and(goes_on) && self.stretches.len() < MOST_STRETCHES {
                let defect = name.to_owned();
                let new = Stretch { defect, decides, start_frame, end_frame, peak_probability: None, departure: None };
                self.stretches.push((f64::MIN, new));
            }
            let (strongest, stretch) = self.stretches.last_mut()?;
            (stretch.start_frame, stretch.end_frame) = (stretch.start_frame.min(start_frame), end_frame);
            for flag in recent.iter() {
                if flag.strength > *strongest {
                    *strongest = flag.strength;
                    stretch.departure = flag.departure.map(|departure| departure.to_string());
                    stretch.peak_probability = flag.departure.is_none().then_some(flag.strength);
                }
            }
        }
        let is_new = is_sustained && decides && !std::mem::replace(&mut self.is_alarmed, true);
        self.stretches.last().filter(|_| is_new).map(|(_, stretch)| Change::Raised(stretch.clone()))
    }

    fn clear(&mut self) -> Option<Change> {
        let (_, last) = self.stretches.last().filter(|_| std::mem::take(&mut self.is_alarmed))?;
        Some(Change::Cleared(last.defect.clone()))
    }
}
