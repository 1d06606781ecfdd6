use crate::support::{Scratch, backends, cells, column, repository, spatters};

#[test]
fn spots_of_eight_deviations_are_found_whatever_their_width_and_the_camera() {
    let script = "from known_truth import *; from common import weldscope
for seed, (noise, gain, widths) in enumerate([(3, 10, (2, 2)), (30, 1, (12, 12)), (10, 3, (2, 12))]):
    camera = Camera(noise, gain, 336, 240); spots = camera.scatter(40, 8, widths, seed)
    camera.record(Path('w.npy'), spots, seed); weldscope('analyze', 'w.npy', '--out', '.')
    print(*detection_scores(read_spatters(Path('w/spatters.csv')), spots))";
    let scores = Scratch::new().python(["-c", script]);
    assert!(
        scores.lines().count() == 3 && scores.split_whitespace().all(|score| score.parse::<f64>().unwrap() >= 0.95),
        "{scores}"
    );
}

#[test]
fn noise_that_is_clipped_at_zero_is_no_spatter() {
    let scratch = Scratch::new();
    for mean in [0, -14, -25] {
        let frames = format!("np.random.default_rng(0).normal({mean}, 9, (60, 256, 320)).round().clip(0).astype('u2')");
        scratch.python(["-c", &format!("import numpy as np; np.save('w.npy', {frames})")]);
        assert_eq!(spatters(&scratch.ok("features w.npy")), 0.0, "{mean}");
    }
}

#[test]
fn a_recording_that_the_model_does_not_know_is_calibrated_and_its_setup_saved() {
    let scratch = Scratch::new();
    for options in ["a.npy --size 160x128", "b.npy --size 160x128 --seed 1", "c.npy --size 90x70", "rig.npy"] {
        scratch.ok(&format!("simulate {options} --frames 120"));
    }
    let told = scratch.ok("analyze a.npy rig.npy b.npy c.npy --out out");
    assert_eq!(told.matches("was calibrated").count(), 3);
    let setup = |name: &str| scratch.read(&format!("out/{name}/setup.toml"));
    assert!(setup("a") != setup("c") && !scratch.path("out/rig/setup.toml").exists());
    let statuses = |name: &str| cells(&scratch.read(&format!("out/{name}/windows.csv")))[0][1..3].join(" ");
    assert!(statuses("a") == "other_rig " && statuses("rig").starts_with("ok 0."));

    scratch.ok("calibrate b.npy --out s.toml");
    assert!(scratch.read("s.toml") == setup("b") && scratch.bytes("s.toml.png").starts_with(b"\x89PNG"));
    for backend in backends() {
        assert_eq!(
            scratch.ok(&format!("features b.npy --setup s.toml --backend {backend}")),
            scratch.read("out/b/features.csv")
        );
    }
    scratch.refuses("features c.npy --setup s.toml", &["c.npy", "90x70", "160x128"]);
    scratch.refuses("calibrate a.npy c.npy --out t.toml", &["c.npy", "one camera"]);
    scratch.write("cut.toml", setup("a").replacen("pattern = '''\n", "pattern = '''\nAAAA", 1));
    scratch.refuses("features a.npy --setup cut.toml", &["cut.toml", "pattern is damaged"]);
}

#[test]
fn a_hot_fixture_is_covered_or_kept_out_by_a_region() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 150 --size 200x160");
    scratch.python(["-c", "import numpy as np; w = np.load('w.npy'); w[:, :30, :60] += 9000; np.save('hot.npy', w)"]);
    let weld = |args: &str| scratch.analyze(args)["welds"][0]["start_frame"].as_u64();
    assert_eq!([weld("hot.npy"), weld("w.npy")], [Some(5); 2]);
    assert!(scratch.read("out/hot/setup.toml").contains("\ncovered = [[0, 0, 62, 32]]"));
    assert_eq!(weld("hot.npy --region 0 40 200 120"), Some(5));
    assert!(scratch.read("out/hot/setup.toml").contains("\nregion = [0, 40, 200, 120]"));
    let listed = cells(&scratch.read("out/hot/spatters.csv"));
    assert!(listed.len() > 100 && listed.iter().all(|row| row[2].parse::<f64>().unwrap() >= 40.0));
}

