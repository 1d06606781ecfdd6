//! The verdict on a whole input.

use weldscope_classify::{Defect, Measure};
use weldscope_detect::{Condition, Features, Track};

use super::applicability::{misleading_range, other_rig, out_of_step, stretched_when_learnt};
use super::count::Count;
use super::taught::{drawn_bands, lacking_column};
use super::{
    DrawnBand, Explanation, Finding, Judge, ModelSummary, Monitored, Note, PartResult, Reason, Reasons, Rule, Summary,
    Verdict, WeldResult, Window,
};
use crate::error::Result;
use crate::input::Input;
use crate::measure::{PoolSummary, TrackSummary, TrackUnits};

/// One input, judged.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Every frame's features.
    pub features: Vec<Features>,
    /// Every weld's windows.
    pub windows: Vec<Window>,
    /// Under a taught model, the welds inside their bands.
    pub bands: Vec<DrawnBand>,
    /// Every spatter's flight, once [`Self::with_tracks`] has given them.
    pub tracks: Vec<Track>,
    /// The verdict and how it came about.
    pub summary: Summary,
}

impl Analysis {
    /// Runs the weld rule and the model over an input's features.
    pub fn new(input: Input, features: Vec<Features>, judge: &Judge) -> Result<Self> {
        // A bar rules out both verdicts, and a doubt only a pass.
        let mut bars = other_rig(&input, judge.rig());
        if let Some(reference) = judge.model.card().reference().filter(|_| bars.is_empty()) {
            bars.extend(lacking_column(reference, &features).map(Reason::LacksColumn));
        }
        let on_rig = bars.is_empty();
        let Monitored { windows, mut welds, mut parts, flashes } = Monitored::new(&features, judge, on_rig)?;
        let peaks = features
            .iter()
            .filter(|frame| frame.has_zone() && !frame.zone_peak.is_nan() && !frame.condition.is_damaged());
        let hottest = peaks.map(|frame| frame.zone_peak).reduce(f64::max);

        if on_rig {
            bars.extend(misleading_range(&input, judge.rig(), hottest));
            bars.extend(out_of_step(&input, judge.model.card()));
            bars.extend(stretched_when_learnt(&input, judge.model.card()));
        }
        let in_range = features.iter().position(|frame| frame.condition == Condition::DamagedInRange);
        bars.extend(in_range.map(Reason::RangeOfDamage));
        if !judge.can_fail() {
            bars.push(Reason::NoSkill);
        }
        if welds.is_empty() && !input.is_false_colour() && (on_rig || judge.model.card().reference().is_none()) {
            let (frames, window) = (features.len(), judge.least_weld());
            bars =
                vec![if frames < window { Reason::TooFewFrames { frames, window } } else { Reason::NoWeld { window } }];
        }
        if judge.model_name.is_none() && !on_rig && !input.is_false_colour() {
            let has_zone = features.iter().any(Features::has_zone);
            bars = if has_zone { vec![Reason::OnlyMeasured] } else { vec![Reason::NoPool, Reason::OnlyMeasured] };
        }
        let mut doubts = Vec::new();
        if on_rig && !welds.is_empty() {
            doubts = doubts_about_input(&input, &welds, &parts, &flashes, judge);
            let of_a_weld = match parts.iter().find_map(|part| part.reasons.0.first()) {
                Some(of_a_part) => Some(of_a_part.clone()),
                None => first_doubt_about_a_weld(&welds),
            };
            welds.iter_mut().filter(|weld| weld.verdict == Verdict::Pass).for_each(|weld| weld.withhold(&doubts));
            parts.iter_mut().filter(|part| part.verdict == Verdict::Pass).for_each(|part| part.withhold(&doubts));
            doubts.extend(of_a_weld.filter(|reason| !doubts.contains(reason)));
        }
        if judge.model_name.is_none() && bars.is_empty() {
            bars.append(&mut doubts);
            bars.push(Reason::NoModelNamed);
        }
        welds.iter_mut().for_each(|weld| weld.withhold(&bars));
        parts.iter_mut().for_each(|part| part.withhold(&bars));

        let bands = if on_rig { drawn_bands(judge.model.card(), &features, &welds, &windows) } else { Vec::new() };
        doubts.retain(|doubt| !bars.contains(doubt));
        let (verdict, explanation) = conclude(&welds, &parts, [bars, doubts].concat(), judge);
        let planck = input.detection.as_ref().and_then(|detection| detection.planck);
        let summary = Summary {
            verdict,
            explanation,
            notes: notes(&input, &features, judge, on_rig, &flashes),
            frames: features.len(),
            spatters: features.iter().map(|frame| frame.spatter_count).sum::<f64>() as u64,
            zone_peak_apparent_celsius: planck.and_then(|planck| planck.apparent_celsius(hottest?)),
            pool: PoolSummary::new(&features, track_units(&input)),
            tracks: None,
            welds,
            parts,
            input,
            model: ModelSummary::new(judge)?,
        };
        Ok(Self { features, windows, bands, tracks: Vec::new(), summary })
    }

    /// Adds the tracks of the same recording, unless its camera is too slow for them to mean anything.
    pub fn with_tracks(mut self, mut tracks: Vec<Track>) -> Self {
        let too_slow = TrackSummary::is_too_slow(&tracks, &self.features);
        if too_slow {
            tracks.clear();
            self.summary.notes.insert(0, Note::TooSlowForPaths);
        }
        self.summary.tracks = Some(TrackSummary::new(&tracks, &self.features, self.track_units(), too_slow));
        Self { tracks, ..self }
    }

    /// The best units that the input's scale and rate allow.
    pub fn track_units(&self) -> TrackUnits {
        track_units(&self.summary.input)
    }
}

