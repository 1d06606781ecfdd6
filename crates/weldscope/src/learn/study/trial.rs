//! Completes the models of a cross-validation, and judges each weld by the one that never saw it.

use rayon::prelude::*;
use weldscope_classify::train::{Trained, Weld};
use weldscope_classify::{Card, Model};

use super::{HeldOutWeld, Study};
use crate::error::Result;
use crate::learn::habits;
use crate::verdict::{Judge, Monitored};

/// The borderline band starts above this share of the sound welds. The rest may look faulty for reasons of their own,
/// and would hide the shallow faults.
const SOUND_SHARE: f64 = 0.75;

/// What each weld of a study showed to the model that was trained without it.
pub(super) struct Trial<'a> {
    study: &'a Study,
    monitored: Vec<Monitored>,
}

impl<'a> Trial<'a> {
    pub fn new(study: &'a Study, models: &[Trained]) -> Result<Self> {
        let judge = |Trained { clean, .. }: &Trained| {
            let card = Card { habits: habits::unknown(clean.card().window), ..clean.card().clone() };
            Ok(Judge::on_trial(clean.clone().with_card(card)?))
        };
        let judges: Vec<_> = models.iter().map(judge).collect::<Result<_>>()?;
        let monitor =
            |(index, weld): (usize, &Weld)| Monitored::new(&weld.frames, &judges[study.folds.of(index)], true);
        Ok(Self { study, monitored: study.data.welds.par_iter().enumerate().map(monitor).collect::<Result<_>>()? })
    }

    /// Each weld's verdict. Its model's habits and bands come from the other folds alone.
    pub fn verdicts(&self, models: &[Trained]) -> Result<Vec<HeldOutWeld>> {
        let judge = |(fold, trained): (usize, &Trained)| {
            Ok(Judge::on_trial(self.complete(trained.clean.clone(), |weld| self.study.folds.of(weld) != fold)?))
        };
        let judges: Vec<_> = models.iter().enumerate().map(judge).collect::<Result<_>>()?;
        HeldOutWeld::judge_all(&self.study.data, &self.study.folds, &judges)
    }

    /// Gives a model the habits and the borderline bands of the welds that it was trained on.
    pub fn complete(&self, model: Model, is_own: impl Fn(usize) -> bool) -> Result<Model> {
        let (welds, targets) = (&self.study.data.welds, &self.study.recipe.targets);
        let own: Vec<usize> = (0..welds.len()).filter(|&weld| is_own(weld)).collect();
        let has = |weld: usize, defect: usize| targets[defect].is_present(welds[weld].worst(defect));
        let is_faulty = |weld: usize| (0..targets.len()).any(|defect| targets[defect].fails_weld && has(weld, defect));
        let (mut good, mut faulty) = (Vec::new(), Vec::new());
        for &weld in &own {
            if is_faulty(weld) { faulty.push(&self.monitored[weld]) } else { good.push(&self.monitored[weld]) }
        }

        let mut card = model.card().clone();
        card.habits = habits::learn(&good, &faulty, card.window);
        for (index, defect) in card.defects.iter_mut().enumerate() {
            let scores = |with_defect: bool| -> Vec<f64> {
                let of_kind = own.iter().filter(|&&weld| has(weld, index) == with_defect);
                of_kind.filter_map(|&weld| self.score(weld, index)).collect()
            };
            defect.borderline = borderline(scores(false), &scores(true), defect.threshold);
        }
        Ok(model.with_card(card)?)
    }

    /// The strongest sign of a defect in a weld, if any of it could be judged.
    fn score(&self, weld: usize, defect: usize) -> Option<f64> {
        let judged = self.monitored[weld].welds.iter().filter(|part| part.judged_windows > 0);
        judged.map(|part| part.highest_means[defect]).reduce(f64::max)
    }
}

/// Halfway from what most sound welds stay under to the weakest faulty weld above that, or to the threshold.
fn borderline(mut sound: Vec<f64>, faulty: &[f64], threshold: f64) -> Option<f64> {
    sound.sort_by(f64::total_cmp);
    let most_sound = sound[(SOUND_SHARE * sound.len().checked_sub(1)? as f64).round() as usize].min(threshold);
    let weakest_fault = faulty.iter().copied().filter(|&score| score > most_sound).fold(threshold, f64::min);
    Some(most_sound.midpoint(weakest_fault))
}

#[cfg(test)]
mod tests {
    use super::borderline;

    #[test]
    fn the_band_starts_between_most_sound_welds_and_the_weakest_fault_that_stands_out() {
        let sound = vec![0.9, 0.0, 0.25, 0.125, 0.0];
        assert_eq!(borderline(sound.clone(), &[0.125, 0.5, 1.0], 0.75), Some(0.375));
        assert_eq!(borderline(sound, &[1.0], 0.75), Some(0.5));
        assert_eq!(borderline(vec![0.9; 3], &[1.0], 0.75), Some(0.75));
        assert_eq!(borderline(Vec::new(), &[1.0], 0.75), None);
    }
}
