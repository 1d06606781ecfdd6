use serde_json::json;

use crate::support::{Scratch, backends, cells, features_csv, spatters};

#[test]
fn every_route_gives_the_same_features() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 300 --size 131x97 --spatter 400");
    let features = scratch.ok("features w.npy --threads 1");
    assert!(features.starts_with(
        "frame,spatter_area,spatter_count,spatter_level,zone_level,spatter_peak,zone_peak,pool_x,pool_y,pool_area,\
         pool_length,pool_width,pool_emission,pool_hollow,seam_evenness,seam_cooling,surroundings,source\n0,"
    ));
    for backend in backends() {
        assert_eq!(scratch.ok(&format!("features w.npy --threads 3 --backend {backend}")), features);
        assert_eq!(scratch.analyze(&format!("w.npy --backend {backend}"))["input"]["detection"]["backend"], *backend);
        assert_eq!(scratch.read("out/w/features.csv"), features);
    }
    let listed = scratch.read("out/w/spatters.csv");
    assert!(listed.starts_with("frame,x,y,particle,"));
    assert!(spatters(&features) > 300.0 && cells(&listed).len() as f64 == spatters(&features));

    scratch.write("again.csv", &features);
    scratch.analyze("again.csv");
    assert_eq!(scratch.read("out/again/features.csv"), features);
    assert_eq!(scratch.read("out/again/windows.csv"), scratch.read("out/w/windows.csv"));
}

#[test]
fn a_setup_file_does_what_the_options_do() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 80");
    let from_file =
        scratch.ok(&format!("features w.npy --setup {}/../../tests/released/setup-1.toml", env!("CARGO_MANIFEST_DIR")));
    let options = "--range 500 9000 --sigma 2.5 --spatter-threshold 3.5 --max-side 6 --zone-threshold 25 --zone-min-area 9 --radius 12";
    assert_eq!(from_file, scratch.ok(&format!("features w.npy {options}")));
    assert_ne!(spatters(&from_file), spatters(&scratch.ok("features w.npy")));
}

#[test]
fn info_and_convert_keep_what_is_stored() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 7 --size 33x21");
    let info = scratch.json("info w.npy --json");
    assert_eq!(
        json!(["format", "width", "height", "frames", "fps"].map(|key| &info[key])),
        json!(["npy", 33, 21, 7, null])
    );
    scratch.ok("convert w.npy new/copy.npy");
    assert_eq!(scratch.bytes("new/copy.npy"), scratch.bytes("w.npy"));
}

#[test]
fn convert_warns_of_missing_frames_whether_it_saves_or_streams() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 7 --size 33x21");
    scratch.write("cut.npy", &scratch.bytes("w.npy")[..6000]);
    for out in ["copy.npy", "-"] {
        let said = scratch.run(&format!("convert cut.npy {out}")).stderr;
        assert!(String::from_utf8_lossy(&said).contains("at least 3 frames missing"));
    }
}

#[test]
fn a_batch_goes_on_past_a_bad_file_and_keeps_equal_stems_apart() {
    let scratch = Scratch::new();
    for (name, frames) in [("a/w.npy", 3), ("b/W.npy", 4), ("w-2.npy", 5), ("=cmd.npy", 6)] {
        scratch.ok(&format!("simulate {name} --frames {frames} --size 20x20"));
    }
    scratch.write("out/w/mine.txt", "kept");
    let output = scratch.run("analyze a/w.npy gone.npy b/W.npy w-2.npy =cmd.npy --out out");
    assert_eq!(output.status.code(), Some(2));
    let listed: Vec<_> =
        cells(&scratch.read("out/summary.csv")).iter().map(|row| [0, 1, 2, 4].map(|i| &*row[i]).join("|")).collect();
    assert_eq!(
        listed,
        ["w.npy|w|none|3", "gone.npy||error|", "W.npy|W-3|none|4", "w-2.npy|w-2|none|5", "'=cmd.npy|'=cmd|none|6"]
    );
    assert_eq!(
        scratch.list("out/w"),
        [
            "features.csv",
            "mine.txt",
            "report.html",
            "setup.toml",
            "spatters.csv",
            "summary.json",
            "tracks.csv",
            "windows.csv"
        ]
    );
    assert_eq!(scratch.list("out"), ["=cmd", "W-3", "index.html", "summary.csv", "w", "w-2"]);
}

#[test]
fn a_model_file_of_version_1_still_predicts_what_it_did() {
    let scratch = Scratch::new();
    scratch.write("m", include_bytes!("../released/model-1.safetensors"));
    let rows: Vec<_> =
        (0..64).map(|i| [3 + i % 4, 5 + i % 7, 700 + 9 * (i % 11), 2100 + 40 * (i % 5)].map(f64::from)).collect();
    scratch.write("w.csv", features_csv(&rows));
    assert_eq!(scratch.analyze("w.csv --model m")["model"]["defects"][3]["skill"]["caught_from_mm"], 0.943);
    for (found, released) in
        cells(&scratch.read("out/w/windows.csv"))[0][2..].iter().zip([0.73810, 0.74091, 0.91480, 0.08967])
    {
        assert!((found.parse::<f64>().unwrap() - released).abs() < 1e-4);
    }
}
