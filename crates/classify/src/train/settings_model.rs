//! The baseline that needs no camera: logistic regression on the laser's speed and power.

use super::statistics::mean_and_deviation;
use super::{Dataset, HeldOut};

/// For each window and defect, the probability from a regression on the other folds. Every weld needs its settings.
pub fn predict_from_settings(data: &Dataset, windows: &[HeldOut<'_>]) -> Option<Vec<Vec<f64>>> {
    let settings = |window: &HeldOut<'_>| data.welds[window.weld].process.map(|p| [p.speed_mm_s, p.power_w]);
    let settings: Vec<[f64; 2]> = windows.iter().map(settings).collect::<Option<_>>()?;
    let mut probabilities = vec![Vec::new(); windows.len()];
    for fold in 0..=windows.iter().map(|window| window.fold).max()? {
        let (held_out, training): (Vec<usize>, Vec<usize>) = (0..windows.len()).partition(|&i| windows[i].fold == fold);
        let scales =
            [0, 1].map(|axis| mean_and_deviation(&training.iter().map(|&i| settings[i][axis]).collect::<Vec<_>>()));
        let row = |i: usize| {
            let [speed, power] = [0, 1].map(|axis| match scales[axis] {
                (mean, deviation) if deviation > 1e-9 * mean.abs() => (settings[i][axis] - mean) / deviation,
                _ => 0.0,
            });
            [speed, power, 1.0]
        };
        for defect in 0..data.defects.len() {
            let weights = fit(&training.iter().map(|&i| (row(i), windows[i].present[defect])).collect::<Vec<_>>());
            held_out.iter().for_each(|&i| probabilities[i].push(probability(weights, row(i))));
        }
    }
    Some(probabilities)
}

fn probability(weights: [f64; 3], row: [f64; 3]) -> f64 {
    1.0 / (1.0 + (-(0..3).map(|i| weights[i] * row[i]).sum::<f64>()).exp())
}

/// Newton steps on one weight at a time, with scikit-learn's default penalty.
fn fit(rows: &[([f64; 3], bool)]) -> [f64; 3] {
    let mut weights = [0.0; 3];
    for axis in (0..3).cycle().take(300) {
        let penalty = if axis < 2 { 1.0 } else { 1e-6 };
        let (mut slope, mut curvature) = (penalty * weights[axis], penalty);
        for &(row, present) in rows {
            let p = probability(weights, row);
            slope += (p - f64::from(present)) * row[axis];
            curvature += p * (1.0 - p) * row[axis] * row[axis];
        }
        weights[axis] -= (slope / curvature).clamp(-1.0, 1.0);
    }
    weights
}
