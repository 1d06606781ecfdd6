use std::sync::Arc;

use weldscope_frames::{Frame, Frames, Size};

use super::background::level_in;
use super::peak_noise::peak_noise;
use super::probes::{FEW_PROBES, PROBES, probes};
use super::{range_scan, stuck, telemetry};
use crate::method::{Filter, Inspection, Inspector, Probe, Region, Settings, StuckPixels};

/// The most pixels of all samples, which are held in memory together.
pub(super) const MOST_PIXELS: usize = 4 * Size::MAX_PIXELS as usize;
/// The frames that are measured, where that many fit.
const SAMPLES: usize = 16;
/// The share of responses that count as noise. The rest may be the weld.
const QUIET_SHARE: f64 = 0.95;
/// The mean magnitude of that share of a standard normal distribution.
const QUIET_MEAN: f64 = 0.7168;
/// The deviation of rounding to whole steps, `1 / sqrt(12)`.
const ROUNDING: f64 = 0.29;
/// How many deviations set a faulty pixel apart from its neighbours.
const OUTLIER_DEVIATIONS: f64 = 8.0;

/// What a few frames tell about the sensor: its noise, its background and its stuck pixels.
#[derive(Clone, Debug)]
pub struct NoiseProfile {
    /// The deviation of the filter's response, in counts, along the quieter axis. Stripes do not get past that axis.
    /// Where peaks are confirmed, it is [`peak_noise`].
    pub(super) noise: f64,
    pub(super) background: u16,
    /// The least difference between values, in counts.
    pub(super) step: u16,
    /// The step to its neighbours, in counts, that noise and stripes do not give a pixel.
    pub(super) jump: u16,
    /// No lower count moves the range.
    pub(super) lowest_believable: u16,
    pub(super) stuck: StuckPixels,
    pub(super) inspector: Arc<Inspector>,
}

impl NoiseProfile {
    /// How many frames of a size to measure on.
    pub fn samples_wanted(size: Size) -> usize {
        (MOST_PIXELS / size.pixels()).min(SAMPLES)
    }

    /// Measures at least one frame, for valid settings.
    pub fn new(samples: Frames<'_>, settings: &Settings) -> Self {
        let covered = settings
            .sensor
            .as_ref()
            .filter(|sensor| sensor.size == samples.size())
            .map_or(&[][..], |sensor| sensor.covered());
        if covered.is_empty() {
            return Self::of_uncovered(samples, settings);
        }
        // Text would pass for noise.
        let mut repairs = StuckPixels::default();
        let region = settings.setup.region_in(samples.size()).unwrap_or(Region::whole(samples.size()));
        repairs.cover(covered, level_in(samples.get(0), &region) as u16);
        Self::of_uncovered(Frames::new(&repairs.all_repaired(samples), samples.size(), samples.encoding()), settings)
    }

    fn of_uncovered(samples: Frames<'_>, settings: &Settings) -> Self {
        // Blank frames, such as those of a file that was not written to its end, tell nothing of the sensor.
        if samples.iter().any(|frame| frame.is_blank()) && !samples.iter().all(|frame| frame.is_blank()) {
            let pictures = samples.iter().filter(|frame| !frame.is_blank());
            let words: Vec<u16> = pictures.flat_map(|frame| frame.words).copied().collect();
            return Self::of_pictures(Frames::new(&words, samples.size(), samples.encoding()), settings);
        }
        Self::of_pictures(samples, settings)
    }

    /// Glances at a frame of the same camera for damage.
    pub fn inspect(&self, frame: Frame<'_>) -> Inspection {
        self.inspector.inspect(frame)
    }

    /// A frame of the same camera, without its stuck pixels and telemetry.
    pub fn repaired<'a>(&self, frame: Frame<'a>, scratch: &'a mut Vec<u16>) -> Frame<'a> {
        self.stuck.repaired(frame, scratch)
    }

