//! Finds what tells the laser from a seam that glows on, or from a drop that passes for the zone.

use weldscope_classify::{Cue, Separation};
use weldscope_detect::{Features, median, quantile};

use crate::verdict::Span;
use crate::verdict::taught::{Gauge, Reading, WEAK_WELD_FRAMES};

/// The surroundings glow if they rise by this many times their noise.
const GLOW_DEVIATIONS: f64 = 8.0;
/// The median difference of two samples of normal noise, in deviations.
const MEDIAN_DIFFERENCE: f64 = 0.954;
/// The laser's own level is what this share of the frames with a zone stay below. The others may be afterglow.
const LIT_QUANTILE: f64 = 0.8;
/// The shares of that glow, in percent, among which its threshold is sought.
const GLOW_PERCENTS: std::ops::RangeInclusive<u8> = 8..=35;
/// A frame is doubtful within this factor of a threshold, and at most this share of all may be.
const DOUBTFUL_FACTOR: f64 = 1.15;
const MOST_DOUBTFUL: f64 = 0.003;
/// The shares of the zone's peak that are tried. The first is under any laser, and the others are for a slow afterglow.
const PEAK_SHARES: [f64; 3] = [0.4, 0.55, 0.7];
/// An afterglow is cooler than it was this many frames earlier, in this share of its frames. A weak laser is not.
const COOLING_FRAMES: usize = 6;
const COOLING_SHARE: f64 = 0.7;
/// A peak that dips under its threshold and comes back, in more than one input in this many, is no cue.
const DIPS_IN_ONE_OF: usize = 4;

/// How the inputs look under one cue.
pub(super) struct Lighting {
    pub separation: Separation,
    /// For each input, the frames in a row that are lit.
    pub runs: Vec<Vec<Span>>,
    /// The frames that have a zone, and are not lit.
    pub afterglow: usize,
    cools: bool,
    dips: usize,
}

impl Lighting {
    fn new(inputs: &[&[Features]], cue: Cue, least_glow: Option<f32>) -> Self {
        let separation = Separation { cue, least_glow, least_gap: 1, least_weld: 1, least_rest: 0 };
        let (mut runs, mut afterglow, mut dips, mut cooled) = (Vec::new(), 0, 0, Vec::new());
        for features in inputs {
            let readings = lights(separation, features);
            let is_afterglow = |reading: &Reading| reading.has_zone && reading.is_dark();
            afterglow += readings.iter().filter(|reading| is_afterglow(reading)).count();
            for (frame, recent) in readings.windows(COOLING_FRAMES + 1).enumerate() {
                if recent.iter().all(is_afterglow) {
                    cooled.push(features[frame + COOLING_FRAMES].zone_peak < features[frame].zone_peak);
                }
            }
            let own = lit_runs(&readings);
            let is_dip =
                |[a, b]: &&[Span; 2]| b.first - a.last <= COOLING_FRAMES && is_afterglow(&readings[a.last + 1]);
            dips += own.array_windows().filter(is_dip).count();
            runs.push(own);
        }
        let cools = cooled.iter().filter(|&&has| has).count() as f64 >= COOLING_SHARE * cooled.len() as f64;
        Self { separation, runs, afterglow, cools, dips }
    }
}

/// The cues that hold for some inputs.
pub(super) struct Cues {
    /// The one to use unless another shows more.
    pub usual: Lighting,
    pub glow: Option<Lighting>,
    /// Those to use only if they show more welds.
    pub others: Vec<Lighting>,
}

