use serde::Serialize;
use weldscope_classify::{Architecture, Envelope, Rig};
use weldscope_detect::{Features, Track};

use crate::guard::{NO_SKILL, misleading_range, other_rig};
use crate::tally::Tally;
use crate::verdict::SUSTAINED;
use crate::{
    Event, Input, Judge, Monitor, Result, Rule, TrackSummary, TrackUnits, Verdict, WeldResult, Window, counted, spoken,
};

/// The content of `summary.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The worst verdict of the file's welds.
    pub verdict: Verdict,
    /// Why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What failed a weld, or what a pass rules out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
    /// What was assumed or left out on the way.
    pub notes: Vec<String>,
    /// The number of frames.
    pub frames: usize,
    /// The number of spatters, summed over the frames.
    pub spatters: u64,
    /// The zone's highest apparent temperature, where the file has its calibration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone_peak_apparent_celsius: Option<f64>,
    /// The spatters' flights, if they were tracked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracks: Option<TrackSummary>,
    /// Each weld.
    pub welds: Vec<WeldResult>,
    /// The input.
    pub input: Input,
    /// The model.
    pub model: ModelSummary,
}

/// The model behind a summary.
#[derive(Clone, Debug, Serialize)]
pub struct ModelSummary {
    /// The name that the user gave.
    pub name: Option<String>,
    /// Whether the probabilities are only indications, since nobody vouched for the rig.
    pub indications_only: bool,
    /// The network, unless the model was taught.
    pub net: Option<Architecture>,
    /// The limits, if it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub envelope: Option<Envelope>,
    /// The frames in a window.
    pub window: usize,
    /// The number of welds that it was trained on.
    pub training_welds: usize,
    /// The rig that it knows, without its sensor's pixels.
    pub rig: Rig,
    /// Its defects, as they were judged.
    pub defects: Vec<Rule>,
}

/// One input, judged.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Every frame's features.
    pub features: Vec<Features>,
    /// Every weld's windows.
    pub windows: Vec<Window>,
    /// Every spatter's flight, once [`Self::with_tracks`] has given them.
    pub tracks: Vec<Track>,
    /// The verdict and how it came about.
    pub summary: Summary,
}

impl Summary {
    /// The reason or the finding, whichever there is.
    pub fn explanation(&self) -> &str {
        self.reason.as_deref().or(self.finding.as_deref()).unwrap_or_default()
    }
}

