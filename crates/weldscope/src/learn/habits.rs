//! What good welds do apart from their features.

use weldscope_classify::Habits;

use crate::verdict::{Course, Monitored, SUSTAINED, Span, WeldResult};

/// A new good weld may do this many times as much as the good ones did.
const LEEWAY: usize = 2;
/// But the leeway takes a spell without a zone no further than this part of a window, which a window may lack.
const WINDOW_DIVISOR: usize = 10;

/// The most that at least two of some welds did. One alone may have been less good than it was taken for.
fn second_most<T: PartialOrd + Default>(values: impl Iterator<Item = T>) -> T {
    let mut values = Vec::from_iter(values);
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values.into_iter().nth_back(1).unwrap_or_default()
}

/// What welds are looked at with until their habits are known: no window is refused for its repeated frames.
pub(super) fn unknown(window: usize) -> Habits {
    Habits { unusable_frames: window, ..Habits::default() }
}

/// From the inputs that are `good`, and for the shortest weld from the `faulty` ones too.
pub(super) fn learn(good: &[&Monitored], faulty: &[&Monitored], window: usize) -> Habits {
    let courses: Vec<&Course> = good.iter().flat_map(|input| &input.welds).map(|weld| &weld.course).collect();
    let usual = |measure: &dyn Fn(&Course) -> usize| second_most(courses.iter().map(|course| measure(course)));
    let with_leeway = |frames: usize| frames.max((LEEWAY * frames).min(window / WINDOW_DIVISOR));
    let unusable = usual(&|course| course.unusable.map_or(0, |unusable| unusable.densest));
    let is_judgeable = |weld: &&WeldResult| weld.windows >= SUSTAINED || weld.band_used.is_some();
    let judgeable = good.iter().chain(faulty).flat_map(|input| &input.welds).filter(is_judgeable);
    Habits {
        shortest_weld: judgeable.map(|weld| weld.course.span.frames()).min(),
        flicker_frames: with_leeway(usual(&|course| course.flicker.map_or(0, Span::frames))),
        dropout_frames: with_leeway(usual(&|course| course.dropout.map_or(0, Span::frames))),
        dropout_share: (LEEWAY as f64 * second_most(courses.iter().map(|course| course.dropout_share()))).min(1.0),
        unusable_frames: if unusable > window / WINDOW_DIVISOR { unusable + window / WINDOW_DIVISOR } else { 0 },
        unusable_ends: usual(&|course| course.unusable_ends(window).count()) > 0,
        flashes: second_most(good.iter().map(|input| input.flashes.len().div_ceil(input.welds.len().max(1)))),
    }
}
