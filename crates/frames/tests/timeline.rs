//! Holes in times that jitter and are rounded.

use weldscope_frames::{Hole, Timeline};

const FRAMES: usize = 1500;

/// Evenly spread from 0 to 1, and the same on every run.
fn scatter(index: usize) -> f64 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1u64 << 53) as f64
}

/// By a clock of whole milliseconds that stamps each frame up to `jitter` steps late.
fn stamped(fps: usize, frames: usize, lost: impl IntoIterator<Item = usize>, jitter: f64) -> Timeline {
    let lost = Vec::from_iter(lost);
    let kept = (0..frames).filter(|frame| !lost.contains(frame));
    let time_of = |frame: usize| (frame as f64 + jitter * scatter(frame + 7 * fps)) * 1e3 / fps as f64 + scatter(fps);
    Timeline::of_clock(&kept.map(|frame| time_of(frame).floor()).collect::<Vec<_>>(), 1.0).unwrap()
}

/// Just below a whole number of frames a millisecond, rounding slips so seldom that it looks like lost frames.
fn slips_seldom(fps: usize, frames: usize) -> bool {
    [1000, 2000].iter().any(|&even| fps < even && (even - fps) * frames < 4 * even)
}

fn rates_where(is_wrong: impl Fn(usize) -> bool) -> Vec<usize> {
    (150..=2000).filter(|&fps| is_wrong(fps)).collect()
}

#[test]
fn rounding_and_jitter_make_no_holes() {
    for (frames, jitter, up_to_fps) in [(FRAMES, 0.0, 2000), (200, 0.0, 2000), (FRAMES, 0.1, 2000), (FRAMES, 0.4, 950)]
    {
        let wrong = rates_where(|fps| {
            let timeline = stamped(fps, frames, 0..0, jitter);
            let is_off = (timeline.step * fps as f64 / 1e3 - 1.0).abs() > 3.0 / frames as f64;
            fps <= up_to_fps && !slips_seldom(fps, frames) && (is_off || !timeline.holes.is_empty())
        });
        assert_eq!(wrong, [], "{frames} frames, jitter {jitter}");
    }
}

/// At a few rates above that, the frames before a hole may happen to be rounded so that it leaves no trace.
#[test]
fn one_lost_frame_is_found_at_every_rate_up_to_990_and_nearly_all_beyond() {
    for place in [40, 333, 700, 1101, 1450] {
        let missed = rates_where(|fps| stamped(fps, FRAMES, place..place + 1, 0.0).holes.is_empty());
        assert!(missed.len() <= 3 && missed.iter().all(|&fps| fps > 990), "at {place}: {missed:?}");
    }
}

#[test]
fn holes_are_counted_and_placed_at_usual_rates() {
    for fps in [150, 200, 240, 300, 383, 400, 500, 600, 750, 800, 1000, 1200, 1500, 2000] {
        for place in 700..720 {
            let holes = stamped(fps, FRAMES, place..place + 1, 0.0).holes;
            let is_near = |frame: usize| frame.abs_diff(place - 1) <= if fps <= 600 { 0 } else { 4 };
            assert!(
                matches!(holes[..], [Hole { after_frame, missing: 1 }] if is_near(after_frame)),
                "{fps}: {holes:?}"
            );
        }
        let timeline = stamped(fps, FRAMES, (100..101).chain(300..307).chain(800..1000).chain(1200..1202), 0.0);
        assert_eq!((timeline.missing(), timeline.holes[1]), (210, Hole { after_frame: 298, missing: 7 }), "{fps}");
        assert!((timeline.step * fps as f64 / 1e3 - 1.0).abs() < 0.002, "{fps}");
    }
}

#[test]
fn holes_show_through_jitter_and_at_the_ends() {
    for fps in 150..300 {
        assert_eq!(stamped(fps, FRAMES, [700], 0.4).missing(), 1, "{fps}");
        assert_eq!(stamped(fps, FRAMES, [1, FRAMES - 2], 0.0).missing(), 2, "{fps}");
    }
}

#[test]
fn frames_that_are_lost_in_a_rhythm_are_holes() {
    for fps in [150, 240, 400] {
        assert_eq!(stamped(fps, FRAMES, (2..FRAMES).step_by(5), 0.0).missing(), FRAMES as u64 / 5, "{fps}");
    }
}

#[test]
fn a_recorder_that_stalls_and_catches_up_loses_nothing() {
    let stalled = |frame: usize| if (200..210).contains(&frame) { 210 } else { frame };
    let times: Vec<f64> = (0..500).map(|frame| (stalled(frame) as f64 * 6.667).floor()).collect();
    assert_eq!(Timeline::of_clock(&times, 1.0).unwrap().holes, []);
}

#[test]
fn a_coarse_clock_shows_only_long_holes() {
    for tick in [15.625, 1000.0] {
        let time_of = |frame: usize| ((frame as f64 * 6.667 / tick).floor() * tick).round();
        let missing = |times: Vec<f64>| Timeline::of_clock(&times, 1.0).unwrap().missing();
        assert_eq!(missing((0..FRAMES).map(time_of).collect()), 0, "{tick}");
        assert!(missing((0..700).chain(1000..FRAMES).map(time_of).collect()) > 200, "{tick}");
    }
}

#[test]
fn a_clock_that_stands_still_tells_nothing() {
    for times in [&[][..], &[5.0], &[5.0; 9], &[3.0, 2.0, 1.0], &[1.0, f64::NAN, 3.0]] {
        assert_eq!(Timeline::of_clock(times, 1.0), None);
    }
}
