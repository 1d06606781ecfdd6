//! Finds the settings for a camera from a few of its frames.

mod extent;
mod pattern;
mod pool;
mod spatter;
mod texture;
mod tidy;

use std::sync::Arc;

use serde::Serialize;
use weldscope_frames::{Encoding, Frame, Frames, Size};

use self::extent::Extent;
use self::pattern::PatternFit;
use self::pool::Pool;
use self::tidy::tidy;
use super::background;
use super::noise::{MOST_PIXELS, NoiseProfile};
use super::thresholds::{PEAK_THRESHOLD, POOL_DEVIATIONS};
use crate::Result;
use crate::cpu::Cpu;
use crate::method::{CountRange, Plan, Sensor, Settings, Setup};

/// The frames that are looked at, where that many fit.
const SAMPLES: usize = 32;
/// The grey scale spans this many deviations of the noise, so that rounding to grey adds little to it.
const RANGE_DEVIATIONS: f64 = 400.0;
/// The share of the range below the background, which may drift.
const FOOT: f64 = 0.1;
/// The widest range, in counts. It stays within 65,535 when its ends are rounded.
const MOST_SPAN: f64 = 65_000.0;
/// Finds spots of 2 to over 12 pixels, well enough to measure them.
const TRIAL_SIGMA: f64 = 3.5;
/// The largest side of a spatter, in sigmas.
const SIDE_IN_SIGMAS: f64 = 4.5;

/// What calibration measured, in the file's units and in pixels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// The number of frames that were looked at.
    pub frames: usize,
    /// The level of most pixels.
    pub background: f64,
    /// The deviation of one pixel, once the fixed pattern is taken off.
    pub noise: f64,
    /// The deviation with the fixed pattern left in, if there is one to speak of.
    pub noise_with_pattern: Option<f64>,
    /// The number of stuck pixels.
    pub stuck_pixels: usize,
    /// The usual peak of the melt pool, if there is one.
    pub pool_peak: Option<f64>,
    /// The usual width of a spatter at half its height, if there are any.
    pub spatter_width: Option<f64>,
}

/// Settings for one camera, with the evidence for them.
#[derive(Clone, Debug)]
pub struct Calibration {
    /// The settings.
    pub settings: Settings,
    /// What they rest on.
    pub findings: Findings,
    /// The size of the frames.
    pub size: Size,
}

impl Calibration {
    /// How many frames of a size to calibrate on.
    pub fn samples_wanted(size: Size) -> usize {
        (MOST_PIXELS / size.pixels()).min(SAMPLES)
    }

    /// Which of some frames show a weld, by their [`Self::heat`].
    pub fn welding(heats: &[f64]) -> impl Iterator<Item = bool> {
        pool::welding(heats)
    }

    /// How far a frame's hottest patch in the given region stands above its background, in counts.
    pub fn heat(frame: Frame<'_>, given: &Settings) -> Result<f64> {
        let hottest = pool::hottest_patch(frame, &given.setup.region_in(frame.size)?);
        Ok(f64::from(hottest) - background::level(frame))
    }

