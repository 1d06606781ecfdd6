//! The pool's outline as lines, for drawing.

use weldscope_frames::Frame;

use super::Outline;
use crate::method::flood::box_of;
use crate::method::{Plan, Rect};

impl Plan {
    /// The lines between the pixels of the pool round a zone and all others, each as `[x, y, x, y]` of pixels' corners.
    pub fn pool_edges(&self, frame: Frame<'_>, zone: Rect) -> Vec<[u16; 4]> {
        let (mut outline, mut scratch) = (Outline::default(), Vec::new());
        outline.trace(self, self.stuck.repaired(frame, &mut scratch), Some(zone));
        let Some(rect) = box_of(outline.runs()) else { return Vec::new() };
        let mut inside = vec![false; frame.size.pixels()];
        outline.runs().iter().for_each(|run| inside[run.indexes(frame.size.width())].fill(true));
        let is_inside = |x: u16, y: u16| {
            (rect.x..rect.x + rect.w).contains(&x)
                && (rect.y..rect.y + rect.h).contains(&y)
                && inside[usize::from(y) * frame.size.width() + usize::from(x)]
        };

        let mut edges = Vec::new();
        for y in rect.y..=rect.y + rect.h {
            let spans = spans(rect.x, rect.w, |x| is_inside(x, y) != is_inside(x, y.wrapping_sub(1)));
            edges.extend(spans.into_iter().map(|[from, to]| [from, y, to, y]));
        }
        for x in rect.x..=rect.x + rect.w {
            let spans = spans(rect.y, rect.h, |y| is_inside(x, y) != is_inside(x.wrapping_sub(1), y));
            edges.extend(spans.into_iter().map(|[from, to]| [x, from, x, to]));
        }
        edges
    }
}

/// The start and the end of each stretch of some places at which a test holds.
fn spans(first: u16, places: u16, holds: impl Fn(u16) -> bool) -> Vec<[u16; 2]> {
    let mut spans: Vec<[u16; 2]> = Vec::new();
    for place in (first..first + places).filter(|&place| holds(place)) {
        match spans.last_mut() {
            Some([_, end]) if *end == place => *end += 1,
            _ => spans.push([place, place + 1]),
        }
    }
    spans
}
