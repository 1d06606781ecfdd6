//! Finds the settings for a camera from a few of its frames.

mod bars;
mod fixtures;
mod heat;
mod pattern;
mod pool;
mod scene;
mod stripes;
mod survey;
mod text;
mod texture;
mod tidy;

use std::sync::Arc;

use serde::Serialize;
use weldscope_frames::{Encoding, Frames, Size};

pub use self::heat::HeatGauge;
use self::pattern::PatternFit;
use self::scene::Scene;
use self::survey::Survey;
use self::tidy::tidy;
use super::background::level_in;
use super::noise::{MOST_PIXELS, NoiseProfile};
use crate::Result;
use crate::cpu::Cpu;
use crate::method::drops::LEVELS;
use crate::method::{CountRange, Plan, Rect, Sensor, Settings, Setup};
use crate::quantile::{median, quantile};

/// The frames that are looked at, where that many fit.
const SAMPLES: usize = 32;
/// Black is the level of a sample this far up from the darkest.
const DARK_SAMPLES: f64 = 0.1;
/// Where compression hides the noise, a pool is held to a noise of this many steps.
const LEAST_NOISE_STEPS: f64 = 1.5;
/// In fewer frames than this, nothing can show that it flies. So a drop needs this share of the pool's height, which
/// its glints on the workpiece and its ghosts in the lens do not have.
const FEW_FRAMES: usize = 4;
const GLINT_SHARE: f64 = 0.025;
/// A drop is at most this part of the frame's shorter side across.
const DROP_SIDE_DIVISOR: usize = 6;

