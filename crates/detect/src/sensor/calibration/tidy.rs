/// Three significant digits, which a person can read and edit.
pub(super) fn tidy(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
