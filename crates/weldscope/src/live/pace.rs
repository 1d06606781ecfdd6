//! Whether frames come as fast as the camera makes them, by the caller's clock.

use std::time::Duration;

use super::Blindness;

/// The rate is judged over this long, which evens out a camera's bursts.
const RATE_PERIOD: Duration = Duration::from_secs(5);
/// And over at least this many frames, so that one late frame of a slow camera raises no alarm.
const RATE_FRAMES: f64 = 50.0;
/// Below this share of the camera's rate, frames are being lost on the way here.
const LEAST_RATE: f64 = 0.9;
/// By default a stream has stalled after this many seconds, or this many frames' time if that is longer. A busy
/// computer can hold a pipe up for less.
const STALL_SECONDS: f64 = 1.0;
const STALL_FRAMES: f64 = 10.0;
/// A triggered camera has stopped after this many seconds, or as many frames' time as a stall takes.
const PAUSE_SECONDS: f64 = 0.2;

/// How long no frame has come for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    /// A busy computer could explain it.
    Short,
    Long,
}

/// A moment, and the frames that had been taken by then.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub time: Duration,
    pub frames: usize,
}

impl Mark {
    pub fn rate_since(self, earlier: Self) -> f64 {
        (self.frames - earlier.frames) as f64 / self.time.saturating_sub(earlier.time).as_secs_f64().max(1e-9)
    }
}

/// What the clock shows.
pub(super) enum Reading {
    Unchanged,
    AtFullRate,
    Blind(Blindness),
}

#[derive(Debug)]
pub(super) struct Pace {
    fps: Option<f64>,
    last_frame: Mark,
    /// From when frames have flowed, if they do.
    flow: Option<Mark>,
}

impl Pace {
    pub fn new(fps: Option<f64>) -> Self {
        Self { fps, last_frame: Mark::default(), flow: None }
    }

    fn at_least_ten_frames(&self, seconds: f64) -> f64 {
        self.fps.map_or(seconds, |fps| (STALL_FRAMES / fps).max(seconds))
    }

    /// Whether the camera seems to have stopped.
    pub fn pause(&self, now: Mark) -> Option<Pause> {
        let silence = now.time.saturating_sub(self.last_frame.time).as_secs_f64();
        if now.frames > self.last_frame.frames || silence < self.at_least_ten_frames(PAUSE_SECONDS) {
            return None;
        }
        Some(if silence < self.at_least_ten_frames(STALL_SECONDS) { Pause::Short } else { Pause::Long })
    }

    /// Forgets the rate so far, since a pause between parts loses no frames.
    pub fn restart(&mut self) {
        self.flow = None;
    }

    pub fn read(&mut self, now: Mark, stall_seconds: Option<f64>) -> Reading {
        if now.frames > self.last_frame.frames {
            self.last_frame = now;
            return self.rate(now);
        }
        let seconds = stall_seconds.unwrap_or(self.at_least_ten_frames(STALL_SECONDS));
        if now.time.saturating_sub(self.last_frame.time).as_secs_f64() < seconds {
            return Reading::Unchanged;
        }
        self.flow = None;
        Reading::Blind(Blindness::Stalled { seconds })
    }

    fn rate(&mut self, now: Mark) -> Reading {
        let since = *self.flow.get_or_insert(now);
        let Some(fps) = self.fps else { return Reading::Unchanged };
        if now.time.saturating_sub(since.time).as_secs_f64() < RATE_PERIOD.as_secs_f64().max(RATE_FRAMES / fps) {
            return Reading::Unchanged;
        }
        self.flow = Some(now);
        match now.rate_since(since) {
            arriving_fps if arriving_fps < LEAST_RATE * fps => Reading::Blind(Blindness::Slow { arriving_fps, fps }),
            _ => Reading::AtFullRate,
        }
    }
}
