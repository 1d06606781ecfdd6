use weldscope_classify::Model;
use weldscope_classify::train::{CrossValidation, Dataset, Folds, Observer, Recipe, Target, Trained};

use super::HeldOutWeld;
use crate::Result;
use crate::judge::find_defect;

/// The defect that scraps a pipe. Most sound welds have a trace of the paper's other three.
const FAILS_BY_DEFAULT: &str = "incomplete_penetration";

/// What counts as each defect. A tolerance without a name is for all of them.
/// Unless some are named, incomplete penetration fails a weld, or every defect if there is no such column.
pub fn targets(defects: &[String], fail_on: &[String], tolerances: &[(Option<String>, f64)]) -> Result<Vec<Target>> {
    let find = |name: &str| find_defect(defects.iter(), name);
    let failing: Vec<usize> = match fail_on {
        [] => find(FAILS_BY_DEFAULT).map_or_else(|_| (0..defects.len()).collect(), |index| vec![index]),
        named => named.iter().map(|name| find(name)).collect::<Result<_>>()?,
    };
    let tolerance_mm = tolerances.iter().rfind(|(name, _)| name.is_none()).map_or(0.0, |(_, mm)| *mm);
    let mut targets: Vec<_> =
        (0..defects.len()).map(|i| Target { tolerance_mm, fails_weld: failing.contains(&i) }).collect();
    for (name, mm) in tolerances {
        if let Some(name) = name {
            targets[find(name)?].tolerance_mm = *mm;
        }
    }
    Ok(targets)
}

/// Trains on all welds, and writes into the model what the same recipe achieves on welds that are held out.
pub fn train(
    data: &Dataset,
    folds: &Folds,
    recipe: &Recipe,
    observer: &dyn Observer,
) -> Result<(Model, Vec<HeldOutWeld>)> {
    let (whole, trial) = rayon::join(
        || Trained::new(data, &data.welds.iter().collect::<Vec<_>>(), &[], recipe, observer),
        || CrossValidation::run(data, folds, recipe, false, observer),
    );
    let (model, trial) = (whole?.clean, trial?);
    let welds = HeldOutWeld::judge_all(data, folds, &trial.models)?;
    let mut card = model.card().clone();
    let skills = HeldOutWeld::skills(&welds, &trial.clean_outcomes(), recipe);
    card.defects.iter_mut().zip(skills).for_each(|(defect, skill)| defect.skill = skill);
    Ok((model.with_card(card)?, welds))
}
