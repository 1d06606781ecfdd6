//! Finds holes in times that jitter and are rounded, even to ticks that are longer than a frame.
//!
//! One long step proves nothing, since the frame may only have been stamped late. A frame's *delay* is how far it lies
//! behind an even beat. Jitter and rounding scatter delays over a band, and a hole lifts that band's floor for good.
//! All times here are in ticks.

use std::collections::BTreeMap;

use super::{Hole, Timeline, median, steps};

/// The frames on each side of a step in which the floor is found. A recorder that stalls must catch up within so many.
const WINDOW: usize = 32;
/// Where a step is about a tick, rounding can hide a lost frame from the usual window, but not from this one.
const WIDE_WINDOW: usize = 256;
/// Where many frames share a tick, a window spans this many ticks instead.
const WINDOW_TICKS: f64 = 2.0;
/// The share of a step by which the floor must rise. Rounding alone lifts it by up to half, where a step is two ticks.
const LEAST_RISE: f64 = 0.6;
/// Up to this many frames a tick, the loss of one shows. Beyond, a hole must last as long as a frame does at this rate.
const MOST_FRAMES_A_TICK: f64 = 3.0;
/// So many evenly spaced slips are taken for rounding. Fewer cannot be told from lost frames, and count as such.
const SLIPS_OF_ROUNDING: usize = 3;
/// By how much the distances between such slips may differ, since jitter moves each.
const SLIP_SCATTER: f64 = 0.25;
/// The whole span gives the finest step. If that is further than this from the usual one, the clock was set on the way.
const SPAN_TOLERANCE: f64 = 0.05;

pub(super) fn timeline(times: &[f64], stated_tick: f64) -> Option<Timeline> {
    let first = *times.first()?;
    let tick = true_tick(times, stated_tick);
    let times: Vec<f64> = times.iter().map(|time| (time - first) / tick).collect();
    if !times.iter().all(|time| time.is_finite()) {
        return None;
    }
    // Single lost frames hide among rounded steps, so the step is measured again once the holes are closed.
    let rough = search(&times, usual_step(&times)?);
    let mut timeline = search(&times, usual_step(&closed(&times, &rough))?);
    let over_the_span = times[times.len() - 1] / ((times.len() - 1) as f64 + timeline.missing() as f64);
    if (over_the_span / timeline.step - 1.0).abs() < SPAN_TOLERANCE {
        timeline.step = over_the_span;
    }
    Some(Timeline { step: timeline.step * tick, ..timeline })
}

fn search(times: &[f64], step: f64) -> Timeline {
    let window = WINDOW.max((WINDOW_TICKS / step) as usize).min(times.len() / 4).max(2);
    if let Some(share) = even_share_of_a_tick(step, window) {
        let holes = find_holes(times, share, window);
        if !are_slips_of_rounding(&holes, times.len()) {
            return Timeline { step: share, holes };
        }
        return Timeline { step, holes: holes.into_iter().filter(|hole| hole.missing > 1).collect() };
    }
    let mut holes = find_holes(times, step, window);
    let wide_window = WIDE_WINDOW.min(times.len() / 8);
    if holes.is_empty() && step < WINDOW_TICKS && wide_window > window {
        holes = find_holes(times, step, wide_window);
    }
    Timeline { step, holes }
}

/// The times that the frames would have if none were missing between them.
fn closed(times: &[f64], timeline: &Timeline) -> Vec<f64> {
    let (mut holes, mut lost_time) = (timeline.holes.iter().peekable(), 0.0);
    let close = |(frame, time): (usize, &f64)| {
        if let Some(hole) = holes.next_if(|hole| hole.after_frame < frame) {
            lost_time += hole.missing as f64 * timeline.step;
        }
        time - lost_time
    };
    times.iter().enumerate().map(close).collect()
}

/// A clock that often stands still ticks as far as it then jumps: Windows' by 15.6 ms, whatever digits it gives.
fn true_tick(times: &[f64], stated: f64) -> f64 {
    let stands_still = steps(times).filter(|&step| step == 0.0).count() > times.len() / 10;
    let jump = if stands_still { median(steps(times).filter(|&step| step > 0.0)) } else { None };
    jump.map_or(stated, |jump| jump.max(stated))
}

