//! Real recordings from other people's rigs, with no options.

use serde_json::Value;

use crate::scratch;
use crate::support::{Scratch, backends, column};

const FOLDER: &str = "shared/data/footage";

fn analyze(scratch: &Scratch, name: &str) -> Value {
    let summary = scratch.analyze(&format!("{FOLDER}/{name}"));
    let range = &summary["input"]["detection"]["range"];
    assert!(name.ends_with(".npz") || (range[0].as_f64() >= Some(0.0) && range[1].as_f64() <= Some(255.0)), "{range}");
    assert_eq!(summary["input"]["detection"]["stuck_pixels"], 0);
    assert!(!summary["notes"].to_string().contains("damaged") && !summary["reason"].to_string().contains("rate"));
    summary
}

fn welds(summary: &Value) -> Vec<[u64; 2]> {
    let ends = |weld: &Value| ["start_frame", "end_frame"].map(|key| weld[key].as_u64().unwrap());
    summary["welds"].as_array().unwrap().iter().map(ends).collect()
}

fn spatters_a_frame(summary: &Value) -> f64 {
    summary["spatters"].as_f64().unwrap() / summary["frames"].as_f64().unwrap()
}

/// The `[x, y]` of each spatter of a result.
fn places(scratch: &Scratch, stem: &str) -> Vec<[f64; 2]> {
    let table = scratch.read(&format!("out/{stem}/spatters.csv"));
    column(&table, "x").into_iter().zip(column(&table, "y")).map(Into::into).collect()
}

#[test]
fn a_saturated_pool_on_clipped_black_is_a_weld_and_no_spatter() {
    let Some(scratch) = scratch() else { return };
    let summary = analyze(&scratch, "pool_infrared.avi");
    let features = scratch.read("out/pool_infrared/features.csv");
    assert!(welds(&summary) == [[0, 199]] && column(&features, "pool_area").iter().all(|&area| area > 100.0));
    let on_pool = |[x, y]: &[f64; 2]| (x - 428.0).hypot(y - 628.0) < 6.0;
    assert!(!places(&scratch, "pool_infrared").iter().any(on_pool));
    let diameters = column(&scratch.read("out/pool_infrared/tracks.csv"), "diameter_px");
    assert!(diameters.iter().any(|&diameter| diameter < 3.0) && diameters.iter().any(|&diameter| diameter > 20.0));
}

#[test]
fn a_pool_that_fills_a_tiny_frame_is_a_weld() {
    let Some(scratch) = scratch() else { return };
    assert_eq!(welds(&analyze(&scratch, "arc_thermal.npz")), [[0, 1854]]);
    let features = scratch.read("out/arc_thermal/features.csv");
    // The arc is still striking in the first frames.
    assert!(column(&features, "pool_area")[7..].iter().all(|&area| area > 0.0));
    for backend in backends() {
        assert!(scratch.ok(&format!("features {FOLDER}/arc_thermal.npz --backend {backend}")) == features);
    }
}

#[test]
fn a_caption_is_no_zone_and_an_open_keyhole_is_hollow() {
    let Some(scratch) = scratch() else { return };
    let hollow = |name: &str, last_lit: u64| {
        let summary = analyze(&scratch, name);
        assert!(matches!(welds(&summary)[..], [[0, last]] if last.abs_diff(last_lit) <= 10), "{:?}", welds(&summary));
        assert!(spatters_a_frame(&summary) < 0.1 && summary["tracks"]["count"] == 0);
        summary["pool"]["hollow"]["median"].as_f64().unwrap()
    };
    assert!(hollow("keyhole_open.mp4", 1087) > 0.05 && hollow("keyhole_closed.mp4", 1084) < 0.01);
}

