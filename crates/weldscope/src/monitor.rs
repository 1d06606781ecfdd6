//! The causal weld rule: one frame in, events out, in constant memory.

use std::collections::VecDeque;

use serde::Serialize;
use weldscope_classify::{Departure, Model, OutOfRange, is_welding};
use weldscope_detect::Features;

use crate::{Result, spoken};

/// A weld ends after this many frames without a zone.
const DARK_FRAMES: usize = 64;

/// Whether a window was judged, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It was judged.
    Ok,
    /// Over 10% of its frames have no zone.
    NoWeld,
    /// A feature lies outside the training range.
    OutOfRange,
    /// The frame size, the frame rate or the setup is not the model's.
    OtherRig,
}

/// Consecutive frames of one weld, judged together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Window {
    /// Its weld, counted from 1.
    pub weld: usize,
    /// Its first frame.
    pub start_frame: usize,
    /// Its last frame.
    pub end_frame: usize,
    /// Whether it was judged.
    pub status: Status,
    /// Each defect's probability. Empty unless a trained model judged it.
    pub probabilities: Vec<f64>,
    /// Where it lies outside what a taught model knows.
    pub departures: Vec<Departure>,
    /// The feature that put it out of range.
    pub out_of_range: Option<OutOfRange>,
}

impl Window {
    /// In a few words, unless it was judged.
    pub(crate) fn why_unjudged(&self) -> Option<String> {
        Some(match (self.status, self.out_of_range) {
            (Status::Ok, _) => return None,
            (_, Some(OutOfRange { feature, mean, range })) => {
                format!("{} too {}", spoken(feature.name()), if mean < range[0] { "low" } else { "high" })
            }
            (Status::NoWeld, _) => "no welding zone".into(),
            _ => "not the model's rig or settings".into(),
        })
    }
}

/// Something that the frames so far have settled.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A run of zones has grown to a window's length, and so is a weld.
    WeldStart {
        /// Its first frame with a zone.
        frame: usize,
    },
    /// A window that lies wholly within its weld.
    Window(Window),
    /// The weld is over.
    WeldEnd {
        /// Its last frame with a zone.
        frame: usize,
    },
    /// A run of zones ended before it was a window long.
    Flash {
        /// Its first frame.
        frame: usize,
    },
}

#[derive(Debug)]
struct Run {
    start: usize,
    last_zone: usize,
    next_window: usize,
    /// The frames from `next_window` on.
    frames: VecDeque<Features>,
}

/// Finds welds and their windows in a stream of features.
#[derive(Debug)]
pub struct Monitor<'a> {
    model: &'a Model,
    pub(crate) on_rig: bool,
    frame: usize,
    welds: usize,
    run: Option<Run>,
}

impl<'a> Monitor<'a> {
    /// Unless the frames come from the model's rig, windows get no probabilities.
    pub fn new(model: &'a Model, on_rig: bool) -> Self {
        Self { model, on_rig, frame: 0, welds: 0, run: None }
    }

    /// Takes the next frame. A window that ends in the dark waits for the next zone, and is dropped if none comes.
    pub fn push(&mut self, features: Features) -> Result<Vec<Event>> {
        let frame = self.frame;
        self.frame += 1;
        if features.has_zone() && self.run.is_none() {
            self.run = Some(Run { start: frame, last_zone: frame, next_window: frame, frames: VecDeque::new() });
        }
        let Some(run) = &mut self.run else { return Ok(Vec::new()) };
        run.frames.push_back(features);
        if !features.has_zone() {
            return Ok(Vec::from_iter((frame - run.last_zone >= DARK_FRAMES).then(|| self.finish()).flatten()));
        }

        run.last_zone = frame;
        let (card, mut events) = (self.model.card(), Vec::new());
        while run.frames.len() >= card.window {
            if run.next_window == run.start {
                self.welds += 1;
                events.push(Event::WeldStart { frame: run.start });
            }
            let frames = &run.frames.make_contiguous()[..card.window];
            let (status, out_of_range) = match self.model.out_of_range(frames) {
                _ if !is_welding(frames) => (Status::NoWeld, None),
                _ if !self.on_rig => (Status::OtherRig, None),
                None => (Status::Ok, None),
                found => (Status::OutOfRange, found),
            };
            // One at a time, so that a window's digits do not depend on how the frames arrived.
            let predictions = if status == Status::Ok { self.model.predict(&[frames])? } else { Vec::new() };
            let envelope = card.envelope.as_ref().filter(|_| status == Status::Ok);
            events.push(Event::Window(Window {
                weld: self.welds,
                start_frame: run.next_window,
                end_frame: run.next_window + card.window - 1,
                status,
                probabilities: predictions.into_iter().flat_map(|prediction| prediction.probabilities).collect(),
                departures: envelope.map(|envelope| envelope.departures(frames)).unwrap_or_default(),
                out_of_range,
            }));
            run.frames.drain(..card.stride());
            run.next_window += card.stride();
        }
        Ok(events)
    }

    /// Ends the run that is under way, if there is one.
    pub fn finish(&mut self) -> Option<Event> {
        self.run.take().map(|run| match run.next_window == run.start {
            true => Event::Flash { frame: run.start },
            false => Event::WeldEnd { frame: run.last_zone },
        })
    }
}
