use serde_json::Value;

use crate::scratch;
use crate::support::{Rows, Scratch, cells, features_csv, rows, spliced};

const WELDS: &str = "shared/data/welds";

fn weld(scratch: &Scratch, number: u32) -> Rows {
    rows(&scratch.read(&format!("{WELDS}/features/weld_{number:02}.csv")))
}

fn evaluate(scratch: &Scratch, data: &str, options: &str) -> Value {
    scratch.json(&format!("evaluate {data} --folds {WELDS}/folds.csv --json {options}"))
}

#[test]
fn the_shipped_recipe_scores_on_the_published_folds_as_scikit_learn_counts() {
    let Some(scratch) = scratch() else { return };
    let found = evaluate(&scratch, WELDS, "--out e");
    assert_eq!(found["windows"], 800);
    assert!(found["map"].as_f64().unwrap() >= 0.80, "{}", found["map"]);
    let total =
        |key: &str| found["welds"].as_array().unwrap().iter().map(|weld| weld[key].as_f64().unwrap()).sum::<f64>();
    assert!(total("windows_in_range") >= 0.9 * total("windows"));
    scratch.python(["-m", "check_metrics", WELDS, "e"]);
}

#[test]
fn the_authors_layout_is_the_same_data() {
    let Some(scratch) = scratch() else { return };
    let [ours, theirs] = [WELDS, &format!("{WELDS}/published")].map(|data| evaluate(&scratch, data, "--epochs 1"));
    assert_eq!((&ours["clean"], &ours["welds"]), (&theirs["clean"], &theirs["welds"]));
}

#[test]
fn held_out_welds_get_their_verdicts() {
    let Some(scratch) = scratch() else { return };
    let labels = scratch.read(&format!("{WELDS}/labels.csv"));
    let kept =
        labels.split_inclusive('\n').filter(|line| !["weld_19", "weld_23"].iter().any(|name| line.starts_with(name)));
    scratch.write("data/labels.csv", kept.collect::<String>());
    std::os::unix::fs::symlink(scratch.path(&format!("{WELDS}/features")), scratch.path("data/features")).unwrap();
    scratch.ok("train data --out m");

    let (faulty, sound) = (weld(&scratch, 19), weld(&scratch, 23));
    let tripled = sound.iter().map(|&[a, b, c, d]| [a, b, 3.0 * c, 3.0 * d]).collect();
    for (rows, verdict) in [
        (faulty.clone(), "fail"),
        (sound.clone(), "pass"),
        (tripled, "none"),
        (spliced(&sound, &[[0.0; 4]; 12]), "none"),
        ([&sound[..1104], &faulty[600..696], &sound[1200..]].concat(), "none"),
        (sound[..700].to_vec(), "none"),
        (spliced(&sound, &[[0.0; 4]; 100]), "none"),
        (spliced(&sound, &faulty[550..850]), "fail"),
    ] {
        scratch.write("w.csv", features_csv(&rows));
        scratch.judges("w.csv --model m", verdict, "");
    }
    let windows = cells(&scratch.read("out/w/windows.csv"));
    let first_flag = windows.iter().find(|window| window[5].parse::<f64>().unwrap() > 0.7).unwrap();
    assert!((600..600 + 128).contains(&(first_flag[0].parse::<usize>().unwrap() + 63)));
}

#[test]
fn ten_sound_welds_teach_a_model_that_fails_the_deepest_faults() {
    let Some(scratch) = scratch() else { return };
    let script = format!(
        "from teaching import *; sound, faulty = verdicts(Path('{WELDS}'), 0); relit = sound.pop('weld_07')
total = sum(sound.values(), Counter())
print(relit['pass'], total['fail'] <= 0.025 * total.total(), total['pass'] >= 0.85 * total.total(), faulty['weld_19']['fail'], faulty['weld_26']['fail'])"
    );
    assert_eq!(scratch.python(["-c", &script]).trim(), "0 True True 20 20");

    let files = [7, 8, 9, 10, 11, 12, 14, 16, 21, 22].map(|weld| format!("{WELDS}/features/weld_{weld:02}.csv"));
    let told = scratch.ok(&format!("teach {} --out m", files.join(" ")));
    assert!(told.contains("weld_07.csv is unlike the rest: zone 4") && told.matches("unlike").count() == 1, "{told}");
}
