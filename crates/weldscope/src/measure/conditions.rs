//! Gives each frame of a file or a stream its condition, as its boxes are found.

use weldscope_detect::{Condition, Detection, Detector, Features, Inspection, Plan, Settings};
use weldscope_frames::Supply;

use crate::error::Result;

/// One frame, measured.
pub(crate) struct Measured {
    pub detection: Detection,
    pub features: Features,
    /// Whether nothing tells it from the frame before. A black frame can be so without being a repeat.
    pub is_unchanged: bool,
}

/// Detects in consecutive batches, and remembers enough of each frame to know it again.
#[derive(Debug, Default)]
pub(crate) struct FrameChecker {
    last: Option<(Detection, Inspection)>,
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
        let befores = [self.last.as_ref()].into_iter().chain(inspected.iter().map(Some));
        let unchanged: Vec<bool> = befores.zip(&inspected).map(|(before, frame)| before == Some(frame)).collect();
        if let Some(last) = inspected.last() {
            self.last = Some(last.clone());
        }
        let measured = |((detection, inspection), is_unchanged): ((Detection, Inspection), bool)| {
            let condition = if inspection.is_damaged && settings.literal && settings.range.is_none() {
                Condition::DamagedInRange
            } else if inspection.is_damaged {
                Condition::Damaged
            } else if is_unchanged && !(inspection.is_flat && detection.zone.is_none()) {
                Condition::Repeated
            } else {
                Condition::Sound
            };
            let detection = if inspection.is_damaged && !settings.literal { Detection::default() } else { detection };
            let features = Features { condition, ..Features::new(&detection, plan.encoding()) };
            Measured { detection, features, is_unchanged }
        };
        Ok(inspected.into_iter().zip(unchanged).map(measured).collect())
    }
}
