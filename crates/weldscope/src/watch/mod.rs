//! Judges a live stream: frames in, notices out, in constant memory.

mod camera;
mod notice;

use std::collections::BTreeSet;

use weldscope_detect::{CountRange, Detection, Detector, Features, Plan, Settings};
use weldscope_frames::{Encoding, Frame, Frames, Size};

use self::camera::{Repeats, Surveyor};
pub use self::notice::{AlarmKind, Notice, Totals};
use crate::guard::{NO_SKILL, TOO_NOISY, misleading_range, other_rig};
use crate::tally::{Change, Tally};
use crate::{Error, Event, Input, Judge, Monitor, Origin, Result, Status, Verdict, Window};

/// This many unjudged windows in a row raise an alarm, and this many judged ones clear it.
const UNJUDGED_RUN: usize = 3;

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
    judge: &'a Judge,
    settings: Settings,
    input: Input,
    /// The plan as it was set, and as the last survey left it.
    plans: [Plan; 2],
    surveyor: Surveyor,
    was_noisy: bool,
    repeats: Repeats,
    monitor: Monitor<'a>,
    weld: Option<Tally<'a>>,
    /// Why part of the weld under way, or of the zones that may become one, may be unseen.
    doubt: Option<String>,
    /// The zone's highest peak since the last weld.
    hottest: Option<f64>,
    has_zone: bool,
    /// Whether the last windows were judged, and how many in a row were alike in that.
    run: (bool, usize),
    /// The alarms in force, but for those of defects.
    blind: BTreeSet<AlarmKind>,
    totals: Totals,
    notices: Vec<Notice>,
}

impl<'a> Watch<'a> {
    /// Refuses whatever would leave every weld without a verdict. `fps` is the camera's rate, if known.
    pub fn new(judge: &'a Judge, settings: Settings, size: Size, fps: Option<f64>) -> Result<Self> {
        settings.validate()?;
        let range = settings.range.ok_or_else(|| {
            Error::Invalid(
                "a stream needs a fixed range, and neither the model nor the setup has one. Run `weldscope analyze` on a \
                 recording of a good weld from this camera, and give the range that it prints as --range LO HI"
                    .into(),
            )
        })?;
        let plan = Plan::new(&settings, size, Encoding::UNSIGNED, CountRange::of_values(range, Encoding::UNSIGNED)?);
        let input = Input { fps, origin: Some(Origin::new(&settings, size)), ..Input::default() };
        let mut bars = other_rig(&input, &judge.model.card().rig);
        bars.extend((!judge.can_fail()).then(|| NO_SKILL.into()));
        if !bars.is_empty() {
            return Err(Error::Invalid(format!("no weld could be judged. {}", bars.join(" "))));
        }
        let plan = plan?;
        Ok(Self {
            frozen_after: 16,
            judge,
            settings,
            input,
            plans: [plan.clone(), plan],
            surveyor: Surveyor::default(),
            was_noisy: false,
            repeats: Repeats::default(),
            monitor: Monitor::new(&judge.model, true),
            weld: None,
            doubt: None,
            hottest: None,
            has_zone: false,
            run: (true, 0),
            blind: BTreeSet::new(),
            totals: Totals::default(),
            notices: Vec::new(),
        })
    }

    /// Takes any number of whole frames, end to end.
    pub async fn push(&mut self, detector: &mut Detector, mut words: &[u16]) -> Result<Vec<Notice>> {
        let size = self.plans[0].size();
        if !words.len().is_multiple_of(size.pixels()) {
            return Err(Error::Invalid(format!("{} pixels are not whole frames of {size}", words.len())));
        }
        while !words.is_empty() {
            let frames = self.surveyor.frames_under_this_plan(self.totals.frames, size);
            let (now, later) = words.split_at(words.len().min(frames.saturating_mul(size.pixels())));
            let frames = Frames::new(now, size, Encoding::UNSIGNED);
            for (frame, found) in frames.iter().zip(detector.detect(&self.plans[1], frames).await?) {
                self.take(frame, found)?;
            }
            words = later;
        }
        Ok(std::mem::take(&mut self.notices))
    }

    /// Raises an alarm that only the caller's clock can know of, or with no message clears it. A weld during which
    /// frames were missed cannot pass.
    pub fn set_alarm(&mut self, kind: AlarmKind, message: Option<String>) -> Vec<Notice> {
        self.set_blind(kind, message);
        std::mem::take(&mut self.notices)
    }

    /// Ends the weld that is under way. It cannot pass if the laser was still on.
    pub fn finish(&mut self) -> Vec<Notice> {
        const CUT_SHORT: &str = "The stream ended while the laser was on, so part of the weld is unseen.";
        if self.has_zone && self.weld.is_some() {
            self.doubt.get_or_insert(CUT_SHORT.into());
        } else if self.has_zone {
            self.set_blind(AlarmKind::Unjudged, Some(CUT_SHORT.into()));
        }
        self.monitor.finish().into_iter().for_each(|event| self.on_event(event));
        std::mem::take(&mut self.notices)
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
        self.weld.is_some()
    }