impl Analysis {
    /// Runs the weld rule and the model over an input's features.
    pub fn new(input: Input, features: Vec<Features>, judge: &Judge) -> Result<Self> {
        let card = judge.model.card();
        let mut bars = other_rig(&input, &card.rig);
        let on_rig = bars.is_empty();
        let Found { windows, mut welds, flashes } = Found::new(&features, judge, on_rig)?;

        let peaks = features.iter().filter(|frame| frame.has_zone() && !frame.zone_peak.is_nan());
        let hottest = peaks.map(|frame| frame.zone_peak).reduce(f64::max);

        // A bar rules out both verdicts, and a doubt only a pass.
        bars.extend(misleading_range(&input, &card.rig, hottest).filter(|_| on_rig));
        bars.extend((!judge.can_fail()).then(|| NO_SKILL.into()));
        if features.len() < card.window && !input.is_false_colour() {
            let frames = counted(features.len(), "frame");
            bars = vec![format!("No weld can be judged in {frames}: the model looks at {} at a time.", card.window)];
        } else if welds.is_empty() && !input.is_false_colour() {
            bars = vec![format!(
                "No weld was found: no welding zone lasts for {} frames. Check that the laser was on and the melt pool in view.",
                card.window
            )];
        }
        let mut doubts = Vec::new();
        if on_rig && !welds.is_empty() {
            doubts = doubts_about_file(&input, &welds, judge);
            let of_a_weld = first_weld_reason(&welds);
            withhold(welds.iter_mut().filter(|weld| weld.verdict == Verdict::Pass), &doubts);
            doubts.extend(of_a_weld);
        }
        if judge.model_name.is_none() && bars.is_empty() {
            let unnamed = "No model was named, so the probabilities are only indications. If the recording comes from the model's rig, say so with --model builtin.";
            bars.append(&mut doubts);
            bars.push(unnamed.into());
        }
        withhold(welds.iter_mut(), &bars);

        let failed = welds.iter().any(|weld| weld.verdict == Verdict::Fail);
        let (verdict, reason, finding) = match [bars, doubts].concat() {
            _ if failed => (Verdict::Fail, None, Some(failure(&welds))),
            reasons if reasons.is_empty() => (Verdict::Pass, None, Some(ruled_out(judge))),
            reasons => (Verdict::None, Some(reasons.join(" ")), None),
        };

        let summary = Summary {
            zone_peak_apparent_celsius: input
                .detection
                .as_ref()
                .and_then(|found| found.planck?.apparent_celsius(hottest?)),
            verdict,
            reason,
            finding,
            notes: notes(&input, judge, on_rig, &flashes),
            frames: features.len(),
            spatters: features.iter().map(|frame| frame.spatter_count).sum::<f64>() as u64,
            tracks: None,
            welds,
            input,
            model: ModelSummary {
                name: judge.model_name.clone(),
                indications_only: judge.model_name.is_none(),
                net: card.net,
                envelope: card.envelope.clone(),
                window: card.window,
                training_welds: card.training_welds,
                rig: Rig { settings: weldscope_detect::Settings { sensor: None, ..card.rig.settings() }, ..card.rig },
                defects: judge.rules.clone(),
            },
        };
        Ok(Self { features, windows, tracks: Vec::new(), summary })
    }

