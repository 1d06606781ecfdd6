//! What a user can say about an input, and which of several settings wins.

use std::ops::Range;
use std::path::{Path, PathBuf};

use weldscope_detect::{Settings, Setup};
use weldscope_frames::Size;

use crate::error::{Error, Result};
use crate::input::own_files::text;
use crate::progress::Progress;

/// The options of every job that reads recordings. The default suits most.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where the settings come from.
    pub setup: SetupChoice,
    /// Whether the user named the model, and so said that the recordings come from its rig. Otherwise the paper's
    /// setup is also given up for a recording whose pool it would not hide. The jobs that take a judge set this.
    pub names_model: bool,
    /// Single values that win over those.
    pub overrides: Overrides,
    /// The frame size of raw little-endian 16-bit frames. In learning, also that behind tables that do not say.
    pub raw_size: Option<Size>,
    /// Frames a second, in place of the input's.
    pub fps: Option<f64>,
    /// The welding speed, to give places in a report along the seam.
    pub speed_mm_s: Option<f64>,
    /// Where detection runs.
    pub backend: BackendChoice,
    /// Who hears of the job.
    pub progress: Progress,
}

/// Where the settings come from.
#[derive(Clone, Debug, Default)]
pub enum SetupChoice {
    /// The model's if they suit the recording, and otherwise a calibration.
    #[default]
    Auto,
    /// A calibration in any case.
    Calibrate,
    /// The paper's, literally.
    Published,
    /// A setup file's. If it has no range or no scale, the model's holds.
    File {
        /// The file, which no output replaces.
        path: PathBuf,
        /// Its content.
        settings: Settings,
    },
    /// Just these, with nothing from the model.
    Exact(Settings),
}

/// Single settings. Each that is given wins over the setup's. See [`Settings`] and [`Setup`] for their meanings.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "each is a field of the settings")]
pub struct Overrides {
    pub range: Option<[f64; 2]>,
    pub region: Option<[u16; 4]>,
    pub mm_per_pixel: Option<f64>,
    pub sigma: Option<f64>,
    pub spatter_threshold: Option<f64>,
    pub spatter_max_side: Option<u32>,
    pub zone_threshold: Option<u32>,
    pub zone_min_area: Option<u32>,
    pub exclusion_radius: Option<u32>,
}

/// Where detection runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackendChoice {
    /// Whichever is faster, and never a software adapter. A browser, which cannot time them, takes a hardware GPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// Any adapter. It is an error if there is none, or if it fails.
    Gpu,
    /// Any adapter, or else the CPU.
    GpuOrCpu,
}

/// Rates and speeds outside these can only be mistakes.
const POSITIVE: Range<f64> = 1e-4..1e7;

pub(crate) fn check_positive(what: &str, value: Option<f64>) -> Result<()> {
    match value {
        Some(value) if !POSITIVE.contains(&value) => {
            Err(Error::Invalid(format!("{what} is {value}, but must be from {} to {}", POSITIVE.start, POSITIVE.end)))
        }
        _ => Ok(()),
    }
}

impl SetupChoice {
    /// Reads the bytes of a setup file.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: &[u8]) -> Result<Self> {
        Ok(Self::File { path: path.into(), settings: Settings::from_toml(text(bytes, "a setup file")?)? })
    }

    /// Reads a setup file. The names `auto` and `published` stand for those choices.
    #[cfg(feature = "native")]
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        match path.as_ref() {
            name if name == Path::new("auto") => Ok(Self::Auto),
            name if name == Path::new("published") => Ok(Self::Published),
            path => crate::input::files::parse(path, |bytes| Self::from_bytes(path, bytes)),
        }
    }

    /// The setup file, if one was chosen.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } => Some(path),
            _ => None,
        }
    }

    /// The settings that this stands for beside a model's, unless they are calibrated.
    pub fn settings(&self, of_model: &Settings) -> Settings {
        let filled_in = |settings: Settings| Settings {
            range: settings.range.or(of_model.range),
            mm_per_pixel: settings.mm_per_pixel.or(of_model.mm_per_pixel),
            ..settings
        };
        match self {
            Self::Auto | Self::Calibrate => of_model.clone(),
            Self::Published => filled_in(Settings::PUBLISHED),
            Self::File { settings, .. } => filled_in(settings.clone()),
            Self::Exact(settings) => settings.clone(),
        }
    }
}

impl Overrides {
    /// Changes some settings, and checks the result.
    pub fn apply(&self, settings: Settings) -> Result<Settings> {
        let setup = settings.setup;
        let settings = Settings {
            setup: Setup {
                sigma: self.sigma.unwrap_or(setup.sigma),
                spatter_threshold: self.spatter_threshold.unwrap_or(setup.spatter_threshold),
                spatter_max_side: self.spatter_max_side.unwrap_or(setup.spatter_max_side),
                zone_threshold: self.zone_threshold.unwrap_or(setup.zone_threshold),
                zone_min_area: self.zone_min_area.unwrap_or(setup.zone_min_area),
                exclusion_radius: self.exclusion_radius.unwrap_or(setup.exclusion_radius),
                region: self.region.or(setup.region),
                ..setup
            },
            range: self.range.or(settings.range),
            mm_per_pixel: self.mm_per_pixel.or(settings.mm_per_pixel),
            ..settings
        };
        settings.validate()?;
        Ok(settings)
    }
}

impl Options {
    /// The settings that win beside a model's, unless they are calibrated.
    pub fn settings(&self, of_model: &Settings) -> Result<Settings> {
        check_positive("the frame rate", self.fps)?;
        check_positive("the welding speed", self.speed_mm_s)?;
        self.overrides.apply(self.setup.settings(of_model))
    }

    /// Thresholds are in grey levels, so one that is given holds only for a range that calibration leaves alone.
    pub(crate) fn may_calibrate(&self) -> bool {
        let has_threshold = self.overrides.spatter_threshold.is_some() || self.overrides.zone_threshold.is_some();
        matches!(self.setup, SetupChoice::Auto | SetupChoice::Calibrate) && !has_threshold
    }

    pub(crate) fn must_calibrate(&self) -> bool {
        self.may_calibrate() && matches!(self.setup, SetupChoice::Calibrate)
    }
}
