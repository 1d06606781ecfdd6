use weldscope_classify::Model;
use weldscope_classify::train::{CrossValidation, Observer, Trained};

use super::trial::Trial;
use super::{HeldOutWeld, Study};
use crate::error::Result;

/// A trained model, and how its recipe did on welds that were held out.
#[derive(Clone, Debug)]
pub struct Training {
    /// It is trained on all the welds, and holds each defect's held-out skill.
    pub model: Model,
    /// Each weld's verdict from a model that never saw it.
    pub welds: Vec<HeldOutWeld>,
}

impl Training {
    /// The number of epochs that it trains in all.
    pub(crate) fn epochs(study: &Study) -> usize {
        (study.folds.count() + 1) * study.recipe.epochs
    }

    pub(crate) fn run(study: &Study, observer: &dyn Observer) -> Result<Self> {
        let Study { data, folds, recipe, .. } = study;
        let (whole, trial) = rayon::join(
            || Trained::new(data, &data.welds.iter().collect::<Vec<_>>(), &[], recipe, observer),
            || CrossValidation::run(data, folds, recipe, false, observer),
        );
        let (model, trial) = (whole?.clean, trial?);
        let held_out = Trial::new(study, &trial.models)?;
        let welds = held_out.verdicts(&trial.models)?;
        let model = held_out.complete(model, |_| true)?;
        let mut card = model.card().clone();
        let skills = HeldOutWeld::skills(&welds, &trial.clean_outcomes(), recipe);
        card.defects.iter_mut().zip(skills).for_each(|(defect, skill)| defect.skill = skill);
        Ok(Self { model: model.with_card(card)?, welds })
    }
}
