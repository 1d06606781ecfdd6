//! What counts as spatter, and what comes of it without a model.

use crate::support::{Scratch, backends, cells, column};

/// A flickering pool, a drop in flight in each frame, and whatever `others(frame, image)` adds.
fn record(scratch: &Scratch, others: &str) {
    let script = format!(
        "from known_truth import *
random, frames = np.random.default_rng(0), []
for t in range(200):
    image = random.normal(500, 4, (160, 240))
    add_spot(image, 200, 130, random.uniform(3000, 4000), 12)
    add_spot(image, 190 - 8 * (t % 20), 100 - 4 * (t % 20) + t // 20, 400, 3)
    {others}
    frames.append(image.round().astype('u2'))
np.save('w.npy', frames)"
    );
    scratch.python(["-c", &script]);
}

#[test]
fn what_rests_flickers_or_drifts_is_not_counted() {
    let scratch = Scratch::new();
    let landed = "[add_spot(image, 20 + 15 * n, 140, 500, 3) for n in range(5) if t > 20 * n]";
    let glints = "[add_spot(image, 20 + 15 * n, 120, 500, 3) for n in range(5) if random.random() < 0.4]";
    let drifting = "[add_spot(image, (30 * n - 0.8 * t) % 150, 110 + 5 * n, 500, 3) for n in range(5)]";
    for others in [landed, glints, drifting] {
        record(&scratch, others);
        let summary = scratch.analyze("w.npy");
        let counts = column(&scratch.read("out/w/features.csv"), "spatter_count");
        // A new spot counts until it has shown what it is.
        let extra = counts[20..].iter().map(|count| count - 1.0).sum::<f64>();
        assert!(counts.iter().all(|&count| count >= 1.0) && extra <= 10.0, "{others}: {extra}");
        let speeds = column(&scratch.read("out/w/tracks.csv"), "speed_px_per_frame");
        assert!(speeds.iter().filter(|&&speed| speed > 8.0).count() == 10, "{others}: {speeds:?}");
        assert!(others == drifting || summary["tracks"]["count"] == 10);
    }
}

#[test]
fn a_slow_drop_and_one_that_shows_every_other_frame_are_followed() {
    let scratch = Scratch::new();
    record(
        &scratch,
        "add_spot(image, 20 + 0.3 * t, 140, 500, 4); t % 2 == 0 and t < 40 and add_spot(image, 20 + 5 * t, 20 + 0.3 * t, 500, 3)",
    );
    scratch.analyze("w.npy");
    let tracks = scratch.read("out/w/tracks.csv");
    let found = Vec::from_iter(column(&tracks, "speed_px_per_frame").into_iter().zip(column(&tracks, "sightings")));
    let has = |speed: f64, least: f64| {
        found.iter().any(|&(own, sightings)| (own / speed - 1.0).abs() < 0.05 && sightings >= least)
    };
    assert!(found.len() == 12 && has(0.3, 185.0) && has(5.0, 18.0), "{found:?}");
}

#[test]
fn a_narrow_jet_is_not_taken_for_spots_that_flicker_in_place() {
    let scratch = Scratch::new();
    // A drop leaves every third frame, and all pass within a few pixels of one line.
    record(
        &scratch,
        "[add_spot(image, 170 - (5 + n % 7 * 0.3) * (t - 3 * n), 140 + n * 5 % 4, 500, 2.5) for n in range(t // 3 + 1) if t - 3 * n < 24]",
    );
    let summary = scratch.analyze("w.npy");
    let (sightings, drops) = (summary["spatters"].as_u64().unwrap(), summary["tracks"]["count"].as_u64().unwrap());
    assert!(sightings > 1500 && drops.abs_diff(77) <= 7, "{sightings} {drops}");
}

#[test]
fn random_spots_give_next_to_no_tracks() {
    let script = "from chance import *; print(of_random_spots(Path('w.npy'), 30))";
    // As many flights would make 300.
    assert!(Scratch::new().python(["-c", script]).trim().parse::<u32>().unwrap() <= 15);
}

#[test]
fn a_head_mounted_camera_gives_the_true_drops_and_pool() {
    let scratch = Scratch::new();
    let script = "from physical import *; from common import weldscope; import numpy as np
frames, truth = simulate(CASES['head-mwir-small'], 7); np.save('w.npy', frames); np.save('part.npy', frames[300:340])
weldscope('analyze', 'w.npy', '--out', '.')
tracks, features = (np.genfromtxt(f'w/{name}.csv', delimiter=',', names=True) for name in ('tracks', 'features'))
drops, lit = truth.visible_drops(), truth.pool['lit']
heading = lambda table: np.nanmean(np.exp(1j * np.radians(table['direction_deg'])))
print(len(tracks) / len(drops) - 1, np.median(tracks['speed_px_per_frame']) / np.median(drops['speed']) - 1,
      np.angle(heading(tracks) / heading(drops), deg=True), 1 - np.corrcoef(features['pool_width'][lit], truth.pool['width'][lit])[0, 1])";
    let errors = scratch.python(["-c", script]);
    let mut pairs = errors.split_whitespace().zip([0.1, 0.05, 5.0, 0.1]);
    assert!(
        pairs.clone().count() == 4 && pairs.all(|(error, most)| error.parse::<f64>().unwrap().abs() <= most),
        "{errors}"
    );
    let of = |backend: &&str| scratch.ok(&format!("features part.npy --setup w/setup.toml --backend {backend}"));
    assert!(backends().iter().map(of).all(|features| features == of(&"cpu")));
}

#[test]
fn without_a_model_the_result_is_the_measurements_whatever_else_is_in_the_batch() {
    let scratch = Scratch::new();
    record(&scratch, "");
    scratch.python(["-c", "import numpy as np; np.save('hot.npy', 3 * np.load('w.npy'))"]);
    let told = scratch.ok("analyze w.npy --fps 1000 --out alone");
    assert!(told.starts_with("w.npy: measured") && told.contains("Pool") && !told.contains("that rate"), "{told}");
    assert!(scratch.read("alone/w/report.html").contains(r#""unjudged":[]"#));
    scratch.ok("analyze hot.npy w.npy --fps 1000 --out batch");
    assert_eq!(scratch.read("alone/w/features.csv"), scratch.read("batch/w/features.csv"));
    assert_eq!(cells(&scratch.read("alone/summary.csv"))[0].last().unwrap(), "10");

    scratch.ok("calibrate w.npy hot.npy --out one.toml");
    scratch.ok("calibrate hot.npy w.npy --out other.toml");
    assert_eq!(scratch.read("one.toml"), scratch.read("other.toml"));
}
