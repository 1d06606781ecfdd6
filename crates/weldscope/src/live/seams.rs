//! A stream has no end at which to count its welds, so this tells a seam that resumes from the next part's.
//!
//! A dropout leaves two pieces of which at least one is shorter than the model's own welds, and is itself shorter than
//! those. So the pass of a short weld is held back until the laser has stayed off for that long.

use crate::verdict::count::Count;
use crate::verdict::{Judge, Reason, Verdict, WeldResult};

/// The last spell of zones that has ended.
#[derive(Clone, Copy, Debug)]
enum Earlier {
    Weld { end_frame: usize, frames: usize, is_full_length: bool },
    Flash { frame: usize },
}

/// A weld whose verdict is final.
pub(super) struct Ended {
    pub number: usize,
    pub result: WeldResult,
}

#[derive(Debug)]
pub(super) struct Seams<'a> {
    judge: &'a Judge,
    count: Count,
    earlier: Option<Earlier>,
    held: Option<(usize, WeldResult)>,
}

impl<'a> Seams<'a> {
    pub fn new(judge: &'a Judge) -> Self {
        Self { judge, count: Count::default(), earlier: None, held: None }
    }

    /// Why the whole stream cannot pass.
    pub fn doubts(&self) -> Vec<Reason> {
        self.count.doubts(self.judge.welds, self.judge)
    }

    pub fn is_holding(&self) -> bool {
        self.held.is_some()
    }

    /// The longest that a dropout can be. A model that does not know its welds' length goes by the weld at hand.
    fn longest_dropout(&self, frames_at_hand: usize) -> usize {
        let card = self.judge.model.card();
        match card.reference() {
            Some(reference) if reference.positions[0].least_frames.is_none() => reference.separation.least_rest,
            _ => card.habits.shortest_weld.unwrap_or(frames_at_hand),
        }
    }

    fn allows_flashes(&self) -> bool {
        self.judge.model.card().habits.flashes > 0
    }

    /// Takes a weld that has ended, and gives it back unless its pass must wait.
    pub fn end_weld(&mut self, number: usize, mut result: WeldResult) -> Option<Ended> {
        let (frames, card) = (result.course.span.frames(), self.judge.model.card());
        let is_full_length = match card.reference() {
            // Where any length will do, none shows that a seam is whole.
            Some(reference) => reference.positions[0].least_frames.is_some_and(|least| frames >= least),
            None => result.course.is_full_length(card),
        };
        self.count.add_weld(result.start_frame, result.end_frame);
        if result.verdict == Verdict::Pass {
            result.withhold(self.doubt_from_earlier(number, &result, is_full_length).as_slice());
        }
        self.earlier = Some(Earlier::Weld { end_frame: result.end_frame, frames, is_full_length });
        let is_another_expected = self.judge.welds.is_some_and(|expected| number < expected);
        if result.verdict == Verdict::Pass && !is_full_length && !is_another_expected {
            self.held = Some((number, result));
            return None;
        }
        Some(Ended { number, result })
    }

    fn doubt_from_earlier(&self, number: usize, weld: &WeldResult, is_full_length: bool) -> Option<Reason> {
        let own_frames = weld.course.span.frames();
        match (self.earlier?, self.judge.welds) {
            (_, Some(expected)) if number > expected => {
                Some(Reason::MoreWelds { found: number, expected, first_break: self.count.first_break })
            }
            (Earlier::Flash { frame }, _) => {
                let is_near = weld.start_frame - frame < self.longest_dropout(own_frames);
                (is_near && !self.allows_flashes()).then_some(Reason::Flash { frame })
            }
            (Earlier::Weld { end_frame, frames, is_full_length: was_full_length }, None) => {
                let is_near = weld.start_frame - end_frame < self.longest_dropout(frames.max(own_frames));
                (is_near && !(is_full_length && was_full_length)).then_some(split(end_frame, weld.start_frame))
            }
            (Earlier::Weld { .. }, Some(_)) => None,
        }
    }

    /// Another weld has begun, so the one that is held was not whole.
    pub fn start_weld(&mut self, frame: usize) -> Option<Ended> {
        let (number, mut result) = self.held.take()?;
        let reason = match self.judge.welds {
            Some(expected) => Reason::MoreWelds { found: number + 1, expected, first_break: [result.end_frame, frame] },
            None => split(result.end_frame, frame),
        };
        result.withhold(&[reason]);
        Some(Ended { number, result })
    }

    /// A flash has ended. Unless good welds have them too, the weld that is held was not whole.
    pub fn end_flash(&mut self, frame: usize) -> Option<Ended> {
        self.count.add_flash(frame);
        if self.allows_flashes() {
            return None;
        }
        self.earlier = Some(Earlier::Flash { frame });
        let (number, mut result) = self.held.take()?;
        result.withhold(&[Reason::Flash { frame }]);
        Some(Ended { number, result })
    }

    /// The laser has been off up to `frame`. That may be long enough for the weld that is held.
    pub fn stay_dark(&mut self, frame: usize) -> Option<Ended> {
        let (_, result) = self.held.as_ref()?;
        let is_over = frame - result.end_frame >= self.longest_dropout(result.course.span.frames());
        if is_over { self.finish() } else { None }
    }

    /// The camera has stopped, so whatever comes next is another part.
    pub fn pause(&mut self) -> Option<Ended> {
        self.earlier = None;
        self.finish()
    }

    /// Takes the welds of a part, which needs no more than counting.
    pub fn count_welds(&mut self, welds: &[WeldResult]) {
        welds.iter().for_each(|weld| self.count.add_weld(weld.start_frame, weld.end_frame));
    }

    /// Nothing more will come.
    pub fn finish(&mut self) -> Option<Ended> {
        self.held.take().map(|(number, result)| Ended { number, result })
    }
}

fn split(end_frame: usize, start_frame: usize) -> Reason {
    Reason::MoreWelds { found: 2, expected: 1, first_break: [end_frame, start_frame] }
}
