use crate::scratch;
use crate::support::{cells, spatters};

const FOLDER: &str = "shared/data/recordings";

#[test]
fn real_files_decode_as_listed_or_are_refused_by_name() {
    let Some(scratch) = scratch() else { return };
    let listed = scratch.read(&format!("{FOLDER}/expected.tsv"));
    assert!(listed.lines().count() > 15);
    for row in listed.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let file = format!("{FOLDER}/{}", row[0]);
        if row[1].is_empty() {
            scratch.refuses(
                &format!("info {file}"),
                &[if file.ends_with(".irb") { "InfraTec" } else { "NorPix" }, "export"],
            );
            continue;
        }
        scratch.ok(&format!("convert {file} r.npy"));
        let facts = "*a.shape[::-1], a[0].min(), a[0].max(), a[0].sum(), a[-1].sum(), a[0, 1, 2]";
        let found = scratch.python(["-c", &format!("import numpy as np; a = np.load('r.npy'); print({facts})")]);
        // JPEG decoders may differ by a count.
        let tolerance = |expected: f64| if row[10].contains("JPEG decoders") { 1.0 + expected / 200.0 } else { 1e-6 };
        for (found, expected) in found.split_whitespace().zip(&row[1..9]) {
            let [found, expected] = [found, expected].map(|number| number.parse::<f64>().unwrap());
            assert!((found - expected).abs() <= tolerance(expected), "{file}: {found} is not {expected}");
        }
    }
}

#[test]
fn real_rates_come_from_timestamps_and_temperatures_from_the_calibration() {
    let Some(scratch) = scratch() else { return };
    let info = |file: &str| scratch.json(&format!("info {FOLDER}/{file} --json"));
    for (file, fps) in [
        ("ptw/LWIR-BBref-150C-150us.ptw", 16.67),
        ("ptw/PyradiSampleMWIR.ptw", 33.34),
        ("flir/SampleSEQ.seq", 1.0 / 3.967),
        ("flir/SampleCSQ.csq", 30.0),
    ] {
        assert!((info(file)["fps"].as_f64().unwrap() / fps - 1.0).abs() < 0.005, "{file}");
        assert_eq!(info(file)["missing_frames"], 0);
    }
    // From the constants that exiftool reads.
    assert!((info("flir/ax8.jpg")["first_frame_apparent_celsius"][1].as_f64().unwrap() - 25.159).abs() < 0.01);
}

#[test]
fn a_dji_jpeg_gives_its_counts_and_not_its_preview() {
    let Some(scratch) = scratch() else { return };
    scratch.ok(&format!("convert {FOLDER}/highspeed/DJI_0001_R.JPG r.npy"));
    let found = scratch.python(["-c", "import numpy as np; a = np.load('r.npy'); print(*a.shape, a.min(), a.max())"]);
    assert_eq!(found.trim(), "1 512 640 19112 20364");
}

#[test]
fn a_real_camera_without_a_weld_shows_no_spatter() {
    let Some(scratch) = scratch() else { return };
    let file = format!("{FOLDER}/ptw/PyradiSampleMWIR.ptw");
    assert_eq!(spatters(&scratch.ok(&format!("features {file}"))), 0.0);
    assert!(spatters(&scratch.ok(&format!("features {file} --setup published"))) > 4000.0);
    scratch.judges(&format!("{file} --model builtin"), "none", "No weld");
}

#[test]
fn a_picture_through_other_optics_needs_no_options() {
    let Some(scratch) = scratch() else { return };
    let places = |name: &str| -> Vec<[f64; 2]> {
        scratch.analyze(&format!("{FOLDER}/welding/{name}.png"));
        let listed = cells(&scratch.read(&format!("out/{name}/spatters.csv")));
        listed.iter().map(|row| [1, 2].map(|column| row[column].parse().unwrap())).collect()
    };
    let has = |found: &[[f64; 2]], [x, y]: [f64; 2]| found.iter().any(|at| (at[0] - x).hypot(at[1] - y) < 4.0);
    let found = places("lpbf_spatters_1");
    let listed = [[378.0, 403.0], [298.0, 235.0], [284.0, 170.0], [370.0, 191.0]];
    assert!(found.len() <= 10 && listed.into_iter().all(|at| has(&found, at)), "{found:?}");
    let report = scratch.read("out/lpbf_spatters_1/report.html");
    let zone = report.split_once("\"zone\":").unwrap().1.split_inclusive('}').next().unwrap();
    let zone: serde_json::Value = serde_json::from_str(zone).unwrap();
    let middle = |start: &str, side: &str| zone[start].as_f64().unwrap() + zone[side].as_f64().unwrap() / 2.0;
    assert!((middle("x", "w") - 349.0).hypot(middle("y", "h") - 344.0) < 8.0, "{zone}");

    // Its makers labelled this one "none", but two drops glow in it, and nothing but glowing drops may be found.
    let found = places("lpbf_none_1");
    assert!(found.len() <= 4 && has(&found, [210.0, 306.0]) && has(&found, [378.0, 415.0]), "{found:?}");
}
