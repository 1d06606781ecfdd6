use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The constants of the method. Thresholds are in grey levels, and sizes in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The scale of the LoG filter.
    pub sigma: f64,
    /// A spatter's pixels exceed this in all four directions.
    pub spatter_threshold: f64,
    /// The most that a spatter is wide or high.
    pub spatter_max_side: u32,
    /// The zone's pixels exceed this.
    pub zone_threshold: u32,
    /// The least area of the zone's box.
    pub zone_min_area: u32,
    /// Spatters this near the zone's centre are dropped.
    pub exclusion_radius: u32,
}

impl Setup {
    /// The paper's constants.
    pub const PUBLISHED: Self = Self {
        sigma: 1.8,
        spatter_threshold: 2.0,
        spatter_max_side: 4,
        zone_threshold: 20,
        zone_min_area: 11,
        exclusion_radius: 30,
    };

    /// Reads the name that [`fmt::Display`] gives.
    pub fn from_name(name: &str) -> Option<Self> {
        if name == "published" {
            return Some(Self::PUBLISHED);
        }
        let mut parts = name.split('/');
        let mut part = |label: &str| parts.next()?.strip_prefix(label);
        Some(Self {
            sigma: part("sigma")?.parse().ok()?,
            spatter_threshold: part("spatter")?.parse().ok()?,
            spatter_max_side: part("side")?.parse().ok()?,
            zone_threshold: part("zone")?.parse().ok()?,
            zone_min_area: part("area")?.parse().ok()?,
            exclusion_radius: part("radius")?.parse().ok()?,
        })
    }

    /// Checks each constant against its limits.
    pub fn validate(&self) -> Result<()> {
        let within = |name: &str, value: f64, limits: RangeInclusive<f64>| {
            let (least, most) = (limits.start(), limits.end());
            let complaint = || Error::Setup(format!("{name} is {value}, but must be from {least} to {most}"));
            limits.contains(&value).then_some(()).ok_or_else(complaint)
        };
        within("sigma", self.sigma, 1.0..=8.0)?;
        within("the spatter threshold", self.spatter_threshold, 0.0..=255.0)?;
        // One GPU invocation sums a spatter, in 32 bits.
        within("the largest spatter side", self.spatter_max_side.into(), 1.0..=128.0)?;
        within("the zone threshold", self.zone_threshold.into(), 0.0..=255.0)?;
        within("the exclusion radius", self.exclusion_radius.into(), 0.0..=65535.0)
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::PUBLISHED
    }
}

/// A short name without spaces, equal only for equal setups.
impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::PUBLISHED {
            return f.write_str("published");
        }
        let Self { sigma, spatter_threshold, spatter_max_side, zone_threshold, zone_min_area, exclusion_radius } = self;
        write!(f, "sigma{sigma}/spatter{spatter_threshold}/side{spatter_max_side}")?;
        write!(f, "/zone{zone_threshold}/area{zone_min_area}/radius{exclusion_radius}")
    }
}

/// Everything that a user can choose about detection. The default is the paper's constants, guarded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The method's constants.
    pub setup: Setup,
    /// The values that become grey 0 and 255, in the file's units. Without it, the recording's own range is used.
    pub range: Option<[f64; 2]>,
    /// Runs the method exactly as published, with no guard against stuck pixels or noise.
    pub literal: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetupFile {
    #[serde(rename = "format_version")]
    _checked_already: u32,
    range: Option<[f64; 2]>,
    #[serde(default)]
    detection: Setup,
}

impl Settings {
    /// The newest setup file that is read.
    pub const FORMAT_VERSION: u32 = 1;

    /// The method exactly as published.
    pub const PUBLISHED: Self = Self { setup: Setup::PUBLISHED, range: None, literal: true };

    /// Reads a setup file.
    pub fn from_toml(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let unreadable = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
            Error::Setup(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        };
        let Versioned { format_version } = toml::from_str(text).map_err(unreadable)?;
        if format_version != Self::FORMAT_VERSION {
            return Err(Error::Setup(format!(
                "the setup has format version {format_version}, but this weldscope reads version {}",
                Self::FORMAT_VERSION
            )));
        }
        let file: SetupFile = toml::from_str(text).map_err(unreadable)?;
        let settings = Self { setup: file.detection, range: file.range, literal: false };
        settings.validate().map(|()| settings)
    }

    /// Checks the constants and the range.
    pub fn validate(&self) -> Result<()> {
        match self.range {
            Some([lo, hi]) if !(lo.is_finite() && hi.is_finite() && lo < hi) => {
                Err(Error::Setup(format!("the range is {lo} to {hi}, but must go from a lower value to a higher")))
            }
            _ => self.setup.validate(),
        }
    }
}
