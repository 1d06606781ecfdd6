use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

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
    assert!(
        told.contains("15 ms for a gross change, at 400 frames/s") && told.contains("0 of the 4 welds failed"),
        "{told}"
    );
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
    let limits = |model: &str| scratch.json(&format!("info {model} --json"))["welds"].clone();
    assert!(limits("n") == limits("m") && limits("m")[0]["bands"][0]["measure"] == "zone_level");
    assert_eq!(scratch.json("info n --json")["sources"][0], "g1/features.csv");
    scratch.write("alone.csv", scratch.ok("features new.npy"));
    scratch.refuses(&format!("teach {tables} alone.csv --out n"), &["alone.csv", "differ in their setup"]);
    scratch.judges("alone.csv --model m", "none", "model's own");
    scratch.write("foreign.csv", features_csv(&SIMULATED[0]));
    scratch.refuses(&format!("teach {tables} foreign.csv --setup s.toml --out n"), &["foreign.csv", "which camera"]);

    // The model's own setup, and the features that were kept, serve as well.
    let described = scratch.ok("info m --write-setup own.toml");
    assert!(described.contains("g1.npy, g2.npy, g3.npy, g4.npy") && described.contains("zone level, typically"));
    assert_eq!(scratch.json("info m --json")["date"].as_str().unwrap().len(), "2027-01-31".len());
    scratch.ok(&format!("teach {tables} --window 32 --fps 400 --setup own.toml --out n"));
    assert!(limits("n") == limits("m"));
    scratch.ok("teach g4.npy g2.npy g3.npy g1.npy --window 32 --fps 400 --keep-features kept --out n");
    assert!(limits("n") == limits("m"));
    scratch.refuses(&format!("teach {GOOD} --keep-features kept --out n"), &["kept", "empty folder"]);
    scratch.refuses("info m --write-setup m", &["overwritten"]);
    scratch.refuses("info new.npy --write-setup s.toml", &["new.npy", "only a model"]);

    let again = "teach kept --setup kept/setup.toml --window 32 --out n --bad bad.npy";
    assert!(scratch.ok(again).contains("bad.npy fails") && limits("n") == limits("m"));
    let missed = scratch.run(&format!("{again} new.npy"));
    let told = String::from_utf8(missed.stdout).unwrap();
    assert!(
        missed.status.code() == Some(1) && told.contains("1 of 2 fail") && told.contains("new.npy PASSES"),
        "{told}"
    );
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
    scratch.write("dark.csv", features_csv(&[[0.0; 4]; 200]));
    scratch.refuses("teach a.csv b.csv --out m", &["3 good welds"]);
    scratch.refuses("teach a.csv b.csv twin.csv --out m", &["a.csv and twin.csv", "same weld"]);
    scratch.refuses("teach a.csv b.csv dark.csv --out m", &["dark.csv", "no weld"]);
    scratch.refuses("teach a.csv b.csv c.csv --sensitivity 9 --out m", &["sensitivity", "0.2 to 5"]);
    scratch.refuses("teach a.csv b.csv c.csv --welds 6 --out m", &["parts of 6 welds"]);
    scratch.refuses("teach a.csv b.csv c.csv --out a.csv", &["a.csv", "overwritten"]);
    let told = scratch.ok("teach a.csv b.csv c.csv d.csv odd.csv --out m");
    assert!(told.contains("odd.csv is unlike the rest: zone 49%") && told.contains("from 4 welds"), "{told}");
    scratch.judges("odd.csv --model m", "fail", "hotter");

    scratch.ok("teach a.csv b.csv c.csv d.csv --out m");
    let model = String::from_utf8_lossy(&scratch.bytes("m")[8..]).replacen("\\\"window\\\":64", "\\\"window\\\":66", 1);
    scratch.write("edited", [&scratch.bytes("m")[..8], model.as_bytes()].concat());
    scratch.refuses("analyze far.csv --model edited --out out", &["edited", "checksum"]);
    scratch.judges("far.csv --model m", "fail", "hotter than taught");
    scratch.write("gap.csv", features_csv(&spliced(&SIMULATED[0], &[[0.0; 4]; 20])));
    scratch.judges("gap.csv --model m", "fail", "dropout");
}

#[test]
fn a_model_without_bands_judges_by_its_limits_and_fails_a_brief_gross_event() {
    let scratch = Scratch::new();
    scratch.write("m", include_bytes!("../released/taught-3.safetensors"));
    scratch.write("w.csv", features_csv(&SIMULATED[0][..500]));
    let summary = scratch.analyze("w.csv --model m");
    assert_eq!([&summary["verdict"], &summary["model"]["checksum"]], ["pass", "3bcbad81"]);
    scratch.write("w.csv", features_csv(&SIMULATED[0][..300]));
    scratch.judges("w.csv --model m", "none", "had 368 or more");
    scratch.write("w.csv", features_csv(&SIMULATED[0][..500]));
    scratch.judges("w.csv --model m", "pass", "lacks zone peak, pool width");
    let mut burst = SIMULATED[0][..500].to_vec();
    burst[250..262].iter_mut().for_each(|row| row[1] += 600.0);
    scratch.write("w.csv", features_csv(&burst));
    scratch.judges("w.csv --model m", "fail", "spatter count up to");
    assert!(scratch.ok("info m").contains("zone level: ") && scratch.ok("info builtin").contains("fails a weld"));
}

