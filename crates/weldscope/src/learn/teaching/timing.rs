//! How long the welds of one position take, how they fade, and where they flicker.

use weldscope_classify::{Extent, Measure, Position};
use weldscope_detect::{median, quantile};

use super::cue::lit_runs;
use super::leeway::least_change;
use super::lesson::Lesson;
use crate::verdict::Span;

/// Seams have any length if one lies this share from the usual one, or most of them span this share.
const FURTHEST_SHARE: f64 = 0.1;
const SPAN_SHARE: f64 = 0.04;
/// A weld may be this many frames, and this share of its length, longer or shorter in any case.
const JITTER_FRAMES: f64 = 4.0;
const JITTER_SHARE: f64 = 0.005;
/// It may stray this many times as far as any taught one did.
const STRAY_FACTOR: f64 = 2.5;
/// The cue may miss this many frames in a row.
pub(super) const MISSED_FRAMES: usize = 2;
/// A gap may be twice as long as a taught one, but no more than this many frames longer.
const MOST_GAP_LEEWAY: usize = 6;
/// A fade has at least and at most this many frames.
const FADES: [usize; 2] = [2, 512];
/// A measure has begun to fade where it is this many least changes off its earlier level.
const FADED_CHANGES: f32 = 0.75;

/// Whether seams of these lengths give a model that accepts any.
pub(super) fn differ(lengths: &[f64]) -> bool {
    let usual = quantile(lengths.into(), 0.5);
    let span = quantile(lengths.into(), 0.9) - quantile(lengths.into(), 0.1);
    span > SPAN_SHARE * usual + JITTER_FRAMES
        || lengths.iter().any(|frames| (frames - usual).abs() > FURTHEST_SHARE * usual + JITTER_FRAMES)
}

/// Which of one position's lengths stand apart, if the others are enough and all but equal.
pub(super) fn odd_lengths(lengths: &[f64], most: usize) -> Vec<usize> {
    let usual = quantile(lengths.into(), 0.5);
    let is_odd = |index: &usize| (lengths[*index] - usual).abs() > FURTHEST_SHARE * usual + JITTER_FRAMES;
    let (odd, others): (Vec<_>, Vec<_>) = (0..lengths.len()).partition(is_odd);
    let others = Vec::from_iter(others.into_iter().map(|index| lengths[index]));
    if odd.len() <= most && !differ(&others) { odd } else { Vec::new() }
}

/// The frames by which a weld may start outside the taught delays.
pub(super) fn delay_leeway(delay: Extent, sensitivity: f64) -> usize {
    ((2.0 * JITTER_FRAMES + JITTER_SHARE * delay.most as f64 + (delay.most - delay.least) as f64) / sensitivity).round()
        as usize
}

/// All of a position but its bands and its delay.
pub(super) fn position(lessons: &[Lesson<'_>], has_any_length: bool, window: usize, sensitivity: f64) -> Position {
    let lengths = Vec::from_iter(lessons.iter().map(|lesson| lesson.frames as f64));
    let usual = quantile(lengths.clone(), 0.5);
    let strayed = lengths.iter().map(|frames| (frames - usual).abs()).fold(0.0, f64::max);
    let allowed = ((STRAY_FACTOR * strayed).min(strayed + usual / 4.0).max(JITTER_FRAMES + JITTER_SHARE * usual)
        / sensitivity)
        .round();
    let are_ends_seen = lessons.iter().all(|lesson| lesson.is_end_seen);

    let gaps = Gaps::of(lessons, window / 2);
    let longest_gap = (gaps.longest_within + gaps.longest_within.min(MOST_GAP_LEEWAY)).max(MISSED_FRAMES);
    let shortest = Extent::of(lessons.iter().map(|lesson| lesson.frames)).least;
    Position {
        usual_frames: usual as usize,
        least_frames: (!has_any_length).then_some((usual - allowed) as usize),
        most_frames: (!has_any_length && are_ends_seen).then_some((usual + allowed) as usize),
        delay: Extent::default(),
        delay_leeway: None,
        is_start_seen: lessons.iter().all(|lesson| lesson.is_start_seen),
        fade: fade(lessons, shortest).max(if gaps.flickers_at_end { window / 2 } else { 0 }).min(shortest / 2),
        longest_gap,
        // How long a pool flickers varies too much for a few welds to show. The habits still keep it from passing.
        longest_flicker: if gaps.longest_flicker > 0 { longest_gap.max(window) } else { longest_gap },
        bands: Vec::new(),
    }
}

#[derive(Default)]
struct Gaps {
    longest_within: usize,
    longest_flicker: usize,
    flickers_at_end: bool,
}

impl Gaps {
    /// A flicker lies within `reach` of an end.
    fn of(lessons: &[Lesson<'_>], reach: usize) -> Self {
        let mut gaps = Self::default();
        for lesson in lessons {
            for [before, after] in lit_runs(&lesson.readings[..lesson.frames]).array_windows() {
                let gap = Span { first: before.last + 1, last: after.first - 1 };
                let is_at_end = lesson.frames - gap.first <= reach;
                if gap.first > reach && !is_at_end {
                    gaps.longest_within = gaps.longest_within.max(gap.frames());
                } else if gap.frames() >= MISSED_FRAMES {
                    gaps.longest_flicker = gaps.longest_flicker.max(gap.frames());
                    gaps.flickers_at_end |= is_at_end;
                }
            }
        }
        gaps
    }
}

/// The last frames in which the pool usually differs from what it was before.
fn fade(lessons: &[Lesson<'_>], shortest: usize) -> usize {
    let [least, most] = FADES;
    let reach = (shortest / 2).min(most);
    let of_measure = |measure: Measure| {
        let back = |frames: usize| {
            median(
                lessons
                    .iter()
                    .filter_map(|lesson| lesson.readings[lesson.frames - 1 - frames].value(measure).map(f64::from)),
            )
        };
        let backwards = Vec::from_iter((0..reach).map(back));
        // Its level, and how it still moves, in the earlier half.
        let level = |from: usize, to: usize| median(backwards[from..to].iter().flatten().copied());
        let (later, earlier) = (level(reach / 2, 3 * reach / 4)?, level(3 * reach / 4, reach)?);
        let expected = |frames: usize| later + (later - earlier) * (2.5 - 4.0 * frames as f64 / reach as f64);
        let near = f64::from(FADED_CHANGES * least_change(measure, later as f32, None));
        let is_usual = |(frames, value): (usize, &Option<f64>)| {
            let [low, high] = [later.min(expected(frames)), later.max(expected(frames))];
            value.is_some_and(|value| (low - near..=high + near).contains(&value))
        };
        backwards.iter().enumerate().position(is_usual)
    };
    let of_pool = [Measure::ZoneLevel, Measure::ZonePeak, Measure::PoolArea, Measure::PoolEmission, Measure::Glow];
    let faded = of_pool.into_iter().filter_map(of_measure).max().unwrap_or(0);
    least + faded + faded / 4
}
