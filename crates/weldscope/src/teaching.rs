//! Builds a model from good welds alone.

use std::fmt;

use weldscope_classify::{Card, Departure, Envelope, Feature, Limit, Model, Rig};
use weldscope_detect::{Features, median};

use crate::analysis::Found;
use crate::output::labelled;
use crate::verdict::{GAPS_ALLOWED, SUSTAINED, SUSTAINED_IF_SURE};
use crate::{Error, Input, Judge, JudgeOptions, Result, Status, Verdict, common_rig, counted, spoken};

/// With fewer, leaving one out says nothing.
const LEAST_WELDS: usize = 3;
/// The limits lie at least this many robust deviations of the windows beyond the most extreme teaching weld.
const MARGIN_DEVIATIONS: f64 = 3.0;
/// But at most this share of the zone's level, or a mix of processes among the good welds would hide any fault.
const WIDEST_ZONE_MARGIN: f64 = 0.25;
/// And at least this many times as far as that weld lay beyond the others.
const LEFT_OUT_FACTOR: f64 = 1.2;
/// A weld whose median lies this many margins from the others' is pointed out.
const ODD_MARGINS: f64 = 1.5;
/// A count below this, in spatters a frame, is too few to raise an alarm for being high.
const FEW_SPATTERS: f64 = 0.25;

/// One good weld.
struct Lesson<'a> {
    name: String,
    frames: &'a [Features],
    windows: Vec<&'a [Features]>,
}

/// A taught model, and how far it can be trusted.
///
/// ```
/// use weldscope::classify::Rig;
/// use weldscope::detect::Features;
/// use weldscope::{Input, Teaching};
///
/// let weld = |level: f64| vec![Features::from([4.0, 9.0, 700.0, level, 900.0, 5000.0]); 400];
/// let welds = [1900.0, 2000.0, 2100.0].map(|level| (Input::default(), weld(level)));
/// let teaching = Teaching::new(&welds, &Rig::PUBLISHED, 64)?;
/// let envelope = teaching.model.card().envelope.as_ref().unwrap();
/// assert_eq!(envelope.departures(&weld(3000.0)[..64])[0].to_string(), "zone 50% hotter than taught");
/// # Ok::<(), weldscope::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Teaching {
    /// The model.
    pub model: Model,
    /// Each weld that is unlike the others, and how.
    pub unlike: Vec<(String, String)>,
    /// Each input that is not whole, and why.
    pub incomplete: Vec<(String, String)>,
}

impl Teaching {
    /// Teaches from every weld of the inputs. Tables that do not say are taken to come from `assumed`.
    pub fn new(inputs: &[(Input, Vec<Features>)], assumed: &Rig, window: usize) -> Result<Self> {
        let rig = common_rig(&inputs.iter().map(|(input, _)| input.clone()).collect::<Vec<_>>(), assumed)?;
        let model_of = |limits, left_out_failures, welds| {
            Model::taught(Card::taught(rig.clone(), window, Envelope { limits, left_out_failures }, welds))
        };
        let judge_of = |limits| Judge::new(model_of(limits, 0, 0)?, &JudgeOptions::default());
        let anything = [f64::MIN, f64::MAX];
        let lenient =
            judge_of(vec![Limit { feature: Feature::ZoneLevel, typical: 0.0, range: anything, far: anything }])?;

        let mut lessons = Vec::new();
        for (index, (input, features)) in inputs.iter().enumerate() {
            // A copy would vouch for itself when it is left out.
            let same =
                |other: &[Features]| other.iter().map(|f| f.zone_level).eq(features.iter().map(|f| f.zone_level));
            let found = lessons_in(input, features, &lenient)?;
            if let Some((twin, _)) = inputs[..index].iter().find(|(_, other)| same(other)) {
                return Err(Error::Invalid(format!("{} and {} are the same weld", twin.name, input.name)));
            }
            lessons.extend(found);
        }
        if lessons.len() < LEAST_WELDS {
            let found = counted(lessons.len(), "weld");
            return Err(Error::Invalid(format!(
                "teaching needs {LEAST_WELDS} good welds, and is best with ten, but has {found}"
            )));
        }

        let (mut unlike, mut failures) = (Vec::new(), 0);
        for (index, lesson) in lessons.iter().enumerate() {
            let others: Vec<_> = lessons[..index].iter().chain(&lessons[index + 1..]).collect();
            let found = Found::new(lesson.frames, &judge_of(limits(&others, window))?, true)?;
            let failed = found.welds.iter().find(|weld| weld.verdict == Verdict::Fail);
            failures += usize::from(failed.is_some());
            let why = failed
                .map(|weld| weld.flagged[0].what())
                .or_else(|| Some(oddity(lesson, &others, window)?.to_string()));
            unlike.extend(why.map(|why| (lesson.name.clone(), why.replace("than taught", "than in the others"))));
        }
        let model = model_of(limits(&Vec::from_iter(&lessons), window), failures, lessons.len())?;
        let incomplete = inputs.iter().filter_map(|(input, _)| Some((input.name.clone(), input.incomplete.clone()?)));
        Ok(Self { model, unlike, incomplete: incomplete.collect() })
    }
}

