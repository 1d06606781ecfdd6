use crate::support::{Scratch, backends, rows, spatters};

const FRAMES: usize = 320;

/// Saves `clean.npy` again as `name`, with some pixels set from a frame on.
fn stick(scratch: &Scratch, name: &str, pixels: &[(usize, usize, u16)], from: usize) {
    let mut file = scratch.bytes("clean.npy");
    for frame in file[128..].chunks_mut(2 * 320 * 256).skip(from) {
        for (x, y, value) in pixels {
            frame[2 * (y * 320 + x)..][..2].copy_from_slice(&value.to_le_bytes());
        }
    }
    scratch.write(name, file);
}

#[test]
fn stuck_pixels_change_no_verdict() {
    let scratch = Scratch::new();
    scratch.ok(&format!("simulate clean.npy --frames {FRAMES}"));
    let clean = scratch.analyze("clean.npy --model builtin");
    assert_eq!(
        (clean["verdict"].as_str(), clean["input"]["detection"]["stuck_pixels"].as_u64()),
        (Some("pass"), Some(0))
    );
    let clean_rows = rows(&scratch.read("out/clean/features.csv"));

    let square = |side: usize, value: u16| (0..side * side).map(|i| (40 + i % side, 50 + i / side, value)).collect();
    let cases: [(Vec<_>, usize); 11] = [
        (vec![(100, 40, 32767)], 0),
        (vec![(100, 40, 0)], 0),
        (vec![(100, 40, 760)], 0),
        (vec![(0, 0, 65535), (319, 255, 0)], 0),
        (vec![(160, 133, 32767)], 0),
        (vec![(100, 40, 32767)], FRAMES / 2),
        (square(2, 16383), 0),
        (square(3, 16383), 0),
        (square(9, 32767), 0),
        ((0..640).map(|i| (i / 2, i % 2, 0)).collect(), 0),
        ((0..256).map(|y| (20, y, 16383)).collect(), 0),
    ];
    for (pixels, from) in cases {
        stick(&scratch, "stuck.npy", &pixels, from);
        let stuck = scratch.analyze("stuck.npy --model builtin");
        let detection = &stuck["input"]["detection"];
        assert_eq!(
            (&stuck["verdict"], &detection["stuck_pixels"]),
            (&clean["verdict"], &pixels.len().into()),
            "{pixels:?}"
        );
        assert_eq!(detection["range"], clean["input"]["detection"]["range"]);
        let found = rows(&scratch.read("out/stuck/features.csv"));
        let same_count = found.iter().zip(&clean_rows).filter(|(a, b)| a[1] == b[1]).count();
        assert!(same_count > FRAMES * 9 / 10, "{pixels:?}");
        assert!(found.iter().zip(&clean_rows).all(|(a, b)| (a[3] - b[3]).abs() < 20.0), "{pixels:?}");
    }
    let outputs: Vec<_> =
        backends().iter().map(|backend| scratch.ok(&format!("features stuck.npy --backend {backend}"))).collect();
    assert!(outputs.iter().all(|output| *output == outputs[0]));

    let mut blank = scratch.bytes("clean.npy");
    blank[128..][..2 * 320 * 256].fill(0);
    scratch.write("blank.npy", blank);
    assert_eq!(scratch.analyze("blank.npy")["input"]["detection"]["range"], clean["input"]["detection"]["range"]);

    stick(&scratch, "glitch.npy", &[(100, 40, 32767), (200, 40, 0)], FRAMES - 1);
    assert_eq!(scratch.analyze("glitch.npy")["input"]["detection"]["range"], clean["input"]["detection"]["range"]);
    assert_eq!(scratch.analyze("glitch.npy --setup published")["input"]["detection"]["range"][1], 32767.0);
}

#[test]
fn noise_is_spatter_only_in_the_literal_setup() {
    let scratch = Scratch::new();
    scratch.ok("simulate off.npy --frames 200 --scene laser-off");
    assert_eq!(spatters(&scratch.ok("features off.npy")), 0.0);
    assert_eq!(spatters(&scratch.ok("features off.npy --range 500 700")), 0.0);
    assert!(spatters(&scratch.ok("features off.npy --setup published")) > 200.0 * 1000.0);
    scratch.judges("off.npy --model builtin", "none", "No weld");
}

#[test]
fn a_quiet_sensor_with_coarse_steps_shows_no_spatter() {
    let scratch = Scratch::new();
    for frames in ["(16 * (40 + noise).round()).astype('u2')", "(20 + noise / 10).round(1)"] {
        let noise = "noise = np.random.default_rng(0).normal(0, 0.25, (20, 128, 160))";
        scratch.python(["-c", &format!("import numpy as np; {noise}; np.save('quiet.npy', {frames})")]);
        assert_eq!(spatters(&scratch.ok("features quiet.npy")), 0.0, "{frames}");
    }
}

#[test]
fn a_saturated_pool_that_stays_in_place_is_not_stuck() {
    let scratch = Scratch::new();
    let script = "import numpy as np; random = np.random.default_rng(0); y, x = np.mgrid[-64:64, -80:80]
pools = random.uniform(6e4, 9e4, (40, 1, 1)) * np.exp(-(x**2 + y**2) / 32)
np.save('coaxial.npy', (random.normal(600, 9, pools.shape) + pools).clip(0, 16383).astype('u2'))";
    scratch.python(["-c", script]);
    let detection = &scratch.analyze("coaxial.npy --zone-threshold 20")["input"]["detection"];
    assert_eq!((detection["stuck_pixels"].as_u64(), detection["range"][1].as_f64()), (Some(0), Some(16383.0)));
    scratch.analyze("coaxial.npy");
    assert!(rows(&scratch.read("out/coaxial/features.csv")).iter().all(|row| row[1] == 0.0 && row[3] > 9000.0));
}
