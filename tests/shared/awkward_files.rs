//! Small, ordinary files that are easy to misread.

use serde_json::Value;

use crate::scratch;

/// What the message must say, where a file is refused as ambiguous.
const CAUSES: [(&str, &str); 4] = [
    ("time_last.npy", "last axis"),
    ("two_cameras", "several cameras"),
    ("two_channels.tif", "several channels"),
    ("with_a_dark_frame", "dark.tif"),
];

/// `convert` fills holes with repeats, which are left out here.
const COMPARE: &str = "import json, numpy as np
for name, facts in json.load(open('in/expected.json')).items():
    if 'frames' in facts and name != 'with_a_dark_frame':
        back = np.load(f'back/{name}.npy')
        if facts['missing']:
            back = back[[True, *(np.diff(back, axis=0).any(axis=(1, 2)))]]
        assert np.array_equal(back, np.load('in/' + facts['frames'])), name";

#[test]
fn each_is_read_rightly_or_refused_with_its_cause() {
    for seed in ["0", "1"] {
        let Some(scratch) = scratch() else { return };
        scratch.python(["shared/reference/awkward_files.py", "in", seed]);
        let expected: Value = serde_json::from_str(&scratch.read("in/expected.json")).unwrap();
        let expected = expected.as_object().unwrap();
        assert_eq!(expected.len(), 25);
        for (name, facts) in expected {
            if let Some((_, cause)) = CAUSES.iter().find(|(refused, _)| refused == name) {
                assert_eq!(facts["ambiguous"], true, "{name}");
                scratch.refuses(&format!("info in/{name} --json"), &[cause]);
                continue;
            }
            let info = scratch.json(&format!("info in/{name} --json"));
            assert_eq!(info["missing_frames"], facts["missing"], "{name}");
            assert_eq!(info["false_colour"], false, "{name}");
            let fps = facts["fps"].as_f64();
            assert_eq!(info["fps"].as_f64().is_some(), fps.is_some(), "{name}");
            assert!(fps.is_none_or(|fps| (info["fps"].as_f64().unwrap() / fps - 1.0).abs() < 0.001), "{name}");
            scratch.ok(&format!("convert in/{name} back/{name}.npy"));
        }
        scratch.python(["-c", COMPARE]);
    }
}
