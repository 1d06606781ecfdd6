use crate::SIMULATED;
use crate::support::{Scratch, cells, features_csv, spliced};

fn with(rows: &[[f64; 4]]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("w.csv", features_csv(rows));
    scratch
}

fn with_dark(frames: usize) -> Scratch {
    with(&spliced(&SIMULATED[0], &vec![[0.0; 4]; frames]))
}

#[test]
fn the_demo_finds_its_fault_and_says_that_it_is_simulated() {
    let scratch = Scratch::new();
    let shown = scratch.ok("demo");
    assert!(
        ["FAIL", "incomplete penetration", "simulated", "Back end"].iter().all(|word| shown.contains(word)),
        "{shown}"
    );
    assert!(!shown.contains("software adapter") && !shown.contains("stuck"), "{shown}");
    assert!(cells(&scratch.read("out/demo/windows.csv")).iter().all(|window| window[1] == "ok"));
}

#[test]
fn there_is_no_verdict_unless_a_model_is_named() {
    let scratch = with(&SIMULATED[0]);
    scratch.judges("w.csv", "none", "--model builtin");
    let indications = scratch.read("out/w/windows.csv");
    scratch.judges("w.csv --model builtin", "pass", "checked for incomplete penetration");
    assert_eq!(scratch.read("out/w/windows.csv"), indications);
    with(&spliced(&SIMULATED[0], &SIMULATED[1])).judges("w.csv", "none", "--model builtin");
}

#[test]
fn a_sustained_fault_fails_and_a_shorter_one_is_borderline() {
    with(&spliced(&SIMULATED[0], &SIMULATED[1])).judges("w.csv --model builtin", "fail", "incomplete penetration");
    let mut rows = SIMULATED[0].clone();
    rows[45 + 20 * 32..][..64].copy_from_slice(&SIMULATED[1][..64]);
    let summary = with(&rows).analyze("w.csv --model builtin");
    assert_eq!(summary["reason_code"], "borderline");
    assert!((1..4).contains(&summary["welds"][0]["flagged_windows"][3].as_u64().unwrap()));
    with(&rows).judges("w.csv --model builtin", "none", "borderline: inspect this weld");
}

#[test]
fn a_table_shows_a_frozen_camera_and_the_damage_of_its_recording() {
    with(&spliced(&SIMULATED[0], &[SIMULATED[0][500]; 100])).judges("w.csv --model builtin", "none", "repeats");
    with(&spliced(&SIMULATED[0], &SIMULATED[0][500..508].repeat(12))).judges(
        "w.csv --model builtin",
        "none",
        "repeats",
    );

    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 300");
    let mut bytes = scratch.bytes("w.npy");
    bytes[128..].chunks_mut(2 * 320 * 256).skip(150).take(10).for_each(|frame| frame[6400..][..1920].fill(0));
    scratch.write("w.npy", bytes);
    scratch.write("through.csv", scratch.ok("features w.npy"));
    for input in ["w.npy", "through.csv"] {
        scratch.judges(&format!("{input} --model builtin"), "none", "damaged between frames 150 and 159");
    }
}

#[test]
fn unjudged_windows_bar_a_pass_but_not_a_fail() {
    let scratch = with_dark(20);
    scratch.judges("w.csv --model builtin", "none", "dropout");
    let windows = cells(&scratch.read("out/w/windows.csv"));
    assert!(windows.iter().all(|window| (window[1] == "ok") != window[2..].iter().all(String::is_empty)));
    let both = [vec![[0.0; 4]; 20], SIMULATED[1].clone()].concat();
    with(&spliced(&SIMULATED[0], &both)).judges("w.csv --model builtin", "fail", "incomplete penetration");
    with_dark(1).judges("w.csv --model builtin", "none", "dropout");
}

#[test]
fn a_split_seam_passes_only_if_its_welds_are_expected() {
    assert_eq!(with_dark(63).analyze("w.csv")["welds"].as_array().unwrap().len(), 1);
    let scratch = with_dark(64);
    scratch.judges("w.csv --model builtin", "none", "--welds 2");
    assert_eq!(scratch.analyze("w.csv --model builtin")["welds"][0]["verdict"], "none");
    scratch.judges("w.csv --model builtin --welds 2", "pass", "");
    scratch.judges("w.csv --model builtin --welds 3", "none", "3 welds were expected");
}

#[test]
fn windows_start_with_the_weld_and_end_within_it() {
    let flash_then_weld =
        [&SIMULATED[0][100..163], &[[0.0; 4]; 100], &SIMULATED[0][100..290], &[[0.0; 4]; 200]].concat();
    let scratch = with(&flash_then_weld);
    scratch.judges("w.csv --model builtin", "none", "from frame 0 for too short a time");
    let starts: Vec<_> =
        cells(&scratch.read("out/w/windows.csv")).into_iter().map(|window| window[0].clone()).collect();
    assert_eq!(starts, ["163", "195", "227", "259"]);
    with(&SIMULATED[0][100..163]).judges("w.csv --model builtin", "none", "No weld");
    with(&SIMULATED[1][..100]).judges("w.csv --model builtin", "none", "too short");
}

#[test]
fn features_out_of_range_give_none_and_name_the_feature() {
    let hot: Vec<_> = SIMULATED[0].iter().map(|&[a, b, c, d]| [a, b, 3.0 * c, 3.0 * d]).collect();
    with(&hot).judges("w.csv --model builtin", "none", "zone level averages");
}

#[test]
fn another_rig_gives_none_even_through_a_csv() {
    let scratch = Scratch::new();
    scratch.ok("simulate rig.npy --frames 300");
    scratch.ok("simulate small.npy --frames 300 --size 160x128");
    let whole = scratch.bytes("rig.npy");
    scratch.write("cut.npy", &whole[..whole.len() * 9 / 10]);
    for (args, verdict, words) in [
        ("rig.npy", "pass", ""),
        ("rig.npy --fps 149", "pass", ""),
        ("small.npy", "none", "160x128"),
        ("rig.npy --fps 300", "none", "300.0 frames/s"),
        ("rig.npy --sigma 2", "none", "setup"),
        ("rig.npy --range 500 20000", "none", "range was fixed"),
        ("cut.npy", "none", "cut off"),
    ] {
        scratch.judges(&format!("{args} --model builtin"), verdict, words);
        scratch.write("through.csv", scratch.ok(&format!("features {args}")));
        scratch.judges("through.csv --model builtin", verdict, words);
    }
    assert!(scratch.analyze("rig.npy")["notes"].to_string().contains("assumed to be the model's 150"));
    let features = scratch.read("out/rig/features.csv");
    scratch.write("part.csv", features.split_inclusive('\n').take(250).collect::<String>());
    scratch.judges("part.csv --model builtin", "none", "249 of its recording's 300");
}

#[test]
fn options_choose_what_fails_but_never_a_defect_without_skill() {
    let scratch = with(&SIMULATED[0]);
    scratch.judges("w.csv --model builtin --fail-on Shrinkage-Groove --threshold 0.1", "fail", "shrinkage groove");
    scratch.judges("w.csv --model builtin --fail-on sagging", "none", "better than a guess");
    let exit = |args: &str| scratch.run(&format!("analyze w.csv --out out {args}")).status.code();
    assert_eq!(
        [exit("--model builtin --check"), exit("--check"), exit("--model builtin --threshold 0")],
        [0, 1, 0].map(Some)
    );
}
