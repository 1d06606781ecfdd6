//! Between a sure pass and a sure fail: signs of a fault that are too weak or too short to fail a weld.

use std::collections::VecDeque;

use super::{Judge, Reason, SUSTAINED, Status, Window};
use crate::words::spoken;

/// The strongest signs of each defect along one weld.
#[derive(Debug)]
pub(super) struct Signs {
    /// The last judged windows.
    recent: VecDeque<Window>,
    /// For each defect, the highest mean probability of [`SUSTAINED`] windows in a row.
    pub highest_means: Vec<f64>,
    /// The first that bars a pass.
    pub borderline: Option<Reason>,
}

impl Signs {
    pub fn new(judge: &Judge) -> Self {
        Self { recent: VecDeque::new(), highest_means: vec![0.0; judge.rules.len()], borderline: None }
    }

    pub fn push(&mut self, window: &Window, judge: &Judge) {
        if window.status != Status::Ok {
            return;
        }
        if self.recent.len() == SUSTAINED {
            self.recent.pop_front();
        }
        self.recent.push_back(window.clone());
        let mut note = |sign: String, first: &Window| {
            self.borderline.get_or_insert(Reason::Borderline { sign, frames: [first.start_frame, window.end_frame] });
        };
        for (defect, rule) in judge.rules.iter().enumerate() {
            // A weld with fewer windows has no verdict in any case.
            let mean_of_last = |count: usize| {
                let last = self.recent.iter().rev().take(count);
                last.map(|window| window.probabilities[defect].1).sum::<f64>() / count as f64
            };
            self.highest_means[defect] = self.highest_means[defect].max(mean_of_last(SUSTAINED));
            // The briefer a sign, the stronger it must be. Sound welds have single windows just over the threshold.
            let bars = [(1, rule.sure()), (2, rule.defect.threshold), (SUSTAINED, rule.borderline())];
            if let Some((count, _)) = bars.into_iter().find(|&(count, bar)| rule.decides && mean_of_last(count) > bar) {
                note(spoken(&rule.defect.name), &self.recent[self.recent.len().saturating_sub(count)]);
            }
        }
    }
}
