use crate::support::{Scratch, cells};

#[test]
fn simulated_flights_are_linked() {
    let script = "from known_truth import *; from common import weldscope
camera = Camera(width=336); spots = flights(camera, 300, 1, 5)
camera.record(Path('w.npy'), [of_frame[:, :4] for of_frame in spots], 5); weldscope('analyze', 'w.npy', '--out', '.')
found = read_spatters(Path('w/spatters.csv')); print(min(link_scores(found[:, 0], found[:, 3], identities(found, spots))))";
    let least: f64 = Scratch::new().python(["-c", script]).trim().parse().unwrap();
    assert!(least >= 0.95, "{least}");
}

#[test]
fn a_flight_is_measured_across_a_gap_in_millimetres_and_seconds() {
    let scratch = Scratch::new();
    let script = "import numpy as np; w = np.zeros((30, 100, 150), 'u2')
for t in set(range(21)) - {9, 10}: w[5 + t, 90 - 3 * t, 20 + 4 * t] = 250 - 5 * t
np.save('w.npy', w)";
    scratch.python(["-c", script]);
    let summary = scratch.analyze("w.npy --setup published --scale 0.2 --fps 1000");
    let tracks = cells(&scratch.read("out/w/tracks.csv"));
    let found: Vec<f64> = tracks[0].iter().map(|cell| cell.parse().unwrap()).collect();
    let expected =
        [0.0, 5.0, 25.0, 19.0, 20.0, 90.0, 100.0, 30.0, 36.8699, 250.0, 5.0, 5.0, 0.02, 5000.0, 20.0, 1000.0];
    assert!(tracks.len() == 1 && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
    assert_eq!(summary["tracks"]["units"]["length"], "mm");
    assert!(cells(&scratch.read("out/w/spatters.csv")).iter().all(|row| row[3] == "0"));

    scratch.analyze("w.npy --setup published");
    assert_eq!(cells(&scratch.read("out/w/tracks.csv"))[0][12..], ["", "", "", "", "1.07", ""]);
}