impl Cues {
    /// `black` is the foot of the camera's range.
    pub fn new(inputs: &[&[Features]], black: f64) -> Self {
        let glow = GlowThreshold::find(inputs);
        let least_glow = glow.as_ref().map(|glow| glow.least);
        let lit = inputs.iter().copied().flatten().filter(|frame| frame.has_zone());
        let height = quantile(lit.map(|frame| frame.zone_peak).collect(), LIT_QUANTILE) - black;
        let of_peak = |share: f64| {
            let lighting =
                (height > 0.0).then(|| Lighting::new(inputs, Cue::Peak(black + share * height), least_glow))?;
            (lighting.cools && DIPS_IN_ONE_OF * lighting.dips <= inputs.len()).then_some(lighting)
        };
        let [lowest, higher @ ..] = PEAK_SHARES;
        let of_zone = Lighting::new(inputs, Cue::Zone, least_glow);
        let (usual, of_zone) = match of_peak(lowest) {
            Some(of_peak) => (of_peak, Some(of_zone)),
            None => (of_zone, None),
        };
        Self {
            usual,
            glow: glow.filter(|glow| glow.is_clear).map(|_| Lighting::new(inputs, Cue::Glow, least_glow)),
            others: of_zone.into_iter().chain(higher.into_iter().filter_map(of_peak)).collect(),
        }
    }
}

struct GlowThreshold {
    least: f32,
    /// Whether next to no frame lies near it.
    is_clear: bool,
}

impl GlowThreshold {
    /// There is none unless every input shows its surroundings dark, and then lit.
    fn find(inputs: &[&[Features]]) -> Option<Self> {
        let (mut glows, mut steps) = (Vec::new(), Vec::new());
        for features in inputs {
            let level = |frame: &Features| frame.surroundings.filter(|_| !frame.condition.is_damaged()).map(f64::from);
            // The last of the frames before the zone may be lit already.
            let before = Vec::from_iter(features.iter().take_while(|frame| !frame.has_zone()).filter_map(level));
            before.first()?;
            let dark_level = quantile(before, 1.0 - LIT_QUANTILE);
            glows.extend(
                features.iter().filter(|frame| frame.has_zone()).filter_map(|frame| Some(level(frame)? - dark_level)),
            );
            let dark = features.array_windows().filter(|[a, b]| !a.has_zone() && !b.has_zone());
            steps.extend(dark.filter_map(|[a, b]| Some(f64::from(a.surroundings? - b.surroundings?).abs())));
        }
        let lit = quantile(glows.clone(), LIT_QUANTILE);
        if lit <= GLOW_DEVIATIONS * median(steps)? / MEDIAN_DIFFERENCE {
            return None;
        }
        glows.sort_unstable_by(f64::total_cmp);
        let under = |level: f64| glows.partition_point(|&glow| glow < level);
        let doubtful = |level: f64| under(level * DOUBTFUL_FACTOR) - under(level / DOUBTFUL_FACTOR);
        let levels = Vec::from_iter(GLOW_PERCENTS.map(|percent| lit * f64::from(percent) / 100.0));
        let fewest = levels.iter().map(|&level| doubtful(level)).min()?;
        let valley = levels.into_iter().skip_while(|&level| doubtful(level) > fewest);
        let least = median(valley.take_while(|&level| doubtful(level) == fewest))? as f32;
        Some(Self { least, is_clear: fewest as f64 <= MOST_DOUBTFUL * glows.len() as f64 })
    }
}

fn lights(separation: Separation, features: &[Features]) -> Vec<Reading> {
    let mut gauge = Gauge::new(separation);
    features.iter().map(|frame| gauge.light(frame)).collect()
}

/// A damaged frame does not end one, and what is no laser is left out.
pub(super) fn lit_runs(readings: &[Reading]) -> Vec<Span> {
    let mut start = 0;
    let run = |frames: &[Reading]| {
        let from = start;
        start += frames.len() + 1;
        let is_long = frames.len() >= WEAK_WELD_FRAMES;
        frames.iter().find(|reading| reading.is_cued || (is_long && reading.is_lit && reading.has_zone))?;
        let first = frames.iter().position(|reading| reading.is_lit)?;
        Some(Span { first: from + first, last: from + frames.iter().rposition(|reading| reading.is_lit)? })
    };
    readings.split(Reading::is_dark).filter_map(run).collect()
}
