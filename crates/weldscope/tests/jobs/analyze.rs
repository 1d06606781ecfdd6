use std::fs;

use serde_json::{Value, json};
use weldscope::classify::Rig;
use weldscope::detect::Settings;
use weldscope::{
    Advice, Error, Explanation, InputSource, Judge, JudgeOptions, Options, Overrides, Reason, Scene, SetupChoice,
    Verdict, analyze, jobs,
};

use crate::{Folder, builtin, counts, on_rig, small};

#[test]
fn a_path_bytes_and_an_array_give_the_same_results() {
    let (folder, weld) = (Folder::new(), on_rig(Scene::Faulty));
    let path = folder.save("weld.npy", weld);
    let from_path = analyze(&path, &builtin(), &Options::default()).unwrap();
    assert_eq!(from_path.verdict(), Verdict::Fail);
    assert_eq!(from_path.sightings.list.len() as u64, from_path.summary().spatters);
    for input in
        [InputSource::from_bytes("b", fs::read(&path).unwrap()), InputSource::from_counts("c", counts(weld), weld.size)]
    {
        let results = analyze(input, &builtin(), &Options::default()).unwrap();
        assert_eq!(results.analysis.features, from_path.analysis.features);
        assert_eq!(results.analysis.tracks, from_path.analysis.tracks);
        assert_eq!(results.summary().welds, from_path.summary().welds);
    }
}

#[test]
fn results_are_the_same_whether_they_are_held_or_streamed() {
    let (folder, judge, options) = (Folder::new(), builtin(), Options::default());
    let path = folder.save("weld.npy", small(Scene::Sound, 1));
    let results = analyze(&path, &judge, &options).unwrap();
    results.write(folder.path("held")).unwrap();
    jobs::analyze_into(&path, folder.path("streamed"), &judge, &options).run().unwrap();
    assert_eq!(folder.list("held"), folder.list("streamed"));
    for (name, bytes) in results.files() {
        assert_eq!(folder.read(&format!("held/{name}")).as_bytes(), bytes, "{name}");
        if name.ends_with(".csv") {
            assert_eq!(folder.read(&format!("streamed/{name}")).as_bytes(), bytes, "{name}");
        }
    }

    let table = folder.path("held/features.csv");
    let (_, features) = weldscope::features(&path, &Rig::PUBLISHED, &options).unwrap();
    let of_table = analyze(&table, &judge, &options).unwrap();
    assert_eq!(of_table.analysis.features, features);
    assert!(of_table.write(folder.path("held")).unwrap_err().to_string().contains("also an input"));
}

#[test]
fn an_input_that_is_used_again_is_read_again_if_its_file_has_changed() {
    let folder = Folder::new();
    let compressed = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released/weld-2.npz")).unwrap();
    fs::write(folder.path("weld"), compressed).unwrap();
    let input = InputSource::from(folder.path("weld"));
    let frames = || input.recording(None).map(|recording| recording.info().frames);
    assert_ne!(frames().unwrap(), 500);
    folder.save("weld", small(Scene::Sound, 1));
    assert_eq!(frames().unwrap(), 500);
    fs::remove_file(folder.path("weld")).unwrap();
    assert!(frames().is_err());
}

#[test]
fn each_reason_has_its_code() {
    let (input, weld) = weldscope::features(on_rig(Scene::Sound), &Rig::PUBLISHED, &Options::default()).unwrap();
    let dark = |frames: usize| [&weld[..300], &vec![Default::default(); frames], &weld[300..]].concat();
    let hot = weld.iter().map(|frame| frame.to_array().map(|value| 3.0 * value).into()).collect();
    let named = JudgeOptions { model_name: Some("builtin".into()), ..JudgeOptions::default() };
    for (code, features, fps, options) in [
        ("no_model_named", weld.clone(), None, JudgeOptions::default()),
        ("no_skill", weld.clone(), None, JudgeOptions { fail_on: vec!["sagging".into()], ..named.clone() }),
        ("other_frame_rate", weld.clone(), Some(300.0), named.clone()),
        ("too_few_frames", weld[..9].to_vec(), None, named.clone()),
        ("no_weld", vec![Default::default(); 99], None, named.clone()),
        ("more_welds", dark(99), None, named.clone()),
        ("fewer_welds", weld.clone(), None, JudgeOptions { welds: Some(2), ..named.clone() }),
        ("weld_too_short", [&weld[..130], &weld[690..]].concat(), None, named.clone()),
        ("zone_lost", dark(30), None, named.clone()),
        ("out_of_range", hot, None, named.clone()),
    ] {
        let judge = Judge::new(builtin().model().clone(), &options).unwrap();
        let summary = weldscope::Analysis::new(input.clone().at_rate(fps), features, &judge).unwrap().summary;
        let saved: Value = json!(summary);
        assert_eq!((summary.explanation.reason_code(), &saved["reason_code"]), (Some(code), &json!(code)));
        assert_eq!(saved["reason"], summary.explanation.to_string());
        assert!(include_str!("../../../../docs/verdicts.md").contains(&format!("`{code}`")), "{code}");
    }
}

