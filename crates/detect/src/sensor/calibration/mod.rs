//! Finds the settings for a camera from a few of its frames.

mod bars;
mod cleaned;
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

use self::cleaned::Cleaned;
pub use self::heat::HeatGauge;
use self::pattern::PatternFit;
use self::scene::Scene;
use self::survey::Survey;
use self::tidy::tidy;
use super::noise::MOST_PIXELS;
use crate::Result;
use crate::cpu::Cpu;
use crate::method::drops::LEVELS;
use crate::method::{CountRange, Plan, Sensor, Settings, Setup};
use crate::quantile::median;

/// The frames that are looked at, where that many fit.
const SAMPLES: usize = 32;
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
        let cleaned = Cleaned::new(samples, starting_setup(size, given.setup.region))?;
        let Cleaned { setup: start, ref profile, black, .. } = cleaned;
        let (pictures, region) = (Frames::new(&cleaned.words, size, encoding), start.region_in(size)?);

        let owners = Vec::from_iter(recordings.iter().enumerate().flat_map(|(owner, &frames)| vec![owner; frames]));
        let mut fit = PatternFit::new(pictures, recordings, &start, profile);
        let noise = fit.raw_noise.max(fit.noise).max(LEAST_NOISE_STEPS * f64::from(profile.step));
        let scene = Scene::new(Survey { samples: pictures, owners: &owners, region: &region, black, noise });
        fit.leave_out_glow(scene.pool.as_ref().map_or(&[], |pool| &pool.zones), size);

        let highest = cleaned.words.iter().map(|word| word ^ encoding.flip).fold(0, u16::max);
        let range = given.range.unwrap_or_else(|| range_of([black, f64::from(highest).max(black + 1.0)], encoding));
        let counts = CountRange::of_values(range, encoding)?;
        let sensor = Sensor {
            size,
            stuck: profile.stuck.indexes().collect(),
            pattern: fit.pattern(encoding),
            covered: [&cleaned.overlays[..], &scene.covered].concat(),
        };
        let has_flaws = sensor.pattern_checksum().is_some() || !sensor.stuck.is_empty();
        let mut settings = Settings {
            setup: with_scene(start, &scene, counts),
            range: Some(range),
            literal: false,
            mm_per_pixel: given.mm_per_pixel,
            sensor: has_flaws.then(|| Arc::new(sensor)),
        };

        let plan_of = |settings: &Settings| Plan::new(settings, size, encoding, counts);
        let glints = match &scene.pool {
            Some(pool) if samples.len() < FEW_FRAMES => GLINT_SHARE * (pool.peak - black),
            _ => 0.0,
        };
        let stripes = stripes::deviation(&plan_of(&settings)?, pictures);
        let least = texture::above_noise(fit.noise, stripes, profile.step.into()).map(|least| least.max(glints));
        settings.setup = with_thresholds(settings.setup, least, counts);
        let raises = texture::raises(&plan_of(&settings)?, pictures);
        settings.setup = with_thresholds(settings.setup, std::array::from_fn(|at| least[at] * raises[at]), counts);

        let trial = Cpu::default().detect(&plan_of(&settings)?, pictures).await?;
        let widths = trial.iter().flat_map(|found| &found.spatters).map(|blob| blob.shape.width.into());
        let findings = Findings {
            frames: samples.len(),
            background: encoding.value(black),
            noise: tidy(fit.noise * encoding.scale),
            noise_with_pattern: fit.noise_with_pattern().map(|noise| tidy(noise * encoding.scale)),
            stuck_pixels: profile.stuck.indexes().len(),
            text_lines: cleaned.text_lines,
            fixtures: scene.covered.len(),
            outside_light: scene.has_lamp,
            pool_peak: scene.pool.map(|pool| encoding.value(pool.peak)),
            spatter_width: median(widths).map(tidy),
        };
        Ok(Self { settings, findings, size })
    }
}

fn with_scene(setup: Setup, scene: &Scene, range: CountRange) -> Setup {
    let grey = |count: f64| range.in_greys(count - f64::from(range.lo())).clamp(0.0, 65535.0);
    let zone_threshold = grey(scene.zone_level) as u32;
    let pool_threshold = scene.pool.as_ref().map(|pool| tidy(grey(pool.level)));
    Setup {
        zone_threshold,
        zone_min_area: scene.zone_min_area,
        pool_threshold: pool_threshold.filter(|&threshold| threshold < zone_threshold.into()),
        core_pixels: scene.pool.as_ref().map(|pool| pool.pixels.max(1) as u32),
        outside_light: scene.has_lamp,
        ..setup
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