/// What calibration measured, in the file's units and in pixels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// The number of frames that were looked at.
    pub frames: usize,
    /// The level of the picture's dark parts.
    pub background: f64,
    /// The deviation of one pixel, once the fixed pattern is taken off.
    pub noise: f64,
    /// The deviation with the fixed pattern left in, if there is one to speak of.
    pub noise_with_pattern: Option<f64>,
    /// The number of stuck pixels.
    pub stuck_pixels: usize,
    /// The number of lines of burnt-in text, which are covered.
    pub text_lines: usize,
    /// The number of bright fixtures that are covered.
    pub fixtures: usize,
    /// Whether the scene is lit from outside.
    pub outside_light: bool,
    /// The usual peak of the melt pool, if there is one.
    pub pool_peak: Option<f64>,
    /// The usual width of a spatter, if there are any.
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

    /// Calibrates on at least one frame. `recordings` says how many of them in a row come from each recording.
    /// Of `given`, the range, the region and the scale are kept.
    pub async fn new(samples: Frames<'_>, recordings: &[usize], given: &Settings) -> Result<Self> {
        let (size, encoding) = (samples.size(), samples.encoding());
        let start = starting_setup(size, given.setup.region);
        let profile = NoiseProfile::new(samples, &Settings { setup: start, ..Settings::default() });
        let picture = bars::picture_within(samples, profile.step);
        let start = Setup { region: start.region.or(picture.map(|Rect { x, y, w, h }| [x, y, w, h])), ..start };
        let region = start.region_in(size)?;
        let black = quantile(samples.iter().map(|frame| level_in(frame, &region)).collect(), DARK_SAMPLES);
        let text = text::find(samples);
        let overlays =
            [text.clone(), picture.map(|picture| bars::round(picture, samples)).unwrap_or_default()].concat();
        let mut repairs = profile.stuck.clone();
        repairs.cover(&overlays, black as u16);
        let words = repairs.all_repaired(samples);
        let pictures = Frames::new(&words, size, encoding);

        let owners = Vec::from_iter(recordings.iter().enumerate().flat_map(|(owner, &frames)| vec![owner; frames]));
        let mut fit = PatternFit::new(pictures, recordings, &start, &profile);
        let noise = fit.raw_noise.max(fit.noise).max(LEAST_NOISE_STEPS * f64::from(profile.step));
        let scene = Scene::new(Survey { samples: pictures, owners: &owners, region: &region, black, noise });
        fit.leave_out_glow(scene.pool.as_ref().map_or(&[], |pool| &pool.zones), size);

        let highest = words.iter().map(|word| word ^ encoding.flip).fold(0, u16::max);
        let range = given.range.unwrap_or_else(|| range_of([black, f64::from(highest).max(black + 1.0)], encoding));
        let counts = CountRange::of_values(range, encoding)?;
        let grey = |count: f64| counts.in_greys(count - f64::from(counts.lo())).clamp(0.0, 65535.0);
        let sensor = Sensor {
            size,
            stuck: profile.stuck.indexes().collect(),
            pattern: fit.pattern(encoding),
            covered: [&overlays[..], &scene.covered].concat(),
        };
        let has_flaws = sensor.pattern_checksum().is_some() || !sensor.stuck.is_empty();
        let mut settings = Settings {
            setup: Setup {
                zone_threshold: grey(scene.zone_level) as u32,
                zone_min_area: scene.zone_min_area,
                pool_threshold: scene
                    .pool
                    .as_ref()
                    .map(|pool| tidy(grey(pool.level)))
                    .filter(|&pool| pool < grey(scene.zone_level).floor()),
                core_pixels: scene.pool.as_ref().map(|pool| pool.pixels.max(1) as u32),
                outside_light: scene.has_lamp,
                ..start
            },
            range: Some(range),
            literal: false,
            mm_per_pixel: given.mm_per_pixel,
            sensor: has_flaws.then(|| Arc::new(sensor)),
        };

        let glints = scene
            .pool
            .as_ref()
            .filter(|_| samples.len() < FEW_FRAMES)
            .map_or(0.0, |pool| GLINT_SHARE * (pool.peak - black));
        let stripes = stripes::deviation(&Plan::new(&settings, size, encoding, counts)?, pictures);
        let least =
            texture::above_noise(fit.noise, stripes, profile.step.into()).map(|threshold| threshold.max(glints));
        settings.setup = with_thresholds(settings.setup, least, counts);
        let raises = texture::raises(&Plan::new(&settings, size, encoding, counts)?, pictures);
        settings.setup =
            with_thresholds(settings.setup, std::array::from_fn(|level| least[level] * raises[level]), counts);

        let trial = Cpu::default().detect(&Plan::new(&settings, size, encoding, counts)?, pictures).await?;
        let findings = Findings {
            frames: samples.len(),
            background: encoding.value(black),
            noise: tidy(fit.noise * encoding.scale),
            noise_with_pattern: fit.noise_with_pattern().map(|noise| tidy(noise * encoding.scale)),
            stuck_pixels: profile.stuck.indexes().len(),
            text_lines: text.len(),
            fixtures: scene.covered.len(),
            outside_light: scene.has_lamp,
            pool_peak: scene.pool.map(|pool| encoding.value(pool.peak)),
            spatter_width: median(trial.iter().flat_map(|found| &found.spatters).map(|blob| blob.shape.width.into()))
                .map(tidy),
        };
        Ok(Self { settings, findings, size })
    }
}

/// A search for drops whose thresholds are yet to be found.
fn starting_setup(size: Size, region: Option<[u16; 4]>) -> Setup {
    Setup {
        sigma: 1.0,
        spatter_max_side: (size.width().min(size.height()) / DROP_SIDE_DIVISOR).clamp(4, 128) as u32,
        exclusion_radius: 0,
        drop_thresholds: Some([1.0; LEVELS]),
        region,
        ..Setup::PUBLISHED
    }
}

/// Two counts in the file's units, to a tenth of a count or better, which is as many digits as matter.
fn range_of(counts: [f64; 2], encoding: Encoding) -> [f64; 2] {
    let decimals = (1.0 - encoding.scale.log10()).ceil().max(0.0) as usize;
    counts.map(|count| format!("{:.decimals$}", encoding.value(count)).parse().unwrap_or(count))
}

/// Given each level's in counts.
fn with_thresholds(setup: Setup, thresholds: [f64; LEVELS], range: CountRange) -> Setup {
    Setup {
        spatter_threshold: tidy(range.in_greys(thresholds[0])).min(255.0),
        drop_thresholds: Some(thresholds.map(|threshold| tidy(threshold / thresholds[0]))),
        ..setup
    }
}
