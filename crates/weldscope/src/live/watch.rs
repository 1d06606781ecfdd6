use std::collections::BTreeSet;
use std::time::Duration;

use weldscope_detect::{CountRange, Detector, Plan, Settings};
use weldscope_frames::{Encoding, Frame, Frames, Size};

use super::Blindness;
use super::camera::NoiseWatch;
use super::pace::{Mark, Pace, Pause, Reading};
use super::seams::{Ended, Seams};
use crate::advice::Advice;
use crate::error::{Error, Result};
use crate::input::{Input, SourceTag};
use crate::measure::{FrameChecker, Measured};
use crate::setup::check_positive;
use crate::verdict::applicability::{misleading_range, other_rig};
use crate::verdict::{
    AlarmKind, Judge, Monitor, Notice, PartResult, Reason, Reasons, Totals, Verdict, WeldResult, WhyUnjudged,
};

/// This many unjudged windows in a row raise an alarm, and this many judged ones clear it. One stray moment can
/// spoil two, since windows overlap by half.
const WINDOWS_IN_A_ROW: usize = 3;

/// How a stream ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The camera had no more.
    EndOfInput {
        /// The bytes of a last frame that was not whole.
        bytes_left_over: usize,
    },
    /// The user stopped it.
    Interrupted,
    /// Reading or detection failed.
    Failed,
}

/// The last windows that were all judged, or all not.
#[derive(Clone, Copy, Debug)]
struct WindowsInARow {
    were_judged: bool,
    count: usize,
}

/// Watches frames of unsigned 16-bit counts. It gives the same windows as an [`crate::Analysis`] with the same range,
/// however the frames are grouped.
///
/// ```
/// use weldscope::classify::Model;
/// use weldscope::detect::{Detector, Settings};
/// use weldscope::frames::Size;
/// use weldscope::{AlarmKind, Judge, JudgeOptions, Notice, Scene, Simulation, Watch};
///
/// # pollster::block_on(async {
/// let judge = Judge::new(Model::builtin()?, &JudgeOptions::default())?;
/// let settings = Settings { range: Some([520.0, 11_600.0]), ..judge.model().card().rig.settings() };
/// let (mut watch, mut detector) = (Watch::new(&judge, settings, Size::PUBLISHED, None)?, Detector::cpu());
///
/// let (mut camera, mut notices) = (Simulation::new(Scene::Faulty).into_recording()?, Vec::new());
/// for index in 0..1000 {
///     let frame = camera.frames(index..index + 1).await?.get(0);
///     notices.extend(watch.push(&mut detector, frame.words).await?);
/// }
/// assert!(notices.iter().any(|notice| matches!(notice, Notice::Alarm { kind: AlarmKind::Defect, .. })));
/// # Ok::<(), weldscope::Error>(())
/// # }).unwrap();
/// ```
#[derive(Debug)]
pub struct Watch<'a> {
    /// This many equal frames in a row mean that the camera is frozen. With 0, none do.
    pub frozen_after: usize,
    /// The seconds without a frame that mean that the stream has stalled. By default 1, or the time of ten frames.
    pub stall_seconds: Option<f64>,
    judge: &'a Judge,
    input: Input,
    noise: NoiseWatch,
    checker: FrameChecker,
    /// The frames in a row, up to the last, that are all the same.
    equal_frames: usize,
    seams: Seams<'a>,
    /// Why the first weld without a verdict has none.
    first_unjudged: Option<Reason>,
    pace: Pace,
    last_heartbeat: Mark,
    monitor: Monitor<'a>,
    /// Why part of the weld under way, or of the zones that may become one, may be unseen.
    doubt: Option<Reason>,
    /// The zone's highest peak since the last weld.
    hottest: Option<f64>,
    is_lit: bool,
    in_a_row: WindowsInARow,
    /// The alarms in force, but for those of defects.
    blind: BTreeSet<AlarmKind>,
    totals: Totals,
    notices: Vec<Notice>,
}

impl<'a> Watch<'a> {
    /// The usual [`Self::frozen_after`]. A camera that sends each frame a few times stays well below it.
    pub const FROZEN_AFTER: usize = 16;