    /// Adds the tracks of the same recording.
    pub fn with_tracks(mut self, tracks: Vec<Track>) -> Self {
        let input = &self.summary.input;
        let units = TrackUnits::new(input.detection.as_ref().and_then(|detection| detection.mm_per_pixel), input.fps);
        self.summary.tracks = Some(TrackSummary::new(&tracks, &self.features, units));
        Self { tracks, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Found {
    pub windows: Vec<Window>,
    pub welds: Vec<WeldResult>,
    /// The first frame of each.
    pub flashes: Vec<usize>,
}

impl Found {
    pub fn new(features: &[Features], judge: &Judge, on_rig: bool) -> Result<Self> {
        let (mut monitor, mut events) = (Monitor::new(&judge.model, on_rig), Vec::new());
        for &frame in features {
            events.append(&mut monitor.push(frame)?);
        }
        let (mut found, mut tally) = (Self::default(), None);
        for event in events.into_iter().chain(monitor.finish()) {
            match event {
                Event::WeldStart { frame } => tally = Some(Tally::new(judge, frame)),
                Event::Window(window) => {
                    _ = tally.as_mut().map(|tally| tally.push(&window));
                    found.windows.push(window);
                }
                Event::WeldEnd { frame } => found.welds.extend(tally.take().map(|tally| tally.finish(frame).1)),
                Event::Flash { frame } => found.flashes.push(frame),
            }
        }
        Ok(found)
    }
}

fn withhold<'a>(welds: impl Iterator<Item = &'a mut WeldResult>, reasons: &[String]) {
    for weld in welds.filter(|_| !reasons.is_empty()) {
        (weld.verdict, weld.reason) = (Verdict::None, Some(reasons.join(" ")));
    }
}

fn doubts_about_file(input: &Input, welds: &[WeldResult], judge: &Judge) -> Vec<String> {
    let mut doubts =
        Vec::from_iter(input.incomplete.as_ref().map(|cause| format!("{cause} Part of the weld may be unseen.")));
    let found = welds.len();
    if found > judge.welds {
        doubts.push(format!(
            "There are {found} welds, not {}: the zone is gone between frames {} and {}. A laser dropout splits a seam like that. If {found} welds were meant, say so with --welds {found}.",
            judge.welds, welds[0].end_frame, welds[1].start_frame
        ));
    } else if found < judge.welds {
        doubts.push(format!("{} welds were expected, but the recording has {found}.", judge.welds));
    }
    doubts
}

fn first_weld_reason(welds: &[WeldResult]) -> Option<String> {
    let (number, reason) = (1..).zip(welds).find_map(|(number, weld)| Some((number, weld.reason.as_ref()?)))?;
    Some(if welds.len() > 1 { format!("Weld {number}: {reason}") } else { reason.clone() })
}

fn failure(welds: &[WeldResult]) -> String {
    const LISTED: usize = 3;
    let faults: Vec<_> = welds.iter().flat_map(|weld| &weld.flagged).filter(|stretch| stretch.decides).collect();
    let mut listed: Vec<String> = faults.iter().take(LISTED).map(ToString::to_string).collect();
    listed.extend((faults.len() > LISTED).then(|| format!("and {} more", faults.len() - LISTED)));
    format!("The model finds {}.", listed.join(", "))
}

fn ruled_out(judge: &Judge) -> String {
    let card = judge.model.card();
    let describe = |(rule, trained): (&Rule, &weldscope_classify::Defect)| {
        // The size was measured at the model's own threshold.
        let size = rule.defect.skill.as_ref().and_then(|skill| skill.caught_from_mm);
        match size.filter(|_| rule.defect.threshold <= trained.threshold) {
            Some(mm) => format!("{} of {mm} mm or more", spoken(&rule.defect.name)),
            None => format!("{} as clear as the model can see (no size was always caught)", spoken(&rule.defect.name)),
        }
    };
    let defects: Vec<String> =
        judge.rules.iter().zip(&card.defects).filter(|(rule, _)| rule.decides).map(describe).collect();
    let frames = card.frames_of(SUSTAINED);
    if judge.is_taught() {
        let welds = card.training_welds;
        return format!(
            "No feature stays outside the limits of the {welds} taught welds for {frames} frames. A fault that changes none of them would not show."
        );
    }
    format!(
        "This rules out {} that lasts {frames} frames or longer, and nothing smaller, shorter or of another kind.",
        defects.join(" and ")
    )
}

fn notes(input: &Input, judge: &Judge, on_rig: bool, flashes: &[usize]) -> Vec<String> {
    let rig = &judge.model.card().rig;
    let stuck = input.detection.as_ref().map_or(0, |detection| detection.stuck_pixels);
    let unskilled = judge.rules.iter().filter(|rule| rule.defect.fails_weld && !rule.decides);
    let notes = [
        input
            .simulated
            .then(|| "This weld is simulated. It illustrates the output, and is no evidence of accuracy.".into()),
        input.incomplete.clone(),
        (input.detection.as_ref().and_then(|detection| detection.calibrated_because.as_ref()))
            .map(|_| "The setup was calibrated for this camera, so there are features and tracks but no probabilities. It is saved as setup.toml.".into()),
        (rig.fps.filter(|_| input.fps.is_none() && on_rig))
            .map(|fps| format!("The frame rate is unknown, and is assumed to be the model's {fps:.0} frames/s.")),
        (input.origin.is_none()).then(|| {
            "The table does not say how it was made, so its frame size and setup are assumed to be the model's.".into()
        }),
        (stuck > 0).then(|| format!("{} repaired from the pixels nearby.", counted(stuck, "stuck pixel"))),
        (flashes.first()).map(|frame| {
            format!(
                "Left out as too short to be a weld: {}, from frame {frame} on.",
                counted(flashes.len(), "bright spell")
            )
        }),
    ];
    let unskilled = unskilled
        .map(|rule| format!("The model has no proven skill for {}, so it fails no weld.", spoken(&rule.defect.name)));
    notes.into_iter().flatten().chain(unskilled).collect()
}