fn lessons_in<'a>(input: &Input, features: &'a [Features], judge: &Judge) -> Result<Vec<Lesson<'a>>> {
    let Found { windows, welds, .. } = Found::new(features, judge, true)?;
    let mut lessons = Vec::new();
    for (number, weld) in (1..).zip(&welds).filter(|(_, weld)| weld.judged_windows >= SUSTAINED) {
        let own = windows.iter().filter(|window| window.weld == number && window.status == Status::Ok);
        lessons.push(Lesson {
            name: if welds.len() > 1 { format!("weld {number} of {}", input.name) } else { input.name.clone() },
            frames: &features[weld.start_frame..=weld.end_frame],
            windows: own.map(|window| &features[window.start_frame..=window.end_frame]).collect(),
        });
    }
    let frames = judge.model.card().frames_of(SUSTAINED);
    let remedy = if welds.is_empty() { "Check that the melt pool is in view" } else { "Choose a shorter --window" };
    let none = || Error::Invalid(format!("{}: it has no weld of {frames} frames or more. {remedy}", input.name));
    (!lessons.is_empty()).then_some(lessons).ok_or_else(none)
}

/// The highest value that enough nearby windows reach to raise an alarm.
fn sustained(values: &[Option<f64>]) -> Option<f64> {
    let reached = |near: &[Option<f64>]| {
        let mut near: Vec<f64> = near.iter().flatten().copied().collect();
        near.sort_by(|a, b| b.total_cmp(a));
        near.get(SUSTAINED - 1).copied()
    };
    values.windows(values.len().min(SUSTAINED + GAPS_ALLOWED)).filter_map(reached).reduce(f64::max)
}