    /// Calibrates on at least one frame. `recordings` says how many of them in a row come from each recording.
    /// Of `given`, the range, the region and the scale are kept.
    pub async fn new(samples: Frames<'_>, recordings: &[usize], given: &Settings) -> Result<Self> {
        let (size, encoding) = (samples.size(), samples.encoding());
        let region = given.setup.region_in(size)?;
        let plain = Settings { setup: Setup { region: given.setup.region, ..Setup::PUBLISHED }, ..Settings::default() };
        let profile = NoiseProfile::new(samples, &plain);
        let (mut words, mut scratch) = (Vec::with_capacity(samples.len() * size.pixels()), Vec::new());
        samples.iter().for_each(|frame| words.extend_from_slice(profile.stuck.repaired(frame, &mut scratch).words));
        let repaired = Frames::new(&words, size, encoding);

        let fit = PatternFit::new(repaired, recordings, &region, &profile);
        let noise_with_pattern = fit.noise_with_pattern();
        let PatternFit { scene, pattern, raw_noise, noise } = fit;
        let sensor = Sensor { size, stuck: profile.stuck.indexes().collect(), pattern };
        let has_flaws = sensor.pattern.is_some() || !sensor.stuck.is_empty();

        let background = f64::from(profile.background);
        let least_pool = POOL_DEVIATIONS * raw_noise.max(noise);
        let pool = Pool::find(repaired, &region, background, least_pool, scene.as_deref());
        let zone_level = pool.as_ref().map_or(background + least_pool, |pool| pool.zone_level);
        let glare = pool.as_ref().map_or(0.0, |pool| pool.glare);
        let least_threshold = (PEAK_THRESHOLD * noise).max(glare);
        let range = given.range.unwrap_or_else(|| range_for(background, least_threshold, encoding));
        let counts = CountRange::of_values(range, encoding)?;

        // The first trial keeps every zone and every spot. Each trial then settles some constants for the next.
        let mut settings = Settings {
            setup: Setup {
                spatter_threshold: tidy(counts.in_greys(least_threshold)).min(255.0),
                zone_threshold: counts.in_greys(zone_level - f64::from(counts.lo())).min(65535.0) as u32,
                zone_min_area: 1,
                exclusion_radius: 0,
                confirm_peaks: true,
                ..with_sigma(plain.setup, TRIAL_SIGMA)
            },
            range: Some(range),
            literal: false,
            mm_per_pixel: given.mm_per_pixel,
            sensor: has_flaws.then(|| Arc::new(sensor)),
        };
        let plan_of = |settings: &Settings| Plan::new(settings, size, encoding, counts);
        let trial = async |settings: &Settings| Cpu::default().detect(&plan_of(settings)?, repaired).await;

        let extent =
            if pool.is_some() { Extent::measure(&trial(&settings).await?, &region) } else { Extent::PUBLISHED };
        settings.setup.zone_min_area = extent.zone_min_area;
        settings.setup.exclusion_radius = extent.exclusion_radius;

        let spatter_width = spatter::usual_width(&plan_of(&settings)?, repaired, &trial(&settings).await?);
        settings.setup = with_sigma(settings.setup, spatter_width.map_or(TRIAL_SIGMA, spatter::sigma_for));

        let threshold = texture::threshold_above(&plan_of(&settings)?, repaired, profile.background).await?;
        settings.setup.spatter_threshold = tidy(threshold);

        let findings = Findings {
            frames: samples.len(),
            background: encoding.value(background),
            noise: tidy(noise * encoding.scale),
            noise_with_pattern: noise_with_pattern.map(|noise| tidy(noise * encoding.scale)),
            stuck_pixels: profile.stuck.indexes().len(),
            pool_peak: pool.map(|pool| encoding.value(pool.peak)),
            spatter_width: spatter_width.map(tidy),
        };
        Ok(Self { settings, findings, size })
    }
}

/// The range, in the file's units, for a background and a spatter threshold in counts.
fn range_for(background: f64, threshold: f64, encoding: Encoding) -> [f64; 2] {
    let span = (RANGE_DEVIATIONS / PEAK_THRESHOLD * threshold).min(MOST_SPAN).ceil();
    let lo = (background - FOOT * span).floor();
    // To a tenth of a count or better, which is as many digits as matter.
    let decimals = (1.0 - encoding.scale.log10()).ceil().max(0.0) as usize;
    [lo, lo + span].map(|count| format!("{:.decimals$}", encoding.value(count)).parse().unwrap_or(count))
}

fn with_sigma(setup: Setup, sigma: f64) -> Setup {
    Setup { sigma, spatter_max_side: (SIDE_IN_SIGMAS * sigma).ceil() as u32, ..setup }
}
