//! The paper's two statistical tests, as SciPy computes them.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Terms of Kolmogorov's series. It converges slowly only where the fit is nearly perfect.
const KOLMOGOROV_TERMS: i32 = 1000;

/// A statistic with its two-sided p-value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Test {
    /// The statistic.
    pub statistic: f64,
    /// The chance of one at least as extreme, were the values independent and the null hypothesis true.
    pub p_value: f64,
}

/// The mean and the population deviation.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt())
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// Ties share their mean rank.
fn ranks(values: &[f64]) -> Vec<f64> {
    let sorted = sorted(values);
    let rank =
        |value: &f64| sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value);
    values.iter().map(|value| rank(value) as f64 / 2.0).collect()
}

/// Spearman's rank correlation. There is none if either side is constant.
pub fn spearman(a: &[f64], b: &[f64]) -> Option<Test> {
    let (a, b) = (ranks(a), ranks(b));
    let ((a_mean, a_deviation), (b_mean, b_deviation)) = (mean_and_deviation(&a), mean_and_deviation(&b));
    let covariance = a.iter().zip(&b).map(|(a, b)| (a - a_mean) * (b - b_mean)).sum::<f64>() / a.len() as f64;
    let rho = covariance / (a_deviation * b_deviation);
    if !rho.is_finite() {
        return None;
    }
    let rho = rho.clamp(-1.0, 1.0);
    let freedom = a.len() as f64 - 2.0;
    let t = rho.abs() * (freedom / (1.0 - rho * rho)).sqrt();
    Some(Test { statistic: rho, p_value: 2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t) })
}

/// The Kolmogorov-Smirnov test against the normal distribution with the values' own mean and population deviation.
/// The p-value is the asymptotic one.
pub fn kolmogorov_smirnov(values: &[f64]) -> Option<Test> {
    let (mean, deviation) = mean_and_deviation(values);
    let (normal, count) = (Normal::new(mean, deviation).ok()?, values.len() as f64);
    let gap = |(rank, value): (usize, f64)| {
        let above = normal.cdf(value) - rank as f64 / count;
        above.max(1.0 / count - above)
    };
    let statistic = sorted(values).into_iter().enumerate().map(gap).fold(0.0, f64::max);
    let term = |k: i32| -2.0 * (-1.0f64).powi(k) * (-2.0 * count * (f64::from(k) * statistic).powi(2)).exp();
    Some(Test { statistic, p_value: (1..=KOLMOGOROV_TERMS).map(term).sum::<f64>().clamp(0.0, 1.0) })
}
