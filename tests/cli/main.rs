//! The command line from end to end, on simulated welds.

mod bench;
mod calibration;
mod errors;
mod flying;
mod folders;
mod formats;
mod missing_frames;
mod outputs;
mod pool;
mod recipes;
mod results;
mod sensor_faults;
#[path = "../support.rs"]
mod support;
mod tables;
mod teaching;
mod tiff;
mod tracking;
mod training;
mod verdicts;
mod video;
mod watch;

use std::sync::LazyLock;

use support::{Rows, Scratch, rows};

/// The features of a simulated sound weld, and 300 frames of a simulated fault.
static SIMULATED: LazyLock<[Rows; 2]> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let [sound, faulty] = ["sound", "faulty"].map(|scene| {
        scratch.ok(&format!("demo --backend cpu --scene {scene}"));
        rows(&scratch.read("out/demo/features.csv"))
    });
    [sound, faulty[790..1090].to_vec()]
});