/// Starts from the median, and refines it over ever more frames, leaving out the spans that have a hole in them.
fn usual_step(times: &[f64]) -> Option<f64> {
    // Rounding makes a span up to a tick longer or shorter. The rest is for a tick that is not a whole number.
    const ROUNDING: f64 = 1.1;
    let mut step = median(steps(times))?;
    let mut frames = 1;
    while frames == 1 || frames <= times.len() / 4 {
        let (expected, tolerance) = (step * frames as f64, ROUNDING.max(step / 2.0));
        let spans = times.iter().zip(&times[frames..]).map(|(from, to)| to - from);
        let whole: Vec<f64> = spans.filter(|span| (span - expected).abs() <= tolerance).collect();
        if 4 * whole.len() < times.len() - frames {
            break;
        }
        step = whole.iter().sum::<f64>() / (whole.len() * frames) as f64;
        frames *= 2;
    }
    (step > 0.0).then_some(step)
}

/// A tick, or a half or a third of one, if the step is so little longer that its times slip less than once a window.
/// Each such slip looks just like a lost frame.
fn even_share_of_a_tick(step: f64, window: usize) -> Option<f64> {
    let frames_a_tick = step.recip().round();
    let excess = step * frames_a_tick - 1.0;
    let slips_seldom = (0.0..1.0 / window as f64).contains(&excess);
    (slips_seldom && frames_a_tick <= MOST_FRAMES_A_TICK).then(|| frames_a_tick.recip())
}

/// Slips that come evenly from start to end are a rate such as 990 frames/s in whole milliseconds.
fn are_slips_of_rounding(holes: &[Hole], frames: usize) -> bool {
    let slips: Vec<f64> = holes.iter().filter(|hole| hole.missing == 1).map(|hole| hole.after_frame as f64).collect();
    let Some(apart) = median(steps(&slips)) else { return false };
    let are_even = steps(&slips).all(|distance| (distance / apart - 1.0).abs() <= SLIP_SCATTER);
    let from_the_ends = slips[0].max(frames as f64 - slips[slips.len() - 1]);
    slips.len() >= SLIPS_OF_ROUNDING && are_even && from_the_ends <= apart * (1.0 + SLIP_SCATTER)
}

fn find_holes(times: &[f64], step: f64, window: usize) -> Vec<Hole> {
    // In a window that is shorter than a tick, each tick lifts the floor.
    let spans_a_tick = window as f64 * step >= 1.0;
    let least_rise = if spans_a_tick { LEAST_RISE * step.max(MOST_FRAMES_A_TICK.recip()) } else { 1.0 };
    let mut delays: Vec<f64> = times.iter().enumerate().map(|(frame, time)| time - frame as f64 * step).collect();
    let mut missing_after: BTreeMap<usize, u64> = BTreeMap::new();
    // Steps that rounding cannot explain go first, so that none of their frames is put down to a neighbour.
    for long_step in [(1.5 * step).max(step + 1.0), step] {
        let mut lost_time = 0.0;
        for frame in 1..times.len() {
            if times[frame] - times[frame - 1] > long_step {
                let (before, after) = delays.split_at(frame);
                let rise = rise(&before[frame.saturating_sub(window)..], &after[..window.min(after.len())]) - lost_time;
                if rise > least_rise {
                    let missing = (rise / step).round();
                    let total = missing_after.entry(frame - 1).or_default();
                    *total = total.saturating_add(missing as u64);
                    lost_time += missing * step;
                }
            }
            delays[frame] -= lost_time;
        }
    }
    missing_after.into_iter().map(|(after_frame, missing)| Hole { after_frame, missing }).collect()
}

/// The last few frames may all be late by chance, so they are held against the latest run of as many before them.
fn rise(before: &[f64], after: &[f64]) -> f64 {
    let floor = |delays: &[f64]| delays.iter().copied().fold(f64::INFINITY, f64::min);
    floor(after) - before.windows(after.len().min(before.len())).map(floor).fold(f64::NEG_INFINITY, f64::max)
}