    fn of_pictures(samples: Frames<'_>, settings: &Settings) -> Self {
        let filter = Filter::new(settings.setup.sigma);
        let (width, height) = (samples.size().width(), samples.size().height());
        let (mut counts, mut along_rows, mut along_columns) = (Vec::new(), Vec::new(), Vec::new());
        let mut steps = Vec::new();
        let region = settings.setup.region_in(samples.size()).unwrap_or(Region::whole(samples.size()));
        for (frame, [x, y]) in probes(samples, &region) {
            let index = y * width + x;
            let response = |step: usize| {
                let terms = filter.weights().iter().enumerate();
                terms
                    .map(|(tap, weight)| weight * i32::from(frame.count(index + tap * step)))
                    .sum::<i32>()
                    .unsigned_abs()
            };
            counts.push(frame.count(index));
            let step = frame.count(index).abs_diff(frame.count(index.saturating_sub(1)));
            if step > 0 {
                steps.push(step);
            }
            if x + filter.reach() < width {
                along_rows.push(response(1));
            }
            if y + filter.reach() < height {
                along_columns.push(response(width));
            }
        }
        // Shifted bits and rounded temperatures come in steps of many counts, and a quiet sensor flickers by one step.
        let step = if steps.len() > FEW_PROBES { steps.into_iter().fold(u16::MAX, u16::min) } else { 1 };
        let [along_rows, along_columns] =
            [along_rows, along_columns].map(|all| deviation(all).hypot(ROUNDING * f64::from(step)));
        let jump = (OUTLIER_DEVIATIONS * along_rows.max(along_columns)).ceil() as u16;
        let noise = if settings.setup.works_near_noise() {
            let sensor = settings.sensor.as_ref().filter(|sensor| sensor.size == samples.size());
            let offsets = sensor.and_then(|sensor| sensor.offsets(samples.encoding()));
            peak_noise(samples, offsets.as_deref(), &settings.setup, step)
        } else {
            along_rows.min(along_columns)
        };
        let background = *counts.select_nth_unstable(PROBES / 2).1;
        let mut stuck = StuckPixels::default();
        // Where compression or clipping hides the noise, anything sharp that lies still looks stuck. The search for drops has
        // no need to know, since it counts only what flies.
        let is_sharpness_telling = settings.setup.drop_thresholds.is_none() || shows_noise(samples);
        if is_sharpness_telling {
            stuck = stuck::find(samples, jump, settings.setup.drop_thresholds.is_some().then_some(background));
        }
        telemetry::find(samples, jump, is_sharpness_telling, &mut stuck);
        let inspector = Arc::new(inspector(samples, jump, &stuck, settings));
        let profile = Self { noise, background, step, jump, lowest_believable: 0, stuck, inspector };
        if settings.range.is_some() {
            return profile;
        }
        Self { lowest_believable: range_scan::lowest_believable(samples, &profile), ..profile }
    }

    /// Like [`Self::jump`] along the quieter axis, which the edges of bars and stripes do not raise.
    pub(super) fn quiet_jump(&self) -> u16 {
        (OUTLIER_DEVIATIONS * self.noise).ceil() as u16
    }
}

/// Whether pixels mostly differ from their neighbours.
fn shows_noise(samples: Frames<'_>) -> bool {
    let differs = |(frame, [x, y]): &(Frame<'_>, [usize; 2])| {
        let index = y * frame.size.width() + x;
        frame.words[index] != frame.words[index.saturating_sub(1)]
    };
    2 * probes(samples, &Region::whole(samples.size())).filter(differs).count() > PROBES
}

fn inspector(samples: Frames<'_>, jump: u16, stuck: &StuckPixels, settings: &Settings) -> Inspector {
    let mut counts = Vec::new();
    let probe = |index: usize| {
        counts.clear();
        counts.extend(samples.iter().map(|frame| frame.count(index)));
        Probe { index: index as u32, usual: *counts.select_nth_unstable(samples.len() / 2).1 }
    };
    // A counter in the first pixels must not hide that the picture is frozen, even if it is too short to be found.
    let places = Inspector::places(samples.size()).skip(1);
    let (width, covered) =
        (samples.size().width(), settings.sensor.as_ref().map_or(&[][..], |sensor| sensor.covered()));
    let is_covered =
        |index: usize| covered.iter().any(|rect| rect.contains([index % width, index / width].map(|at| at as u16)));
    let probes: Vec<Probe> = places.filter(|&index| !stuck.contains(index) && !is_covered(index)).map(probe).collect();
    let inspector = Inspector { probes, jump, is_flat_damaged: false };
    // A stream may have sent only empty buffers so far.
    let is_empty = |frame: Frame<'_>| {
        frame.is_blank() && settings.range.is_some_and(|[lo, _]| frame.encoding.value(frame.count(0).into()) < lo)
    };
    let is_flat_damaged = samples.iter().all(|frame| inspector.inspect(frame).is_grainy || is_empty(frame));
    Inspector { is_flat_damaged, ..inspector }
}

/// A trimmed mean, since a median would step by whole counts on a quiet sensor.
fn deviation(mut magnitudes: Vec<u32>) -> f64 {
    let quiet = (magnitudes.len() as f64 * QUIET_SHARE) as usize;
    if quiet == 0 {
        return 0.0;
    }
    let sum: f64 = magnitudes.select_nth_unstable(quiet).0.iter().copied().map(f64::from).sum();
    sum / quiet as f64 / f64::from(Filter::SCALE) / QUIET_MEAN
}
