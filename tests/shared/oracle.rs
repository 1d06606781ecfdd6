use crate::scratch;
use crate::support::{Scratch, backends, cells, spatters};

fn generate(scratch: &Scratch, options: &str) {
    scratch.python(format!("shared/reference/make_recording.py r.npy {options}").split_whitespace());
}

/// Holds both back ends to the oracle on `r.npy`, in every digit of every frame, and gives the number of spatters.
#[track_caller]
fn equals_oracle(scratch: &Scratch, options: &str) -> f64 {
    let numbers = |csv: &str| -> Vec<Vec<f64>> {
        cells(csv).iter().map(|row| row[..7].iter().map(|cell| cell.parse().unwrap()).collect()).collect()
    };
    let expected = scratch.python(format!("shared/reference/oracle.py r.npy {options}").split_whitespace());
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
        scratch.python(["-c", &format!("import numpy as np; np.save('r.npy', np.random.default_rng(1).{noise})")]);
        equals_oracle(&scratch, "");
    }
}

#[test]
fn the_public_frame_equals_the_oracle() {
    let Some(scratch) = scratch() else { return };
    let image = "Image.open('shared/data/recordings/welding/itmo_frame.jpg').convert('L')";
    scratch.python(["-c", &format!("import numpy as np; from PIL import Image; np.save('r.npy', np.array({image}))")]);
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
