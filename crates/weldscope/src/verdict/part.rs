//! What is said of a part of several welds.

use serde::Serialize;

use super::{Finding, Reason, Reasons, Stretch, Verdict, WeldResult};
use crate::words::as_optional_text;

/// What was found in one part.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PartResult {
    /// Its first weld's first frame.
    pub start_frame: usize,
    /// Its last weld's last.
    pub end_frame: usize,
    /// The worst of its welds' verdicts. It also fails if one is missing.
    pub verdict: Verdict,
    /// Why it has none.
    #[serde(flatten)]
    pub reasons: Reasons,
    /// Why it fails.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_optional_text")]
    pub finding: Option<Finding>,
    /// The numbers of the welds that fail it, with those that are missing or extra.
    pub failed_welds: Vec<usize>,
    /// Where each missing weld should have been.
    pub missing: Vec<Stretch>,
    /// The welds that were made.
    pub welds: Vec<WeldResult>,
}

impl PartResult {
    /// `doubts` are the part's own reasons not to pass.
    pub(crate) fn new(welds: Vec<WeldResult>, missing: Vec<Stretch>, mut doubts: Reasons) -> Self {
        let faults = Vec::from_iter(missing.iter().chain(welds.iter().flat_map(WeldResult::faults)).cloned());
        let mut failed_welds = Vec::from_iter(faults.iter().filter_map(|stretch| stretch.weld));
        failed_welds.sort_unstable();
        failed_welds.dedup();
        let of_a_weld = welds.iter().find_map(|weld| Some((weld.position?, weld.reasons.0.first()?)));
        if let Some((number, reason)) = of_a_weld.filter(|(_, reason)| !doubts.0.contains(reason)) {
            doubts.0.push(Reason::OfWeld { number, reason: reason.clone().into() });
        }
        let (verdict, reasons, finding) = if !faults.is_empty() {
            (Verdict::Fail, Reasons::default(), Some(Finding::Faults(faults)))
        } else if doubts.is_empty() {
            (Verdict::Pass, doubts, None)
        } else {
            (Verdict::None, doubts, None)
        };
        let start_frame = welds.first().map_or(0, |weld| weld.start_frame);
        let end_frame = welds.last().map_or(0, |weld| weld.end_frame);
        Self { start_frame, end_frame, verdict, reasons, finding, failed_welds, missing, welds }
    }

    /// Takes its verdict away, and its welds', if there is any reason to.
    pub(crate) fn withhold(&mut self, reasons: &[Reason]) {
        if !reasons.is_empty() {
            self.welds.iter_mut().for_each(|weld| weld.withhold(reasons));
            (self.verdict, self.reasons, self.finding) = (Verdict::None, Reasons(reasons.into()), None);
            self.failed_welds.clear();
        }
    }
}
