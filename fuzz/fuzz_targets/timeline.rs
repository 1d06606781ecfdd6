#![no_main]

use weldscope_frames::Timeline;

libfuzzer_sys::fuzz_target!(|times: Vec<f64>| {
    for timeline in [Timeline::of_counter(&times), Timeline::of_fine_clock(&times, 1e6)].into_iter().flatten() {
        assert!(timeline.holes.iter().all(|hole| hole.missing > 0 && hole.after_frame + 1 < times.len()));
    }
});
