use weldscope_classify::train::{CrossValidation, Dataset, Folds, Observer, Recipe, Target, Trained};
use weldscope_classify::{Model, Rig};

use super::HeldOutWeld;
use crate::judge::find_defect;
use crate::{Error, FALSE_COLOUR, Input, Result};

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

/// The one rig that all inputs come from. Tables that do not say are taken to come from `assumed`.
pub fn common_rig(inputs: &[Input], assumed: &Rig) -> Result<Rig> {
    let rig_of = |input: &Input| match &input.origin {
        Some(origin) => Rig { size: origin.size, fps: input.fps, setup: origin.setup, range: origin.fixed_range },
        None => Rig { fps: input.fps.or(assumed.fps), ..assumed.clone() },
    };
    let first = inputs.iter().find(|input| input.fps.is_some()).or(inputs.first());
    let first = first.ok_or_else(|| Error::Invalid("there are no welds".into()))?;
    let rig = rig_of(first);
    for (input, other) in inputs.iter().map(|input| (input, rig_of(input))) {
        if input.is_false_colour() {
            return Err(Error::Invalid(format!("{}: {FALSE_COLOUR}", input.name)));
        }
        let differences = [
            ("frame size", other.size != rig.size),
            ("frame rate", !rig.has_rate(other.fps)),
            ("setup", other.setup != rig.setup),
            ("range", other.range != rig.range),
        ];
        if let Some((what, _)) = differences.into_iter().find(|(_, differs)| *differs) {
            let (a, b) = (&first.name, &input.name);
            return Err(Error::Invalid(format!("{a} and {b} differ in their {what}, but a model knows only one rig")));
        }
    }
    Ok(rig)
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