#[test]
fn bars_text_a_long_seam_and_bright_drops_leave_the_pool_as_it_is() {
    let scratch = Scratch::new();
    let script = "from known_truth import *; from PIL import Image, ImageDraw
def save(name, change):
    random, frames = np.random.default_rng(0), []
    for t in range(100):
        image = random.normal(500, 4, (160, 240))
        add_spot(image, 160, 100, random.uniform(2900, 3100), 16)
        frames.append(change(image, t).round().astype('u2'))
    np.save(name, frames)
def written(ink):
    def write(image, t):
        letters = Image.new('1', (240, 160)); ImageDraw.Draw(letters).text((8, 8), f'FRAME {t:06}', 1)
        return np.where(letters, ink, image)
    return write
def with_drops(image, t):
    add_spot(image, 150 - 7 * (t % 20), 70 - t % 20, 9000, 5); return image
def with_seam(image, t):
    return image + 330 * np.exp(-((np.arange(160)[:, None] - 100) / 5) ** 2) * (np.arange(240) < 150)
for name, change in [('plain', lambda image, t: image), ('bars', lambda image, t: np.pad(image, ((30, 30), (0, 0)))),
                     ('white', written(9000)), ('black', written(0)), ('drops', with_drops), ('seam', with_seam)]:
    save(name + '.npy', change)";
    scratch.python(["-c", script]);
    let width = |name: &str| {
        let summary = scratch.analyze(&format!("{name}.npy"));
        assert!(
            summary["welds"][0]["end_frame"] == 99 && (name == "drops" || summary["spatters"] == 0),
            "{name}: {summary}"
        );
        summary["pool"]["width"]["median"].as_f64().unwrap()
    };
    let plain = width("plain");
    for name in ["bars", "white", "black", "drops", "seam"] {
        assert!((width(name) / plain - 1.0).abs() < 0.03, "{name}");
    }
}

#[test]
fn a_level_that_wobbles_is_no_weld() {
    let scratch = Scratch::new();
    let frames =
        "np.random.default_rng(0).normal(900 + 100 * np.sin(np.arange(150))[:, None, None], 4, (150, 90, 120))";
    scratch.python(["-c", &format!("import numpy as np; np.save('w.npy', {frames}.astype('u2'))")]);
    let summary = scratch.analyze("w.npy");
    assert!(summary["reason_code"] == "no_weld" && summary["pool"].is_null() && summary["spatters"] == 0, "{summary}");
}

#[test]
fn a_short_weld_in_a_long_recording_is_not_missed() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 80 --size 64x48");
    scratch.ok("simulate off.npy --frames 6000 --size 64x48 --scene laser-off");
    scratch.python([
        "-c",
        "import numpy as np; a = np.load('off.npy'); a[4100:4180] = np.load('w.npy'); np.save('long.npy', a)",
    ]);
    let welds = scratch.analyze("long.npy")["welds"].clone();
    assert_eq!((welds.as_array().unwrap().len(), welds[0]["start_frame"].as_u64()), (1, Some(4103)));
}

#[test]
fn files_of_version_2_still_give_what_they_did() {
    let scratch = Scratch::new();
    for name in ["setup-2.toml", "taught-2.safetensors", "weld-2.npz"] {
        std::fs::copy(repository().join("tests/released").join(name), scratch.path(name)).unwrap();
    }
    let features = scratch.ok("features weld-2.npz --setup setup-2.toml");
    assert_eq!(features, scratch.ok("features weld-2.npz --model taught-2.safetensors"));
    assert!(spatters(&features) == 19.0 && features.contains("/peaks/region0_0_46_40/pattern9dda5c18"), "{features}");
    scratch.judges(
        "weld-2.npz --model taught-2.safetensors",
        "fail",
        "zone up to 61% hotter than taught in frames 0 to 27",
    );

    // That version read a limited-range video as other values.
    scratch.ok("convert weld-2.npz w.npy");
    scratch.python([
        "-c",
        "import numpy as np; w = np.load('w.npy'); np.stack([w, w * 0 + 32768, w * 0 + 32768], 1).tofile('w.raw')",
    ]);
    crate::formats::ffmpeg(
        &scratch,
        "-f rawvideo -pix_fmt yuv444p16le -color_range tv -s 48x40 -i w.raw -c:v ffv1 w.mkv",
    );
    scratch.judges("w.mkv --model taught-2.safetensors", "none", "stretched the values");
}

#[test]
fn a_setup_of_version_3_still_gives_what_it_did() {
    let scratch = Scratch::new();
    for name in ["setup-3.toml", "weld-2.npz"] {
        std::fs::copy(repository().join("tests/released").join(name), scratch.path(name)).unwrap();
    }
    let features = scratch.ok("features weld-2.npz --setup setup-3.toml");
    assert_eq!((spatters(&features), column(&features, "pool_area").iter().sum::<f64>()), (58.0, 5449.0));
}