    /// Refuses whatever would leave every weld without a verdict. `fps` is the camera's rate, if known.
    pub fn new(judge: &'a Judge, settings: Settings, size: Size, fps: Option<f64>) -> Result<Self> {
        settings.validate()?;
        check_positive("the frame rate", fps)?;
        let range = settings.range.ok_or_else(|| Error::Advised {
            cause: "a stream needs a fixed range, and neither the model nor the setup has one.".into(),
            advice: Advice::GiveRange,
        })?;
        let range = CountRange::of_values(range, Encoding::UNSIGNED)?;
        let input = Input { fps, origin: Some(SourceTag::new(&settings, size)), ..Input::default() };
        let mut bars = other_rig(&input, judge.rig());
        if !judge.can_fail() {
            bars.push(Reason::NoSkill);
        }
        if !bars.is_empty() {
            return Err(Error::Invalid(format!("no weld could be judged. {}", Reasons(bars))));
        }
        let plan = Plan::new(&settings, size, Encoding::UNSIGNED, range)?;
        Ok(Self {
            frozen_after: Self::FROZEN_AFTER,
            stall_seconds: None,
            judge,
            input,
            noise: NoiseWatch::new(settings, plan),
            checker: FrameChecker::default(),
            equal_frames: 0,
            seams: Seams::new(judge),
            first_unjudged: None,
            pace: Pace::new(fps.or(judge.rig().fps)),
            last_heartbeat: Mark::default(),
            monitor: Monitor::new(judge, true),
            doubt: None,
            hottest: None,
            is_lit: false,
            in_a_row: WindowsInARow { were_judged: true, count: 0 },
            blind: BTreeSet::new(),
            totals: Totals::default(),
            notices: Vec::new(),
        })
    }

    /// Takes any number of whole frames, end to end.
    pub async fn push(&mut self, detector: &mut Detector, mut words: &[u16]) -> Result<Vec<Notice>> {
        let size = self.noise.plan().size();
        if !words.len().is_multiple_of(size.pixels()) {
            return Err(Error::Invalid(format!("{} pixels are not whole frames of {size}", words.len())));
        }
        while !words.is_empty() {
            let frames = self.noise.frames_under_this_plan(self.totals.frames);
            let (now, later) = words.split_at(words.len().min(frames.saturating_mul(size.pixels())));
            let frames = Frames::new(now, size, Encoding::UNSIGNED);
            self.noise.glance_at(frames.get(0));
            let measured = self.checker.measure(detector, (self.noise.settings(), self.noise.plan()), frames).await?;
            for (frame, measured) in frames.iter().zip(measured) {
                self.take(frame, measured)?;
            }
            words = later;
        }
        Ok(std::mem::take(&mut self.notices))
    }

    /// Takes the time since the stream began, and raises or clears the `stalled` and `slow` alarms. Under a taught
    /// model it also ends a part after which the camera has stopped. Call it after each [`Self::push`], and a few times
    /// a second between them.
    pub fn tick(&mut self, elapsed: Duration) -> Vec<Notice> {
        let now = Mark { time: elapsed, frames: self.totals.frames };
        if let Some(notices) = self.pace.pause(now).and_then(|pause| self.monitor.pause(pause == Pause::Long)) {
            self.is_lit = false;
            self.pass_on(notices);
            let held = self.seams.pause();
            self.announce(held);
            self.pace.restart();
        }
        match self.pace.read(now, self.stall_seconds) {
            Reading::Unchanged => {}
            Reading::AtFullRate => self.clear(AlarmKind::Slow),
            Reading::Blind(blindness) => self.raise(blindness),
        }
        std::mem::take(&mut self.notices)
    }

    /// The state of the stream, at a time since it began.
    pub fn heartbeat(&mut self, elapsed: Duration) -> Notice {
        let now = Mark { time: elapsed, frames: self.totals.frames };
        let rate = now.rate_since(std::mem::replace(&mut self.last_heartbeat, now));
        Notice::Heartbeat {
            totals: self.totals.clone(),
            fps: (10.0 * rate).round() / 10.0,
            welding: self.is_welding(),
            blind: self.blind().collect(),
        }
    }

    /// Raises an alarm that only the caller can know of, or with no message clears it. A weld during which frames were
    /// missed cannot pass.
    pub fn set_alarm(&mut self, kind: AlarmKind, message: Option<String>) -> Vec<Notice> {
        match message {
            Some(message) => self.raise_alarm(kind, message),
            None => self.clear(kind),
        }
        std::mem::take(&mut self.notices)
    }

    /// Ends a stream whose camera had no more. If the laser was still on, its weld is judged as a file's would be.
    pub fn finish(&mut self) -> Vec<Notice> {
        self.finish_as(Ending::EndOfInput { bytes_left_over: 0 })
    }

