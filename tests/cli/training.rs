//! Training on a user's own welds. These are simulated, so the tests show that the machinery works, and no accuracy.

use crate::SIMULATED;
use crate::support::{Rows, Scratch, cells, features_csv};

/// Welds 0 to 2 are sound, and 3 to 5 have a cold lap. `dent` has nothing to do with the features.
fn weld(number: usize) -> Rows {
    let gain = 1.0 + 0.01 * (number % 3) as f64;
    let rows =
        if number < 3 { &SIMULATED[0][100 + 300 * number..][..260] } else { &SIMULATED[1][10 * (number - 3)..][..260] };
    rows.iter().map(|&[a, b, c, d]| [a, b, gain * c, gain * d]).collect()
}

fn labels() -> String {
    let row = |weld: usize, cut: usize| {
        format!("w{weld},{},{},{}\n", ["A", "B"][cut], if weld < 3 { 0.05 } else { 0.8 }, (weld + cut) % 2)
    };
    format!("weld,section,=cold lap,dent\n{}", (0..6).flat_map(|weld| [row(weld, 0), row(weld, 1)]).collect::<String>())
}

fn with_data() -> Scratch {
    let scratch = Scratch::new();
    (0..6).for_each(|number| scratch.write(&format!("data/features/w{number}.csv"), features_csv(&weld(number))));
    scratch.write("data/labels.csv", labels());
    scratch.write("folds.csv", "weld,fold\nw0,0\nw1,1\nw2,2\nw3,0\nw4,1\nw5,2\n");
    scratch
}

const QUICK: &str = "data --tolerance 0.1 --window 32 --epochs 3";

#[test]
fn three_faulty_and_three_sound_welds_make_a_model() {
    let scratch = with_data();
    assert!(scratch.ok(&format!("train {QUICK} --out m")).contains("no proven skill"));
    scratch.judges("data/features/w1.csv --model m", "pass", "=cold lap of 0.8 mm");
    scratch.judges("data/features/w4.csv --model m", "fail", "=cold lap");
    assert!(scratch.read("out/w4/windows.csv").starts_with("start_frame,status,'=cold lap,dent\n0,ok,"));
    assert_eq!(cells(&scratch.read("out/w4/windows.csv"))[1][0], "16");
    scratch.ok(&format!("train {QUICK} --fail-on dent --out m"));
    scratch.judges("data/features/w1.csv --model m", "none", "better than a guess");
}

#[test]
fn one_seed_gives_one_model() {
    let scratch = with_data();
    let train = |options: &str| {
        scratch.ok(&format!("train {QUICK} --out m {options}"));
        scratch.bytes("m")
    };
    let first = train("--seed 4 --threads 1");
    assert!(first == train("--seed 4 --threads 3") && first != train("--seed 5"));
    assert!(scratch.list(".cache/weldscope").is_empty());
}

#[test]
fn a_held_out_weld_is_predicted_without_its_fold() {
    let scratch = with_data();
    let predict = |net: &str| {
        scratch.ok(&format!("evaluate {QUICK} --net {net} --peek --folds folds.csv --predictions p.csv"));
        let (own, others): (Vec<_>, Vec<_>) = cells(&scratch.read("p.csv")).into_iter().partition(|row| row[0] == "w0");
        (own, others)
    };
    let before = ["compact", "mlp"].map(predict);
    let flipped = labels().replace("w0,A,0.05,0", "w0,A,3,1").replace("w3,A,0.8,1", "w3,A,0,0");
    scratch.write("data/labels.csv", flipped);
    scratch.write(
        "data/features/w3.csv",
        features_csv(&weld(5).iter().map(|row| row.map(|v| 7.0 * v)).collect::<Rows>()[..200]),
    );
    for ((own, others), (own_after, others_after)) in before.into_iter().zip(["compact", "mlp"].map(predict)) {
        assert!(own.len() == 14 && own == own_after && others[0] != others_after[0]);
    }
}

#[test]
fn a_run_resumes_only_from_the_same_data_recipe_and_seed() {
    let scratch = with_data();
    let evaluate = |options: &str| {
        let output = scratch.ok(&format!("evaluate {QUICK} --cache kept --folds folds.csv --json {options}"));
        (output, scratch.list("kept").len())
    };
    let first = evaluate("");
    let [a, b, c] = [0, 1, 2].map(|fold| format!("kept/{}", scratch.list("kept")[fold]));
    scratch.write(&c, "cut off");
    assert_eq!(evaluate(""), first);
    scratch.write(&a, scratch.bytes(&b));
    assert_ne!(evaluate("").0, first.0, "a kept fold is used, not trained again");
    assert_eq!(evaluate("--seed 1").1, 6);
    scratch.write("data/labels.csv", labels().replace("w0,A,0.05", "w0,A,0.5"));
    assert_eq!(evaluate("").1, 8, "only the two folds that train on w0 change");
}