#[test]
fn each_front_words_its_own_advice() {
    let judge = Judge::open_with(None, JudgeOptions::default()).unwrap();
    let explanation = analyze(on_rig(Scene::Sound), &judge, &Options::default()).unwrap().analysis.summary.explanation;
    assert!(matches!(&explanation, Explanation::Reasons(reasons) if reasons.0 == [Reason::NoModelNamed]));
    assert_eq!(explanation.worded(|advice| format!("{advice:?}")), "NameModel");

    let error = analyze(InputSource::from_bytes("odd.bin", vec![1; 99]), &judge, &Options::default()).unwrap_err();
    assert!(matches!(error.cause(), Error::Advised { advice: Advice::GiveFrameSize, .. }));
    assert!(error.to_string().starts_with("odd.bin: ") && !error.to_string().contains("--"), "{error}");
}

#[test]
fn an_option_wins_over_a_file_and_a_file_over_the_model() {
    let model = Settings { range: Some([1.0, 2.0]), mm_per_pixel: Some(0.1), ..Settings::default() };
    let winner = |file: &str, overrides: Overrides| {
        let setup = SetupChoice::from_bytes("setup.toml", format!("format_version = 2\n{file}").as_bytes()).unwrap();
        let settings = Options { setup, overrides, ..Options::default() }.settings(&model).unwrap();
        (settings.range, settings.mm_per_pixel)
    };
    let (own, scaled) =
        ("range = [3, 4]\nmm_per_pixel = 0.2", Overrides { mm_per_pixel: Some(0.3), ..Overrides::default() });
    assert_eq!(winner("", Overrides::default()), (Some([1.0, 2.0]), Some(0.1)));
    assert_eq!(winner(own, Overrides::default()), (Some([3.0, 4.0]), Some(0.2)));
    assert_eq!(winner(own, scaled), (Some([3.0, 4.0]), Some(0.3)));
}

#[test]
fn an_earlier_setup_file_is_replaced_unless_it_made_the_results() {
    let folder = Folder::new();
    let written_with = |options: Options| {
        analyze(small(Scene::Sound, 1), &builtin(), &options).unwrap().write(folder.path("out")).unwrap();
        folder.read("out/setup.toml")
    };
    let calibrated = written_with(Options::default());
    let own = SetupChoice::open(folder.path("out/setup.toml")).unwrap();
    assert_eq!(written_with(Options { setup: own, ..Options::default() }), calibrated);
    let replaced = written_with(Options { setup: SetupChoice::Published, ..Options::default() });
    assert_eq!(Settings::from_toml(&replaced).unwrap(), Settings::PUBLISHED);
}

#[test]
fn a_batch_calibrates_each_recording_and_goes_on_past_a_bad_input() {
    let folder = Folder::new();
    let inputs = [
        folder.save("a.npy", small(Scene::Sound, 1)),
        folder.path("gone.npy"),
        folder.save("b.npy", small(Scene::Faulty, 2)),
    ];
    let mut were_written = Vec::new();
    let each = |outcome: weldscope::Result<_>| were_written.push(outcome.is_ok());
    jobs::analyze_all(&inputs, folder.path("out"), &builtin(), &Options::default(), each).run().unwrap();
    assert_eq!(were_written, [true, false, true]);
    assert_eq!(folder.list("out"), ["a", "b", "index.html", "summary.csv"]);
    assert_ne!(folder.read("out/a/setup.toml"), folder.read("out/b/setup.toml"));
}
