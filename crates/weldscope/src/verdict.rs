//! From one weld's windows to its verdict.

use std::fmt;

use serde::Serialize;

use crate::{Rule, Status, Window, counted, spoken};

/// A defect is sustained where this many windows are flagged, with at most [`GAPS_ALLOWED`] others between them.
pub(crate) const SUSTAINED: usize = 4;
/// Fewer suffice if each is over halfway from the threshold to 1. Not two: windows overlap by half, so one stray moment
/// can flag two.
const SUSTAINED_IF_SURE: usize = 3;
const GAPS_ALLOWED: usize = 2;
/// A weld with more windows than this unjudged cannot pass.
const UNJUDGED_ALLOWED: usize = 1;

/// The outcome for a weld or a file. Later ones are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No failing defect was found, and enough was seen to say so.
    Pass,
    /// It could not be judged.
    None,
    /// A failing defect was found.
    Fail,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["pass", "none", "fail"][*self as usize])
    }
}

/// Frames over which one defect is sustained.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stretch {
    /// The defect's name.
    pub defect: String,
    /// Whether it fails the weld.
    pub decides: bool,
    /// The first frame.
    pub start_frame: usize,
    /// The last frame.
    pub end_frame: usize,
    /// The highest probability.
    pub peak_probability: f64,
}

/// What was found in one weld.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WeldResult {
    /// Its first frame with a zone.
    pub start_frame: usize,
    /// Its last frame with a zone.
    pub end_frame: usize,
    /// Its verdict.
    pub verdict: Verdict,
    /// Why it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The number of its windows.
    pub windows: usize,
    /// The number of them that were judged.
    pub judged_windows: usize,
    /// The number above the threshold, for each defect.
    pub flagged_windows: Vec<usize>,
    /// Where each defect is sustained.
    pub flagged: Vec<Stretch>,
}

impl WeldResult {
    /// Judges a weld by its windows alone.
    pub(crate) fn new([start_frame, end_frame]: [usize; 2], windows: &[Window], rules: &[Rule]) -> Self {
        let (mut flagged, mut flagged_windows) = (Vec::new(), Vec::new());
        for (defect, rule) in rules.iter().enumerate() {
            let probabilities =
                windows.iter().enumerate().filter_map(|(i, window)| Some((i, *window.probabilities.get(defect)?)));
            let above: Vec<_> = probabilities.filter(|&(_, probability)| probability > rule.defect.threshold).collect();
            flagged.extend(stretches(windows, &above, rule));
            flagged_windows.push(above.len());
        }
        let (verdict, reason) = match doubt(windows) {
            _ if flagged.iter().any(|stretch| stretch.decides) => (Verdict::Fail, None),
            None => (Verdict::Pass, None),
            reason => (Verdict::None, reason),
        };
        let judged_windows = windows.iter().filter(|window| window.status == Status::Ok).count();
        Self {
            start_frame,
            end_frame,
            verdict,
            reason,
            windows: windows.len(),
            judged_windows,
            flagged_windows,
            flagged,
        }
    }
}

impl fmt::Display for Stretch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in frames {} to {}", spoken(&self.defect), self.start_frame, self.end_frame)
    }
}

/// `above` holds the index and the probability of each flagged window.
fn stretches(windows: &[Window], above: &[(usize, f64)], rule: &Rule) -> Vec<Stretch> {
    let sure: Vec<_> = above.iter().copied().filter(|flag| flag.1 > rule.defect.threshold.midpoint(1.0)).collect();
    let ends = |group: &[(usize, f64)]| (group[0].0, group[group.len() - 1].0);
    let mut groups: Vec<_> = above.windows(SUSTAINED).chain(sure.windows(SUSTAINED_IF_SURE)).collect();
    groups.retain(|group| ends(group).1 - ends(group).0 < group.len() + GAPS_ALLOWED);
    groups.sort_by_key(|group| ends(group));

    let mut found: Vec<Stretch> = Vec::new();
    for group in groups {
        let (start_frame, end_frame) = (windows[ends(group).0].start_frame, windows[ends(group).1].end_frame);
        let peak_probability = group.iter().map(|flag| flag.1).fold(0.0, f64::max);
        match found.last_mut() {
            Some(last) if start_frame <= last.end_frame + 1 => {
                last.end_frame = last.end_frame.max(end_frame);
                last.peak_probability = last.peak_probability.max(peak_probability);
            }
            _ => {
                let defect = rule.defect.name.clone();
                found.push(Stretch { defect, decides: rule.decides, start_frame, end_frame, peak_probability });
            }
        }
    }
    found
}

/// Why too little of a weld was seen for it to pass.
fn doubt(windows: &[Window]) -> Option<String> {
    let unjudged: Vec<&Window> = windows.iter().filter(|window| window.status != Status::Ok).collect();
    if unjudged.len() <= UNJUDGED_ALLOWED {
        let judged = windows.len() - unjudged.len();
        let too_short = || {
            format!(
                "The weld is too short: {} could be judged, and a verdict needs {SUSTAINED}.",
                counted(judged, "window")
            )
        };
        return (judged < SUSTAINED).then(too_short);
    }
    let mut reason = format!("{} of the weld's {} windows could not be judged.", unjudged.len(), windows.len());
    if let Some((window, cause)) = unjudged.iter().find_map(|window| Some((window, window.out_of_range?))) {
        reason += &format!(
            " From frame {}, {cause}. Check the lens, filter, exposure and material, or train a model on this process.",
            window.start_frame
        );
    }
    if let Some(window) = unjudged.iter().find(|window| window.status == Status::NoWeld) {
        reason += &format!(
            " The welding zone vanishes between frames {} and {}. Check that part of the seam for a laser dropout or a blocked view.",
            window.start_frame, window.end_frame
        );
    }
    Some(reason)
}
