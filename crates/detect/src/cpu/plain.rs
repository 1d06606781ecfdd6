//! The method as it is stated, which the fast paths are held to.

use fearless_simd::Level;
use weldscope_frames::{Frame, Frames};

use super::Cpu;
use super::bitmap::Bitmap;
use super::boxes::{select_spatters, select_zone};
use super::label::Labeller;
use crate::Result;
use crate::method::{Blob, Detection, Finisher, Plan, Stages};

impl Cpu {
    /// Detects on this thread with no screen and no vector code, filtering every pixel in all four directions.
    /// A search for drops has no screen, and runs with the narrowest vectors.
    pub fn detect_plainly(plan: &Plan, frames: Frames<'_>) -> Result<Vec<Detection>> {
        if plan.setup.drop_thresholds.is_some() {
            return Self { level: Level::baseline() }.detect_in_laps(plan, frames, |_| {});
        }
        plan.check(frames)?;
        let (mut copy, mut mask, mut labeller) = (Vec::new(), Bitmap::new(plan.size), Labeller::default());
        let (width, zone_from) = (plan.size.width(), plan.least_zone_count());
        let mut boxes_where = |is_set: &dyn Fn(usize) -> bool| {
            for y in plan.region.rows.clone() {
                plan.region.columns.clone().filter(|x| is_set(y * width + x)).for_each(|x| mask.set(x, y, 1));
            }
            Vec::from_iter(labeller.take_boxes(&mut mask)).into_iter()
        };
        let mut finisher = Finisher::default();
        let detect = |frame: Frame<'_>| {
            let stages = Stages::new(plan, frame);
            let frame = plan.stuck.repaired(frame, &mut copy);
            let zone =
                select_zone(plan, boxes_where(&|index| zone_from.is_some_and(|from| frame.count(index) >= from)));
            let spots = select_spatters(plan, frame, zone, boxes_where(&|index| stages.mask[index]));
            finisher.finish(plan, frame, zone.map(|rect| Blob::measure(frame, rect)), spots)
        };
        Ok(frames.iter().map(detect).collect())
    }
}
