//! What a user is told of a taught model.

use std::fmt;

use weldscope_classify::Feature;

use super::labelled;
use crate::advice::{Advice, Wording};
use crate::learn::{Teaching, Unlike};
use crate::verdict::{SUSTAINED, SUSTAINED_IF_SURE};
use crate::words::spoken;

/// The rate above which so few failures would be seen less than one time in twenty.
fn highest_likely_rate(failures: usize, welds: usize) -> f64 {
    let chance_of_so_few = |rate: f64| {
        let terms = (0..=failures).scan(welds as f64 * (1.0 - rate).ln(), |log, k| {
            let term = log.exp();
            *log += ((welds - k) as f64 / (k + 1) as f64 * rate / (1.0 - rate)).ln();
            Some(term)
        });
        terms.sum::<f64>()
    };
    let rates = (1..1000).map(|permille| f64::from(permille) / 1000.0);
    rates.take_while(|&rate| chance_of_so_few(rate) >= 0.05).last().unwrap_or(0.0)
}

impl Teaching {
    /// Writes the model file.
    #[cfg(feature = "native")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> crate::error::Result<()> {
        super::pending::PendingFile::new(path.as_ref(), &self.inputs)?.finish_with(&self.model.to_bytes()?)
    }

    /// What a user needs to know of the model, as lines of a label and a text.
    pub fn lines(&self, wording: Wording) -> Vec<(&'static str, String)> {
        let card = self.model.card();
        let (failures, welds) =
            (card.envelope.as_ref().map_or(0, |envelope| envelope.left_out_failures), card.training_welds);
        let mut lines = vec![("Taught", format!("from {welds} welds, in windows of {} frames", card.window))];
        for limit in card.envelope.iter().flat_map(|envelope| &envelope.limits) {
            let digits = if limit.range[1].abs() < 200.0 { 2 } else { 0 };
            let least =
                if matches!(limit.feature, Feature::SpatterArea | Feature::SpatterCount) { 0.0 } else { f64::MIN };
            let (name, typical, [lo, hi]) =
                (spoken(limit.feature.name()), limit.typical, limit.range.map(|end| end.max(least)));
            lines.push(("Limits", format!("{name}: {lo:.digits$} to {hi:.digits$}, typically {typical:.digits$}")));
        }
        let [sure, usual] = [SUSTAINED_IF_SURE, SUSTAINED].map(|windows| card.frames_of(windows));
        lines.push((
            "Alarm delay",
            match card.rig.fps {
                Some(fps) => {
                    let [sure, usual] = [sure, usual].map(|frames| 1000.0 * frames as f64 / fps);
                    format!("{usual:.0} ms at {fps:.0} frames/s, or {sure:.0} ms far outside the limits")
                }
                None => format!("{usual} frames, or {sure} far outside the limits. {}", wording(Advice::GiveFrameRate)),
            },
        ));
        lines.push(("False alarms", format!(
            "{failures} of the {welds} welds failed when left out in turn. Expect about {:.0}% of good welds to fail, and at 95% confidence under {:.0}%",
            100.0 * (failures as f64 + 0.5) / (welds + 1) as f64,
            (100.0 * highest_likely_rate(failures, welds)).ceil()
        )));
        let unlike = self.unlike.iter().map(|Unlike { name, departure }| {
let why = departure.to_string().replace("than taught", "than in the others");
            format!("{name} is unlike the rest: {why}. It widens the limits, so teach again without it unless you are sure of it")
        });
        let incomplete = self.incomplete.iter().map(|(name, why)| format!("{name}: {why}"));
        lines.extend(unlike.chain(incomplete).map(|text| ("Check", text)));
        lines
    }
}

impl fmt::Display for Teaching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&labelled(&self.lines(Advice::for_library)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bound_on_false_alarms_is_clopper_and_pearsons() {
        assert_eq!([0, 1].map(|failures| super::highest_likely_rate(failures, 10)), [0.258, 0.394]);
    }
}