    /// Ends the weld that is under way. It cannot pass if the stream was broken off with the laser on.
    pub fn finish_as(&mut self, ending: Ending) -> Vec<Notice> {
        if self.is_lit && !self.is_welding() {
            self.raise_alarm(AlarmKind::Unjudged, Reason::StreamEnded.to_string());
        } else if self.is_lit && ending != (Ending::EndOfInput { bytes_left_over: 0 }) {
            self.doubt.get_or_insert(Reason::StreamEnded);
        }
        let notices = self.monitor.finish();
        self.pass_on(notices);
        let held = self.seams.finish();
        self.announce(held);
        std::mem::take(&mut self.notices)
    }

    /// The verdict on the whole stream, after [`Self::finish`]. It passes only if a weld did, and all were seen.
    pub fn verdict(&self, ending: Ending) -> Verdict {
        if self.totals.failed > 0 {
            Verdict::Fail
        } else if self.reasons(ending).is_empty() {
            Verdict::Pass
        } else {
            Verdict::None
        }
    }

    /// Why the whole stream cannot pass.
    fn reasons(&self, ending: Ending) -> Reasons {
        let mut reasons = Vec::new();
        if self.totals.welds == 0 {
            reasons.push(Reason::NoWeld { window: self.judge.least_weld() });
        } else {
            reasons.extend(self.seams.doubts());
            reasons.extend(self.first_unjudged.clone());
        }
        if self.monitor.is_busy() || self.seams.is_holding() {
            reasons.push(Reason::StreamEnded);
        }
        if !matches!(ending, Ending::EndOfInput { bytes_left_over: 0 } | Ending::Interrupted) {
            reasons.push(Reason::StreamBroken);
        }
        if reasons.is_empty() {
            reasons.extend(self.blind().next().map(Reason::EndedDuringAlarm));
        }
        reasons.dedup();
        Reasons(reasons)
    }

    /// The last notice of a stream, with its [`Self::verdict`].
    pub fn summary(&self, ending: Ending) -> Notice {
        let (ended, bytes_left_over) = match ending {
            Ending::EndOfInput { bytes_left_over } => ("end_of_input", bytes_left_over),
            Ending::Interrupted => ("interrupted", 0),
            Ending::Failed => ("error", 0),
        };
        let (totals, blind) = (self.totals.clone(), self.blind().collect());
        let verdict = self.verdict(ending);
        let reasons = if verdict == Verdict::None { self.reasons(ending) } else { Reasons::default() };
        Notice::Summary { verdict, reasons, totals, ended, bytes_left_over, blind }
    }

    /// What the stream has shown so far.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// The alarms in force that mean that welds are not being judged.
    pub fn blind(&self) -> impl Iterator<Item = AlarmKind> {
        self.blind.iter().copied()
    }

    /// Whether a weld is under way.
    pub fn is_welding(&self) -> bool {
        self.monitor.is_welding()
    }

    fn take(&mut self, frame: Frame<'_>, Measured { features, is_unchanged, .. }: Measured) -> Result<()> {
        let index = self.totals.frames;
        self.totals.frames += 1;
        let is_damaged = features.condition.is_damaged();
        let notices = self.monitor.push(features)?;
        self.is_lit = self.monitor.is_lit();
        if self.is_lit && !is_damaged {
            self.hottest = Some(self.hottest.map_or(features.zone_peak, |peak| peak.max(features.zone_peak)));
            let of_camera = self.blind().find(|&kind| kind != AlarmKind::Unjudged);
            // Before the first frame there was no weld to miss.
            if index > 0 && self.doubt.is_none() {
                self.doubt = of_camera.map(Reason::WeldingDuringAlarm);
            }
        }
        self.clear(AlarmKind::Stalled);
        self.equal_frames = if is_unchanged { self.equal_frames + 1 } else { 1 };
        if self.equal_frames >= self.frozen_after && self.frozen_after > 0 {
            self.raise(Blindness::Frozen { frames: self.frozen_after });
        } else {
            self.clear(AlarmKind::Frozen);
        }
        self.pass_on(notices);
        if !self.monitor.is_busy() {
            let held = self.seams.stay_dark(index);
            self.announce(held);
        }

        if self.noise.push(index, frame, self.is_lit || features.has_zone()) {
            self.monitor.on_rig = !self.noise.plan().raised_for_noise();
            if self.monitor.on_rig { self.clear(AlarmKind::Noisy) } else { self.raise(Blindness::Noisy) }
        }
        Ok(())
    }

