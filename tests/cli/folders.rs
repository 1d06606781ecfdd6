//! A folder as an input: of recordings, of tables, or of one recording's frames.

use crate::SIMULATED;
use crate::support::{Scratch, cells, features_csv};

/// Each row's input, and its frames unless it could not be read.
fn listed(scratch: &Scratch, out: &str) -> Vec<String> {
    cells(&scratch.read(&format!("{out}/summary.csv"))).iter().map(|row| format!("{} {}", row[0], row[4])).collect()
}

fn write_frames(scratch: &Scratch, folder: &str, frames: usize) {
    for frame in 0..frames {
        scratch.write(&format!("{folder}/{frame}.csv"), format!("1,2,3,{frame}\n5,6,7,8\n9,1,2,3\n"));
    }
}

#[test]
fn a_folder_stands_for_its_inputs_and_not_for_earlier_results() {
    let scratch = Scratch::new();
    scratch.ok("simulate day/w10.npy --frames 5 --size 20x20");
    scratch.ok("simulate day/w9.npy --frames 4 --size 20x20");
    scratch.write("day/w11.CSV", features_csv(&SIMULATED[0][..6]));
    write_frames(&scratch, "day/w12", 9);
    scratch.write("day/labels.csv", "weld,porosity\nw9,0\n");
    scratch.write("day/notes.txt", "The spatter zone was level.");
    scratch.write("day/.w1.npy", "");
    let all = ["w9.npy 4", "w10.npy 5", "w11.CSV 6", "w12 9"];
    scratch.ok("analyze day --out day/results");
    assert_eq!(listed(&scratch, "day/results"), all);

    std::fs::remove_dir_all(scratch.path("day/w12")).unwrap();
    for _ in 0..2 {
        scratch.ok("analyze day --out day");
        assert_eq!(listed(&scratch, "day"), all[..3]);
    }
}

#[test]
fn a_damaged_file_in_a_folder_is_reported() {
    let scratch = Scratch::new();
    scratch.write("day/a.csv", features_csv(&SIMULATED[0][..6]));
    scratch.write("day/b.csv", "");
    scratch.write("day/c.ptw", "CED\0\0");
    assert_eq!(scratch.run("analyze day --out out").status.code(), Some(2));
    assert_eq!(listed(&scratch, "out"), ["a.csv 6", "b.csv ", "c.ptw "]);
}

#[test]
fn a_folder_of_frames_stays_one_recording() {
    let scratch = Scratch::new();
    write_frames(&scratch, "weld", 12);
    scratch.write("weld/measured.txt", features_csv(&SIMULATED[0][..6]));
    scratch.ok("analyze weld --out out");
    assert_eq!(listed(&scratch, "out"), ["weld 12"]);
}

#[test]
fn calibrate_and_teach_take_a_folder_as_they_take_its_files() {
    let scratch = Scratch::new();
    for seed in 1..=3 {
        scratch.ok(&format!("simulate good/{seed}.npy --frames 400 --size 160x128 --seed {seed}"));
    }
    for (command, out) in [("calibrate", "camera.toml"), ("teach", "line.model")] {
        scratch.ok(&format!("{command} good/1.npy good/2.npy good/3.npy --out {out}"));
        scratch.ok(&format!("{command} good --out good/{out}"));
        assert_eq!(scratch.bytes(&format!("good/{out}")), scratch.bytes(out));
    }
    scratch.refuses("teach good --out good/1.npy", &["also an input"]);
    scratch.write("good/1.csv", scratch.ok("features good/1.npy"));
    scratch.ok("calibrate good --out again.toml");
    assert_eq!(scratch.read("again.toml"), scratch.read("camera.toml"));
}
