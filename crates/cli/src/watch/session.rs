//! What both of `watch`'s threads act on.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pollster::block_on;
use weldscope::detect::Detector;
use weldscope::frames::Size;
use weldscope::{AlarmKind, Notice, Verdict, Watch};

use super::clips::Clips;
use super::lines::{self, Line};
use crate::{Exit, args};

/// The rate is judged over this long, which evens out a camera's bursts.
const RATE_PERIOD: Duration = Duration::from_secs(5);
/// Below this share of the camera's rate, frames are being lost on the way here.
const LEAST_RATE: f64 = 0.9;

#[derive(Clone, Copy)]
pub enum Ending {
    EndOfInput { bytes_left_over: usize },
    Interrupted,
    Failed,
}

/// A moment, and the frames that had been taken by then.
#[derive(Clone, Copy)]
struct Mark(Instant, usize);

impl Mark {
    fn rate_since(self, earlier: Self) -> f64 {
        (self.1 - earlier.1) as f64 / (self.0 - earlier.0).as_secs_f64().max(1e-9)
    }
}

pub struct Session<'a> {
    watch: Watch<'a>,
    args: &'a args::Watch,
    clips: Option<Clips>,
    fps: Option<f64>,
    last_frame: Instant,
    last_heartbeat: Mark,
    /// From when frames have flowed, if they do.
    flow: Option<Mark>,
    finished: Option<Exit>,
}

impl<'a> Session<'a> {
    pub fn start(watch: Watch<'a>, args: &'a args::Watch, size: Size, fps_of_model: Option<f64>) -> Result<Self> {
        let clips = args.save.as_deref().map(|folder| Clips::new(folder, size, args.save_frames)).transpose()?;
        let (now, fps) = (Instant::now(), args.detection.fps.or(fps_of_model));
        let mut session =
            Self { watch, args, clips, fps, last_frame: now, last_heartbeat: Mark(now, 0), flow: None, finished: None };
        session.heartbeat().map(|()| session)
    }

    fn now(&self) -> Mark {
        Mark(Instant::now(), self.watch.totals().frames)
    }

    pub fn take(&mut self, detector: &mut Detector, words: &[u16]) -> Result<()> {
        if self.finished.is_some() {
            return Ok(());
        }
        let notices = block_on(self.watch.push(detector, words))?;
        self.tell(&notices, words)?;
        let now = self.now();
        self.last_frame = now.0;
        let since = *self.flow.get_or_insert(now);
        let Some(fps) = self.fps.filter(|fps| now.0 - since.0 >= RATE_PERIOD.max(Duration::from_secs_f64(50.0 / fps)))
        else {
            return Ok(());
        };
        let rate = now.rate_since(since);
        self.flow = Some(now);
        let slow = || {
            format!("Only {rate:.1} of {fps:.1} frames a second arrive, so some are lost before weldscope sees them.")
        };
        let notices = self.watch.set_alarm(AlarmKind::Slow, (rate < LEAST_RATE * fps).then(slow));
        self.tell(&notices, &[])
    }

    fn tell(&mut self, notices: &[Notice], words: &[u16]) -> Result<()> {
        lines::write_notices(notices)?;
        let is_alarm = notices.iter().any(|notice| matches!(notice, Notice::Alarm { .. }));
        self.clips.as_mut().map_or(Ok(()), |clips| clips.push(words, is_alarm))
    }

    pub fn tick(&mut self) -> Result<()> {
        if self.finished.is_some() {
            return Ok(());
        }
        let stall = self.args.stall.unwrap_or(self.fps.map_or(1.0, |fps| (10.0 / fps).max(1.0)));
        if self.last_frame.elapsed().as_secs_f64() >= stall {
            let notices = self.watch.set_alarm(AlarmKind::Stalled, Some(format!("No frame has come for {stall} s.")));
            self.flow = None;
            self.tell(&notices, &[])?;
            self.clips.as_mut().map_or(Ok(()), Clips::save_now)?;
        }
        if self.last_heartbeat.0.elapsed().as_secs_f64() >= self.args.heartbeat { self.heartbeat() } else { Ok(()) }
    }

    fn heartbeat(&mut self) -> Result<()> {
        let now = self.now();
        let (watch, fps) = (&self.watch, (10.0 * now.rate_since(self.last_heartbeat)).round() / 10.0);
        self.last_heartbeat = now;
        lines::write(&Line::Heartbeat {
            totals: watch.totals(),
            fps,
            welding: watch.is_welding(),
            blind: watch.blind().collect(),
        })
    }

    /// Writes the summary, once.
    pub fn finish(&mut self, ending: Ending) -> Result<Exit> {
        if let Some(exit) = self.finished {
            return Ok(exit);
        }
        self.finished = Some(Exit::Error);
        let notices = self.watch.finish();
        self.tell(&notices, &[])?;
        self.clips.take().map_or(Ok(()), Clips::finish)?;

        let (totals, blind) = (self.watch.totals(), Vec::from_iter(self.watch.blind()));
        let (ended, bytes_left_over) = match ending {
            Ending::EndOfInput { bytes_left_over } => ("end_of_input", bytes_left_over),
            Ending::Interrupted => ("interrupted", 0),
            Ending::Failed => ("error", 0),
        };
        let verdict = match totals {
            _ if totals.failed > 0 => Verdict::Fail,
            _ if totals.passed == 0 || totals.unjudged > 0 || !blind.is_empty() => Verdict::None,
            _ if bytes_left_over > 0 || matches!(ending, Ending::Failed) => Verdict::None,
            _ => Verdict::Pass,
        };
        lines::write(&Line::Summary { verdict, totals, ended, bytes_left_over, blind })?;
        ensure!(
            bytes_left_over == 0,
            "standard input: it ended {bytes_left_over} bytes into a frame. Check --size and the pixel format"
        );
        Ok(*self.finished.insert(if self.args.rules.check && verdict != Verdict::Pass {
            Exit::CheckFailed
        } else {
            Exit::Done
        }))
    }
}