#[test]
fn every_net_trains_and_analyses() {
    let scratch = with_data();
    for net in ["cnn-transformer", "transformer", "cnn", "lstm", "mlp"] {
        (0..6).for_each(|number| {
            scratch.write(&format!("data/features/w{number}.csv"), features_csv(&weld(number)[..16]));
        });
        scratch.ok(&format!("train data --tolerance 0.1 --window 8 --epochs 1 --folds folds.csv --net {net} --out m"));
        assert_eq!(scratch.analyze("data/features/w1.csv --model m")["model"]["net"], net);
        let window = &cells(&scratch.read("out/w1/windows.csv"))[0];
        assert!(window[1] == "ok" && (0.0..=1.0).contains(&window[2].parse::<f64>().unwrap()));
    }
}

#[test]
fn a_model_from_recordings_carries_its_rig() {
    let scratch = Scratch::new();
    let mut labels = String::from("weld,position,keyhole\n");
    for seed in 0..7 {
        let faulty = seed % 2 == 1;
        let scene = if faulty { "faulty" } else { "sound" };
        scratch.ok(&format!("simulate data/r{seed}.npy --frames 600 --size 120x100 --scene {scene} --seed {seed}"));
        labels += &format!("r{seed},0.95,0\nr{seed},0.63,{}\nr{seed},0.36,0\n", u8::from(faulty));
    }
    scratch.write("data/labels.csv", labels);
    scratch.ok("train data --window 16 --epochs 5 --sigma 2 --fps 400 --out m");
    for (scene, verdict) in [("sound", "pass"), ("faulty", "fail")] {
        scratch.ok(&format!("simulate new.npy --frames 600 --size 120x100 --scene {scene} --seed 9"));
        scratch.judges("new.npy --model m", verdict, "keyhole");
    }
    scratch.judges("new.npy --model m --fps 150", "none", "400.0");
    scratch.write("own.csv", scratch.ok("features new.npy --sigma 2"));
    scratch.judges("own.csv --model m", "none", "the model's own");
    scratch.write("models.csv", scratch.ok("features new.npy --model m"));
    scratch.judges("models.csv --model m", "fail", "keyhole");
    scratch.write("data/features/r0.csv", scratch.bytes("own.csv"));
    scratch.refuses("train data --window 16 --sigma 2 --out m", &["r0.csv", "setup"]);
}

#[test]
fn an_evaluation_saves_each_plot_beside_its_table() {
    let scratch = with_data();
    scratch.write("data/labels.csv", labels().replace("dent", "<img src=x>"));
    scratch
        .write("data/process.csv", "weld,speed_mm_s,power_w\nw0,30,2\nw1,35,2\nw2,35,2\nw3,30,1\nw4,30,1\nw5,35,1\n");
    let found =
        scratch.json("evaluate data --tolerance 0.1 --window 32 --epochs 1 --sweep --hold-out process --json --out e");
    let length = |key: &str| found[key].as_array().unwrap().len();
    assert_eq!([length("window_sweep"), length("feature_sweep"), length("threshold_sweep")], [6, 15, 19]);
    assert!(found["folds"] == 4 && found["laser_settings"]["map"]["mean"].is_f64() && found["peeking"].is_null());
    let files = scratch.list("e");
    let plots: Vec<_> = files.iter().filter_map(|name| name.strip_suffix(".svg")).collect();
    assert!(plots.len() == 6 && plots.iter().all(|stem| files.contains(&format!("{stem}.csv"))));
    assert!(scratch.read("e/report.html").contains("&lt;img") && !scratch.read("e/report.html").contains("<img"));
    assert!(scratch.read("e/precision_recall.csv").contains("\n'=cold lap,"));
}

#[test]
fn bad_labels_get_their_file_and_row() {
    let scratch = with_data();
    for (labels, words) in [
        (labels().replace("w2,", "w9,"), ["row 6", "w9"]),
        (labels().replace("w2,B", "w2,C"), ["row 7", "missing"]),
        (labels().replace("w2,A,0.05,0\n", ""), ["row 6", "missing"]),
        (labels().replace("w2,B", "w2,A"), ["row 7", "twice"]),
        (labels().replace("w3,A,0.8", "w3,A,deep"), ["row 8", "deep"]),
        (labels().replace("w3,A,0.8", "w3,A,"), ["row 8", "empty"]),
        (labels().replace("0.8", "0"), ["row 1", "one class"]),
    ] {
        scratch.write("data/labels.csv", labels);
        scratch.refuses(&format!("train {QUICK} --out m"), &["labels.csv", words[0], words[1]]);
    }
    assert!(!scratch.path("m").exists());
}

