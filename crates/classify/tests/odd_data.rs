//! Odd welds, recipes and folds give a result or an error, and never a panic.
#![cfg(feature = "train")]

use weldscope_classify::train::{CrossValidation, Cut, Dataset, Folds, Recipe, Scores, Target, Trained, Trainer, Weld};
use weldscope_classify::{Architecture, Error, Feature, Model, Result, Rig};
use weldscope_detect::Features;

const WINDOW: usize = 8;
/// One net for each way of training.
const NETS: [Architecture; 2] = [Architecture::Compact, Architecture::Mlp];

/// Sound welds whose features never vary.
fn constant_welds(count: usize) -> Dataset {
    let weld = |index| Weld {
        name: format!("weld_{index}"),
        frames: vec![Features::from([0.0, 0.0, 0.0, 1900.0, 0.0, 0.0]); 3 * WINDOW],
        cuts: vec![Cut { frame: None, sizes: vec![0.0] }],
        process: None,
    };
    Dataset { rig: Rig::PUBLISHED, defects: vec!["porosity".into()], welds: (0..count).map(weld).collect() }
}

fn recipe(net: Architecture) -> Recipe {
    Recipe { window: WINDOW, epochs: 1, ..Recipe::new(net, vec![Target { tolerance_mm: 0.0, fails_weld: true }]) }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    match result {
        Err(Error::Data(message)) => assert!(message.contains(cause), "{message}"),
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("it was accepted"),
    }
}

#[track_caller]
fn assert_no_net_trains(data: &Dataset, change: impl Fn(Recipe) -> Recipe, cause: &str) {
    for net in NETS {
        assert_refused(Trainer::new(data, &[&data.welds[0]], &change(recipe(net))), cause);
    }
}

#[test]
fn a_window_that_no_model_may_have_is_refused() {
    for window in [0, 1, 7, 1025] {
        assert_no_net_trains(&constant_welds(1), |usual| Recipe { window, ..usual }, "8 to 1024 frames");
    }
}

#[test]
fn too_few_or_too_many_features_are_refused() {
    for count in [0, 5] {
        let change = |usual| Recipe { features: vec![Feature::ZoneLevel; count], ..usual };
        assert_no_net_trains(&constant_welds(1), change, "1 to 4 features");
    }
}

#[test]
fn targets_must_match_the_defects() {
    for count in [0, 2] {
        let change = |usual| Recipe { targets: vec![Target::default(); count], ..usual };
        assert_no_net_trains(&constant_welds(1), change, "but the data has 1 defects");
    }
    let no_defects = Dataset { defects: Vec::new(), ..constant_welds(1) };
    assert_no_net_trains(&no_defects, |usual| Recipe { targets: Vec::new(), ..usual }, "1 to 64 defects");
}

#[test]
fn a_cut_without_a_size_is_refused() {
    let (mut data, recipe) = (constant_welds(2), recipe(Architecture::Mlp));
    data.welds[0].cuts[0].sizes.clear();
    assert_no_net_trains(&data, |usual| usual, "a cut of weld_0");
    assert_refused(Folds::stratified(&data, &recipe.targets, 2, 0), "a cut of weld_0");
    assert_refused(Trained::new(&data, &[&data.welds[1]], &[&data.welds[0]], &recipe, &()), "a cut of weld_0");
}

#[test]
fn folds_of_other_welds_are_refused() -> Result<()> {
    let (data, folds) = (constant_welds(3), Folds::by_key(&[0, 1])?);
    assert_refused(CrossValidation::run(&data, &folds, &recipe(Architecture::Mlp), false, &()), "hold 2 welds");
    Ok(())
}

#[test]
fn one_weld_of_one_class_with_constant_features_trains_but_has_no_folds() -> Result<()> {
    let data = constant_welds(1);
    for recipe in NETS.map(recipe) {
        let trained = Trained::new(&data, &[&data.welds[0]], &[], &recipe, &())?;
        let model = Model::from_bytes(&trained.clean.to_bytes()?)?;
        assert_eq!(model.predict(&[&data.welds[0].frames[..WINDOW]])?.len(), 1);
        assert_refused(Folds::stratified(&data, &recipe.targets, 4, 0), "only one fold");
    }
    Ok(())
}

#[test]
fn a_fold_without_windows_is_left_out_of_the_scores() -> Result<()> {
    let mut data = constant_welds(3);
    data.welds[0].frames.truncate(WINDOW - 1);
    data.welds[1].cuts[0].sizes = vec![1.0];
    let trial = CrossValidation::run(&data, &Folds::by_key(&[0, 1, 2])?, &recipe(Architecture::Mlp), true, &())?;
    assert_eq!(Scores::new(&trial.clean_outcomes(), 0.5).map.map(|map| map.mean), Some(1.0));
    Ok(())
}

#[test]
fn no_defects_have_no_scores() {
    assert_eq!(Scores::new(&[], 0.5), Scores { map: None, defects: Vec::new() });
}

#[test]
fn windows_of_one_frame_lie_one_frame_apart() {
    let weld = &constant_welds(1).welds[0];
    assert_eq!(weld.evaluation_samples(1).count(), weld.frames.len());
}

#[test]
fn no_windows_cover_no_frames() -> Result<()> {
    assert_eq!(Model::builtin()?.card().frames_of(0), 0);
    Ok(())
}
