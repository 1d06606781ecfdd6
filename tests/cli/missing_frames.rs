//! Holes that only the times in a camera's own files show.

use serde_json::json;

use crate::formats::numpy;
use crate::support::Scratch;

#[test]
fn times_and_counters_show_holes_and_the_true_rate() {
    let scratch = Scratch::new();
    numpy(
        &scratch,
        "frame = np.arange(48, dtype='u2').reshape(6, 8); kept = [n for n in range(500) if n != 150 and not 300 <= n < 307]
for fps in [150, 400, 1500]:
    Path(f'{fps}.ptw').write_bytes(ptw(np.stack([frame] * len(kept)), kept, fps))
    for name, subtype in [('seq', 2), ('csq', 4)]:
        Path(f'{fps}.{name}').write_bytes(b''.join(fff_block(frame, n, subtype, fps=fps) for n in kept))
    Path(f'{fps}.jpegs').mkdir()
    for index, n in enumerate(kept):
        Path(f'{fps}.jpegs/{index}.jpg').write_bytes(radiometric_jpeg(fff_block(frame, n, 3, fps=fps)))
    planes = {'axes': 'TYX', 'Plane': {'DeltaT': [n / fps for n in kept]}}
    tifffile.imwrite(f'{fps}.tif', np.stack([frame] * len(kept)), ome=True, metadata=planes)
Path('numbered.ptw').write_bytes(ptw(np.stack([frame] * len(kept)), kept, None))",
    );
    let gaps = json!([{"after_frame": 149, "missing": 1}, {"after_frame": 298, "missing": 7}]);
    for fps in [150, 400, 1500] {
        for kind in ["ptw", "seq", "csq", "jpegs", "tif"] {
            let info = scratch.json(&format!("info {fps}.{kind} --json"));
            assert_eq!((&info["missing_frames"], &info["gaps"][1]), (&json!(8), &gaps[1]), "{fps}.{kind}");
            assert!((info["fps"].as_f64().unwrap() / f64::from(fps) - 1.0).abs() < 0.003, "{fps}.{kind}");
        }
    }
    assert_eq!(scratch.json("info numbered.ptw --json")["gaps"], gaps);
    assert!(scratch.ok("info 150.seq").contains("1 missing after frame 149"));
    let said = scratch.analyze("150.ptw --fps 150").to_string();
    assert!(said.contains("lacks 1 frame after frame 149, and at least 8 in all"), "{said}");
}

#[test]
fn a_weld_whose_fault_is_missing_does_not_pass_even_after_it_is_converted() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --scene faulty --frames 700");
    numpy(
        &scratch,
        "kept = [*range(290), *range(600, 700)]; Path('holed.ptw').write_bytes(ptw(np.load('w.npy')[kept], kept, 150))",
    );
    scratch.judges("holed.ptw --model builtin --fps 150", "none", "lacks 310 frames after frame 289");
    scratch.write("table.csv", scratch.ok("features holed.ptw"));
    scratch.judges("table.csv --model builtin", "none", "gaps");
    scratch.ok("convert holed.ptw plain.npy");
    scratch.judges("plain.npy --model builtin", "none", "repeats its frames between frames 290 and 599");
    assert!(scratch.run("convert holed.ptw -").stdout == scratch.bytes("plain.npy")[128..]);
}