fn model_of(scratch: &Scratch) -> Vec<u8> {
    scratch.ok("train data --tolerance 0.1 --window 32 --epochs 1 --out m");
    scratch.bytes("m")
}

#[test]
fn a_unit_in_a_header_is_converted_or_refused() {
    let scratch = with_data();
    let with_header = |header: &str, [sound, faulty]: [&str; 2]| {
        let sizes = labels().replace(",0.05,", &format!(",{sound},")).replace(",0.8,", &format!(",{faulty},"));
        scratch.write("data/labels.csv", sizes.replace("=cold lap", header));
    };
    with_header("Incomplete penetration", ["0.05", "0.8"]);
    let expected = model_of(&scratch);
    for (unit, sizes) in [
        (" (mm)", ["0.05", "0.8"]),
        (" in mm", ["0.05", "0.8"]),
        (" （mm）", ["0.05", "0.8"]),
        (" [µm]", ["50", "800"]),
        (" / cm", ["0.005", "0.08"]),
    ] {
        with_header(&format!("Incomplete penetration{unit}"), sizes);
        assert!(model_of(&scratch) == expected, "{unit}");
    }
    for header in ["incomplete_penetration_mm", "Incomplete penetration (root)"] {
        with_header(header, ["0.05", "0.8"]);
        model_of(&scratch);
        let defects = &scratch.analyze("data/features/w1.csv --model m")["model"]["defects"];
        assert!(defects[0]["name"] == header && defects[0]["fails_weld"] == true && defects[1]["fails_weld"] == false);
    }
    for header in ["Pores (%)", "Pores (mm²)", "Pores [a.u.]", "Pores per mm", "Depth (1/100 mm)", "Depth (µm) left"]
    {
        with_header(header, ["0.05", "0.8"]);
        scratch.refuses(&format!("train {QUICK} --out m"), &["row 1", header, "in mm"]);
    }
    with_header("Position (mm)", ["0.05", "0.8"]);
    scratch.refuses(&format!("train {QUICK} --out m"), &["position takes no unit"]);
}

#[test]
fn labels_may_be_a_workbook_and_names_have_any_letter_case() {
    let scratch = with_data();
    let expected = model_of(&scratch);
    let rename = |from: &str, to: &str| std::fs::rename(scratch.path(from), scratch.path(to)).unwrap();
    rename("data/labels.csv", "data/Labels.CSV");
    rename("data/features", "data/Features");
    assert!(model_of(&scratch) == expected);
    scratch.write("data/PROCESS.csv", "weld,speed_mm_s,power_w\nw0,fast,2\n");
    scratch.refuses(&format!("train {QUICK} --out m"), &["PROCESS.csv", "fast"]);
    rename("data/PROCESS.csv", "process.csv");

    rename("data/Labels.CSV", "cuts.csv");
    scratch.write("about.csv", "Trials in May\n");
    let workbook = |sheets: [&str; 2]| scratch.python(["-m", "workbook", "data/LABELS.xlsx", sheets[0], sheets[1]]);
    workbook(["About=about.csv", "Cuts=cuts.csv"]);
    assert!(model_of(&scratch) == expected);
    workbook(["Laser=process.csv", "Cuts=cuts.csv"]);
    scratch.refuses(&format!("train {QUICK} --out m"), &["LABELS.xlsx", "Laser", "Cuts"]);
    scratch.write("cuts.csv", format!("\n\n{}", labels().replace("w3,A,0.8", "w3,A,deep")));
    workbook(["Laser=process.csv", "Labels=cuts.csv"]);
    scratch.refuses(&format!("train {QUICK} --out m"), &["LABELS.xlsx", "row 10", "deep"]);
}

#[test]
fn a_missing_fold_is_no_fold_of_its_own() {
    let scratch = with_data();
    for missing in ["n/a", "N.A.", "#N/A", "#REF!", "NaN", "null", "-", "?"] {
        scratch.write("folds.csv", format!("weld,fold\nw0,0\nw1,1\nw2,{missing}\nw3,0\nw4,1\nw5,{missing}\n"));
        scratch.refuses(&format!("evaluate {QUICK} --folds folds.csv"), &["folds.csv", "row 4", missing]);
    }
}
