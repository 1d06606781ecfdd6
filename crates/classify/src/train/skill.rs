//! Whether a defect is predicted better than by a constant guess.

use super::Outcome;
use super::resampling::{Ranked, countings};
use crate::Skill;

/// Skill is judged only with this many welds that have a defect, and as many that lack it somewhere.
const WELDS_TO_JUDGE: usize = 3;
/// The resamplings that must beat the guess, at the customary level of confidence.
const PERCENT_TO_WIN: usize = 95;
const ROC_AUC_OF_A_GUESS: f64 = 0.5;

/// One defect's skill, over the windows of all folds together, if there are enough welds to judge it.
pub fn skill(outcomes: &[Outcome]) -> Option<Skill> {
    let welds_with = |present: bool| {
        outcomes.chunk_by(|a, b| a.weld == b.weld).filter(|weld| weld.iter().any(|o| o.present == present)).count()
    };
    if welds_with(true).min(welds_with(false)) < WELDS_TO_JUDGE {
        return None;
    }
    let ranked = Ranked::new(outcomes.iter().copied());
    // A resampling with one class only has no score.
    let mut skills = countings(outcomes).filter_map(|times| {
        let curve = ranked.curve(&times);
        let (average_precision, roc_auc) = (curve.average_precision()?, curve.roc_auc()?);
        let constant_guess = curve.prevalence();
        let beats_guess = average_precision > constant_guess && roc_auc > ROC_AUC_OF_A_GUESS;
        Some(Skill { average_precision, constant_guess, roc_auc, beats_guess, caught_from_mm: None })
    });
    let measured = skills.next()?;
    let resampled: Vec<Skill> = skills.collect();
    let wins = resampled.iter().filter(|skill| skill.beats_guess).count();
    Some(Skill { beats_guess: 100 * wins >= PERCENT_TO_WIN * resampled.len(), ..measured })
}