#[test]
fn a_seam_of_any_length_that_resumes_after_a_dropout_does_not_pass_live() {
    let scratch = Scratch::new();
    for (seed, frames) in [(1, 200), (2, 240), (3, 280), (4, 320), (5, 260), (6, 260)] {
        scratch.ok(&format!("simulate g{seed}.npy --seed {seed} --size 160x128 --frames {frames}"));
    }
    assert!(scratch.ok(&format!("teach {GOOD} --out m")).contains("duration: any is accepted"));
    let verdict = |names: &[&str]| {
        scratch.write(
            "raw",
            Vec::from_iter(names.iter().flat_map(|name| scratch.run(&format!("convert {name}.npy -")).stdout)),
        );
        let mut watch = scratch.command("watch --size 160x128 --model m --stall 1000 --backend cpu");
        let output = watch.stdin(std::fs::File::open(scratch.path("raw")).unwrap()).output().unwrap();
        serde_json::from_str::<Value>(&output.stdout.lines().last().unwrap().unwrap()).unwrap()["verdict"].clone()
    };
    scratch.ok("simulate off.npy --scene laser-off --size 160x128 --frames 70");
    assert_eq!([verdict(&["g5"]), verdict(&["g5", "off", "g6"])], ["pass", "none"]);
}

#[test]
fn a_stored_model_with_bands_still_judges_as_it_did() {
    let scratch = Scratch::new();
    scratch.write("m", include_bytes!("../released/taught-3-bands.safetensors"));
    scratch.write("w.csv", features_csv(&SIMULATED[0][..500]));
    scratch.judges("w.csv --model m", "pass", "3 taught welds");
    let mut hot = SIMULATED[0][..500].to_vec();
    hot[300..310].iter_mut().for_each(|row| row[3] *= 3.0);
    scratch.write("w.csv", features_csv(&hot));
    scratch.judges("w.csv --model m", "fail", "hotter than taught in frames 299 to 314");
}

/// Four welds of 24 ms through a saturated camera, whose zone never goes out. It stops 20 frames after the laser.
const PARTS: &str = "from dataclasses import replace
import numpy as np
from physical import *
case = CASES['head-mwir-saturated']
part = Part(weld_frames=24, welds=4, frames_before=20, frames_after=20)
scene = replace(case, camera=replace(case.camera, width=192, height=128), part=part, variation=Variation())
third = lambda size: (Fault(Kind.SEAM_LENGTH, size, part.first_frame(2), 24),)
names = {f'g{n}': () for n in range(8)} | {'new': (), 'missing': third(0), 'halved': third(0.5)}
for seed, (name, faults) in enumerate(names.items()):
    np.save(name, simulate(replace(scene, faults=faults), seed)[0])";

#[test]
fn parts_are_taught_with_no_options_and_judged_from_a_file_or_a_triggered_camera() {
    let scratch = Scratch::new();
    scratch.python(["-c", PARTS]);
    let told = scratch.ok(&format!("teach {} --out m", Vec::from_iter((0..8).map(|n| format!("g{n}.npy"))).join(" ")));
    assert!(told.contains("8 parts of 4 welds each, which take 24 frames, with jumps of 30 frames"), "{told}");
    scratch.judges("new.npy --model m", "pass", "All 4 welds");
    scratch.judges("missing.npy --model m", "fail", "weld 3 missing");
    scratch.judges("halved.npy --model m", "fail", "50% shorter than taught in weld 3");

    let mut command = scratch.command("watch --size 192x128 --model m --stall 1000 --backend cpu");
    let mut watch = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut camera = watch.stdin.take().unwrap();
    let lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let mut verdicts = lines
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap())
        .filter(|line| line["verdict"].is_string());
    for (name, expected) in
        [("new", json!(["pass", []])), ("halved", json!(["fail", [3]])), ("g0", json!(["pass", []]))]
    {
        camera.write_all(&scratch.run(&format!("convert {name}.npy -")).stdout).unwrap();
        // Nothing more is sent until the verdict has come.
        let end = verdicts.next().unwrap();
        assert_eq!((&end["type"], json!([end["verdict"], end["failed_welds"]])), (&json!("part_end"), expected));
    }
    drop(camera);
    let summary = verdicts.next().unwrap();
    assert_eq!(["welds", "parts", "passed", "failed"].map(|key| summary[key].as_u64().unwrap()), [12, 3, 2, 1]);
    assert!(watch.wait().unwrap().success());
}
