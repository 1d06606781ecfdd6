//! The baseline that needs no camera: logistic regression on the laser's speed and power.

use super::statistics::mean_and_deviation;
use super::{Dataset, HeldOut, Process};

/// The penalty on the weights of speed and power is scikit-learn's default. The intercept's is only there to keep its
/// step finite when the training welds have one class.
const PENALTIES: Row = [1.0, 1.0, 1e-6];
/// Passes over the three weights. A fixed number needs no test of convergence.
const PASSES: usize = 100;
/// Newton's method overshoots where the probabilities saturate.
const LONGEST_STEP: f64 = 1.0;
/// A deviation up to this share of the mean is rounding, and the setting is constant.
const ROUNDING: f64 = 1e-9;

/// Speed, power and the intercept's 1, or a weight for each.
type Row = [f64; 3];

/// Standardises one setting.
struct Scale {
    mean: f64,
    deviation: f64,
}

impl Scale {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let (mean, deviation) = mean_and_deviation(&values.collect::<Vec<_>>());
        Self { mean, deviation }
    }

    fn apply(&self, value: f64) -> f64 {
        if self.deviation > ROUNDING * self.mean.abs() { (value - self.mean) / self.deviation } else { 0.0 }
    }
}

/// For each window and defect, the probability from a regression on the other folds. Every weld needs its settings.
pub fn predict_from_settings(data: &Dataset, windows: &[HeldOut<'_>]) -> Option<Vec<Vec<f64>>> {
    let settings: Vec<Process> = windows.iter().map(|window| data.welds[window.weld].process).collect::<Option<_>>()?;
    let mut probabilities = vec![Vec::new(); windows.len()];
    for fold in 0..=windows.iter().map(|window| window.fold).max()? {
        let (held_out, training): (Vec<usize>, Vec<usize>) = (0..windows.len()).partition(|&i| windows[i].fold == fold);
        let speed = Scale::of(training.iter().map(|&i| settings[i].speed_mm_s));
        let power = Scale::of(training.iter().map(|&i| settings[i].power_w));
        let row = |i: usize| [speed.apply(settings[i].speed_mm_s), power.apply(settings[i].power_w), 1.0];
        for defect in 0..data.defects.len() {
            let weights = fit(&training.iter().map(|&i| (row(i), windows[i].present[defect])).collect::<Vec<_>>());
            for &i in &held_out {
                probabilities[i].push(probability(weights, row(i)));
            }
        }
    }
    Some(probabilities)
}

fn probability(weights: Row, row: Row) -> f64 {
    let logit: f64 = weights.iter().zip(row).map(|(weight, value)| weight * value).sum();
    1.0 / (1.0 + (-logit).exp())
}

/// Newton steps on one weight at a time.
fn fit(rows: &[(Row, bool)]) -> Row {
    let mut weights = Row::default();
    for _ in 0..PASSES {
        for (axis, penalty) in PENALTIES.into_iter().enumerate() {
            let (mut slope, mut curvature) = (penalty * weights[axis], penalty);
            for &(row, present) in rows {
                let p = probability(weights, row);
                slope += (p - f64::from(present)) * row[axis];
                curvature += p * (1.0 - p) * row[axis] * row[axis];
            }
            weights[axis] -= (slope / curvature).clamp(-LONGEST_STEP, LONGEST_STEP);
        }
    }
    weights
}