fn limits(lessons: &[&Lesson<'_>], window: usize) -> Vec<Limit> {
    Feature::ALL.into_iter().filter_map(|feature| limit(&Means::new(feature, lessons, window)?)).collect()
}

/// One feature's window means in some welds, on a scale on which they vary evenly.
struct Means {
    feature: Feature,
    one_spatter: f64,
    welds: Vec<Vec<Option<f64>>>,
    typical: f64,
    /// The least margin beyond them.
    margin: f64,
}

impl Means {
    fn new(feature: Feature, lessons: &[&Lesson<'_>], window: usize) -> Option<Self> {
        let mut means =
            Self { feature, one_spatter: 1.0 / window as f64, welds: Vec::new(), typical: 0.0, margin: 0.0 };
        let mean = |window: &&[Features]| Some(means.scaled(feature.measured_mean(window)?));
        means.welds = lessons.iter().map(|lesson| lesson.windows.iter().map(mean).collect()).collect();
        let all = means.welds.iter().flatten().flatten();
        let typical = median(all.clone().copied())?;
        let deviation = 1.4826 * median(all.map(|value| (value - typical).abs()))?;
        // A process that never varies must still be allowed a little.
        let least = match feature {
            Feature::SpatterCount => std::f64::consts::LN_2,
            Feature::SpatterArea => 0.1 * typical,
            Feature::SpatterLevel | Feature::ZoneLevel => 0.02 * typical.abs(),
        };
        let most = if feature == Feature::ZoneLevel { WIDEST_ZONE_MARGIN * typical.abs() } else { f64::MAX };
        Some(Self { typical, margin: (MARGIN_DEVIATIONS * deviation).min(most).max(least), ..means })
    }

    /// Counts vary by ratios, and levels, whose zero is arbitrary, by differences.
    fn scaled(&self, mean: f64) -> f64 {
        if self.feature == Feature::SpatterCount { (mean + self.one_spatter).ln() } else { mean }
    }

    fn unscaled(&self, value: f64) -> f64 {
        if self.feature == Feature::SpatterCount { value.exp() - self.one_spatter } else { value }
    }

    fn usual(&self) -> f64 {
        // Rounding must not leave a trace of spatter where there is none.
        if self.typical == self.scaled(0.0) { 0.0 } else { self.unscaled(self.typical) }
    }
}

/// How a weld as a whole lies far from others, if it does.
fn oddity(lesson: &Lesson<'_>, others: &[&Lesson<'_>], window: usize) -> Option<Departure> {
    Feature::ALL.into_iter().rev().find_map(|feature| {
        let (own, others) = (Means::new(feature, &[lesson], window)?, Means::new(feature, others, window)?);
        let is_odd = (own.typical - others.typical).abs() > ODD_MARGINS * others.margin;
        is_odd.then(|| Departure { feature, mean: own.usual(), typical: others.usual(), far: false })
    })
}

fn limit(means: &Means) -> Option<Limit> {
    let Means { feature, ref welds, typical, margin: usual, .. } = *means;
    let side = |sign: f64| {
        let signed = |weld: &Vec<Option<f64>>| weld.iter().map(|value| Some(sign * (*value)?)).collect::<Vec<_>>();
        let mut extremes: Vec<f64> = welds.iter().filter_map(|weld| sustained(&signed(weld))).collect();
        extremes.sort_by(|a, b| b.total_cmp(a));
        let (extreme, beyond_others) = (*extremes.first()?, extremes[0] - extremes.get(1)?);
        // A weld that is unlike the rest is taken in, but does not show how far good welds stray.
        let margin = if beyond_others > usual { usual } else { usual.max(LEFT_OUT_FACTOR * beyond_others) };
        let floor = if feature == Feature::SpatterCount && sign > 0.0 { means.scaled(FEW_SPATTERS) } else { f64::MIN };
        let edge = floor.max(extreme.max(sign * typical) + margin);
        Some([edge, edge + margin].map(|value| means.unscaled(sign * value)))
    };
    let (low, high) = (side(-1.0)?, side(1.0)?);
    Some(Limit { feature, typical: means.usual(), range: [low[0], high[0]], far: [low[1], high[1]] })
}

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
    /// What a user needs to know of the model, as lines of a label and a text.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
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
                None => format!("{usual} frames, or {sure} far outside the limits. Give --fps for the delay in ms"),
            },
        ));
        lines.push(("False alarms", format!(
            "{failures} of the {welds} welds failed when left out in turn. Expect about {:.0}% of good welds to fail, and at 95% confidence under {:.0}%",
            100.0 * (failures as f64 + 0.5) / (welds + 1) as f64,
            (100.0 * highest_likely_rate(failures, welds)).ceil()
        )));
        let unlike = self.unlike.iter().map(|(name, why)| {
            format!("{name} is unlike the rest: {why}. It widens the limits, so teach again without it unless you are sure of it")
        });
        let incomplete = self.incomplete.iter().map(|(name, why)| format!("{name}: {why}"));
        lines.extend(unlike.chain(incomplete).map(|text| ("Check", text)));
        lines
    }
}

impl fmt::Display for Teaching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&labelled(&self.lines()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bound_on_false_alarms_is_clopper_and_pearsons() {
        assert_eq!([0, 1].map(|failures| super::highest_likely_rate(failures, 10)), [0.258, 0.394]);
    }
}
