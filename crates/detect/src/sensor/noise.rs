use std::f64::consts::SQRT_2;
use std::ops::Range;

use weldscope_frames::{Frame, Frames, Size};

use crate::method::{Corrected, Filter, Settings, StuckPixels};
use crate::quantile::quantile;

/// The samples are held in memory together.
pub(super) const MOST_PIXELS: usize = 4 * Size::MAX_PIXELS as usize;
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
pub struct NoiseProfile {
    /// The deviation of the filter's response, in counts, along the quieter axis. Stripes do not get past that axis.
    /// Where peaks are confirmed, it is [`peak_noise`].
    pub(super) noise: f64,
    pub(super) background: u16,
    /// The least difference between values, in counts.
    pub(super) step: u16,
    /// The step to its neighbours, in counts, that noise and stripes do not give a pixel.
    pub(super) jump: u16,
    pub(super) stuck: StuckPixels,
}

impl NoiseProfile {
    /// How many frames of a size to measure on.
    pub fn samples_wanted(size: Size) -> usize {
        (MOST_PIXELS / size.pixels()).min(16)
    }

    /// Measures at least one frame, for valid settings.
    pub fn new(samples: Frames<'_>, settings: &Settings) -> Self {
        let filter = Filter::new(settings.setup.sigma);
        let (width, height) = (samples.size().width(), samples.size().height());
        let (mut counts, mut along_rows, mut along_columns) = (Vec::new(), Vec::new(), Vec::new());
        let mut steps = Vec::new();
        let region = settings.setup.region_in(samples.size()).unwrap_or([0..width, 0..height]);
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
        let sensor = settings.sensor.as_ref().filter(|sensor| sensor.size == samples.size());
        let offsets = || sensor?.offsets(samples.encoding());
        Self {
            noise: match settings.setup.confirm_peaks {
                true => peak_noise(samples, offsets().as_deref(), &region, step),
                false => along_rows.min(along_columns),
            },
            step,
            background: *counts.select_nth_unstable(PROBES / 2).1,
            jump,
            stuck: StuckPixels::find(samples, jump),
        }
    }
}

/// Places within some columns and rows. Irrational steps cover them evenly, and cannot fall in step with stripes.
fn probes<'a>(samples: Frames<'a>, region: &[Range<usize>; 2]) -> impl Iterator<Item = (Frame<'a>, [usize; 2])> {
    (0..PROBES).map(move |probe| {
        let place =
            |step: f64, span: &Range<usize>| span.start + ((probe as f64 * step).fract() * span.len() as f64) as usize;
        (
            samples.get(probe * samples.len() / PROBES),
            [place(0.754_877_666, &region[0]), place(0.569_840_291, &region[1])],
        )
    })
}

/// The deviation, in counts, that independent pixels would need to make means of nine differ as they do here, along the
/// quieter axis. So it also covers noise that neighbours share, as in a compressed or enlarged picture.
pub(super) fn peak_noise(samples: Frames<'_>, offsets: Option<&[i16]>, region: &[Range<usize>; 2], step: u16) -> f64 {
    let (mut pairs, mut counts) = ([Vec::new(), Vec::new()], Vec::new());
    let zero = samples.get(0).count(0).into();
    for (frame, [x, y]) in probes(samples, region) {
        let mean = |dx, dy| Corrected { frame, offsets, zero }.mean([x as i32 + dx, y as i32 + dy], 3);
        let here = mean(0, 0).unwrap_or(0.0);
        for (pairs, there) in pairs.iter_mut().zip([mean(3, 0), mean(0, 3)]) {
            pairs.extend(there.map(|there| [here + there, (here - there).abs()].map(f64::from)));
        }
        let index = y * frame.size.width() + x;
        counts.push([index, index.saturating_sub(1)].map(|index| frame.count(index)));
    }
    // The darker pairs are free of spatter, and under noise a pair's sum tells nothing of its difference.
    let [across, down] = pairs.map(|pairs| {
        let dark = quantile(pairs.iter().map(|pair| pair[0]).collect(), 0.4);
        let differences = pairs.iter().filter(|pair| pair[0] <= dark).map(|pair| pair[1]);
        quantile(differences.collect(), 0.683) * 3.0 / SQRT_2
    });

    // Where dark pixels are clipped, only the noise's upper tail is left to see. A few pixels of it are told from spots
    // by having dark neighbours.
    let floor = counts.iter().map(|pair| pair[0]).min().unwrap_or(0);
    counts.retain(|pair| pair[0] > floor);
    let is_speckle = 2 * counts.iter().filter(|pair| pair[1] == floor).count() > counts.len();
    let is_clipped = counts.len() < PROBES * 3 / 4 && (is_speckle || counts.len() >= PROBES / 100);
    let above = counts.iter().map(|pair| f64::from(pair[0] - floor)).collect();
    let of_tail = if is_clipped { quantile(above, 0.4) / if is_speckle { 0.3 } else { 0.5244 } } else { 0.0 };
    across.min(down).max(of_tail).max(0.5 * f64::from(step))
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
