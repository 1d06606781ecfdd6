//! Gives each frame of a file or a stream its condition, as its boxes are found.

use std::collections::VecDeque;

use weldscope_detect::{Blob, Condition, Detection, Detector, Features, Inspection, Plan, Settings, Sifter};
use weldscope_frames::Supply;

use crate::error::Result;

/// A frame grabber that gets no frames may hand out its old buffers in turn, and few have more than this many.
const REMEMBERED_FRAMES: usize = 128;

/// The last frames, to know one that comes again.
#[derive(Debug, Default)]
pub(crate) struct RecentFrames(VecDeque<(u64, [u64; 6])>);

impl RecentFrames {
    /// Takes the next frame, and tells how many frames ago the same one came. A table's rows have no `fingerprint`.
    pub fn push(&mut self, fingerprint: Option<u64>, features: &Features) -> Option<usize> {
        let frame = (fingerprint.unwrap_or(features.zone_level.to_bits()), features.to_array().map(f64::to_bits));
        let age = self.0.iter().position(|earlier| *earlier == frame).map(|between| between + 1);
        self.0.truncate(REMEMBERED_FRAMES - 1);
        self.0.push_front(frame);
        age
    }
}

/// One frame, measured.
pub(crate) struct Measured {
    pub detection: Detection,
    pub features: Features,
    /// Whether nothing tells it from a recent frame. A black frame can be so without being a repeat.
    pub is_unchanged: bool,
    /// For each spot that was found, whether it is among the spatters. It is empty unless the setup sifts them.
    pub flies: Vec<bool>,
}

/// Detects in consecutive batches, and remembers enough of each frame to know it again.
#[derive(Debug, Default)]
pub(crate) struct FrameChecker {
    recent: RecentFrames,
    /// Only for a setup that counts what flies.
    sifter: Option<Sifter>,
    /// What flew in the last sound frame.
    flying: Vec<Blob>,
}

impl FrameChecker {
    /// A batch that fails changes nothing, and so can be tried again.
    pub async fn measure(
        &mut self,
        detector: &mut Detector,
        (settings, plan): (&Settings, &Plan),
        frames: impl Supply,
    ) -> Result<Vec<Measured>> {
        let inspected = detector.detect_and_inspect(plan, frames).await?;
        let measured = |(detection, inspection): (Detection, Inspection)| {
            let mut detection =
                if inspection.is_damaged && !settings.literal { Detection::default() } else { detection };
            let mut features = Features::new(&detection, plan.encoding());
            // Frames without noise are alike whenever their scene is.
            let age = self.recent.push(Some(inspection.fingerprint), &features);
            let is_unchanged = age.is_some_and(|age| age == 1 || inspection.is_grainy);
            let condition = if inspection.is_damaged && settings.literal && settings.range.is_none() {
                Condition::DamagedInRange
            } else if inspection.is_damaged {
                Condition::Damaged
            } else if is_unchanged && !(inspection.is_flat && detection.zone.is_none()) {
                Condition::Repeated
            } else {
                Condition::Sound
            };
            let mut flies = Vec::new();
            if plan.setup().drop_thresholds.is_some() {
                flies = self.sift(plan, condition, &detection.spatters);
                detection.keep(&flies);
                features = Features::new(&detection, plan.encoding());
                if condition == Condition::Sound {
                    self.flying.clone_from(&detection.spatters);
                }
            }
            Measured { detection, features: Features { condition, ..features }, is_unchanged, flies }
        };
        Ok(inspected.into_iter().map(measured).collect())
    }

    /// A repeated frame is no step in time. To the sifter, all in it would seem to rest.
    fn sift(&mut self, plan: &Plan, condition: Condition, spots: &[Blob]) -> Vec<bool> {
        if condition == Condition::Sound {
            self.sifter.get_or_insert_with(|| Sifter::new(plan.size())).sift(spots)
        } else {
            spots.iter().map(|spot| self.flying.contains(spot)).collect()
        }
    }
}
