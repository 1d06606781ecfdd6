//! The melt pool's measures, on drawn shapes.

use crate::support::{Scratch, column};

/// Writes 40 frames of each picture, on a noisy background. `glow(length, width)` is an ellipse with a soft edge,
/// turned by 30 degrees, and `along` and `across` are its axes.
fn draw(scratch: &Scratch, pictures: &[(&str, &str)]) {
    let mut script = "import numpy as np
y, x = np.mgrid[:150, :200]; x, y = x - 120.3, y - 70.6
along, across = x * 0.866 + y * 0.5, y * 0.866 - x * 0.5
glow = lambda length, width: 1 / (1 + np.hypot(2 * along / length, 2 * across / width) ** 24)
dome = np.exp(-(along / 16) ** 2 - (across / 8) ** 2)
seam = lambda fading: np.exp(along.clip(None, 0) * fading - (along.clip(0) / 8) ** 2 - (across / 6) ** 2)
def save(name, picture):
    np.save(name, (500 + picture + np.random.default_rng(0).normal(0, 3, (40, 150, 200))).astype('u2'))
"
    .to_string();
    script.extend(pictures.iter().map(|(name, picture)| format!("save('{name}.npy', {picture})\n")));
    scratch.python(["-c", &script]);
}

fn mean(features: &str, name: &str) -> f64 {
    let values = column(features, name);
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn an_ellipse_is_measured_along_its_own_axes_under_every_setup() {
    let scratch = Scratch::new();
    draw(&scratch, &[("w", "4000 * glow(48, 20)")]);
    for setup in ["auto", "published"] {
        let features = scratch.ok(&format!("features w.npy --setup {setup}"));
        let found =
            ["x", "y", "length", "width", "area", "emission"].map(|name| mean(&features, &format!("pool_{name}")));
        assert!((found[0] - 120.3).abs() < 0.2 && (found[1] - 70.6).abs() < 0.2, "{found:?}");
        // The outline lies somewhere on the soft edge.
        for (found, true_size) in [(found[2], 48.0), (found[3], 20.0), ((found[4] / 754.0).sqrt(), 1.0)] {
            assert!((0.95..1.2).contains(&(found / true_size)), "{setup}: {found} for {true_size}");
        }
        assert!((found[5] / (4000.0 * 754.0) - 1.0).abs() < 0.12 && mean(&features, "pool_hollow") < 0.01);
    }
    let summary = scratch.analyze("w.npy --scale 0.5");
    let in_pixels = mean(&scratch.read("out/w/features.csv"), "pool_width");
    assert!(
        summary["pool"]["unit"] == "mm"
            && (summary["pool"]["width"]["median"].as_f64().unwrap() - in_pixels / 2.0).abs() < 0.1
    );
}

#[test]
fn the_measures_move_the_right_way() {
    let scratch = Scratch::new();
    draw(
        &scratch,
        &[
            ("usual", "4000 * dome + 700 * seam(0.01)"),
            ("bright", "8000 * dome + 1400 * seam(0.01)"),
            ("holed", "4000 * dome * (1 - 0.8 * np.exp(-(x * x + y * y) / 6)) + 700 * seam(0.01)"),
            ("humped", "4000 * dome + 700 * seam(0.01) * (1 - 0.5 * np.sin(along / 5) ** 2)"),
            ("chilled", "4000 * dome + 700 * seam(0.025)"),
        ],
    );
    scratch.ok("calibrate usual.npy --out s.toml");
    let of = |name: &str, column: &str| mean(&scratch.ok(&format!("features {name}.npy --setup s.toml")), column);
    for column in ["zone_level", "pool_emission", "pool_area", "pool_length", "pool_width"] {
        assert!(of("bright", column) > 1.1 * of("usual", column), "{column}");
    }
    assert!(of("usual", "pool_hollow") < 0.02 && of("holed", "pool_hollow") > 0.3);
    assert!(of("usual", "seam_evenness") > 0.95 && of("humped", "seam_evenness") < 0.9);
    assert!((of("usual", "seam_cooling") - 0.01).abs() < 0.002 && of("chilled", "seam_cooling") > 0.02);
}

#[test]
fn a_table_keeps_the_pool() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 150 --size 160x128");
    let of_recording = scratch.analyze("w.npy");
    scratch.write("table.csv", scratch.read("out/w/features.csv"));
    assert!(of_recording["pool"].is_object() && scratch.analyze("table.csv")["pool"] == of_recording["pool"]);
    assert_eq!(scratch.read("out/table/features.csv"), scratch.read("table.csv"));
}
