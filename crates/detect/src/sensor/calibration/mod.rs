//! Finds the settings for a camera from a few of its frames.

mod pattern;
mod pool;
mod spatter;
mod tidy;

use std::sync::Arc;

use serde::Serialize;
use weldscope_frames::{Frame, Frames, Size};

use self::pool::Pool;
use self::tidy::tidy;
use super::background;
use super::noise::{MOST_PIXELS, NoiseProfile, peak_noise};
use super::thresholds::{PEAK_THRESHOLD, POOL_DEVIATIONS};
use crate::Result;
use crate::cpu::Cpu;
use crate::method::{CountRange, Plan, Sensor, Settings, Setup};

/// The grey scale spans this many deviations of the noise, so that rounding to grey adds little to it.
const RANGE_DEVIATIONS: f64 = 400.0;
/// The share of the range below the background, which may drift.
const FOOT: f64 = 0.1;
/// A pattern from fewer frames can add more noise than it takes off.
const MANY_FRAMES: usize = 8;
/// Finds spots of 2 to over 12 pixels, well enough to measure them.
const TRIAL_SIGMA: f64 = 3.5;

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
        (MOST_PIXELS / size.pixels()).min(32)
    }

    /// Which of some frames show a weld, by their [`Self::heat`].
    pub fn welding(heats: &[f64]) -> impl Iterator<Item = bool> {
        let least = pool::WELDING_SHARE * heats.iter().copied().fold(0.0, f64::max);
        heats.iter().map(move |&heat| heat > least)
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

        // The noisiest recording sets the thresholds for all.
        let noise_under = |offsets: Option<&[i16]>| {
            let starts = recordings.iter().scan(0, |start, &frames| Some(std::mem::replace(start, *start + frames)));
            let each = starts.zip(recordings).filter(|(_, frames)| **frames > 0);
            let each = each.map(|(start, frames)| repaired.slice(start..start + frames));
            each.map(|frames| peak_noise(frames, offsets, &region, profile.step)).fold(0.0, f64::max)
        };
        let (raw_noise, scene) = (noise_under(None), background::still_scene(repaired, profile.jump));
        let mut sensor = Sensor { size, stuck: profile.stuck.indexes().collect(), pattern: None };
        let mut noise = raw_noise;
        if let Some(scene) = &scene {
            // A pattern fits the frames that it came from a little better than any others.
            let on_others = ((samples.len() + 1) as f64 / (samples.len() - 1) as f64).sqrt();
            noise = on_others * noise_under(Some(scene));
            let helps = samples.len() >= MANY_FRAMES || noise < raw_noise;
            sensor.pattern = pattern::worth_keeping(scene, noise, encoding).filter(|_| helps);
            noise = if sensor.pattern.is_some() { noise } else { raw_noise };
        }

        let background = f64::from(profile.background);
        let least_pool = POOL_DEVIATIONS * raw_noise.max(noise);
        let pool = Pool::find(repaired, &region, background, least_pool, scene.as_deref());
        let least_threshold = (PEAK_THRESHOLD * noise).max(pool.glare);
        let span = (RANGE_DEVIATIONS / PEAK_THRESHOLD * least_threshold).min(65_000.0).ceil();
        let lo = (background - FOOT * span).floor();
        // To a tenth of a count or better, which is as many digits as matter.
        let decimals = (1.0 - encoding.scale.log10()).ceil().max(0.0) as usize;
        let readable = |count: f64| format!("{:.decimals$}", encoding.value(count)).parse().unwrap_or(count);
        let range = given.range.unwrap_or([lo, lo + span].map(readable));
        let counts = CountRange::of_values(range, encoding)?;
        let greys = |threshold: f64| tidy(counts.in_greys(threshold)).min(255.0);

        let mut settings = Settings {
            setup: Setup {
                spatter_threshold: greys(least_threshold),
                zone_threshold: counts.in_greys(pool.zone_level - f64::from(counts.lo())).min(65535.0) as u32,
                zone_min_area: 1,
                exclusion_radius: 0,
                confirm_peaks: true,
                ..with_sigma(plain.setup, TRIAL_SIGMA)
            },
            range: Some(range),
            literal: false,
            mm_per_pixel: given.mm_per_pixel,
            sensor: (sensor.pattern.is_some() || !sensor.stuck.is_empty()).then(|| Arc::new(sensor)),
        };
        let plan_of = |settings: &Settings| Plan::new(settings, size, encoding, counts);
        let detect = async |settings: &Settings| Cpu::default().detect(&plan_of(settings)?, repaired).await;

        (settings.setup.zone_min_area, settings.setup.exclusion_radius) =
            pool.extent(&detect(&settings).await?, &region);
        let spatter_width = spatter::usual_width(&plan_of(&settings)?, repaired, &detect(&settings).await?);
        let sigma = spatter_width.map_or(TRIAL_SIGMA, spatter::sigma_for);
        settings.setup = with_sigma(settings.setup, sigma);
        settings.setup.spatter_threshold =
            tidy(spatter::threshold_above_texture(&plan_of(&settings)?, repaired, profile.background).await?);

        let findings = Findings {
            frames: samples.len(),
            background: encoding.value(background),
            noise: tidy(noise * encoding.scale),
            noise_with_pattern: settings
                .pattern_checksum()
                .and(scene)
                .map(|scene| tidy(background::spread(&scene).hypot(noise) * encoding.scale)),
            stuck_pixels: profile.stuck.indexes().len(),
            pool_peak: pool.peak.map(|peak| encoding.value(peak)),
            spatter_width: spatter_width.map(tidy),
        };
        Ok(Self { settings, findings, size })
    }
}

fn with_sigma(setup: Setup, sigma: f64) -> Setup {
    Setup { sigma, spatter_max_side: (4.5 * sigma).ceil() as u32, ..setup }
}
