use std::ops::RangeInclusive;

use weldscope_classify::{Card, Reference};

use super::OwnLimit;
use crate::error::{Error, Result};
use crate::input::InputSource;

const SENSITIVITIES: RangeInclusive<f64> = 0.2..=5.0;

/// What a user can choose about teaching. The default suits most, and a number converts into that with a window.
#[derive(Clone, Debug)]
pub struct TeachOptions {
    /// The bands are narrowed by this factor: at 2, half the change fails a weld.
    pub sensitivity: f64,
    /// Limits that replace taught ones.
    pub limits: Vec<OwnLimit>,
    /// Welds or parts that should fail. They check the model, and change nothing in it.
    pub known_bad: Vec<InputSource>,
    /// The welds in a part, if the inputs do not show that. With 1, each weld is judged by itself.
    pub welds: Option<usize>,
    /// The frames in each window of the results. By default 64, or fewer for short welds.
    pub window: Option<usize>,
    /// The day, as `2027-01-31`. With the feature `native`, it is today by default.
    pub date: Option<String>,
}

impl Default for TeachOptions {
    fn default() -> Self {
        Self { sensitivity: 1.0, limits: Vec::new(), known_bad: Vec::new(), welds: None, window: None, date: None }
    }
}

impl From<usize> for TeachOptions {
    fn from(window: usize) -> Self {
        Self { window: Some(window), ..Self::default() }
    }
}

impl TeachOptions {
    pub(super) fn accepts_any_duration(&self) -> bool {
        self.limits.iter().any(OwnLimit::frees_duration)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if let Some(window) = self.window.filter(|window| !Card::WINDOWS.contains(window)) {
            let (least, most) = Card::WINDOWS.into_inner();
            return Err(Error::Invalid(format!("a model has {least} to {most} frames in a window, not {window}")));
        }
        if !SENSITIVITIES.contains(&self.sensitivity) {
            let (least, most) = SENSITIVITIES.into_inner();
            return Err(Error::Invalid(format!(
                "the sensitivity must be from {least} to {most}, not {}",
                self.sensitivity
            )));
        }
        if self.welds.is_some_and(|welds| !(1..=Reference::MOST_WELDS).contains(&welds)) {
            return Err(Error::Invalid(format!("a part has 1 to {} welds", Reference::MOST_WELDS)));
        }
        OwnLimit::check_together(&self.limits)
    }
}
