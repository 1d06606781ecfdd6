use crate::support::{Scratch, backends, cells, spatters};
use crate::{python, scratch};

fn generate(scratch: &Scratch, options: &str) {
    python(scratch, format!("shared/reference/make_recording.py r.npy {options}").split_whitespace());
}

/// Holds both back ends to the oracle on `r.npy`, in every digit of every frame, and gives the number of spatters.
#[track_caller]
fn equals_oracle(scratch: &Scratch, options: &str) -> f64 {
    let numbers = |csv: &str| -> Vec<Vec<f64>> {
        cells(csv).iter().map(|row| row[..7].iter().map(|cell| cell.parse().unwrap()).collect()).collect()
    };
    let expected = python(scratch, format!("shared/reference/oracle.py r.npy {options}").split_whitespace());
    let options = options.replace("--threshold", "--spatter-threshold");
    for backend in backends() {
        let found = scratch.ok(&format!("features r.npy --setup published --backend {backend} {options}"));
        assert_eq!(numbers(&found), numbers(&expected), "{backend} {options}");
    }
    spatters(&expected)
}

#[test]
fn generated_recordings_equal_the_oracle() {
    let Some(scratch) = scratch() else { return };
    for recording in
        ["--frames 120", "--frames 90 --size 131 77", "--frames 12 --size 1024 768", "--frames 60 --spatter 60"]
    {
        generate(&scratch, recording);
        assert!(equals_oracle(&scratch, "") > 0.0, "{recording}");
    }
}

#[test]
fn other_settings_equal_the_oracle() {
    let Some(scratch) = scratch() else { return };
    generate(&scratch, "--frames 40 --size 203 161 --spatter 8 --seed 3");
    for options in [
        "--sigma 1",
        "--sigma 2.5 --threshold 0",
        "--sigma 3.3 --threshold 1 --max-side 9",
        "--sigma 5 --threshold 7",
        "--sigma 8 --max-side 30",
        "--range -300 2000",
        "--range 560 700 --threshold 40",
    ] {
        assert!(equals_oracle(&scratch, options) > 0.0, "{options}");
    }
}

#[test]
fn pure_noise_equals_the_oracle() {
    let Some(scratch) = scratch() else { return };
    for noise in [
        "normal(560, 12, (4, 256, 320)).astype('i2')",
        "integers(-32768, 32768, (4, 99, 257), 'i2')",
        "integers(0, 65536, (9, 9, 11), 'u2')",
    ] {
        python(&scratch, ["-c", &format!("import numpy as np; np.save('r.npy', np.random.default_rng(1).{noise})")]);
        equals_oracle(&scratch, "");
    }
}

#[test]
fn the_public_frame_equals_the_oracle() {
    let Some(scratch) = scratch() else { return };
    let image = "Image.open('shared/data/recordings/welding/itmo_frame.jpg').convert('L')";
    python(
        &scratch,
        ["-c", &format!("import numpy as np; from PIL import Image; np.save('r.npy', np.array({image}))")],
    );
    assert!((34.0..=42.0).contains(&equals_oracle(&scratch, "--range 0 255")));
    equals_oracle(&scratch, "");
}

#[test]
fn the_default_recording_is_in_range_and_counts_alike_in_both_setups() {
    let Some(scratch) = scratch() else { return };
    generate(&scratch, "");
    let weld = &scratch.analyze("r.npy")["welds"][0];
    assert!(weld["judged_windows"].as_f64().unwrap() >= 0.9 * weld["windows"].as_f64().unwrap());
    let [guarded, literal] =
        ["auto", "published"].map(|setup| spatters(&scratch.ok(&format!("features r.npy --setup {setup}"))));
    assert!((guarded / literal - 1.0).abs() < 0.1, "{guarded} against {literal}");
}

#[test]
fn real_ptw_files_decode_as_listed() {
    let Some(scratch) = scratch() else { return };
    let listed = scratch.read("shared/data/recordings/expected.tsv");
    let rows: Vec<Vec<&str>> =
        listed.lines().filter(|line| line.starts_with("ptw/")).map(|line| line.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let file = format!("shared/data/recordings/{}", row[0]);
        scratch.ok(&format!("convert {file} r.npy"));
        let facts = "*a.shape[::-1], a[0].min(), a[0].max(), a[0].sum(), a[-1].sum(), a[0, 1, 2]";
        let found = python(&scratch, ["-c", &format!("import numpy as np; a = np.load('r.npy'); print({facts})")]);
        assert_eq!(found.trim(), row[1..9].join(" "));
        let fps: f64 = row[10].rsplit(' ').next().unwrap().parse().unwrap();
        assert!((scratch.json(&format!("info {file} --json"))["fps"].as_f64().unwrap() - fps).abs() < 0.02);
    }
}

#[test]
fn a_real_camera_without_a_weld_shows_no_spatter() {
    let Some(scratch) = scratch() else { return };
    let file = "shared/data/recordings/ptw/PyradiSampleMWIR.ptw";
    assert_eq!(spatters(&scratch.ok(&format!("features {file}"))), 0.0);
    assert!(spatters(&scratch.ok(&format!("features {file} --setup published"))) > 4000.0);
    scratch.judges(&format!("{file} --model builtin"), "none", "No weld");
}