fn track_units(input: &Input) -> TrackUnits {
    TrackUnits { mm_per_pixel: input.detection.as_ref().and_then(|detection| detection.mm_per_pixel), fps: input.fps }
}

fn doubts_about_input(
    input: &Input,
    welds: &[WeldResult],
    parts: &[PartResult],
    flashes: &[usize],
    judge: &Judge,
) -> Vec<Reason> {
    let mut count = Count::default();
    welds.iter().for_each(|weld| count.add_weld(weld.start_frame, weld.end_frame));
    flashes.iter().for_each(|&frame| count.add_flash(frame));
    let mut doubts = Vec::from_iter(input.incomplete.clone().map(Reason::Incomplete));
    // A part that has too few or too many welds says so itself.
    let is_counted = parts.iter().any(|part| part.welds.len() != judge.welds_in_part());
    doubts.extend(count.doubts((!is_counted).then(|| judge.welds.unwrap_or(judge.welds_in_part())), judge));
    doubts
}

fn first_doubt_about_a_weld(welds: &[WeldResult]) -> Option<Reason> {
    let (number, reason) =
        (1..).zip(welds).find_map(|(number, weld)| Some((number, weld.reasons.0.first()?.clone())))?;
    Some(if welds.len() > 1 { Reason::OfWeld { number, reason: Box::new(reason) } } else { reason })
}

fn conclude(welds: &[WeldResult], parts: &[PartResult], reasons: Vec<Reason>, judge: &Judge) -> (Verdict, Explanation) {
    let failed_parts = parts.iter().filter(|part| part.verdict == Verdict::Fail);
    if failed_parts.clone().next().is_some() || welds.iter().any(|weld| weld.verdict == Verdict::Fail) {
        let faults = failed_parts.flat_map(|part| &part.missing).chain(welds.iter().flat_map(WeldResult::faults));
        (Verdict::Fail, Explanation::Finding { finding: Finding::Faults(faults.cloned().collect()) })
    } else if reasons.is_empty() {
        (Verdict::Pass, Explanation::Finding { finding: what_was_checked(welds, judge) })
    } else {
        (Verdict::None, Explanation::Reasons(Reasons(reasons)))
    }
}

fn what_was_checked(welds: &[WeldResult], judge: &Judge) -> Finding {
    let card = judge.model.card();
    if let Some(envelope) = &card.envelope {
        let is_watched = |measure: &Measure| match &envelope.reference {
            Some(reference) => reference.watches(*measure),
            None => envelope.limits.iter().any(|limit| limit.feature == *measure),
        };
        return Finding::WithinLimits {
            taught_welds: card.training_welds,
            welds_in_part: judge.welds_in_part(),
            band_used: welds.iter().filter_map(|weld| weld.band_used).reduce(f32::max),
            lacks: Measure::ALL.into_iter().filter(|measure| !is_watched(measure)).collect(),
        };
    }
    let checked = |(rule, trained): (&Rule, &Defect)| {
        // The size was measured at the model's own threshold, and so says nothing of a higher one.
        let is_as_strict = rule.defect.threshold <= trained.threshold;
        let size = if is_as_strict { rule.defect.skill.as_ref().and_then(|skill| skill.caught_from_mm) } else { None };
        (rule.defect.name.clone(), size)
    };
    let deciding = judge.rules.iter().zip(&card.defects).filter(|(rule, _)| rule.decides);
    Finding::NoDefect { checked: deciding.map(checked).collect() }
}

fn notes(input: &Input, features: &[Features], judge: &Judge, on_rig: bool, flashes: &[usize]) -> Vec<Note> {
    let mut notes = Vec::new();
    if input.simulated {
        notes.push(Note::Simulated);
    }
    notes.extend(input.incomplete.clone().map(Note::Incomplete));
    if input.is_calibrated() {
        notes.push(Note::Calibrated);
    }
    if input.fps.is_none() && on_rig {
        notes.extend(judge.rig().fps.map(Note::RateAssumed));
    }
    if input.origin.is_none() {
        notes.push(Note::Untagged);
    }
    if input.stuck_pixels() > 0 {
        notes.push(Note::StuckPixels(input.stuck_pixels()));
    }
    if let Some(rows @ 1..) = input.detection.as_ref().map(|detection| detection.telemetry_rows) {
        notes.push(Note::Telemetry(rows));
    }
    if let Some(boxes @ 1..) = input.detection.as_ref().map(|detection| detection.covered_boxes) {
        notes.push(Note::Covered(boxes));
    }
    if input.origin.as_ref().is_some_and(|tag| tag.setup.outside_light) && features.iter().any(Features::has_zone) {
        notes.push(Note::OutsideLight);
    }
    let is_damaged = |frame: &Features| frame.condition.is_damaged();
    if let Some(first_frame) = features.iter().position(is_damaged) {
        notes.push(Note::Damaged { count: features.iter().filter(|frame| is_damaged(frame)).count(), first_frame });
    }
    let is_repeated = |frame: &Features| frame.condition == Condition::Repeated;
    if let Some(first_frame) = features.iter().position(is_repeated) {
        notes.push(Note::Repeated { count: features.iter().filter(|frame| is_repeated(frame)).count(), first_frame });
    }
    if let Some(&first_frame) = flashes.first() {
        notes.push(Note::Flashes { count: flashes.len(), first_frame });
    }
    let unskilled = judge.rules.iter().filter(|rule| rule.defect.fails_weld && !rule.decides);
    notes.extend(unskilled.map(|rule| Note::NoSkillFor(rule.defect.name.clone())));
    notes
}