#[test]
fn stretches_of_an_open_keyhole_teach_a_model_that_fails_a_closed_one() {
    let Some(scratch) = scratch() else { return };
    for name in ["open", "closed"] {
        scratch.ok(&format!("convert {FOLDER}/keyhole_{name}.mp4 {name}.npy"));
    }
    let script = "import numpy as np
for name in ['open', 'closed']:
    frames = np.load(f'{name}.npy', mmap_mode='r')
    for n in range(7): np.save(f'{name}{n}.npy', frames[380 + 100 * n:480 + 100 * n, 48:])";
    scratch.python(["-c", script]);
    let summary = scratch.analyze("open0.npy");
    assert!(welds(&summary) == [[0, 99]] && spatters_a_frame(&summary) < 0.1);
    scratch.ok("teach open0.npy open2.npy open4.npy open6.npy --out m");
    for n in [1, 3, 5] {
        scratch.judges(&format!("open{n}.npy --model m"), "pass", "");
        scratch.judges(&format!("closed{n}.npy --model m"), "fail", "less hollow");
    }
}

#[test]
fn texture_under_a_lamp_is_no_spatter_and_gives_no_pool() {
    let Some(scratch) = scratch() else { return };
    let summary = analyze(&scratch, "lit_bead.mp4");
    assert!(spatters_a_frame(&summary) < 5.0 && welds(&summary) == [[0, 495]]);
    assert!(summary["pool"].is_null() && summary["notes"].to_string().contains("lit from outside"));
}

#[test]
fn a_slow_camera_gives_sparks_and_no_paths() {
    let Some(scratch) = scratch() else { return };
    let summary = analyze(&scratch, "arc_sparks.avi");
    assert!(matches!(welds(&summary)[..], [[176, 500..=520]]));
    assert!(summary["tracks"]["too_slow"] == true && summary["tracks"]["median_speed"].is_null());
    assert!(summary["notes"][0].as_str().unwrap().starts_with("This camera is too slow for paths"));
    assert_eq!(scratch.read("out/arc_sparks/tracks.csv").lines().count(), 1);
    // The rim, which has some thirty glints in a lit frame, is crossed by a real spark now and then.
    let on_rim =
        |[x, y]: &&[f64; 2]| (410.0..560.0).contains(x) && (y - (121.0 - (x - 490.0).powi(2) / 420.0)).abs() < 6.0;
    assert!(places(&scratch, "arc_sparks").iter().filter(on_rim).count() < 100);
}

#[test]
fn powder_flies_and_has_no_pool() {
    let Some(scratch) = scratch() else { return };
    let summary = analyze(&scratch, "powder.m4v");
    assert!(
        summary["reason_code"] == "no_weld"
            && summary["pool"].is_null()
            && summary["tracks"]["ejection_rate"].is_null()
    );
    assert_eq!(summary["input"]["origin"]["false_colour"], false);
    let speeds = column(&scratch.read("out/powder/tracks.csv"), "speed_px_per_frame");
    assert!(speeds.len() > 200 && speeds.iter().all(|&speed| speed > 0.1));
}

#[test]
fn the_marked_frames_score_an_f1_of_85_in_100() {
    let Some(scratch) = scratch() else { return };
    let table = scratch.python(["-c", "import marks; marks.main()", FOLDER]);
    let scores = table.lines().skip(1).map(|row| row.rsplit('|').nth(1).unwrap().trim().parse::<f64>().unwrap());
    assert!(table.lines().count() == 6 && scores.into_iter().all(|f1| f1 >= 0.85), "{table}");
}

#[test]
fn shuffled_frames_give_next_to_no_tracks() {
    let Some(scratch) = scratch() else { return };
    for name in ["pool_infrared.avi", "powder.m4v"] {
        scratch.ok(&format!("convert {FOLDER}/{name} w.npy"));
        let script = "from chance import *; in_order, shuffled = in_order_and_shuffled(Path('w.npy')); print(shuffled / in_order)";
        let share: f64 = scratch.python(["-c", script]).trim().parse().unwrap();
        assert!(share <= 0.05, "{name}: {share}");
    }
}
