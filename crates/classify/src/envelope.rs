//! A taught model's knowledge.

use serde::{Deserialize, Serialize};
use weldscope_detect::Features;

use crate::{Departure, Measure, Reference};

/// A window outside the limits is also far outside if its mean is this many times what is typical. The limits of a
/// spatter count can lie further apart than that.
const GROSS_FACTOR: f64 = 3.0;

/// The limits of one measure's mean over a window, wherever in a weld that lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// The measure.
    pub feature: Measure,
    /// Its median in teaching.
    pub typical: f64,
    /// A window outside these is flagged.
    pub range: [f64; 2],
    /// A window outside these is far outside, and not just marginal.
    pub far: [f64; 2],
}

/// What good welds look like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    /// One for each column that the teaching welds showed. A model with a reference is held to that, and these only
    /// sum it up.
    pub limits: Vec<Limit>,
    /// How many teaching welds, or parts, failed against the others.
    pub left_out_failures: usize,
    /// The usual course of each weld. Earlier models have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Reference>,
    /// When and from what it was taught. Earlier models do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
}

/// When and from what a model was taught.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// In UTC, as `2027-01-31`.
    pub date: Option<String>,
    /// The names of its inputs.
    pub sources: Vec<String>,
    /// The user's own limits, as they were given.
    pub own_limits: Vec<String>,
}

impl Envelope {
    /// Each measure in which a window lies outside the limits.
    pub fn departures(&self, window: &[Features]) -> Vec<Departure> {
        let departure = |limit: &Limit| {
            let mean = limit.feature.measured_mean(window)?;
            let is_outside = |[lo, hi]: [f64; 2]| !(lo..=hi).contains(&mean);
            let Limit { feature, typical, range, far } = *limit;
            let far = is_outside(far) || mean > GROSS_FACTOR * typical.abs().max(1.0);
            is_outside(range).then_some(Departure { feature, mean, typical, far, own_limit: None })
        };
        self.limits.iter().filter_map(departure).collect()
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.reference.as_ref().map_or(!self.limits.is_empty(), Reference::is_sound)
    }
}
