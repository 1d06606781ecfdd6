/// The share of a normal distribution that lies within one deviation of its mean.
pub(crate) const WITHIN_ONE_DEVIATION: f64 = 0.683;

/// The value that a share of the others lie below, or 0 if there are none.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((last as f64 * share).round() as usize, f64::total_cmp).1
}

/// The upper median, if there are any values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values = Vec::from_iter(values);
    if values.is_empty() { None } else { Some(quantile(values, 0.5)) }
}

/// The upper median, or 0 if there are no values.
pub(crate) fn median_or_zero(values: impl IntoIterator<Item = f64>) -> f64 {
    median(values).unwrap_or(0.0)
}
