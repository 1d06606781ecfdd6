use std::fs;

use weldscope::classify::Architecture;
use weldscope::study::{EvaluationOptions, StudyOptions};
use weldscope::{Judge, Options, Overrides, Scene, SetupChoice, Verdict, analyze};

use crate::{Folder, small};

#[test]
fn calibrating_and_teaching_lead_to_verdicts_in_millimetres() {
    let folder = Folder::new();
    let good = [1, 2, 3, 4].map(|seed| folder.save(&format!("good{seed}.npy"), small(Scene::Sound, seed)));
    let scaled =
        Options { overrides: Overrides { mm_per_pixel: Some(0.1), ..Overrides::default() }, ..Options::default() };
    let calibrated = weldscope::calibrate(&good, &scaled).unwrap();
    calibrated.save(folder.path("camera.toml")).unwrap();
    assert!(fs::read(folder.path("camera.toml.png")).unwrap().starts_with(b"\x89PNG"));

    let setup = SetupChoice::open(folder.path("camera.toml")).unwrap();
    let teaching = weldscope::teach(&good, 32, &Options { setup, ..Options::default() }).unwrap();
    assert_eq!(teaching.model.card().rig.settings, calibrated.settings);
    for input in [&good[0], &folder.path("camera.toml")] {
        assert!(teaching.save(input).unwrap_err().to_string().contains("also an input"));
    }
    teaching.save(folder.path("model")).unwrap();

    let judge = Judge::open(folder.path("model")).unwrap();
    for (scene, verdict) in [(Scene::Sound, Verdict::Pass), (Scene::Faulty, Verdict::Fail)] {
        let results = analyze(small(scene, 9), &judge, &Options::default()).unwrap();
        assert_eq!((results.verdict(), results.analysis.track_units().length()), (verdict, "mm"));
    }
}

/// Eight welds, of which the odd ones run hot and are porous.
fn labelled_welds() -> (Folder, StudyOptions) {
    let folder = Folder::new();
    let mut labels = String::from("weld,porosity\n");
    for weld in 0..8 {
        let row = |frame: usize| format!("4,9,700,{}\n", 2000 + 900 * (weld % 2) + (frame * frame + weld) % 50);
        let rows: String = (0..200).map(row).collect();
        let table = format!("spatter_area,spatter_count,spatter_level,zone_level\n{rows}");
        fs::write(folder.path(&format!("w{weld}.csv")), table).unwrap();
        labels += &format!("w{weld},{}\n", weld % 2);
    }
    fs::write(folder.path("labels.csv"), labels).unwrap();
    let options = StudyOptions { cache: Some(folder.path(".cache")), ..StudyOptions::default() };
    (folder, options)
}

#[test]
fn training_and_evaluation_agree_on_held_out_welds() {
    let (folder, options) = labelled_welds();
    let trained = weldscope::train(folder.path(""), &options).unwrap();
    assert!(trained.save(folder.path("labels.csv")).is_err());
    trained.save(folder.path("model")).unwrap();
    let judge = Judge::open(folder.path("model")).unwrap();
    assert_eq!(analyze(folder.path("w1.csv"), &judge, &Options::default()).unwrap().verdict(), Verdict::Fail);

    let evaluated = weldscope::evaluate(folder.path(""), &options, EvaluationOptions::default()).unwrap();
    assert_eq!(evaluated.map, Some(1.0));
    assert!(evaluated.welds.iter().map(|weld| weld.verdict).eq(trained.welds.iter().map(|weld| weld.verdict)));
    evaluated.write(folder.path("evaluation")).unwrap();
    assert!(folder.read("evaluation/report.html").contains("porosity"));
}

#[test]
fn an_lstm_trains_whatever_stack_its_caller_has() {
    let (folder, options) = labelled_welds();
    let options = StudyOptions { net: Architecture::Lstm, epochs: Some(1), window: 128, ..options };
    assert_eq!(weldscope::train(folder.path(""), &options).unwrap().model.card().net, Some(Architecture::Lstm));
}
