use rayon::prelude::*;
use serde::Serialize;
use weldscope_classify::Skill;
use weldscope_classify::train::{Dataset, Folds, Outcome, Recipe, Weld, skill};

use crate::error::Result;
use crate::input::Input;
use crate::verdict::{Analysis, Explanation, Judge, Status, Verdict};
use crate::words::as_text;

/// A weld's verdict from a model that never saw it.
#[derive(Clone, Debug, Serialize)]
pub struct HeldOutWeld {
    /// Its name.
    pub weld: String,
    /// Its fold.
    pub fold: usize,
    /// Its verdict.
    pub verdict: Verdict,
    /// The reason for none, or the finding.
    #[serde(serialize_with = "as_text")]
    pub explanation: Explanation,
    /// Whether a cut shows a defect that fails a weld.
    pub faulty: bool,
    /// Each defect's largest measured size.
    pub measured_mm: Vec<f64>,
    /// Whether each defect was flagged for long enough to count.
    pub flagged: Vec<bool>,
    /// The number of its windows with a weld in them.
    pub windows: usize,
    /// The number of those that lie in the model's range.
    pub windows_in_range: usize,
}

impl HeldOutWeld {
    pub(super) fn judge_all(data: &Dataset, folds: &Folds, judges: &[Judge]) -> Result<Vec<Self>> {
        let judge = |(index, weld): (usize, &Weld)| {
            let (fold, judge) = (folds.of(index), &judges[folds.of(index)]);
            let Analysis { windows, summary, .. } = Analysis::new(Input::default(), weld.frames.clone(), judge)?;
            let measured_mm: Vec<f64> = (0..data.defects.len()).map(|defect| weld.worst(defect)).collect();
            let stretches = || summary.welds.iter().flat_map(|weld| &weld.flagged);
            Ok(Self {
                weld: weld.name.clone(),
                fold,
                verdict: summary.verdict,
                explanation: summary.explanation.clone(),
                faulty: judge
                    .rules
                    .iter()
                    .zip(&measured_mm)
                    .any(|(rule, &mm)| rule.decides && mm > rule.defect.tolerance_mm),
                flagged: data.defects.iter().map(|name| stretches().any(|stretch| stretch.defect == *name)).collect(),
                measured_mm,
                windows: windows.iter().filter(|window| window.status != Status::NoWeld).count(),
                windows_in_range: windows.iter().filter(|window| window.status == Status::Ok).count(),
            })
        };
        data.welds.par_iter().enumerate().map(judge).collect()
    }

    /// Each defect's skill.
    pub(super) fn skills(welds: &[Self], outcomes: &[Vec<Outcome>], recipe: &Recipe) -> Vec<Option<Skill>> {
        let of_defect = |defect: usize| {
            let skill = skill(&outcomes[defect])?;
            let tolerance_mm = recipe.targets[defect].tolerance_mm;
            let caught_from_mm =
                if skill.beats_guess { Self::caught_from_mm(welds, defect, tolerance_mm) } else { None };
            Some(Skill { caught_from_mm, ..skill })
        };
        (0..outcomes.len()).map(of_defect).collect()
    }

    /// The least measured size from which every weld's defect was flagged.
    fn caught_from_mm(welds: &[Self], defect: usize, tolerance_mm: f64) -> Option<f64> {
        let missed = welds.iter().filter(|weld| !weld.flagged[defect]).map(|weld| weld.measured_mm[defect]);
        let largest_missed = missed.fold(tolerance_mm, f64::max);
        welds.iter().map(|weld| weld.measured_mm[defect]).filter(|&mm| mm > largest_missed).reduce(f64::min)
    }
}