    /// Adds what is known of the camera to the monitor's notices.
    fn pass_on(&mut self, notices: Vec<Notice>) {
        let mut notices = notices.into_iter().peekable();
        while let Some(notice) = notices.next() {
            match notice {
                Notice::Window(window) => {
                    let why_unjudged = window.why_unjudged();
                    self.notices.push(Notice::Window(window));
                    while let Some(of_defect) =
                        notices.next_if(|next| matches!(next, Notice::Alarm { .. } | Notice::Clear { .. }))
                    {
                        self.tell(of_defect);
                    }
                    self.count_window(why_unjudged);
                }
                Notice::WeldStart { frame, .. } => {
                    let held = self.seams.start_weld(frame);
                    self.announce(held);
                    self.tell(notice);
                }
                Notice::WeldEnd { weld, result } => {
                    let result = self.with_doubts_about_camera(result);
                    let ended = self.seams.end_weld(weld, result);
                    self.announce(ended);
                }
                Notice::PartEnd { part, result } => self.end_part(part, result),
                Notice::Flash { frame } => {
                    let held = self.seams.end_flash(frame);
                    self.announce(held);
                    self.totals.flashes += 1;
                    self.tell(notice);
                }
                other => self.tell(other),
            }
        }
        if !self.monitor.is_busy() {
            (self.hottest, self.doubt) = (None, None);
        }
    }

    fn count_window(&mut self, why_unjudged: Option<WhyUnjudged>) {
        let were_judged = why_unjudged.is_none();
        let count = if self.in_a_row.were_judged == were_judged { self.in_a_row.count + 1 } else { 1 };
        self.in_a_row = WindowsInARow { were_judged, count };
        if count >= WINDOWS_IN_A_ROW {
            match why_unjudged {
                Some(why) => self.raise(Blindness::Unjudged { windows: WINDOWS_IN_A_ROW, why }),
                None => self.clear(AlarmKind::Unjudged),
            }
        }
    }

    fn with_doubts_about_camera(&mut self, mut result: WeldResult) -> WeldResult {
        let doubt = self.doubt.take();
        if let Some(bar) = misleading_range(&self.input, self.judge.rig(), self.hottest.take()) {
            result.withhold(&[bar]);
        } else if result.verdict != Verdict::Fail {
            result.withhold(doubt.as_slice());
        }
        result
    }

    /// A doubt about the camera holds for every part that was open when it arose.
    fn end_part(&mut self, part: usize, mut result: PartResult) {
        if result.verdict != Verdict::Fail {
            result.withhold(self.doubt.as_slice());
        }
        self.seams.count_welds(&result.welds);
        self.count_verdict(result.verdict, &result.reasons, result.welds.len());
        self.tell(Notice::PartEnd { part, result });
    }

    /// Tells a weld's final verdict.
    fn announce(&mut self, ended: Option<Ended>) {
        let Some(Ended { number, result }) = ended else { return };
        self.count_verdict(result.verdict, &result.reasons, 1);
        self.tell(Notice::WeldEnd { weld: number, result });
    }

    fn count_verdict(&mut self, verdict: Verdict, reasons: &Reasons, welds: usize) {
        if let Some(reason) = reasons.0.first() {
            self.first_unjudged.get_or_insert_with(|| reason.clone());
            self.raise_alarm(AlarmKind::Unjudged, reasons.to_string());
        } else {
            self.clear(AlarmKind::Unjudged);
        }
        self.totals.welds += welds;
        self.totals.parts += 1;
        match verdict {
            Verdict::Pass => self.totals.passed += 1,
            Verdict::None => self.totals.unjudged += 1,
            Verdict::Fail => self.totals.failed += 1,
        }
    }

    fn tell(&mut self, notice: Notice) {
        self.totals.alarms += usize::from(matches!(notice, Notice::Alarm { .. }));
        self.notices.push(notice);
    }

    fn last_frame(&self) -> usize {
        self.totals.frames.saturating_sub(1)
    }

    fn raise(&mut self, blindness: Blindness) {
        self.raise_alarm(blindness.kind(), blindness.to_string());
    }

    fn raise_alarm(&mut self, kind: AlarmKind, message: String) {
        // After the last zone, a gap in the stream hides nothing of this weld.
        if self.is_lit && kind != AlarmKind::Unjudged {
            self.doubt.get_or_insert_with(|| Reason::AlarmWhileWelding { kind, message: message.clone() });
        }
        if self.blind.insert(kind) {
            self.tell(Notice::Alarm { kind, defect: None, frame: self.last_frame(), message });
        }
    }

    fn clear(&mut self, kind: AlarmKind) {
        if self.blind.remove(&kind) {
            self.tell(Notice::Clear { kind, defect: None, frame: self.last_frame() });
        }
    }
}
