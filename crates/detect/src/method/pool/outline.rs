//! Which pixels are the pool.

use weldscope_frames::Frame;

use crate::method::flood::{Flood, Run, box_of};
use crate::method::{Plan, Rect, Region};

/// The connected pixels, from the pool's threshold on, that hold the zone. It keeps its memory from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// The least count within it.
    pub from: u16,
    runs: Vec<Run>,
    rect: Option<Rect>,
    scratch: Vec<u64>,
}

impl Outline {
    /// Without a zone, it is empty.
    pub fn trace(&mut self, plan: &Plan, frame: Frame<'_>, zone: Option<Rect>) {
        self.runs.clear();
        self.rect = None;
        let Some((zone, from)) = zone.zip(plan.least_pool_count()) else { return };
        self.from = from;
        let Region { columns, rows } = Region::of(zone);
        let within = if Some(from) == plan.least_zone_count() { Region::of(zone) } else { plan.region.clone() };
        let mut flood = Flood::new(frame, from, within, &mut self.scratch);
        // The zone has a pixel in the top row of its box, but so may a drop beside it.
        while flood.take(rows.start, columns.clone(), &mut self.runs) {
            self.rect = box_of(&self.runs).filter(|rect| rect.holds(zone));
            if self.rect.is_some() {
                return;
            }
        }
    }

    /// In no order.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Whether any of its pixels lies in a box.
    pub fn touches(&self, rect: Rect) -> bool {
        let reaches = |run: &Run| rect.meets(Rect { x: run.first, y: run.y, w: run.pixels() as u16, h: 1 });
        self.rect.is_some_and(|own| own.meets(rect)) && self.runs.iter().any(reaches)
    }
}
