use weldscope_frames::{Frames, Size};

use crate::stuck::StuckPixels;
use crate::{Filter, Setup};

/// The samples are held in memory together.
const MOST_PIXELS: usize = 4 * Size::MAX_PIXELS as usize;
/// About how many pixels the noise is measured on.
const PROBES: usize = 8192;
/// The share of responses that count as noise. The rest may be the weld.
const QUIET_SHARE: f64 = 0.95;
/// The mean magnitude of that share of a standard normal distribution.
const QUIET_MEAN: f64 = 0.7168;
/// The deviation of rounding to whole steps.
const ROUNDING: f64 = 0.29;
/// How many deviations set a faulty pixel apart from its neighbours.
const OUTLIER_DEVIATIONS: f64 = 8.0;

/// What a few frames tell about the sensor: its noise, its background and its stuck pixels.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The deviation of the filter's response, in counts, along the quieter axis. Stripes do not get past that axis.
    pub(crate) noise: f64,
    pub(crate) background: u16,
    /// The step to its neighbours, in counts, that noise and stripes do not give a pixel.
    pub(crate) jump: u16,
    pub(crate) stuck: StuckPixels,
}

impl Survey {
    /// The frames to survey, spread evenly over a recording.
    pub fn frames_to_sample(frames: usize, size: Size) -> impl ExactSizeIterator<Item = usize> {
        let samples = frames.min((MOST_PIXELS / size.pixels()).min(16));
        (0..samples).map(move |sample| ((2 * sample + 1) as u64 * frames as u64 / (2 * samples) as u64) as usize)
    }

    /// Surveys at least one frame, for a valid setup.
    pub fn new(samples: Frames<'_>, setup: &Setup) -> Self {
        let filter = Filter::new(setup.sigma);
        let (width, height) = (samples.size().width(), samples.size().height());
        let (mut counts, mut along_rows, mut along_columns) = (Vec::new(), Vec::new(), Vec::new());
        let mut steps = Vec::new();
        for probe in 0..PROBES {
            // Irrational steps cover the frame evenly, and cannot fall in step with stripes.
            let place = |step: f64, side: usize| ((probe as f64 * step).fract() * side as f64) as usize;
            let (x, y) = (place(0.754_877_666, width), place(0.569_840_291, height));
            let frame = samples.get(probe * samples.len() / PROBES);
            let index = y * width + x;
            let response = |step: usize| {
                let terms = filter.weights().iter().enumerate();
                terms
                    .map(|(tap, weight)| weight * i32::from(frame.count(index + tap * step)))
                    .sum::<i32>()
                    .unsigned_abs()
            };
            counts.push(frame.count(index));
            steps.extend(
                Some(frame.count(index).abs_diff(frame.count(index.saturating_sub(1)))).filter(|&step| step > 0),
            );
            along_rows.extend((x + filter.reach() < width).then(|| response(1)));
            along_columns.extend((y + filter.reach() < height).then(|| response(width)));
        }
        // Shifted bits and rounded temperatures come in steps of many counts, and a quiet sensor flickers by one step.
        let step = steps.iter().copied().min().filter(|_| steps.len() > PROBES / 100).unwrap_or(1);
        let [along_rows, along_columns] =
            [along_rows, along_columns].map(|all| deviation(all).hypot(ROUNDING * f64::from(step)));
        let jump = (OUTLIER_DEVIATIONS * along_rows.max(along_columns)).ceil() as u16;
        Self {
            noise: along_rows.min(along_columns),
            background: *counts.select_nth_unstable(PROBES / 2).1,
            jump,
            stuck: StuckPixels::find(samples, jump),
        }
    }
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