    fn take(&mut self, frame: Frame<'_>, found: Detection) -> Result<()> {
        let (index, features) = (self.totals.frames, Features::new(&found, frame.encoding));
        (self.totals.frames, self.has_zone) = (index + 1, features.has_zone());
        if self.has_zone {
            self.hottest = Some(self.hottest.map_or(features.zone_peak, |peak| peak.max(features.zone_peak)));
            // Before the first frame there was no weld to miss.
            if index > 0 && self.blind().any(|kind| kind != AlarmKind::Unjudged) {
                self.doubt.get_or_insert_with(|| "The laser was on during an alarm about the camera.".into());
            }
        }
        self.set_blind(AlarmKind::Stalled, None);
        let is_frozen = self.repeats.push(frame, found) + 1 >= self.frozen_after && self.frozen_after > 0;
        let frozen = || format!("The camera is frozen or blank: {} frames in a row are the same.", self.frozen_after);
        self.set_blind(AlarmKind::Frozen, is_frozen.then(frozen));
        self.monitor.push(features)?.into_iter().for_each(|event| self.on_event(event));

        if let Some(survey) = self.surveyor.push(index, frame, self.has_zone, &self.settings) {
            let plan = self.plans[0].clone().adapted_to(&survey);
            let is_noisy = plan.raised_for_noise();
            // One survey sees one moment, and a burst of spatter can fill it.
            let was_noisy = std::mem::replace(&mut self.was_noisy, is_noisy);
            self.surveyor.rest(index, is_noisy);
            if was_noisy || !is_noisy {
                (self.plans[1], self.monitor.on_rig) = (plan, !is_noisy);
                self.set_blind(AlarmKind::Noisy, is_noisy.then(|| TOO_NOISY.into()));
            }
        }
        Ok(())
    }

    fn on_event(&mut self, event: Event) {
        let number = self.totals.welds + 1;
        match event {
            Event::WeldStart { frame } => {
                self.weld = Some(Tally::new(self.judge, frame));
                self.notices.push(Notice::WeldStart { weld: number, frame });
            }
            Event::Window(window) => self.on_window(window),
            Event::WeldEnd { frame } => {
                let (Some(tally), doubt) = (self.weld.take(), self.doubt.take()) else { return };
                let (changes, mut result) = tally.finish(frame);
                let bar = misleading_range(&self.input, &self.judge.model.card().rig, self.hottest.take());
                if let Some(reason) = bar.or(doubt.filter(|_| result.verdict != Verdict::Fail)) {
                    (result.verdict, result.reason) = (Verdict::None, Some(reason));
                }
                self.announce(changes);
                self.set_blind(AlarmKind::Unjudged, result.reason.clone());
                let Totals { welds, passed, unjudged, failed, .. } = &mut self.totals;
                *welds += 1;
                *[passed, unjudged, failed][result.verdict as usize] += 1;
                self.notices.push(Notice::WeldEnd { weld: number, result });
            }
            Event::Flash { frame } => {
                (self.hottest, self.doubt, self.totals.flashes) = (None, None, self.totals.flashes + 1);
                self.notices.push(Notice::Flash { frame });
            }
        }
    }

    fn on_window(&mut self, window: Window) {
        let changes = self.weld.as_mut().map(|tally| tally.push(&window)).unwrap_or_default();
        let why = window.why_unjudged();
        let Window { weld, start_frame, end_frame, status, probabilities, departures, out_of_range } = window;
        let probabilities = self.judge.rules.iter().map(|rule| rule.defect.name.clone()).zip(probabilities).collect();
        self.notices.push(Notice::Window {
            weld,
            start_frame,
            end_frame,
            status,
            probabilities,
            departures,
            out_of_range,
        });
        self.announce(changes);

        let is_judged = status == Status::Ok;
        self.run = (is_judged, if self.run.0 == is_judged { self.run.1 + 1 } else { 1 });
        if self.run.1 >= UNJUDGED_RUN {
            let message = why.map(|why| format!("{UNJUDGED_RUN} windows in a row could not be judged: {why}."));
            self.set_blind(AlarmKind::Unjudged, message);
        }
    }

    fn last_frame(&self) -> usize {
        self.totals.frames.saturating_sub(1)
    }

    fn announce(&mut self, changes: Vec<Change>) {
        let (kind, frame) = (AlarmKind::Defect, self.last_frame());
        for change in changes {
            self.totals.alarms += usize::from(matches!(change, Change::Raised(_)));
            self.notices.push(match change {
                Change::Raised(stretch) => {
                    Notice::Alarm { kind, frame, message: stretch.to_string(), defect: Some(stretch.defect) }
                }
                Change::Cleared(defect) => Notice::Clear { kind, frame, defect: Some(defect) },
            });
        }
    }

    fn set_blind(&mut self, kind: AlarmKind, message: Option<String>) {
        let frame = self.last_frame();
        let Some(message) = message else {
            return self.notices.extend(self.blind.remove(&kind).then_some(Notice::Clear {
                kind,
                defect: None,
                frame,
            }));
        };
        // After the last zone, a gap in the stream hides nothing of this weld.
        if self.has_zone && kind != AlarmKind::Unjudged {
            self.doubt.get_or_insert_with(|| format!("{message} Part of the weld may be unseen."));
        }
        if self.blind.insert(kind) {
            self.totals.alarms += 1;
            self.notices.push(Notice::Alarm { kind, defect: None, frame, message });
        }
    }
}
