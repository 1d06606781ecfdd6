use crate::SIMULATED;
use crate::support::{Scratch, cells, features_csv, spliced};

const GOOD: &str = "g1.npy g2.npy g3.npy g4.npy";

#[test]
fn good_recordings_of_any_camera_give_verdicts_with_no_setup() {
    let scratch = Scratch::new();
    let others = ["new.npy --seed 5", "bad.npy --seed 6 --scene faulty"].map(String::from);
    for options in (1..5).map(|seed| format!("g{seed}.npy --seed {seed}")).chain(others) {
        scratch.ok(&format!("simulate {options} --size 200x160 --frames 500"));
    }
    let told = scratch.ok(&format!("teach {GOOD} --window 32 --fps 400 --out m"));
    assert!(told.contains("200 ms at 400 frames/s") && told.contains("0 of the 4 welds failed"), "{told}");
    scratch.judges("new.npy --model m", "pass", "4 taught welds");
    scratch.judges("bad.npy --model m", "fail", "% hotter than taught");
    let windows = cells(&scratch.read("out/bad/windows.csv"));
    assert!(
        windows.iter().all(|window| window[1] == "ok") && windows.iter().any(|window| window[2].contains("hotter"))
    );
    scratch.judges("new.npy --model m --fps 150", "none", "150.0 frames/s");
    scratch.refuses("analyze new.npy --model m --threshold 0.5 --out out", &["taught model"]);

    // Through tables, the same model comes out, and only with the setup that made them.
    scratch.ok(&format!("calibrate {GOOD} --out s.toml"));
    scratch.ok(&format!("analyze {GOOD} --setup s.toml --out all"));
    let tables = GOOD.replace(".npy", "/features.csv").replace('g', "all/g");
    scratch.refuses(&format!("teach {tables} --out n"), &["fixed pattern", "--setup"]);
    scratch.ok(&format!("teach {tables} --window 32 --fps 400 --setup s.toml --out n"));
    assert!(scratch.bytes("n") == scratch.bytes("m"));
    scratch.write("alone.csv", scratch.ok("features new.npy"));
    scratch.refuses(&format!("teach {tables} alone.csv --out n"), &["alone.csv", "differ in their setup"]);
    scratch.judges("alone.csv --model m", "none", "model's own");
}

#[test]
fn what_cannot_teach_is_named_and_an_odd_weld_is_pointed_out() {
    let scratch = Scratch::new();
    for (name, gain) in [("a", 1.0), ("b", 1.01), ("c", 0.99), ("d", 1.02), ("odd", 1.5), ("far", 30.0), ("twin", 1.0)]
    {
        let rows: Vec<_> =
            SIMULATED[0].iter().map(|&[area, count, level, zone]| [area, count, level, gain * zone]).collect();
        scratch.write(&format!("{name}.csv"), features_csv(&rows));
    }
    scratch.write("short.csv", features_csv(&SIMULATED[0][100..200]));
    scratch.refuses("teach a.csv b.csv --out m", &["3 good welds"]);
    scratch.refuses("teach a.csv b.csv twin.csv --out m", &["a.csv and twin.csv", "same weld"]);
    scratch.refuses("teach a.csv b.csv short.csv --out m", &["short.csv", "--window"]);
    scratch.refuses("teach a.csv b.csv c.csv --out a.csv", &["a.csv", "overwritten"]);
    let told = scratch.ok("teach a.csv b.csv c.csv d.csv odd.csv --out m");
    assert!(told.contains("odd.csv is unlike the rest: zone 5") && told.contains("1 of the 5 welds failed"), "{told}");

    scratch.ok("teach a.csv b.csv c.csv d.csv --out m");
    let model = String::from_utf8_lossy(&scratch.bytes("m")[8..]).replacen("\\\"window\\\":64", "\\\"window\\\":66", 1);
    scratch.write("edited", [&scratch.bytes("m")[..8], model.as_bytes()].concat());
    scratch.refuses("analyze far.csv --model edited --out out", &["edited", "checksum"]);
    scratch.judges("far.csv --model m", "fail", "hotter than taught");
    scratch.write("gap.csv", features_csv(&spliced(&SIMULATED[0], &[[0.0; 4]; 20])));
    scratch.judges("gap.csv --model m", "none", "dropout");
}

#[test]
fn a_taught_model_of_version_3_still_judges_as_it_did() {
    let scratch = Scratch::new();
    scratch.write("m", include_bytes!("../released/taught-3.safetensors"));
    scratch.write("w.csv", features_csv(&SIMULATED[0][..500]));
    let summary = scratch.analyze("w.csv --model m");
    assert_eq!([&summary["verdict"], &summary["model"]["checksum"]], ["pass", "3bcbad81"]);
    scratch.write("w.csv", features_csv(&SIMULATED[0][..300]));
    scratch.judges("w.csv --model m", "none", "had 368 or more");
}
