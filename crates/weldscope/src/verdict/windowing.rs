//! Cuts a weld into windows, and tells whether each can be judged.

use std::collections::VecDeque;

use weldscope_classify::Card;
use weldscope_detect::{Condition, Features};

use super::course::unusable_allowed;
use super::{Status, Window};

/// The frames of a weld that are not yet past all their windows.
#[derive(Debug)]
pub(super) struct Windowing {
    next_start: usize,
    frames: VecDeque<Features>,
}

impl Windowing {
    pub fn new(start: usize) -> Self {
        Self { next_start: start, frames: VecDeque::new() }
    }

    pub fn push(&mut self, features: Features) {
        self.frames.push_back(features);
    }

    pub fn has_window(&self, card: &Card) -> bool {
        self.frames.len() >= card.window
    }

    /// The next window, which must be whole, and its frames. It is `unseen` or `ok`, and is yet to be judged.
    pub fn window(&mut self, card: &Card, weld: usize) -> (Window, &[Features]) {
        let frames = &self.frames.make_contiguous()[..card.window];
        let unusable = frames.iter().filter(|frame| frame.condition != Condition::Sound).count();
        let window = Window {
            weld,
            start_frame: self.next_start,
            end_frame: self.next_start + card.window - 1,
            status: if unusable > unusable_allowed(card) { Status::Unseen } else { Status::Ok },
            probabilities: Vec::new(),
            departures: Vec::new(),
            out_of_range: None,
        };
        (window, frames)
    }

    pub fn advance(&mut self, card: &Card) {
        self.frames.drain(..card.stride());
        self.next_start += card.stride();
    }
}
